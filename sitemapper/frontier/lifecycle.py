"""The start and the end of a crawl, for the spider and the folder reader alike."""

import logging
import shlex
import sqlite3
from collections.abc import Callable, Iterable
from itertools import chain
from pathlib import Path

from sitemapper.analysis.result import CrawlResult
from sitemapper.analysis.start import start_problem
from sitemapper.analysis.summary import log_summary
from sitemapper.frontier import Frontier
from sitemapper.frontier.outcome import CrawlOutcome
from sitemapper.frontier.recorder import LocalRecorder
from sitemapper.inputs.folder.host import StaticHost
from sitemapper.model.errors import Exit, SitemapperError
from sitemapper.model.text import counted, printable
from sitemapper.options import Options
from sitemapper.store.crawl_file import CrawlFile
from sitemapper.store.database import explain
from sitemapper.store.stored_options import StoredOptions

logger = logging.getLogger(__name__)

_LIMITS = ("max_time", "closespider_timeout", "closespider_pagecount")
_CAUSES = {"shutdown": "a signal", "finished": "a component that lost some pages"}


def open_crawl(
    options: Options,
    stored_options: StoredOptions,
    outcome: CrawlOutcome,
    window: int,
    also_visit: Callable[[], Iterable[str]],
) -> tuple[CrawlFile, LocalRecorder]:
    """`window` is how many URLs of one host may be out at once."""
    listed, weights = _read_urls(options, stored_options)
    file = CrawlFile(options, stored_options, lambda run: CrawlResult(run).write_records())
    try:
        if stored_options.folder:
            file.run.admit_outside_base(StaticHost.of(stored_options).forgot_base)
        if weights:
            file.run.set_weights({file.run.scope.normalize(url): weight for url, weight in weights.items()})
        frontier = Frontier(file.run, window, lambda: chain(also_visit(), listed))
        file.commit()
    except BaseException as error:
        file.give_up()
        raise explain(file.path, error, writing=True) if isinstance(error, sqlite3.Error) else error from None
    return file, LocalRecorder(file, frontier, outcome)


def log_beginning(file: CrawlFile) -> None:
    verb = "Resuming" if file.resumed else "Re-crawling" if file.earlier else "Crawling"
    logger.info("%s %s", verb, file.run.options.folder or file.run.start)


def _read_urls(options: Options, stored_options: StoredOptions) -> tuple[list[str], dict[str, float]]:
    if not options.urls:
        return [], {}
    from sitemapper.inputs.lists.reader import read_list

    found = read_list(Path(options.urls).expanduser(), options.url_column, stored_options.start)
    if unusable := sum(bool(row.address.reason) for row in found.rows):
        logger.warning("%s has no URL in %s; `sitemapper list` says why", options.urls, counted(unusable, "row"))
    # In a migration they are the old site's, and are asked for by their paths.
    return [] if stored_options.asked_old_paths else found.urls(), found.weights()


def finish_crawl(
    options: Options,
    file: CrawlFile,
    recorder: LocalRecorder,
    outcome: CrawlOutcome,
    reason: str,
    on_map: Callable[[CrawlResult], None],
) -> None:
    """`reason` is Scrapy's for closing the spider. `on_map` gets the map, whole or partial, unless the crawl failed."""
    if options.fetch_only:
        _settle_without_a_map(file, outcome, reason)
        return
    outcome.check_outputs()
    is_whole = never_began = False
    with recorder.using_file():
        if outcome.failure:
            never_began = not file.resumed and start_problem(file.run) is not None
        else:
            is_whole = recorder.is_drained() and not outcome.flaw
            _report(options, recorder.result(), outcome, None if is_whole else reason, on_map)
        if not outcome.failure:
            file.run.visits.note_items_written()
            recorder.commit()
        if is_whole and not outcome.failure:
            file.end(recorder.result().write_records)  # only now: a crash during the export must resume, not crawl anew
    if outcome.failure:
        logger.error("%s", printable(outcome.failure))
    elif is_whole or reason in _LIMITS:
        outcome.succeed()
    if never_began:
        file.give_up()
        return
    keep = not file.is_temporary or outcome.exit_status != Exit.DONE
    if keep and (outcome.failure or not is_whole):
        path = shlex.quote(str(file.path))
        how = f" with db={path} (--db {path})" if file.is_temporary and not options.redis else ""
        logger.warning("To resume, run the same command again%s", how)
    file.close(keep=keep and not (file.is_temporary and options.redis))


def _settle_without_a_map(file: CrawlFile, outcome: CrawlOutcome, reason: str) -> None:
    if outcome.failure:
        logger.error("%s", printable(outcome.failure))
    elif reason in ("finished", *_LIMITS):
        outcome.succeed()
    file.close(keep=False)


def _report(
    options: Options,
    result: CrawlResult,
    outcome: CrawlOutcome,
    stop: str | None,
    on_map: Callable[[CrawlResult], None],
) -> None:
    cause = outcome.flaw or (stop and _CAUSES.get(stop, stop))
    log_summary(result, lists_skipped=options.skipped, stopped_by=cause and printable(cause))
    for output in outcome.outputs:
        if output.name != "stdout":
            logger.info("Wrote %s", output.name)
    try:
        on_map(result)
    except SitemapperError as error:
        outcome.fail(str(error), error.exit_status)
