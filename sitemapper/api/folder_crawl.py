"""Crawling a folder without Scrapy: the same frontier and crawl file, fed from disk."""

import gc
import logging
import signal
import threading
from collections.abc import Sequence
from contextlib import closing
from functools import partial
from itertools import islice
from time import monotonic

from sitemapper.extract.robots import product_token
from sitemapper.frontier.lifecycle import Crawl
from sitemapper.frontier.outcome import CrawlOutcome
from sitemapper.frontier.recorder import LocalRecorder
from sitemapper.inputs.folder.readers import BATCH, LocalReader, ReaderPool, start_readers
from sitemapper.model.errors import SitemapperError
from sitemapper.model.facts import Visit
from sitemapper.model.text import printable
from sitemapper.options import Options
from sitemapper.options.formats import Output
from sitemapper.store.stored_options import CrawlMode, StoredOptions

logger = logging.getLogger(__name__)

_PROGRESS_EVERY = 10  # seconds


def crawl_folder(options: Options, mode: CrawlMode, feeds: Sequence[Output], *, verbose: bool = False) -> Crawl:
    """The crawl, stopped. As with Scrapy, a signal ends the reading, and then lets the outputs be written."""
    gc.freeze()  # so that what is loaded stays shared with the workers
    signalled = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: signalled.set())
    stored = StoredOptions.of(options, mode)
    with closing(start_readers(stored, product_token(options.user_agent), len(mode.more_urls))) as readers:
        crawl = Crawl(options, mode, feeds, BATCH * (readers.capacity + 1))
        crawl.log_beginning()
        crawl.recorder.listen(partial(_log_visit, logging.INFO if verbose else logging.DEBUG))
        reason = _read(crawl.recorder, readers, crawl.outcome, signalled, options.max_time)
    crawl.stop(reason)  # once the readers have freed their memory for the graph
    return crawl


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


def _log_visit(level: int, visit: Visit) -> None:
    if logger.isEnabledFor(level) and not visit.kind.is_support:
        logger.log(level, "%s %s", visit.facts.status, printable(visit.url))
