"""Pages that search engines will not show, though the site seems to want them shown."""

import re
from collections import Counter
from collections.abc import Iterator

from sitemapper.analysis.graph import Node
from sitemapper.analysis.page import Page
from sitemapper.analysis.record import record_of
from sitemapper.analysis.robots import RobotsRules
from sitemapper.audit.grouping import DETAIL, DETAIL_WITHOUT_URLS, OBSTACLE
from sitemapper.audit.obstacles import OWN_CANONICAL, RESTORE, Obstacle, is_utility_page
from sitemapper.audit.registry import (
    DEGRADED,
    ERROR,
    LOST,
    NOTICE,
    SEARCH_CENTRAL,
    WARNING,
    Fault,
    page_rule,
    site_rule,
    target_rule,
)
from sitemapper.audit.site import AuditedSite, Target
from sitemapper.extract.directives import GOOGLEBOT
from sitemapper.model import urls
from sitemapper.model.queued_url import Kind

_GUIDES = f"{SEARCH_CENTRAL}/crawling-indexing"
_ROBOTS_TXT = f"{_GUIDES}/robots/robots_txt"
# They fetch pages to cite them. Those that only gather text for training, such as GPTBot, bring no visitors.
_AI_SEARCH = ("OAI-SearchBot", "Claude-SearchBot", "PerplexityBot", "DuckAssistBot")
# Often noindex or blocked on purpose, and in a footer's `nav`.
_SMALL_PRINT = re.compile(
    r"/(?:(?:privacy|cookies?)(?:-policy|-notice)?|terms(?:-(?:of|and)-\w+|-conditions)?|legal(?:-notice)?|disclaimer"
    r"|imprint|impressum|datenschutz\w*|agb|mentions-legales|aviso-legal|feed|rss|atom)(?:\.\w+|/)?$",
    re.IGNORECASE,
)
MIN_MENU_PAGES = 3
MENU_SAMPLE = 25
_TURNED_AWAY = (400, 401, 403, 405)  # as a page that needs a login or a form does

# These would have the site drop the page, where it should bring the page back.
_OPPOSITE = ("bad-sitemap-entry", "link-to-noncanonical", "bad-canonical", "bad-hreflang-target")
_REDIRECTS = ("link-to-redirect", "redirect-chain", "temporary-redirect")
_HIDDEN = ("menu-page-hidden", "blocked-for-search", "suspect-canonical", "render-mismatch")
_DEAD = ("broken-link", "redirect-loop", "redirect-to-home", "soft-404", "bad-redirect-rule")


@site_rule(
    "lost-traffic",
    ERROR,
    title="Page with traffic at risk",
    cost=LOST,
    group_by=OBSTACLE,
    explains=("left-index", *_HIDDEN, *_DEAD, *_REDIRECTS, *_OPPOSITE),
    fix="Bring the page back, or redirect the URL to the page that replaces it.",
    source=f"{SEARCH_CENTRAL}/monitor-debug/debugging-search-traffic-drops",
)
def lost_traffic(site: AuditedSite) -> Iterator[Fault]:
    """A URL that `--urls` gives clicks or visits for fails, ends at the home page, is noindex, is blocked or has a
    suspect canonical. A login, cart, account or search page may be closed or hidden, unless it has clicks from
    search."""
    is_from_search = site.run.traffic.unit == "clicks"
    for url in site.result.pages_with_clicks:
        if (node := site.graph.get(url)) and url in site.scope and (found := site.obstacles.on_arrival(node)):
            last = node.hops()[-1]
            is_dead = last.is_broken and last.status not in _TURNED_AWAY
            if is_dead or not is_utility_page(last.url) or (is_from_search and last is node):
                yield Fault(url, found.reason, fix=found.fix)
            elif is_from_search and not is_utility_page(url):
                yield Fault(url, found.reason, fix=RESTORE)  # it is now behind a login


