"""Crawling a folder without Scrapy: the same frontier and crawl file, fed from disk."""

import gc
import logging
import signal
import threading
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import closing
from functools import cache, partial
from itertools import islice
from time import monotonic

from sitemapper.extract.pool import BATCH, Pool, processes_for
from sitemapper.extract.robots import product_token
from sitemapper.frontier.lifecycle import Crawl
from sitemapper.inputs.folder.visitor import Result, Visitor
from sitemapper.model.facts import Visit
from sitemapper.model.queued_url import Kind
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
    visit = partial(_visit, product_token(options.user_agent))
    # First, so that its processes inherit neither the crawl file nor its lock.
    with closing(Pool(visit, Result, processes_for(len(mode.more_urls)))) as pool:
        crawl = Crawl(options, mode, feeds, BATCH * (pool.capacity + 1))
        crawl.log_beginning()
        crawl.recorder.listen(partial(_log_visit, logging.INFO if verbose else logging.DEBUG))
        reason = "failed"
        with crawl.failing():
            reason = _read(crawl, pool, signalled)
    crawl.stop(reason)  # once the pool has freed its memory for the graph
    return crawl


def _read(crawl: Crawl, pool: Pool[Result], signalled: threading.Event) -> str:
    """Returns why it ended, in Scrapy's words."""
    recorder, max_time, began, done = crawl.recorder, crawl.options.max_time, monotonic(), 0
    waiting: deque[Future[bytes]] = deque()
    shown = began
    while not (signalled.is_set() or crawl.outcome.failure):
        while len(waiting) < pool.capacity and (entries := list(islice(iter(recorder.take, None), BATCH))):
            waiting.append(
                pool.submit([(crawl.file.run.options, entry.url, entry.kind, entry.is_start) for entry in entries])
            )
        if not waiting:
            break
        if max_time and done and monotonic() - began >= max_time:
            return "max_time"
        for visit, references in pool.results(waiting.popleft()):
            recorder.submit(visit, references)
            done += 1
        if monotonic() - shown >= _PROGRESS_EVERY:
            shown = monotonic()
            logger.info("%s done", f"{done:,}")
    return "shutdown" if signalled.is_set() else "finished"


_visitor = cache(Visitor)  # one for each process


def _visit(agent: str, options: StoredOptions, url: str, kind: Kind, is_start: bool) -> Result:
    return _visitor(options, agent).visit(url, kind, is_start)


def _log_visit(level: int, visit: Visit) -> None:
    if logger.isEnabledFor(level) and not visit.kind.is_support:
        logger.log(level, "%s %s", visit.facts.status, printable(visit.url))
