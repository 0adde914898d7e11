"""The state of a running crawl, which its Scrapy components share."""

import logging
import os
import sqlite3
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from scrapy.exceptions import NotConfigured

from sitemapper.analysis.site_map import SiteMap
from sitemapper.errors import CrawlError, Exit, SitemapperError, UsageError
from sitemapper.frontier import Frontier
from sitemapper.items import Visit
from sitemapper.options import Options
from sitemapper.output import OutputFile
from sitemapper.store.database import WritableDatabase
from sitemapper.store.plan import Plan
from sitemapper.store.queue import Entry
from sitemapper.store.run import Run

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

logger = logging.getLogger(__name__)

_VISITS_PER_COMMIT = 64  # with the commit on every tick, the most that a crash can cost
_SHARED_WINDOW = 1024  # of one host, on offer to all workers at once


class Crawl:
    """Opens the crawl file: resumes the crawl in it, or begins one beside the last that ended."""

    def __init__(self, options: Options, plan: Plan, also_visit: Callable[[], Iterable[str]] = tuple) -> None:
        self.options = options
        self.is_temporary = options.db is None
        self.path = Path(options.db).expanduser() if options.db else _temporary_file()
        self.failure: str | None = None
        self.exit_status = Exit.FAILED
        self.resumed = self.start_failed = self.is_closing = False
        self.outputs: list[OutputFile] = []
        self.earlier: Run | None = None
        # Where a visit goes once it is made. A worker of a shared crawl sends it through Redis first.
        self.submit: Callable[[Visit], None] = self.record
        self.on_visit: Callable[[Visit], None] = lambda visit: None
        self._uncommitted = 0
        self._clock = time.monotonic()
        self._database = WritableDatabase(self.path)
        self.is_open = True
        try:
            self.run = self._open_run(plan)
            window = _SHARED_WINDOW if options.redis else 2 * options.concurrency + 8
            self.frontier = Frontier(self.run, window, also_visit)
            self._commit()
        except (sqlite3.Error, SitemapperError) as error:
            self.close(keep=not self._database.is_new)
            if isinstance(error, sqlite3.OperationalError):
                raise CrawlError(f"{self.path}: cannot write the crawl file: {error}") from None
            if isinstance(error, sqlite3.Error):
                raise UsageError(f"{self.path}: the crawl file is damaged: {error}") from None
            raise
        self.scope = self.run.scope

    @staticmethod
    def of(crawler: "Crawler") -> "Crawl":
        crawl = getattr(crawler.spider, "crawl", None)
        if not isinstance(crawl, Crawl):
            raise NotConfigured  # some other spider of the project
        return crawl

    def take(self) -> Entry | None:
        entry = None
        if not self.failure:
            with self.using_file():
                entry = self.frontier.take()
        return entry

    def record(self, visit: Visit, encoded: bytes | None = None) -> None:
        if self.failure:
            return
        with self.using_file():
            self.frontier.record(visit, encoded)
        self.on_visit(visit)
        self._uncommitted += 1
        if self._uncommitted >= _VISITS_PER_COMMIT:
            self.commit()

    def earlier_visit(self, entry: Entry) -> Visit | None:
        """What the last crawl stored, if a 304 may stand for it."""
        if not (self.earlier and self.run.plan.reads_like(self.earlier.plan) and self.run.twin == self.earlier.twin):
            return None
        visit = self.earlier.visits.get(entry.url, entry.kind)
        return visit if visit and visit.validators and not (visit.rendered or visit.dropped) else None

    def commit(self) -> None:
        if not self.failure:
            with self.using_file():
                self._commit()

    def fail(self, why: str) -> None:
        """Stop the crawl, and write no output. The first cause is the one reported."""
        self.failure = self.failure or why

    def check_outputs(self) -> None:
        """Scrapy only logs an exporter's exception."""
        for output in self.outputs:
            if not output.published:
                self.fail(f"{output.name}: it was not written")

    @contextmanager
    def using_file(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            self.fail(f"{self.path}: cannot write the crawl file: {error}. Is the disk full?")

    @cached_property
    def site_map(self) -> SiteMap:
        """Only once nothing more is recorded."""
        return SiteMap(self.run)

    def end(self) -> None:
        """Make this the file's crawl, in place of the earlier one."""
        self.run.ended = True
        if self.earlier:
            self.earlier.delete()
        self._commit()

    def discard(self) -> None:
        """Leave the file as if this crawl had never begun."""
        with self.using_file():
            self.run.delete()
            self._database.commit()
        self.close(keep=self.earlier is not None)

    def close(self, *, keep: bool) -> None:
        if self.is_open:
            self.is_open = False
            self._database.close()
            if not keep:
                for suffix in ("", "-wal", "-shm", "-journal"):
                    Path(f"{self.path}{suffix}").unlink(missing_ok=True)

    def _commit(self) -> None:
        now = time.monotonic()
        self.run.seconds += now - self._clock
        self._clock, self._uncommitted = now, 0
        self.run.save()
        self._database.commit()

    def _open_run(self, plan: Plan) -> Run:
        runs = Run.all(self._database.connection) if self._database.has_tables() else []
        for run in runs:
            if name := run.plan.other_site(plan):
                was = getattr(run.plan, name)
                shown = was if isinstance(was, str) else ",".join(was) or "(none)"
                raise UsageError(f"{self.path}: holds a crawl with {name}={shown}; repeat that, or choose another db")
        self._database.begin()
        self.earlier = next((run for run in runs if run.ended), None)
        run = next((run for run in runs if not run.ended), None)  # type: ignore[assignment]
        if run and not self.options.redis and plan.reads_like(run.plan):
            self.resumed = True
            if plan != run.plan:
                run.plan = plan
                run.visits.forget_skipped()
                run.queue.clear()  # to be rebuilt from the visits
            return run
        if run:
            if not self.options.redis:  # there Redis holds the crawl, and refills the file
                logger.warning("%s: check or render changed, so the unfinished crawl begins anew", self.path)
            run.delete()
        return Run.create(self._database.connection, plan)


def _temporary_file() -> Path:
    try:
        descriptor, name = tempfile.mkstemp(prefix="sitemapper-", suffix=".db")
    except OSError as error:
        raise CrawlError(f"cannot make a temporary crawl file ({error}); name one with db") from None
    os.close(descriptor)
    return Path(name)