@site_rule(
    "left-index",
    WARNING,
    title="Page that is no longer indexable",
    cost=LOST,
    group_by=DETAIL_WITHOUT_URLS,
    explains=(*_HIDDEN, *_OPPOSITE),
    fix="Undo the change, unless it was meant.",
    source=f"{_GUIDES}/block-indexing",
)
def left_index(site: AuditedSite) -> Iterator[Fault]:
    """The page was indexable in the crawl file's previous crawl. It has not been removed, but is now noindex,
    blocked or canonicalised."""
    for before in site.run.earlier_runs()[-1:]:
        robots = RobotsRules(before)
        for node in site.graph.nodes:
            if node.is_indexable or not (node.is_html or node.is_blocked):
                continue
            visit, was_blocked = before.visits.get(node.url), robots.forbids(node.url, GOOGLEBOT)
            if not (visit and visit.facts.is_html) or (node.is_blocked and node.is_html and not before.options.reader):
                continue  # crawl files 1 and 2 did not keep robots.txt, so the block may be an old one
            was = record_of(visit, site.graph.merged_into, is_blocked=was_blocked).indexability
            if was == "indexable" and (found := site.obstacles.hiding(node) or _canonicalised(site, node)):
                yield Fault(node.url, f"was indexable; now {found.reason}", fix=found.fix)


