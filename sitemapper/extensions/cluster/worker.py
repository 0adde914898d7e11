"""The extension that takes this process's share of a job."""

import asyncio
import logging
from collections import Counter
from contextlib import suppress
from time import monotonic
from typing import Any, Self

from scrapy import signals
from scrapy.crawler import Crawler

from sitemapper.compat.scrapy import wake_engine
from sitemapper.extensions.cluster.cookies import SharedCookies
from sitemapper.extensions.cluster.job import LEASE, Reply
from sitemapper.extensions.cluster.messages import Task, Withdrawn, read_message, read_task
from sitemapper.extensions.cluster.recorder import SharedRecorder
from sitemapper.frontier.context import CrawlContext
from sitemapper.model import urls
from sitemapper.model.errors import CrawlError
from sitemapper.model.queued_url import Kind, QueuedUrl

logger = logging.getLogger(__name__)

_POLL, _SLOW_POLL = 0.02, 0.15
MIN_BACKLOG = 400  # more than fetchers do for one host in a slow poll
_HEARTBEAT = 2.0
_LOG_BATCH = 200
_LEAVE_TIMEOUT = 3


class ClusterWorker:
    """A collecting worker applies the log to its crawl file, and offers what is due. A `fetch_only` one does not."""

    def __init__(self, crawler: Crawler, context: CrawlContext) -> None:
        assert isinstance(context.recorder, SharedRecorder)
        self._crawler, self._local = crawler, context.local
        self._shared, self._job = context.recorder, context.recorder.job
        self._options, self._outcome, self._in_flight = context.options, context.outcome, context.hosts.in_flight
        self._cookies = SharedCookies(crawler, self._job.id)
        self._claimed: list[Any] = []  # tasks that wait until this worker has caught up with the log
        self._context, self._run, self._health = context, context.file.run, context.hosts.health
        self._log_cursor = self._cookie_cursor = "0-0"
        self._collector_seen = monotonic()
        self._last_heartbeat, self._last_progress = 0.0, monotonic()
        self._loop: asyncio.Task[None] | None = None
        self._closer: asyncio.Task[None] | None = None
        crawler.signals.connect(self.engine_started, signals.engine_started)
        crawler.signals.connect(self.spider_closed, signals.spider_closed)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler, CrawlContext.of(crawler))

    def engine_started(self) -> None:
        age = f", begun {self._job.age} ago" if self._job.age.total_seconds() > LEASE else ""
        logger.info("Working on job %s%s, through Redis at %s", self._options.job, age, self._job.address)
        self._loop = asyncio.create_task(self._work())

    async def spider_closed(self, reason: str) -> None:
        """Hand unfinished tasks back, so that the others need not wait for the lease to end."""
        if self._loop:
            self._loop.cancel()
        with suppress(Exception):  # where Redis is down, the lease sees to it
            async with asyncio.timeout(_LEAVE_TIMEOUT):
                await self._exchange([], leaving=True)
                await self._job.leave(finished=False, paused=reason == "max_time")
        await self._job.close()

    async def _work(self) -> None:
        try:
            while not (self._outcome.failure or self._local.is_closed):
                if await (self._fetch() if self._options.fetch_only else self._collect()):
                    await self._job.leave(finished=True)
                    self._closer = asyncio.create_task(self._crawler.engine.close_spider_async(reason="finished"))
                    return
        except Exception as error:
            self._outcome.fail(str(error) if isinstance(error, CrawlError) else f"the worker failed: {error!r}")

    async def _collect(self) -> bool:
        """One turn. True where the job is over."""
        due = list(iter(self._local.take, None))
        if self._local.is_drained():
            return True
        offered = self._local.taken()
        poll = _SLOW_POLL if _every_host_has_a_backlog(offered) else _POLL
        await self._take_turn(offered if self._has_stalled() else due, poll)
        return False

    async def _fetch(self) -> bool:
        """One turn. True where the job is over."""
        self._has_stalled()
        reply = await self._take_turn([], _POLL)
        # While Redis was down, no collector could show itself.
        self._collector_seen = monotonic() if reply.collectors else max(self._collector_seen, self._job.back_since)
        waited = monotonic() - self._collector_seen
        if not (reply.collectors or reply.is_finished) and waited > self._options.patience:
            raise CrawlError(f"no worker collects job {self._options.job}; start one without fetch_only")
        return bool(reply.is_finished)

    def _has_stalled(self) -> bool:
        """A restart or failover may have lost the last writes. Repeating them is harmless where it has not."""
        if monotonic() - self._last_progress < _HEARTBEAT:
            return False
        self._last_progress = monotonic()
        for limiter in self._shared.limiters:
            limiter.report_again()
        return True

    async def _take_turn(self, due: list[QueuedUrl], poll: float) -> Reply:
        reply = await self._exchange(due)
        self._claimed += reply.tasks
        self._apply(reply)
        if max(len(reply.visits), len(reply.cookies)) < _LOG_BATCH:  # caught up, so its scope and cookies are current
            self._start_claimed()
            if not (reply.visits and self._shared.taken()):  # what it has applied may have made more tasks due
                await self._wait_for_work(poll)
        return reply

    async def _wait_for_work(self, poll: float) -> None:
        """An exchange of many visits costs little more than one of one. `poll` is for a worker that fetches nothing."""
        held = len(self._shared.taken())
        enough = max(self._options.concurrency // 2, 1) if held >= self._capacity() else 1
        await self._shared.wait_for_visits(enough, _POLL if held else poll)

    async def _exchange(self, due: list[QueuedUrl], *, leaving: bool = False) -> Reply:
        done = self._shared.unsent()
        is_heartbeat = leaving or monotonic() - self._last_heartbeat > _HEARTBEAT
        if is_heartbeat:
            self._last_heartbeat = monotonic()
        held = [*self._shared.task_ids(), *(task.decode() for task, _ in self._claimed)]
        ask = {
            "done": [(each.task_id, each.identity) for each in done],
            "cookies": self._cookies.take_unsent(),
            "offers": [self._task_for(entry).offer() for entry in due],
            "holding": held if is_heartbeat else [],
            "idle": int(LEASE * 1000) if leaving else 0,
            "rescue": is_heartbeat,
            "room": 0 if leaving or self._in_flight.stopping else self._capacity() - len(held),
            "fetch_only": self._options.fetch_only,
            "log_cursor": self._log_cursor,
            "cookie_cursor": self._cookie_cursor,
            "batch": _LOG_BATCH,
        }
        reply = await self._job.exchange(ask, [each.packed for each in done])
        self._shared.sent(len(done))
        return reply

    def _task_for(self, entry: QueuedUrl) -> Task:
        health = self._health.get(urls.origin(entry.url))
        wants_page = self._run.options.keeps_pages or self._context.sends_pages
        return Task(entry, self._run.start, self._run.www_variant, health.working_page if health else None, wants_page)

    def _capacity(self) -> int:
        """Little more than can be worked on, so that the other workers get their share."""
        options = self._options
        several_hosts = options.hosts or "external" in options.check
        return options.concurrency * (8 if several_hosts else 2 if options.render == "never" else 1)

    def _apply(self, reply: Reply) -> None:
        for position, (_, encrypted) in reply.cookies:
            self._cookies.apply(encrypted)
            self._cookie_cursor = position.decode()
        for position, (_, packed) in reply.visits:
            message = read_message(packed)
            if isinstance(message, Withdrawn):
                self._local.withdraw(message.url)
            else:
                self._local.submit(visit := message.visit, message.references)
                if visit.kind == Kind.PAGE and visit.facts.outcome == "ok":
                    self._health[urls.origin(visit.url)].working_page = visit.url
            self._log_cursor, self._last_progress = position.decode(), monotonic()

    def _start_claimed(self) -> None:
        claimed, self._claimed = self._claimed, []
        for task_id, (_, text) in claimed:
            task = read_task(text)
            self._context.sends_pages |= task.wants_page
            if self._options.fetch_only:
                self._learn_from(task)
            self._shared.assign(task_id.decode(), task.entry)
        if claimed:
            wake_engine(self._crawler)

    def _learn_from(self, task: Task) -> None:
        self._run.start, self._last_progress = task.start, monotonic()
        if task.www_variant and not self._run.www_variant:
            self._run.admit_www_variant()
        if task.working_page:
            self._health[urls.origin(task.working_page)].working_page = task.working_page


def _every_host_has_a_backlog(offered: list[QueuedUrl]) -> bool:
    """Then no fetcher is waiting for more to be offered."""
    return min(Counter(entry.host_queue for entry in offered).values(), default=0) >= MIN_BACKLOG
