"""Reading large pages on another core, while the reactor goes on."""

import asyncio
import operator
from contextlib import suppress
from functools import partial
from time import perf_counter

from sitemapper.extract.pool import CAN_FORK, Pool, usable_cores
from sitemapper.model.facts import Reading

MIN_BYTES = 8_000  # a smaller page is read in less time than it takes to send
MIN_SECONDS = 0.05  # spent on larger ones, so that a small site starts no process
MAX_WAITING_BYTES = 2_000_000  # past that, this core helps


class SecondCore:
    """One process is enough: the rest of a page's cost stays on the reactor. What it does not answer is read here."""

    def __init__(self, *, enabled: bool) -> None:
        self._may_start = enabled and CAN_FORK and usable_cores() > 1
        self._spent, self._waiting = 0.0, 0
        self._pool: Pool[Reading] | None = None
        self._batch: list[tuple[partial[Reading]]] = []
        self._sent: asyncio.Task[list[Reading]]

    async def read(self, size: int, job: partial[Reading]) -> Reading:
        if size < MIN_BYTES:
            return job()
        if self._pool and self._waiting < MAX_WAITING_BYTES:
            if not self._batch:
                self._sent = asyncio.create_task(self._send(self._pool))
            self._batch.append((job,))
            place, sent = len(self._batch) - 1, self._sent
            self._waiting += size
            try:
                if readings := await asyncio.shield(sent):
                    return readings[place]
            finally:
                self._waiting -= size
        began = perf_counter()
        reading = job()
        self._spent += perf_counter() - began
        if self._may_start and self._spent > MIN_SECONDS:
            self._may_start, self._pool = False, Pool(operator.call, Reading, 1)
        return reading

    async def _send(self, pool: Pool[Reading]) -> list[Reading]:
        """The pages of one turn of the event loop go together, since each exchange wakes two threads."""
        batch, self._batch = self._batch, []
        with suppress(Exception):
            await asyncio.wait([asyncio.wrap_future(future := pool.submit(batch))])
            return pool.results(future)
        return []

    def close(self) -> None:
        if self._pool:
            self._pool.close()
        self._pool = None