@site_rule(
    "menu-page-hidden",
    WARNING,
    title="Page in the menu that is hidden from search",
    cost=LOST,
    explains=("blocked-for-search", *_OPPOSITE),
    fix="Remove its noindex, or its Disallow rule.",
    source=f"{_GUIDES}/block-indexing",
)
def menu_page_hidden(site: AuditedSite) -> Iterator[Fault]:
    """The header or navigation of most pages links to a page that is noindex or blocked. Login, cart, account and
    search pages are left out, and so are feeds and the small print."""
    pages = [node for node in site.graph.nodes if node.is_html]
    sample = pages[:: len(pages) // MENU_SAMPLE + 1]
    menus = Counter(node for page in sample for node in _menu_of(site, page)) if len(pages) >= MIN_MENU_PAGES else {}
    for node, count in menus.items():
        is_popular = 2 * count > len(sample) and 2 * node.inlinks >= len(pages) - 1
        is_meant = is_utility_page(node.url) or _SMALL_PRINT.search(urls.local_part(node.url))
        is_page = node.is_html or node.outcome == "skipped"
        if is_popular and is_page and not is_meant and (found := site.obstacles.hiding(node)):
            yield Fault(node.url, f"in the menu, but {found.reason}", fix=found.fix)


@site_rule(
    "blocked-for-search",
    WARNING,
    title="Page closed to a search engine",
    cost=LOST,
    explains=_OPPOSITE,
    fix="Remove the Disallow rule from that crawler's group in robots.txt.",
    source=_ROBOTS_TXT,
)
def blocked_for_search(site: AuditedSite) -> Iterator[Fault]:
    """robots.txt closes the page to Googlebot or Bingbot, but not to everyone. A crawler that has a group of its own
    ignores the one for `*`, so such a rule is easily overlooked."""
    robots = site.graph.robots
    crawlers = [name for name in ("Googlebot", "Bingbot") if robots.names(name)]
    for node in site.graph.nodes if crawlers else ():
        if node.is_html or (node.kind == Kind.PAGE and node.reason == "robots"):
            closed = [name for name in crawlers if robots.forbids(node.url, name.lower())]
            if closed and not robots.forbids(node.url, "*") and not is_utility_page(node.url):
                fix = site.obstacles.unblocking(node, *closed)
                yield Fault(node.url, f"robots.txt closes it to {' and '.join(closed)}", fix=fix)


@site_rule(
    "suspect-canonical",
    WARNING,
    title="Canonical that names the wrong page",
    cost=LOST,
    group_by=DETAIL_WITHOUT_URLS,
    explains=_OPPOSITE,
    fix=OWN_CANONICAL,
    source=f"{_GUIDES}/canonicalization-troubleshooting",
)
def suspect_canonical(site: AuditedSite) -> Iterator[Fault]:
    """The canonical names the home page, a host out of scope, page 1 of a series, or a page with other content, so
    the page may drop out of search. A folder or a staging site may name its live site, if most of its pages do."""
    for node in site.graph.nodes:
        if found := site.obstacles.suspect_canonical(node):
            yield Fault(node.url, found.reason)


@target_rule(
    "redirect-to-home",
    WARNING,
    title="Redirect to the home page",
    cost=LOST,
    group_by=DETAIL,
    explains=(*_REDIRECTS, "bad-sitemap-entry"),
    fix="Redirect it to the page that replaces it, and link to that. If there is none, remove the links.",
    source=f"{_GUIDES}/site-move-with-url-changes",
)
def redirect_to_home(site: AuditedSite, target: Target) -> Iterator[Fault]:
    """A linked URL ends at the home page, and is no form of its address. Visitors do not find what the link
    promised, and Google may treat it as a soft 404."""
    if not target.is_asset and target.node.url in site.scope and site.obstacles.is_sent_home(target.node):
        yield Fault(target.node.url, "redirects to the home page")


@site_rule(
    "nofollow-only",
    NOTICE,
    title="Page with only nofollow links to it",
    cost=DEGRADED,
    fix="Take nofollow off a link to it, or mark the page noindex.",
    source=f"{_GUIDES}/qualify-outbound-links",
)
def nofollow_only(site: AuditedSite) -> Iterator[Fault]:
    """Every link to an indexable page is `nofollow`, so search engines may not find it, and it gets no weight. Where
    the page and the one that links to it both say nofollow, `page-nofollow` reports that."""
    for node in site.indexable() if site.result.totals.saw_everything else ():
        if node.inlinks and not node.is_followed and node.depth and not is_utility_page(node.url):
            by_page = node.parent and site.facts(node.parent).nofollow
            fix = "Remove nofollow from the robots directives of a page that links to it." if by_page else None
            if not (by_page and site.facts(node).nofollow):
                yield Fault(node.url, "every link to it is nofollow", linked=True, fix=fix)


@page_rule(
    "page-nofollow",
    NOTICE,
    title="Page whose links are all nofollow",
    fix="Remove nofollow from its robots meta tag or X-Robots-Tag header.",
    source=f"{_GUIDES}/robots-meta-tag",
)
def page_nofollow(page: Page) -> str | None:
    """An indexable page tells search engines to follow none of its links, those within the site included."""
    return "its robots directives say nofollow" if page.facts.nofollow else None


@site_rule(
    "blocked-for-ai",
    NOTICE,
    title="Site closed to AI search",
    group_by=DETAIL,
    fix="If the site should be cited in their answers, allow these crawlers in robots.txt.",
    source="https://platform.openai.com/docs/bots",
)
def blocked_for_ai(site: AuditedSite) -> Iterator[Fault]:
    """robots.txt shuts out crawlers by which AI assistants find pages to cite. Crawlers that only gather text for
    training do not count."""
    robots = site.graph.robots
    for origin in {urls.authority(origin): origin for origin in sorted(robots.origins)}.values():  # https, of the two
        closed = [name for name in _AI_SEARCH if robots.forbids(f"{origin}/", name.lower())]
        if closed and (f"{origin}/" in site.scope or origin == urls.origin(site.run.start)):
            yield Fault(f"{origin}/robots.txt", f"shuts out {', '.join(closed)}")


def _canonicalised(site: AuditedSite, node: Node) -> Obstacle | None:
    canonical = site.facts(node).canonical if node.is_html else None
    plain = Obstacle(f"its canonical is {canonical}", "Make the page its own canonical, unless the change was meant.")
    return site.obstacles.suspect_canonical(node) or (plain if canonical else None)


def _menu_of(site: AuditedSite, page: Node) -> set[Node]:
    """With the page itself, which a menu may show as plain text."""
    in_menu = (found for found in site.run.visits.references(page.url) if found.region in ("header", "nav"))
    linked = (site.graph.get(found.target) for found in in_menu if found.role == "link")
    return {page, *(node.hops()[-1] for node in linked if node)}
