"""Redirects that cost a visitor time, or never arrive."""

from collections.abc import Iterator

from sitemapper.audit.registry import ERROR, WARNING, Fault, target_rule
from sitemapper.audit.site import Site, Target

_REDIRECTS = "https://developers.google.com/search/docs/crawling-indexing/301-redirects"


@target_rule("redirect-loop", ERROR, in_check=True, fix="Make the redirects end at a page.", source=_REDIRECTS)
def redirect_loop(site: Site, target: Target) -> Iterator[Fault]:
    """The redirects never reach a page."""
    if target.never_ends:
        yield Fault(target.node.url, "redirects without end: " + " -> ".join(hop.url for hop in target.hops[:5]))


@target_rule("redirect-chain", WARNING, in_check=True, fix="Redirect straight to the final URL.", source=_REDIRECTS)
def redirect_chain(site: Site, target: Target) -> Iterator[Fault]:
    """A link goes through two redirects or more, and each is a round trip."""
    hops, end = _redirects(site, target)
    if hops > 1:
        yield Fault(target.node.url, f"redirects to {end} in {hops} hops")


@target_rule("link-to-redirect", WARNING, in_check=True, fix="Link to the final URL.", source=_REDIRECTS)
def link_to_redirect(site: Site, target: Target) -> Iterator[Fault]:
    """A link in scope goes through a redirect."""
    hops, end = _redirects(site, target)
    if hops:
        yield Fault(target.node.url, f"redirects to {end}")


def _redirects(site: Site, target: Target) -> tuple[int, str | None]:
    """How many a link in scope goes through, and where they end."""
    if target.node.outcome != "redirect" or target.is_asset or target.never_ends or target.node.url not in site.scope:
        return 0, None
    redirects = [hop for hop in target.hops if hop.outcome == "redirect"]
    return len(redirects), site.facts(redirects[-1]).redirect_to
