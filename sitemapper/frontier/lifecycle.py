"""The start and the end of a crawl, for the spider and the folder reader alike."""

import logging
import shlex
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from itertools import chain
from pathlib import Path

from boltons.timeutils import relative_time

from sitemapper.analysis.gaps import EMPTY_SHELL
from sitemapper.analysis.holding_page import sample_to_ask
from sitemapper.analysis.result import CrawlResult
from sitemapper.analysis.start import start_problem
from sitemapper.analysis.summary import log_summary
from sitemapper.frontier import Frontier
from sitemapper.frontier.outcome import CrawlOutcome
from sitemapper.frontier.recorder import LocalRecorder
from sitemapper.inputs.folder.host import StaticHost
from sitemapper.inputs.listings import listed_urls
from sitemapper.model.errors import Exit, SitemapperError, UsageError
from sitemapper.model.queued_url import Kind
from sitemapper.model.secrets import redact
from sitemapper.model.text import counted, printable
from sitemapper.model.traffic import Traffic
from sitemapper.model.urls import Resolver
from sitemapper.options import Options
from sitemapper.options.formats import LISTINGS, NEED_PAGES, Output
from sitemapper.options.unused import unused_in_crawl, warn_unused
from sitemapper.store.crawl_file import CrawlFile
from sitemapper.store.database import explain
from sitemapper.store.publisher import Publisher
from sitemapper.store.stored_options import CrawlMode, StoredOptions

logger = logging.getLogger(__name__)

_LIMITS = ("max_time", "closespider_timeout", "closespider_pagecount")
_CAUSES = {"shutdown": "a signal", "finished": "a component that lost some pages"}
_PAGE_SUFFIXES = (".html", ".htm", ".xhtml")
_SOURCE_SUFFIXES = (*_PAGE_SUFFIXES, ".md", ".mdx", ".markdown", ".rst")


