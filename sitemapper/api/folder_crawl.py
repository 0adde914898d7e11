"""Crawling a folder without Scrapy: the same frontier and crawl file, fed from disk."""

import gc
import logging
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from itertools import islice
from time import monotonic

from sitemapper.analysis.result import CrawlResult
from sitemapper.extract.robots import product_token
from sitemapper.frontier.lifecycle import finish_crawl, open_crawl
from sitemapper.frontier.outcome import CrawlOutcome
from sitemapper.frontier.recorder import LocalRecorder
from sitemapper.inputs.folder.readers import BATCH, LocalReader, ReaderPool, start_readers
from sitemapper.model.errors import Exit, SitemapperError
from sitemapper.model.facts import Visit
from sitemapper.model.text import printable
from sitemapper.options import Options
from sitemapper.store.stored_options import CrawlMode, StoredOptions

logger = logging.getLogger(__name__)

_PROGRESS_EVERY = 10  # seconds


def crawl_folder(
    options: Options,
    mode: CrawlMode,
    export: Callable[[CrawlResult], None],
    on_map: Callable[[CrawlResult], None],
    *,
    verbose: bool = False,
) -> Exit:
    """`export` and then `on_map` get the map, whole or partial, unless the crawl failed."""
    gc.freeze()  # so that what is loaded stays shared with the workers
    stored_options, outcome = StoredOptions.of(options, mode), CrawlOutcome()
    with closing(start_readers(stored_options, product_token(options.user_agent), len(mode.more_urls))) as readers:
        window = BATCH * (readers.capacity + 1)
        file, recorder = open_crawl(options, stored_options, outcome, window, lambda: mode.more_urls)
        if file.resumed:
            logger.info("Resuming the crawl in %s", file.path)
        if verbose:
            recorder.listen(_log_visit)
        try:
            with _catching_signals() as signalled:
                reason = _read(recorder, readers, outcome, signalled, options.max_time)
            readers.close()  # before the graph needs their memory
            recorder.close()
            with _failing(outcome), recorder.using_file():
                if not outcome.failure:
                    export(recorder.result())
            finish_crawl(options, file, recorder, outcome, reason, on_map)
        finally:
            file.close(keep=not file.is_temporary)
    return outcome.exit_status


def _read(
    recorder: LocalRecorder,
    readers: LocalReader | ReaderPool,
    outcome: CrawlOutcome,
    signalled: threading.Event,
    max_time: float | None,
) -> str:
    """Returns why it ended, in Scrapy's words."""
    began = shown = monotonic()
    done = 0
    while not (signalled.is_set() or outcome.failure):
        try:
            while len(readers) < readers.capacity and (entries := list(islice(iter(recorder.take, None), BATCH))):
                readers.give([(entry.url, entry.kind, entry.is_start) for entry in entries])
            if not readers:
                break
            if max_time and done and monotonic() - began >= max_time:
                return "max_time"
            for visit, references in readers.collect():
                recorder.submit(visit, references)
                done += 1
        except SitemapperError as error:
            if not signalled.is_set():  # which may have ended the workers too
                outcome.fail(str(error), error.exit_status)
        if monotonic() - shown >= _PROGRESS_EVERY:
            shown = monotonic()
            logger.info("%s done", f"{done:,}")
    return "shutdown" if signalled.is_set() else "finished"


@contextmanager
def _catching_signals() -> Iterator[threading.Event]:
    """So that an interrupted crawl writes what it has, and can be resumed."""
    signalled = threading.Event()
    earlier = {number: signal.signal(number, lambda *_: signalled.set()) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield signalled
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)


@contextmanager
def _failing(outcome: CrawlOutcome) -> Iterator[None]:
    try:
        yield
    except SitemapperError as error:
        outcome.fail(str(error), error.exit_status)


def _log_visit(visit: Visit) -> None:
    if not visit.kind.is_support:
        logger.info("%s %s", visit.facts.status, printable(visit.url))
