"""Settling how a crawl ended, once its outputs are written."""

import logging
import shlex
from collections.abc import Callable

from sitemapper.analysis.site_map import SiteMap
from sitemapper.analysis.start import start_problem
from sitemapper.analysis.summary import log_summary
from sitemapper.errors import Exit, SitemapperError
from sitemapper.options import Options
from sitemapper.outcome import CrawlOutcome
from sitemapper.recorder import LocalRecorder
from sitemapper.store.crawl_file import CrawlFile
from sitemapper.text import printable

logger = logging.getLogger(__name__)

_LIMITS = ("max_time", "closespider_timeout", "closespider_pagecount")
_CAUSES = {"shutdown": "a signal", "finished": "a component that lost some pages"}


def settle(
    options: Options,
    file: CrawlFile,
    recorder: LocalRecorder,
    outcome: CrawlOutcome,
    reason: str,
    on_map: Callable[[SiteMap], None],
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
            _report(options, recorder.site_map(), outcome, None if is_whole else reason, on_map)
        if not outcome.failure:
            file.run.visits.note_items_written()
            recorder.commit()
        if is_whole and not outcome.failure:
            file.end(
                recorder.site_map().write_records
            )  # only now: a crash during the export must resume, not crawl anew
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
    options: Options, site_map: SiteMap, outcome: CrawlOutcome, stop: str | None, on_map: Callable[[SiteMap], None]
) -> None:
    cause = outcome.flaw or (stop and _CAUSES.get(stop, stop))
    log_summary(site_map, lists_skipped=options.skipped, stopped_by=cause and printable(cause))
    for output in outcome.outputs:
        if output.name != "stdout":
            logger.info("Wrote %s", output.name)
    try:
        on_map(site_map)
    except SitemapperError as error:
        outcome.fail(str(error), error.exit_status)
