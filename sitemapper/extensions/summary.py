"""The lines that end a crawl's log."""

import logging

from sitemapper.analysis.start import describe
from sitemapper.crawl import Crawl
from sitemapper.items import BAD_CERTIFICATE
from sitemapper.store.queue import Kind
from sitemapper.text import counted, printable, shorten

logger = logging.getLogger(__name__)

_MOST_NAMED = 3


def log_summary(crawl: Crawl, stopped_by: str | None) -> None:
    run, totals = crawl.run, crawl.site_map.totals
    for warning in _sitemap_warnings(crawl)[:_MOST_NAMED]:
        logger.warning("%s", printable(shorten(warning, 300)))
    if run.start_hops()[-1].empty_shell:
        logger.warning("The start page is empty until its scripts run; try render=auto (--render auto)")
    failed = (run.visits.get(node.url, node.kind) for node in crawl.site_map.graph.nodes() if node.reason == "tls")
    if any(visit and BAD_CERTIFICATE in (visit.detail or "") and visit.url in run.scope for visit in failed):
        logger.warning("Some URLs have an invalid certificate; insecure=true (--insecure) accepts it")
    count = counted(totals.requested, "URL")
    logger.info("Mapped %s in %.1f s: %s", count, run.seconds, totals.describe_outcomes())
    if totals.skipped:
        hint = "" if crawl.options.skipped else " (the skipped option lists them)"
        logger.info("Skipped: %s%s", totals.describe_skipped(), hint)
    if stopped_by:
        cause = {"shutdown": "a signal", "finished": "a component that lost some pages"}.get(stopped_by, stopped_by)
        logger.warning("The map is partial: the crawl was stopped by %s", cause)
    for output in crawl.outputs:
        if output.path:
            logger.info("Wrote %s", output.name)


def _sitemap_warnings(crawl: Crawl) -> list[str]:
    run = crawl.run
    named, warnings, unread = set(), [], []
    for kind in (Kind.ROBOTS, Kind.SITEMAP):
        for visit in run.visits.of_kind(kind):
            named.update(visit.sitemaps)
            if kind == Kind.SITEMAP and visit.outcome not in ("ok", "redirect"):
                unread.append(visit)
            for url in [*visit.sitemaps, *filter(None, [visit.redirect_to])]:
                if url not in run.scope:
                    warnings.append(f"The sitemap {url} is out of scope and was not read; hosts can add it")
    for visit in unread:
        # A /sitemap.xml that was only guessed may well not exist.
        if visit.url in named or run.plan.sitemaps != "auto" or visit.outcome == "failed":
            warnings.append(f"The sitemap {visit.url} could not be read ({describe(visit)})")
    return warnings
