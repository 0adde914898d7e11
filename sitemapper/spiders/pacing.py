"""Letting the network go first."""

import asyncio

_TURNS = 6  # of the event loop: about what it takes from a free connection to the next request on it


class Pacer:
    """Responses come in bursts. Were they worked on in one go, every connection would stand idle meanwhile."""

    def __init__(self) -> None:
        self._queue = asyncio.Lock()

    async def wait_for_turn(self) -> None:
        async with self._queue:
            for _ in range(_TURNS):
                await asyncio.sleep(0)
