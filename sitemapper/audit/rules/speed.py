"""Files that are large, and pages that are slow to answer."""

from collections.abc import Iterator

from sitemapper.analysis.page import Page
from sitemapper.audit.grouping import KIND_OF_WORK
from sitemapper.audit.registry import (
    NOTICE,
    SEARCH_CENTRAL,
    WARNING,
    Fault,
    Spoils,
    page_rule,
    target_rule,
    where_loaded,
)
from sitemapper.audit.site import AuditedSite, Target


@target_rule(
    "heavy-image",
    WARNING,
    spoils=Spoils.SOURCE,
    group_by=KIND_OF_WORK,
    needs="assets",
    limit=300_000,
    fix="Scale it to the size at which it is shown, and compress it.",
    source=f"{SEARCH_CENTRAL}/appearance/google-images",
)
def heavy_image(site: AuditedSite, target: Target, limit: float) -> Iterator[Fault]:
    """An image that a page shows has more bytes than `limit`. Images are often most of what a page weighs."""
    last = target.hops[-1]
    if target.is_asset and last.outcome == "ok":
        facts = site.facts(last)
        if (facts.content_type or "").startswith("image/") and facts.size and facts.size > limit:
            yield Fault(last.url, f"an image of {facts.size // 1000:,} kB", only_at=where_loaded)


@page_rule(
    "heavy-page",
    WARNING,
    group_by=KIND_OF_WORK,
    limit=2_000_000,
    fix="Split the page, or move inline scripts, styles and images into files.",
    source=f"{SEARCH_CENTRAL}/crawling-indexing/googlebot",
)
def heavy_page(page: Page, limit: float) -> str | None:
    """The HTML, uncompressed, has more bytes than `limit`. Googlebot reads only the first 2 MB."""
    size = page.record.size or 0
    return f"{size // 1000:,} kB of HTML" if size > limit else None


@page_rule(
    "slow-page",
    NOTICE,
    group_by=KIND_OF_WORK,
    limit=1800,
    fix="Cache the page, or find what the server waits for.",
    source="https://web.dev/articles/ttfb",
)
def slow_page(page: Page, limit: float) -> str | None:
    """The answer took more milliseconds than `limit`, which counts as poor even for the first byte. It is one
    measurement, under the crawl's own load."""
    elapsed = page.record.elapsed_ms or 0
    return f"answered in {elapsed / 1000:.1f} s" if elapsed > limit and not page.record.rendered else None
