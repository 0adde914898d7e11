"""The lines that end a crawl's log."""

import logging
from collections.abc import Iterable
from itertools import chain, islice

from sitemapper.analysis.noise.search import hints_for
from sitemapper.analysis.site_map import SiteMap
from sitemapper.analysis.sitemaps import sitemaps_left_out, unread_sitemaps
from sitemapper.facts import BAD_CERTIFICATE
from sitemapper.text import counted, printable, shorten

logger = logging.getLogger(__name__)

_MOST_NAMED = 3


def log_summary(site_map: SiteMap, *, lists_skipped: bool = False, stopped_by: str | None = None) -> None:
    run, totals = site_map.run, site_map.totals
    for warning in _warnings(site_map):
        logger.warning("%s", printable(warning))
    count = counted(totals.requested, "URL")
    if run.plan.is_listing:  # its command counts the rows
        logger.info("Requested %s in %.1f s", count, run.seconds)
    else:
        logger.info("Mapped %s in %.1f s: %s", count, run.seconds, totals.describe_outcomes())
    if totals.skipped and not run.plan.is_listing:
        hint = "" if lists_skipped else " (the skipped option lists them)"
        logger.info("Skipped: %s%s", totals.describe_skipped(), hint)
    for hint in hints_for(site_map):
        logger.warning("%s", hint)
    if stopped_by:
        logger.warning("The map is partial: the crawl was stopped by %s", stopped_by)


def _warnings(site_map: SiteMap) -> Iterable[str]:
    run = site_map.run
    for url, why in islice(chain(unread_sitemaps(run), sitemaps_left_out(run)), _MOST_NAMED):
        yield f"The sitemap {shorten(url, 200)} {why}"
    if any(hop.facts.empty_shell for hop in run.start_hops()):
        yield "The start page is empty until its scripts run; try render=auto (--render auto)"
    failed = (run.visits.get(node.url, node.kind) for node in site_map.graph.nodes if node.reason == "tls")
    if any(visit and BAD_CERTIFICATE in (visit.facts.detail or "") and visit.url in run.scope for visit in failed):
        yield "Some URLs have an invalid certificate; insecure=true (--insecure) accepts it"