class Crawl:
    """Opened, fed through its recorder, stopped, and finished. Between the last two its result may be used.

    `window` is how many URLs of one host may be out at once.
    """

    def __init__(
        self,
        options: Options,
        mode: CrawlMode,
        feeds: Sequence[Output],
        window: int,
        also_visit: Callable[[], Iterable[str]] = tuple,
        outcome: CrawlOutcome | None = None,
    ) -> None:
        self.options, self.mode, self.outcome = options, mode, outcome or CrawlOutcome()
        self.publisher = publisher = mode.publisher or Publisher()
        self.result: CrawlResult | None = None  # once it has stopped, unless it failed
        self._is_whole = self._is_finished = False
        for feed in feeds:
            publisher.add(feed)
        publisher.force |= options.force
        publisher.protect(options.db, options.urls, options.cookie_file, options.external_cache, *self._pages_at_risk())
        mode = replace(mode, needs_pages=mode.needs_pages or any(feed.format in NEED_PAGES for feed in feeds))
        if mode.needs_pages and options.bodies == "never":
            raise UsageError("bodies: what was asked for needs the pages, so it cannot be never")
        stored = StoredOptions.of(options, mode)
        listed, traffic = _read_urls(options, stored)
        self.file = file = CrawlFile(options, mode, lambda run: CrawlResult(run).write_records())
        try:
            if stored.folder:
                file.run.admit_outside_base(StaticHost.of(stored).forgot_base)
            if traffic:
                file.run.annotate("traffic", traffic)
            if mode.segments:
                file.run.annotate("segments", mode.segments)
            named = lambda: chain(also_visit(), mode.more_urls, listed)  # noqa: E731
            frontier = Frontier(file.run, window, named, self._to_recheck, retries=options.retries > 0)
            file.commit()
        except BaseException as error:
            file.give_up()
            raise explain(file.path, error, writing=True) if isinstance(error, sqlite3.Error) else error from None
        self.recorder = LocalRecorder(file, frontier, self.outcome)

    def log_beginning(self) -> None:
        file, mode = self.file, self.mode
        warn_unused(
            unused_in_crawl(self.options, is_folder=bool(mode.folder), is_offline=mode.is_offline), mode.from_config
        )
        site = mode.folder or redact(file.run.start)
        if file.resumed:
            age = relative_time(datetime.fromisoformat(file.run.began), datetime.now(UTC))
            logger.warning("Resuming %s, whose oldest pages were read %s (%s)", site, age, file.run.began)
        elif not mode.is_offline:
            logger.info("%s %s", "Re-crawling" if file.earlier else "Crawling", site)

    def stop(self, reason: str) -> None:
        """Nothing more is recorded. `reason` is Scrapy's for closing the spider."""
        outcome = self.outcome
        with self.failing():
            self.file.run.is_paused = reason in _LIMITS
            self.recorder.close()
            self._is_whole = self.recorder.is_drained() and not outcome.flaw
            is_done = reason == "finished" if self.options.fetch_only else self._is_whole
            if not (outcome.failure or self.options.fetch_only):
                self.result = self._take_result(None if is_done else outcome.flaw or _CAUSES.get(reason, reason))
            if not outcome.failure:
                is_good = (is_done or reason in _LIMITS) and not (outcome.flaw or self._is_shell)
                outcome.exit_status = self.publisher.close_drafts(Exit.DONE if is_good else Exit.FAILED)

    def finish(self, status: Exit | None = None) -> Exit:
        """Publish the outputs and close the file. `status` is that of a command that has gone on from the result."""
        outcome, file = self.outcome, self.file
        if self._is_finished:
            return outcome.exit_status
        self._is_finished = True
        with self.failing():
            if not outcome.failure:
                outcome.exit_status = self.publisher.publish(outcome.exit_status if status is None else status)
                file.run.visits.note_items_written()
                file.commit()
            # Only now: a crash during the export must resume, not crawl anew.
            if self.result and self._is_whole and not (outcome.failure or self._is_shell):
                file.end(self.result.write_records)
        self.publisher.discard()
        if outcome.failure or self._is_shell:
            logger.error("%s", printable(redact(outcome.failure or EMPTY_SHELL)))
        self._close()
        return outcome.exit_status

    @contextmanager
    def failing(self) -> Iterator[None]:
        """An error within fails the crawl, and raises nothing."""
        try:
            with self.recorder.using_file():
                yield
        except SitemapperError as error:
            self.outcome.fail(str(error), error.exit_status)

    @property
    def _is_shell(self) -> bool:
        return self.result is not None and self.result.gaps.is_shell

    def _take_result(self, stopped_by: str | None) -> CrawlResult:
        result = self.recorder.result()
        self.publisher.protect(*self._files_read(result))
        log_summary(result, lists_skipped=self.options.skipped, stopped_by=stopped_by and printable(stopped_by))
        result.gaps.guard_listings(self.publisher)
        return result

    def _close(self) -> None:
        file, options, outcome = self.file, self.options, self.outcome
        never_began = False
        with self.failing():
            never_began = bool(outcome.failure) and not file.resumed and start_problem(file.run) is not None
        if never_began or self._is_shell:
            file.give_up(even_if_resumed=True)
            return
        is_unfinished = bool(outcome.failure or not self._is_whole) and outcome.exit_status != Exit.USAGE
        # A temporary file is worth keeping only where the user did not ask for the early end.
        is_wanted = not file.is_temporary or (outcome.exit_status == Exit.FAILED and not file.run.is_paused)
        can_resume = is_unfinished and is_wanted and (file.run.is_paused or not self.mode.is_check)
        if can_resume and not options.fetch_only:
            path = shlex.quote(str(file.path))
            how = f" with db={path} (--db {path})" if file.is_temporary and not options.redis else ""
            logger.warning("To resume, run the same command again%s", how)
        file.close(keep=not file.is_temporary or (can_resume and not options.redis))

    def _to_recheck(self) -> list[str]:
        """Where there are gaps, an output may drop only what was seen to be gone. So ask for what was not reached."""
        listings = (output.path for output in self.publisher.outputs if output.format in LISTINGS)
        hrefs = [*self.mode.recheck, *(url for path in listings if path for url in listed_urls(path))]
        if not hrefs or self.publisher.force or (result := CrawlResult(run := self.file.run)).gaps.cut:
            return []
        if any(hop.facts.is_transient for hop in run.start_hops()):
            return []  # the crawl fails anyway, and the site is in no state to be asked
        known = [run.scope.normalize(url) for url in map(Resolver(run.start).web_url, hrefs) if url]
        unreached = [url for url in known if not run.queue.get_record(url)] if result.gaps.unread else []
        return unreached + ([] if self.mode.folder else sample_to_ask(run, result.graph, known))

    def _pages_at_risk(self) -> Iterator[Path]:
        """The outputs that are a folder's pages, its host's rules, or its sources."""
        folder, sources = self.mode.folder, self.options.source_dir
        for path in self._existing_outputs(folder):
            if path.suffix.lower() in _PAGE_SUFFIXES or path.name in ("_redirects", "robots.txt"):
                yield path
        yield from (path for path in self._existing_outputs(folder and sources) if path.suffix in _SOURCE_SUFFIXES)

    def _files_read(self, result: CrawlResult) -> Iterator[Path]:
        """The outputs that are other files of the folder, to which a link has led."""
        for path in self._existing_outputs(folder := self.mode.folder):
            url = StaticHost.of(result.run.options).url_of(path.relative_to(folder or "").as_posix())
            if any(result.run.visits.get(url, kind) for kind in Kind):
                yield path

    def _existing_outputs(self, folder: str | None) -> list[Path]:
        """Those in that folder, less a sitemap that is made anew."""
        paths = [out.path.resolve() for out in self.publisher.outputs if out.path and out.format not in LISTINGS]
        return [path for path in paths if folder and path.is_file() and path.is_relative_to(Path(folder).resolve())]


def _read_urls(options: Options, stored: StoredOptions) -> tuple[list[str], Traffic | None]:
    if not options.urls:
        return [], None
    from sitemapper.inputs.lists.reader import read_list
    from sitemapper.inputs.traffic import traffic_of

    found = read_list(Path(options.urls).expanduser(), options.url_column, stored.start, options.traffic_column)
    if unusable := sum(bool(row.address.reason) for row in found.rows):
        logger.warning("%s has no URL in %s; `sitemapper list` says why", options.urls, counted(unusable, "row"))
    # In a migration they are the old site's, and are asked for by their paths.
    return [] if stored.asked_old_paths else found.urls(), traffic_of(found, stored.scope().normalize)
