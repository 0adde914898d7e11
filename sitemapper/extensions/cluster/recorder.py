"""The recorder of a worker: entries come from Redis, and visits go there before any crawl file gets them."""

import asyncio
from collections import deque
from collections.abc import Callable
from contextlib import suppress

from sitemapper.extensions.cluster.job import RedisJob
from sitemapper.extensions.cluster.limiter import SharedLimiter
from sitemapper.extensions.cluster.messages import LogEntry, Visited, Withdrawn, identity
from sitemapper.model.facts import Reference, Visit
from sitemapper.model.queued_url import Kind, QueuedUrl
from sitemapper.options import Options


class SharedRecorder:
    """Holds tasks and visits, which the ClusterWorker extension exchanges with Redis."""

    def __init__(self, job: RedisJob, options: Options, fail: Callable[[str], None]) -> None:
        self.job, self._options, self._fail = job, options, fail
        self.limiters: list[SharedLimiter] = []
        self._has_news = asyncio.Event()
        self._tasks: dict[tuple[str, Kind], tuple[str, QueuedUrl]] = {}  # with their ids
        self._unstarted: deque[QueuedUrl] = deque()
        self._done: list[LogEntry] = []

    def make_limiter(self, host: str) -> SharedLimiter:
        limits = self._options.concurrency, self._options.delay
        self.limiters.append(SharedLimiter(*limits, job=self.job, host=host, fail=self._fail))
        return self.limiters[-1]

    def take(self) -> QueuedUrl | None:
        return self._unstarted.popleft() if self._unstarted else None

    def submit(self, visit: Visit, references: list[Reference]) -> None:
        if task := self._tasks.pop((visit.url, visit.kind), None):
            self._done.append(LogEntry(task[0], identity(visit.url, visit.kind), Visited(visit, references).pack()))
            self._has_news.set()

    def withdraw(self, url: str) -> None:
        self._done.append(LogEntry("", "", Withdrawn(url).pack()))
        self._has_news.set()

    def awaits(self, url: str, kind: Kind = Kind.PAGE) -> bool:
        """Redis decides that: of two visits of one task, the first counts."""
        return True

    def taken(self) -> list[QueuedUrl]:
        return [entry for _, entry in self._tasks.values()]

    def expects_more(self) -> bool:
        return True

    def assign(self, task_id: str, entry: QueuedUrl) -> None:
        if entry.key not in self._tasks:
            self._unstarted.append(entry)
        self._tasks[entry.key] = task_id, entry

    def task_ids(self) -> list[str]:
        return [task_id for task_id, _ in self._tasks.values()]

    async def wait_for_visits(self, count: int, seconds: float) -> None:
        """Until so many are unsent, or the time is up."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while len(self._done) < count:
                    self._has_news.clear()
                    await self._has_news.wait()

    def unsent(self) -> list[LogEntry]:
        return self._done.copy()

    def sent(self, count: int) -> None:
        del self._done[:count]
