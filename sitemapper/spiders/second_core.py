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
MAX_WAITING = 20


class SecondCore:
    """One process is enough: the rest of a page's cost stays on the reactor. What it does not answer is read here."""

    def __init__(self, *, enabled: bool) -> None:
        self._may_start = enabled and CAN_FORK and usable_cores() > 1
        self._spent, self._waiting = 0.0, 0
        self._pool: Pool[Reading] | None = None

    async def read(self, size: int, job: partial[Reading]) -> Reading:
        if size < MIN_BYTES:
            return job()
        if (pool := self._pool) and self._waiting < MAX_WAITING:
            self._waiting += 1
            try:
                await asyncio.wait([asyncio.wrap_future(future := pool.submit([(job,)]))])
                with suppress(Exception):
                    return pool.results(future)[0]
            finally:
                self._waiting -= 1
        began = perf_counter()
        reading = job()
        self._spent += perf_counter() - began
        if self._may_start and self._spent > MIN_SECONDS:
            self._may_start, self._pool = False, Pool(operator.call, Reading, 1)
        return reading

    def close(self) -> None:
        if self._pool:
            self._pool.close()
        self._pool = None
