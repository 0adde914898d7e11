"""Links and assets that lead nowhere."""

from collections.abc import Iterator

from sitemapper.analysis.page import Page
from sitemapper.audit.grouping import DEAD_HOST_OR_FOLDER, HOST
from sitemapper.audit.registry import DEGRADED, ERROR, LOST, WARNING, Fault, Spoils, document_rule, target_rule
from sitemapper.audit.site import AuditedSite, Target
from sitemapper.audit.wrong_answers import wrong_answer
from sitemapper.extract.assets import is_loaded_by_the_page
from sitemapper.model.facts import ASSET_ROLES, INCOMPLETE_CHAIN, Facts

_STATUS_CODES = "https://www.rfc-editor.org/rfc/rfc9110#section-15"


@target_rule(
    "broken-link",
    ERROR,
    cost=LOST,
    group_by=DEAD_HOST_OR_FOLDER,
    in_check=True,
    fix="Correct or remove the links, or redirect the URL.",
    source=_STATUS_CODES,
)
def broken_link(site: AuditedSite, target: Target) -> Iterator[Fault]:
    """A page in scope gave an error or no answer."""
    if not target.is_asset and (fault := _failure(site, target)) and fault.url in site.scope:
        yield fault


@target_rule(
    "broken-asset",
    ERROR,
    title="Broken image, style or script",
    cost=DEGRADED,
    spoils=Spoils.SOURCE,
    group_by=DEAD_HOST_OR_FOLDER,
    in_check=True,
    needs="assets",
    fix="Restore the file, or correct the references.",
    source=_STATUS_CODES,
)
def broken_asset(site: AuditedSite, target: Target) -> Iterator[Fault]:
    """A file that a page needs gave an error or no answer, or was answered with an HTML page, as behind a catch-all
    rewrite. Or a script or style sheet has a `Content-Type` that browsers refuse. A file named in CSS has the style
    sheet as its source."""
    if target.is_asset and (fault := _failure(site, target) or wrong_answer(site, target)):
        yield fault


@target_rule(
    "broken-external",
    ERROR,
    title="Broken link to another site",
    cost=LOST,
    group_by=DEAD_HOST_OR_FOLDER,
    in_check=True,
    needs="external",
    fix="Link to where the page went, or remove the links.",
    source=_STATUS_CODES,
)
def broken_external(site: AuditedSite, target: Target) -> Iterator[Fault]:
    """A page on another site gave an error or no answer."""
    if not target.is_asset and (fault := _failure(site, target)) and fault.url not in site.scope:
        yield fault


@target_rule(
    "unverified",
    WARNING,
    title="Link that could not be verified",
    group_by=DEAD_HOST_OR_FOLDER,
    in_check=True,
    fix="The site turns crawlers away: try it in a browser.",
    source=_STATUS_CODES,
)
def unverified(site: AuditedSite, target: Target) -> Iterator[Fault]:
    """Another site answered 999 or a 4xx other than 404 and 410, or left out its intermediate certificate, which
    browsers fetch for themselves. Or any site answered with a rate limit (429 or 430) or a challenge
    for bots."""
    if fault := _failure(site, target, turned_away=True):
        yield fault


@document_rule(
    "invalid-link",
    ERROR,
    cost=LOST,
    in_check=True,
    fix="Correct the href: it is no URL.",
    source="https://url.spec.whatwg.org/",
)
def invalid_link(site: AuditedSite, page: Page) -> Iterator[Fault]:
    """An `href` is no URL, so a browser goes nowhere."""
    for href in page.targets.invalid_links:
        yield Fault(href, "not a valid URL", page.references_to(href, "invalid"))


@document_rule(
    "mixed-content",
    WARNING,
    title="Insecure file on a secure page",
    cost=DEGRADED,
    spoils=Spoils.SOURCE,
    group_by=HOST,
    in_check=True,
    fix="Load it over https.",
    source="https://www.w3.org/TR/mixed-content/",
)
def mixed_content(site: AuditedSite, page: Page) -> Iterator[Fault]:
    """An https page loads an asset over http, which browsers block or upgrade."""
    for url in page.targets.assets() if page.url.startswith("https:") else ():
        if url.startswith("http:"):
            loaded = [found for found in page.references_to(url, *ASSET_ROLES) if is_loaded_by_the_page(found.rel)]
            if loaded:
                yield Fault(url, "loaded over http by an https page", loaded)


def _failure(site: AuditedSite, target: Target, *, turned_away: bool = False) -> Fault | None:
    """Of the URL where its redirects end."""
    last = target.hops[-1]
    if not last.is_broken:
        return None
    facts = site.facts(last)
    is_turned_away = facts.is_refusal or (_may_work_in_a_browser(facts) and last.url not in site.scope)
    return Fault(last.url, facts.describe()) if is_turned_away == turned_away else None


def _may_work_in_a_browser(facts: Facts) -> bool:
    """Of the 4xx, only two say that the page is not there. LinkedIn answers crawlers with 999."""
    status = facts.status or 0
    return (status // 100 == 4 and status not in (404, 410)) or status == 999 or facts.detail == INCOMPLETE_CHAIN
