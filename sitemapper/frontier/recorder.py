"""Where requests come from and visits go."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Protocol

from sitemapper.analysis.result import CrawlResult
from sitemapper.frontier import Frontier
from sitemapper.frontier.outcome import CrawlOutcome
from sitemapper.model.facts import Reference, Visit
from sitemapper.model.queued_url import Kind, QueuedUrl
from sitemapper.store.crawl_file import CrawlFile
from sitemapper.store.database import explain

_VISITS_PER_COMMIT = 64  # with the commit on every tick, the most that a crash can cost


class Recorder(Protocol):
    """Take an entry, request it, submit its visit. LocalRecorder and the cluster's SharedRecorder do this."""

    def take(self) -> QueuedUrl | None: ...

    def submit(self, visit: Visit, references: list[Reference]) -> None: ...

    def withdraw(self, url: str) -> None:
        """The page's answer has proved to be an outage's, so it is to be asked for again."""

    def awaits(self, url: str, kind: Kind = Kind.PAGE) -> bool:
        """Whether a visit of the URL would be its first."""

    def taken(self) -> list[QueuedUrl]:
        """The entries whose visits have not been submitted."""

    def expects_more(self) -> bool:
        """Whether entries may come although `take` had none."""


class LocalRecorder:
    """The frontier and its crawl file. An error of the file fails the crawl, and raises nothing."""

    def __init__(self, file: CrawlFile, frontier: Frontier, outcome: CrawlOutcome) -> None:
        self._file, self._frontier, self._outcome = file, frontier, outcome
        self._listeners: list[Callable[[Visit], None]] = []
        self._uncommitted = 0
        self._result: CrawlResult | None = None
        self.is_closed = self._file_failed = False

    def listen(self, listener: Callable[[Visit], None]) -> None:
        self._listeners.append(listener)

    def take(self) -> QueuedUrl | None:
        entry = None
        if not (self._outcome.failure or self.is_closed):
            with self.using_file():
                entry = self._frontier.take()
        return entry

    def submit(self, visit: Visit, references: list[Reference]) -> None:
        if self._outcome.failure or self.is_closed:
            return
        with self.using_file():
            self._frontier.record(visit, references)
            for listener in self._listeners:
                listener(visit)
        if visit.rule_failed:
            self._outcome.mark_flawed(f"a rule of the spider, which raised on {visit.url}")
        self._uncommitted += 1
        if self._uncommitted >= _VISITS_PER_COMMIT:
            self.commit()

    def withdraw(self, url: str) -> None:
        if not (self._outcome.failure or self.is_closed):
            with self.using_file():
                self._frontier.withdraw(url)

    def taken(self) -> list[QueuedUrl]:
        return self._frontier.taken()

    def expects_more(self) -> bool:
        return False

    def awaits(self, url: str, kind: Kind = Kind.PAGE) -> bool:
        return self._frontier.awaits(url, kind)

    def is_drained(self) -> bool:
        return self._frontier.is_drained()

    def commit(self) -> None:
        """Also after a failure that is not the file's own, so that a resume repeats nothing."""
        self._uncommitted = 0
        if not self._file_failed:
            with self.using_file():
                self._file.commit()

    def close(self) -> None:
        """Nothing more is recorded, so the counts are final."""
        self.is_closed = True
        self.commit()

    def result(self) -> CrawlResult:
        assert self.is_closed
        self._result = self._result or CrawlResult(self._file.run)
        return self._result

    @contextmanager
    def using_file(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            self._file_failed = True
            explained = explain(self._file.path, error, writing=True)
            self._outcome.fail(str(explained), explained.exit_status)
