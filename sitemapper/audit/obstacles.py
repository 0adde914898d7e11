"""What keeps a URL out of search, or its visitors from what they came for. Several rules ask, and get one answer."""

import re
from collections import Counter
from functools import cached_property
from ipaddress import ip_address
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import urlsplit

from sitemapper.analysis.graph import Node
from sitemapper.analysis.languages import lang_problem
from sitemapper.analysis.pagination import first_page, is_later_page
from sitemapper.analysis.result import CrawlResult
from sitemapper.analysis.soft_404 import find_soft_404s
from sitemapper.extract.directives import GOOGLEBOT
from sitemapper.model import urls
from sitemapper.model.facts import Facts
from sitemapper.model.text import shorten

if TYPE_CHECKING:
    from sitemapper.extract.content.template import Template

RESTORE = "Restore the page, or redirect the URL to the page that replaces it."
OWN_CANONICAL = "Make the page its own canonical."
MAX_LIKENESS = 0.3  # of texts that are other content

_UTILITY_PAGE = re.compile(
    r"(?:/|[?&](?:action|route|controller|page|view)=(?:\w+/)?)(?:wp-|my-?|user-?|customer-?|shopping-?)?"
    r"(?:(?:log|sign)[-_]?(?:in|on|out|off|up)|register|(?:lost|forgot|reset)-?password|o?auth|admin|dashboard"
    r"|accounts?|profile|cart|basket|bag|checkout|wishlist|search(?:[-_]results)?"
    r"|anmelden|(?:mein-)?konto|warenkorb|kasse|suche|connexion|(?:mon-)?compte|panier|recherche"
    r"|(?:mi-)?cuenta|carrito|buscar|carrello|carrinho|winkelwagen|zoeken)(?:[/.?&]|$)|[?&](?:s|q|search)=",
    re.IGNORECASE,
)
_HOME_PATH = re.compile(
    r"(?:([a-z]{2})(?:[-_][a-z]{2})?(?:/|$))?(?:(?:home(?:-?page)?|index|default)(?:\.\w+)?|page/1)?/?"
)
_NAMES_A_PAGE = re.compile(r"[?&](?:(?:p|cat|(?:(?:page|post|product|article)_?)?id)=\d|(?:page|post|product)=[a-z])")
# Weaker signs of a series than `is_later_page` takes, which count only beside the same title.
_NUMBERED = re.compile(r"(?:[?&](?:p|start|from|pagina|seite|page_?n\w*)=|/(?:page)?)(?:[2-9]|[1-9]\d+)/?$", re.I)
_FIRST_NUMBER = re.compile(r"(?:page[/-]|(?:paged?|pg)=)[01](?!\d)|offset=0")
_UNPUBLISHED_HOST = re.compile(
    r"(?:^|[.-])(?:staging|stage|stg|dev|test|preview|uat|qa|localhost)\d*[.-]|(?:^|\.)(?:localhost|local|test|internal)$"
)


class Obstacle(NamedTuple):
    reason: str
    fix: str


def is_utility_page(url: str) -> bool:
    """A login, cart, account or search page, which sites keep out of search on purpose."""
    return _UTILITY_PAGE.search(urls.local_part(url)) is not None


