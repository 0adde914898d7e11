"""What the crawl could not read, and so cannot vouch for."""

from collections.abc import Iterator

from sitemapper.analysis.gaps import GapKind
from sitemapper.audit.grouping import DEAD_HOST_OR_FOLDER, DETAIL
from sitemapper.audit.registry import DEGRADED, WARNING, Fault, site_rule
from sitemapper.audit.site import AuditedSite
from sitemapper.model.queued_url import Kind


@site_rule(
    "unread",
    WARNING,
    title="Could not be read",
    cost=DEGRADED,
    group_by=DEAD_HOST_OR_FOLDER + DETAIL,
    in_check=True,
    fix="Lift the limit that it names, or check it by hand.",
    source="https://www.rfc-editor.org/rfc/rfc9309#section-2.3.1.4",
)
def unread(site: AuditedSite) -> Iterator[Fault]:
    """A page, sitemap or external link could not be judged: too large, in a trap, or robots.txt or rendering failed."""
    for gap in site.result.gaps.everywhere:
        node = site.graph.get(gap.url)
        is_unverified = node and node.outcome == "http_error" and (node.inlinks or node.kind != Kind.PAGE)
        if gap.kind is not GapKind.FAILED and not is_unverified:
            yield Fault(gap.url, gap.detail, linked=True)
    for start in site.run.start_hops():
        if start.facts.may_list_pages and not any(each.facts.listed for each in site.run.visits.of_kind(Kind.SITEMAP)):
            yield Fault(start.url, "the start URL is no HTML page, and lists none in scope")
