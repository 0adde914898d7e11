"""The lines that end a crawl's log."""

import logging
from collections.abc import Iterable
from itertools import chain, islice

from sitemapper.analysis.noise.search import hints_for
from sitemapper.analysis.result import CrawlResult
from sitemapper.analysis.sitemaps import sitemaps_left_out, unread_sitemaps
from sitemapper.model.facts import BAD_CERTIFICATE
from sitemapper.model.text import counted, printable, shorten

logger = logging.getLogger(__name__)

MAX_NAMED = 3


def log_summary(result: CrawlResult, *, lists_skipped: bool = False, stopped_by: str | None = None) -> None:
    run, totals = result.run, result.totals
    for warning in _warnings(result):
        logger.warning("%s", printable(warning))
    count = counted(totals.requested, "URL")
    if run.options.is_listing:  # its command counts the rows
        logger.info("Requested %s in %.1f s", count, run.seconds)
    else:
        logger.info("Mapped %s in %.1f s: %s", count, run.seconds, totals.describe_outcomes())
    if totals.skipped and not run.options.is_listing:
        hint = "" if lists_skipped else " (the skipped option lists them)"
        logger.info("Skipped: %s%s", totals.describe_skipped(), hint)
    for hint in hints_for(result):
        logger.warning("%s", hint)
    if stopped_by:
        logger.warning("The map is partial: the crawl was stopped by %s", stopped_by)


def _warnings(result: CrawlResult) -> Iterable[str]:
    run = result.run
    for url, why in islice(chain(unread_sitemaps(run), sitemaps_left_out(run)), MAX_NAMED):
        yield f"The sitemap {shorten(url, 200)} {why}"
    failed = (run.visits.get(node.url, node.kind) for node in result.graph.nodes if node.reason == "tls")
    if any(visit and BAD_CERTIFICATE in (visit.facts.detail or "") and visit.url in run.scope for visit in failed):
        yield "Some URLs have an invalid certificate; insecure=true (--insecure) accepts it"
