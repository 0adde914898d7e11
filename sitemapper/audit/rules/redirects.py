"""Redirects that cost a visitor time, or never arrive."""

from collections.abc import Iterator

from sitemapper.audit.grouping import DESTINATION, DETAIL
from sitemapper.audit.registry import ERROR, LOST, NOTICE, SEARCH_CENTRAL, WARNING, Fault, target_rule
from sitemapper.audit.site import AuditedSite, Target

_REDIRECTS = f"{SEARCH_CENTRAL}/crawling-indexing/301-redirects"
_TEMPORARY = (302, 303, 307)


@target_rule(
    "redirect-loop",
    ERROR,
    cost=LOST,
    group_by=DETAIL,
    in_check=True,
    fix="Make the redirects end at a page.",
    source=_REDIRECTS,
)
def redirect_loop(site: AuditedSite, target: Target) -> Iterator[Fault]:
    """The redirects never reach a page."""
    if target.never_ends:
        yield Fault(target.node.url, "redirects without end: " + " -> ".join(hop.url for hop in target.hops[:5]))


@target_rule(
    "redirect-chain",
    WARNING,
    group_by=DESTINATION,
    in_check=True,
    fix="Redirect straight to the final URL.",
    source=_REDIRECTS,
)
def redirect_chain(site: AuditedSite, target: Target) -> Iterator[Fault]:
    """A link goes through two redirects or more, and each is a round trip."""
    hops, end = _redirects(site, target)
    if hops > 1:
        yield Fault(target.node.url, f"redirects to {end} in {hops} hops")


@target_rule(
    "link-to-redirect",
    WARNING,
    title="Link through a redirect",
    group_by=DESTINATION,
    in_check=True,
    fix="Link to the final URL.",
    source=_REDIRECTS,
)
def link_to_redirect(site: AuditedSite, target: Target) -> Iterator[Fault]:
    """A link in scope goes through a redirect. The finding says with which status."""
    hops, end = _redirects(site, target)
    if hops:
        yield Fault(target.node.url, f"redirects to {end} ({_manner(target)})")


@target_rule(
    "temporary-redirect",
    NOTICE,
    group_by=DESTINATION,
    fix="If the move is for good, answer 301 or 308.",
    source=_REDIRECTS,
)
def temporary_redirect(site: AuditedSite, target: Target) -> Iterator[Fault]:
    """A link in scope goes through a 302, 303 or 307, so search engines tend to keep showing the old URL."""
    for hop in target.hops if _redirects(site, target)[0] else ():
        if hop.status in _TEMPORARY and hop.url in site.scope:
            yield Fault(hop.url, f"redirects to {site.facts(hop).redirect_to} ({hop.status})")


def _manner(target: Target) -> str:
    redirects = [hop for hop in target.hops if hop.outcome == "redirect"]
    return ", then ".join(hop.reason.replace("_", " ") if hop.reason else str(hop.status) for hop in redirects)


def _redirects(site: AuditedSite, target: Target) -> tuple[int, str | None]:
    """How many a link in scope goes through, and where they end."""
    if target.node.outcome != "redirect" or target.is_asset or target.never_ends or target.node.url not in site.scope:
        return 0, None
    redirects = [hop for hop in target.hops if hop.outcome == "redirect"]
    return len(redirects), site.facts(redirects[-1]).redirect_to