class Obstacles:
    def __init__(self, result: CrawlResult) -> None:
        self._result, self._graph, self._run = result, result.graph, result.run

    def on_arrival(self, node: Node) -> Obstacle | None:
        """For a visitor to this URL, who follows its redirects."""
        last = node.hops()[-1]
        if self._result.never_ends(node):
            return Obstacle("its redirects never end", "Make the redirects end at the page that replaces it.")
        if self.is_sent_home(node):
            return Obstacle("redirects to the home page", RESTORE)
        found = None
        if last.is_broken and last.url in self._run.scope and not (facts := self._facts(last)).is_refusal:
            found = Obstacle(facts.describe(), RESTORE if facts.status in (404, 410) else "Make the page answer again.")
        elif last in self.soft_404s:
            found = Obstacle(self.soft_404s[last], RESTORE)
        if not (found := found or self.hiding(last) or self.suspect_canonical(last)) or last is node:
            return found
        return found._replace(reason=f"redirects to {last.url}: {found.reason}")

    def hiding(self, node: Node) -> Obstacle | None:
        """A robots.txt rule, or noindex."""
        if node.is_indexable or node.outcome not in ("ok", "skipped") or node.url not in self._run.scope:
            return None
        facts = self._facts(node)
        if node.is_blocked and not facts.robots_failed:
            return Obstacle("robots.txt closes it to Googlebot", self.unblocking(node, GOOGLEBOT))
        if not facts.noindex:
            return None
        if "robots" in facts.script_changes:
            return Obstacle("a script marks it noindex", "Remove the script that adds noindex.")
        if set(facts.markup_directives) <= {"nofollow"}:
            return Obstacle("marked noindex by a header", "Remove noindex from its X-Robots-Tag header.")
        return Obstacle("marked noindex", "Remove noindex from its robots meta tag.")

    def unblocking(self, node: Node, *crawlers: str) -> str:
        """The edit names the lines, since a prefix or a wildcard is not found by searching the file for the URL."""
        patterns = (found for name in crawlers for found in self._graph.robots.rules_against(node.url, name.lower()))
        lines = " and ".join(f'"Disallow: {shorten(pattern, 100)}"' for pattern in dict.fromkeys(patterns))
        return f"Remove or narrow {lines or 'the Disallow rule for it'} in robots.txt."

    def suspect_canonical(self, node: Node) -> Obstacle | None:
        if not node.is_html or node.is_indexable:
            return None
        facts = self._facts(node)
        if not (canonical := facts.canonical) or facts.noindex or self._graph.get(canonical) is node:
            return None
        if facts.content and len(set(map(self._run.scope.normalize, facts.content.canonicals))) > 1:
            return None  # Google heeds none of them, but an older crawl file has the first
        what = self._what_is_named(node, facts, canonical)
        return Obstacle(f"its canonical is {what}", OWN_CANONICAL) if what else None

    def is_sent_home(self, node: Node) -> bool:
        *redirects, last = node.hops()
        if not redirects or not self._is_home(last) or self._is_home_address(node) or is_utility_page(node.url):
            return False
        # A place on the home page is a destination, and a switch of language or currency sends the visitor back.
        each = [self._facts(hop) for hop in redirects]
        return not any(facts.redirect_fragment or (facts.sets_cookie and facts.status in (302, 303)) for facts in each)

    @cached_property
    def soft_404s(self) -> dict[Node, str]:
        return dict(find_soft_404s(self._result))

    def _what_is_named(self, node: Node, facts: Facts, canonical: str) -> str | None:
        if canonical not in self._run.scope and not self._run.scope.trusts(canonical):
            return None if urls.authority(canonical) == self._published_host else f"{canonical}, on another host"
        if not (original := node.original):
            return None
        is_later = is_later_page(node.url) and "comment-page" not in node.url and not is_later_page(original.url)
        if is_later and first_page(node.url) == first_page(original.url) and not _FIRST_NUMBER.search(node.url):
            return None if facts.digest == self._facts(original).digest else f"page 1 of its series, {original.url}"
        other = self._facts(original)
        is_numbered = facts.title == other.title and _is_numbered(node.url, original.url)
        if not (
            other.is_html and (is_numbered or self._is_another_page(node, original)) and self._differ(facts, other)
        ):
            return None
        if is_numbered:
            return f"page 1 of its series, {original.url}"
        return "the home page" if original in self._homes else f"{original.url}, which has other content"

    def _is_another_page(self, node: Node, original: Node) -> bool:
        """And not the same one sorted, filtered or under another address, whose text may well differ."""
        one, other = self._facts(node), self._facts(original)
        (heading, lang), (other_heading, other_lang) = map(_heading_and_lang, (one, other))
        if lang != other_lang:
            return True
        if original in self._homes:
            return not self._is_home_address(node)
        is_view = urls.without_query(node.url) == urls.without_query(original.url) and not _NAMES_A_PAGE.search(
            node.url
        )
        if is_view:
            return one.title != other.title and (heading != other_heading or not heading)
        return (one.title, heading) != (other.title, other_heading)

    def _differ(self, one: Facts, other: Facts) -> bool:
        if not (one.content and one.content.text and other.content and other.content.text):
            return one.title != other.title and one.outline != other.outline
        from sitemapper.analysis.near_duplicates import fingerprint_of, likeness

        first, second = (fingerprint_of(text, self._template) for text in (one.content.text, other.content.text))
        return likeness(first, second) < MAX_LIKENESS if first.words or second.words else one.title != other.title

    @cached_property
    def _template(self) -> "Template":
        from sitemapper.extract.content.template import Template, sample_of

        pages = sample_of([node for node in self._graph.nodes if node.is_html and not node.original])
        return Template(content.text for node in pages if (content := self._facts(node).content) and content.text)

    @cached_property
    def _root(self) -> str:
        hops = self._run.start_hops()
        return self._run.options.base_url or f"{urls.origin(hops[-1].url if hops else self._run.start)}/"

    @cached_property
    def _homes(self) -> set[Node]:
        roots = filter(None, map(self._graph.get, (self._root, f"{urls.origin(self._run.start)}/")))
        return {hop for root in roots for hop in root.hops()}

    def _is_home(self, node: Node) -> bool:
        """Or a copy of it, such as /?ref=offer."""
        first = self._graph.get(self._graph.first_copy.get(node.url, ""))
        return not self._homes.isdisjoint((node, node.original, first)) and self._is_home_address(node)

    def _is_home_address(self, node: Node) -> bool:
        if node in self._homes or _NAMES_A_PAGE.search(node.url):
            return node in self._homes
        path = urls.local_part(urls.without_query(node.url)).lower()
        bases = {"/", *(urls.local_part(urls.folder(home.url)).lower() for home in self._homes)}
        rests = (path[len(base) :] for base in bases if f"{path}/".startswith(base))
        return any(form and not (form[1] and lang_problem(form[1])) for form in map(_HOME_PATH.fullmatch, rests))

    @cached_property
    def _published_host(self) -> str | None:
        """A folder, a mirror or a staging site rightly names the live site on most of its pages."""
        if not (self._run.options.folder or _is_unpublished(self._run.start)):
            return None
        pages = [node for node in self._graph.nodes if node.is_html]
        named = (self._facts(node).canonical for node in pages if not node.is_indexable)
        origins = Counter(urls.origin(url) for url in named if url and url not in self._run.scope)
        for origin, count in origins.most_common(1):
            if 2 * count > len(pages) and not _is_unpublished(origin):
                return urls.authority(origin)
        return None

    def _facts(self, node: Node) -> Facts:
        return self._run.visits.require(node.url, node.kind).facts


def _is_numbered(url: str, first: str) -> bool:
    return _NUMBERED.sub("", url).rstrip("/") == first.rstrip("/") and _NUMBERED.search(url) is not None


def _heading_and_lang(facts: Facts) -> tuple[str | None, str]:
    return (facts.outline.h1, (facts.outline.lang or "")[:2].lower()) if facts.outline else (None, "")


def _is_unpublished(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return not ip_address(host).is_global
    except ValueError:
        return _UNPUBLISHED_HOST.search(host) is not None
