"""What the crawl could not read, and so cannot vouch for."""

from collections.abc import Iterator

from sitemapper.analysis.sitemaps import unread_sitemaps
from sitemapper.audit.registry import WARNING, Fault, site_rule
from sitemapper.audit.site import AuditedSite
from sitemapper.model.queued_url import Kind, State

_REFUSALS = {
    State.TRAP: "not requested: it looks like a trap; max_depth lifts the guard",
    State.TOO_LONG: "not requested: the URL is too long",
}


@site_rule(
    "unread",
    WARNING,
    in_check=True,
    fix="Lift the limit that it names, or check it by hand.",
    source="https://www.rfc-editor.org/rfc/rfc9309#section-2.3.1.4",
)
def unread(site: AuditedSite) -> Iterator[Fault]:
    """A page, sitemap or external link could not be judged: too large, in a trap, or robots.txt or rendering failed."""
    for node in site.graph.nodes:
        if node.reason in ("too_large", "robots", "rate_limited"):
            facts = site.facts(node)
            if node.reason != "robots" or facts.robots_failed:  # what a working robots.txt forbids is no fault
                yield Fault(node.url, facts.describe(), linked=True)
    for visit in site.run.visits.of_kind(Kind.PAGE) if site.run.options.render != "never" else ():
        if visit.facts.render_problem:
            yield Fault(visit.url, visit.facts.render_problem, linked=True)
    for url in site.run.visits.pages_whose_rule_failed():
        yield Fault(url, "a rule of the spider raised, so its links were not followed")
    for state, detail in _REFUSALS.items():
        for entry in site.run.queue.entries(state=state):
            known = site.graph.get(entry.url)
            is_endless_redirect = state == State.TRAP and entry.hops  # which is a redirect-loop
            if not (entry.kind.is_support or is_endless_redirect or (known and known.outcome)):
                yield Fault(entry.url, detail, linked=True)
    for url, why in unread_sitemaps(site.run):
        yield Fault(url, f"a sitemap that {why}")
    for start in site.run.start_hops():
        if start.facts.may_list_pages and not any(each.facts.listed for each in site.run.visits.of_kind(Kind.SITEMAP)):
            yield Fault(start.url, "the start URL is no HTML page, and lists none in scope")
