"""Redirects that cost a visitor time, or never arrive."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from sitemapper.audit.grouping import DESTINATION, DETAIL
from sitemapper.audit.registry import ERROR, LOST, NOTICE, SEARCH_CENTRAL, WARNING, Fault, site_rule, target_rule
from sitemapper.audit.site import AuditedSite, Target
from sitemapper.inputs.folder.host import StaticHost
from sitemapper.inputs.folder.redirects import RedirectRule
from sitemapper.model import urls
from sitemapper.model.errors import CrawlError

_REDIRECTS = f"{SEARCH_CENTRAL}/crawling-indexing/301-redirects"
_TEMPORARY = (302, 303, 307)
_PLACEHOLDER = re.compile(r"(?<=[/=]):\w+|\*(?=/|$|\?)")
_SAMPLE = "sitemapper-sample"
MAX_HOPS = 20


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


@site_rule(
    "bad-redirect-rule",
    WARNING,
    title="Redirect rule that leads nowhere",
    cost=LOST,
    group_by=DETAIL,
    explains=("link-to-redirect", "redirect-chain", "temporary-redirect"),
    fix="Make the rule in _redirects lead to a page that exists.",
    source="https://docs.netlify.com/manage/routing/redirects/overview/",
)
def bad_redirect_rule(site: AuditedSite) -> Iterator[Fault]:
    """A rule in a folder's `_redirects` loops, or ends where there is no file. Such rules serve links from elsewhere,
    so no link on the site need lead through it."""
    options = site.run.options
    if not options.folder or options.markdown:
        return
    with suppress(CrawlError):  # a crawl file may outlive its folder
        # The hosts that read this file also find about.html for /about.
        host = StaticHost.of(replace(options, clean_urls=True))
        for rule in host.redirects.rules:
            if rule.status < 400 and (problem := _follow(host, rule)):
                yield Fault(host.origin + rule.path, f"line {rule.line} of _redirects {problem}")


def _follow(host: StaticHost, rule: RedirectRule) -> str | None:
    """A pattern is tried with a made-up path. That it has no file says nothing, unless its folder is missing too."""
    query = "&".join(f"{name}={value}" for name, value in rule.parameters.items())
    url = host.origin + _PLACEHOLDER.sub(_SAMPLE, rule.path + (f"?{query}" if query else ""))
    first = host.redirects.match(urls.local_part(url).partition("?")[0], url.partition("?")[2], file_exists=False)
    if not first or first.line != rule.line:
        return None  # an earlier rule takes it
    for _ in range(MAX_HOPS):
        if (name := host.name_of(url)) is None:
            return None
        answer = host.answer(url, max_bytes=0)
        if "location" not in answer.headers:
            is_guess = _SAMPLE in (name if rule.status >= 300 else first.to)
            folder = name.partition(_SAMPLE)[0].rpartition("/")[0]
            if answer.status != 404 or (is_guess and Path(host.files.root, folder).is_dir()):
                return None
            return f"leads to {url.replace(_SAMPLE, '*') if rule.status >= 300 else rule.to}, which has no file"
        url = answer.headers["location"][0]
    return "loops" if rule.forced or _SAMPLE not in url else None


def _manner(target: Target) -> str:
    redirects = [hop for hop in target.hops if hop.outcome == "redirect"]
    return ", then ".join(hop.reason.replace("_", " ") if hop.reason else str(hop.status) for hop in redirects)


def _redirects(site: AuditedSite, target: Target) -> tuple[int, str | None]:
    """How many a link in scope goes through, and where they end."""
    if target.node.outcome != "redirect" or target.is_asset or target.never_ends or target.node.url not in site.scope:
        return 0, None
    redirects = [hop for hop in target.hops if hop.outcome == "redirect"]
    return len(redirects), site.facts(redirects[-1]).redirect_to
