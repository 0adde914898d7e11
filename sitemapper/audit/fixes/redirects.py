"""Which redirects may be written into a link."""

import re
from collections.abc import Iterator
from itertools import pairwise
from urllib.parse import parse_qsl, urlsplit

from sitemapper.analysis.graph import Node
from sitemapper.analysis.result import CrawlResult
from sitemapper.audit.findings import Finding, Occurrence, Source
from sitemapper.model import urls

_LOGIN = re.compile(
    r"(?<![a-z])(?:log[-_]?[io]n|sign[-_]?(?:in|on|up)|sso|oauth2?|authorize|saml|consent|sessions?/new)(?![a-z])"
    r"|//(?:accounts?|auth|id)\.|[?&](?:next|continue|return\w*|redirect\w*)=",
    re.IGNORECASE,
)
_HOME = re.compile(
    r"(?:[a-z]{2}(?:[-_][a-z]{2,4})?/?)?(?:(?:latest|stable)/?)?(?:(?:index|home|default)(?:\.\w+)?/?)?", re.I
)
_ERROR_PAGE = re.compile(r"/(?:40[34]|410|errors?/\d{3}|error|(?:page[-_]?)?not[-_]?found)(?:\.\w+|/)?$", re.IGNORECASE)
_VERSION = re.compile(r"(?<![a-z\d.])v\d+(?![a-z\d])|\d+(?:\.(?:\d+|x))+|(?<=/)\d{1,2}(?=/)", re.IGNORECASE)


def is_permanent(hops: list[Node]) -> bool:
    """A static host redirects with a refresh that does not wait, and search engines take that as permanent too."""
    return all(hop.status in (301, 308) or hop.reason == "meta_refresh" for hop in hops[:-1])


def is_no_substitute(start: str, end: str, base_path: str) -> bool:
    """Whether a redirect leads to a login, or gives up and leads to the home page or an error page."""
    before, after = (urls.without_query(urls.local_part(url)) for url in (start, end))
    is_home = any(_HOME.fullmatch(after.removeprefix(base)) for base in (base_path, "/"))
    was_home = _path_key(before) == _path_key(after) and "?" not in start
    is_error = bool(_ERROR_PAGE.search(after)) and not _ERROR_PAGE.search(before)
    return (is_home and not was_home) or is_error or len(_LOGIN.findall(end)) > len(_LOGIN.findall(start))


def doubt_about(hops: list[Node]) -> str | None:
    """Why a link may be better as it is."""
    start, end = hops[0].url, hops[-1].url
    before, after = (_path_key(urls.without_query(urls.local_part(url))) for url in (start, end))
    if not is_permanent(hops):
        return "a temporary redirect"
    if set(_VERSION.findall(urls.local_part(end))) - set(_VERSION.findall(urls.local_part(start))):
        return "a redirect to one version"
    if before.startswith(f"{after}/"):
        return "a redirect to the section above"
    if set(parse_qsl(urlsplit(end).query)) - set(parse_qsl(urlsplit(start).query)):
        return "a redirect that adds parameters"  # a session, a signature, a language or a search
    if any(one.url.startswith("https:") and other.url.startswith("http:") for one, other in pairwise(hops)):
        return "a redirect from https to http"
    return None


def moved_elsewhere(result: CrawlResult) -> Iterator[Finding]:
    """Links to other sites' redirects. They are no fault of this site, so no rule reports them."""
    found: dict[str, Finding] = {}
    for page in result.pages() if "external" in result.run.options.check else ():
        for url in page.targets.external_links:
            if (node := result.graph.get(url)) and node.redirect and not node.hops()[-1].is_broken:
                references = (r for r in page.references_to(url, "link") if not r.ignored)
                finding = found.setdefault(url, Finding("link-to-redirect", "notice", url, "redirects"))
                occurrences = [Occurrence(r.href, r.text, r.region, target=url) for r in references]
                finding.sources.append(Source(page.url, occurrences))
    return iter(found.values())


def _path_key(path: str) -> str:
    return urls.lookalike_key(f"http://host{path}").removeprefix("host").removesuffix("?#")
