"""An HTML document, parsed once as a browser with scripts off would, with its content where visitors see it."""

import re
import zlib
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import chain, islice
from urllib.parse import unquote

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from sitemapper.extract.composition import flatten_shadow_roots, place_streamed_content
from sitemapper.extract.headers import is_script_type
from sitemapper.extract.nesting import would_stall
from sitemapper.extract.relatives import Closest
from sitemapper.model import urls

_SELF_CLOSED = re.compile(r"<(script|style|title|textarea|iframe|a|noscript|template)\b([^<>]*+)(?<=/)>")
_END_OF_HEAD = re.compile(r"</head\s*>|<body\b", re.IGNORECASE)
NOSCRIPT = re.compile(r"<noscript\b.*?(?:</noscript\s*>|\Z)", re.IGNORECASE | re.DOTALL)
_ASCII_SPACE = re.compile(r"[\t\n\f\r ]+")
_INVISIBLE = frozenset({"script", "style", "noscript", "template"})
_DOCTYPE = re.compile(r"(?:\s|<!--.*?-->|<\?[^>]*+>)*+(<!doctype[^>]{0,300}>)", re.IGNORECASE | re.DOTALL)
_WORD = re.compile(r"[^\W_]+")
_NOT_FOUND = re.compile(
    r"(?:^|[-\u2013|:.!,] )(?:(?:error )?404\W*)?(?:(?:page|product|article|post|item|file) )?not found"
    r"(?: ?[-\u2013|:.!(]|$)"
    r"|\b(?:page|product|article|post|item)(?: (?:that )?you(?:\W?re| are| were| have)? (?:looking for|requested))?"
    r" (?:(?:was|is) not found|(?:could ?n.t|can ?.?n?.t) be found|(?:does ?n.t|no longer) exists?)(?:[.!]|$)"
    r"|\b(?:sorry|oops)\W+(?:but )?(?:this|that|the)(?: \w+){1,6}? (?:(?:could ?n.t|can ?.?n?.t) be|was ?n.t) found"
    r"|nothing was found at this location|url (?:\S+ )?was not found on this server"
    r"|\b(?:could ?n.t|can ?n?.t) find (?:that|this|the) page|^(?:error 404|404 error)$"
    r"|seite (?:wurde )?nicht gefunden|page (?:introuvable|non trouvée)|p[áa]gina (?:no|não|non) (?:encontrada|trovata)"
)
MAX_ERROR_PAGE_WORDS = 60
_APP_ROOTS = "#root, #app, #__next, #__nuxt, #___gatsby, #svelte, #main, #content, main, app-root, ul[id], nav"
MIN_TEXT_LENGTH = 200
MAX_PHRASES = 500
MAX_FRAME_DEPTH = 5
LONG_LINK_TEXT = 1000  # characters
MAX_NODES_IN_A_NESTED_LINK = 50


class TooDeepError(ValueError):
    """The markup is nested so deep that parsing it would stall the crawl."""


class Document:
    def __init__(self, url: str, markup: str, encoding: str = "utf-8", *, xhtml: bool = False) -> None:
        self.url, self.markup, self.encoding, self.is_xhtml = url, markup, encoding, xhtml
        if xhtml:
            # To an HTML parser <script/> only opens, and would swallow the rest of the page.
            markup = _SELF_CLOSED.sub(lambda tag: f"<{tag[1]}{tag[2][:-1]}></{tag[1]}>", markup)
        if would_stall(markup):
            raise TooDeepError
        self._tree = LexborHTMLParser(markup, options=LexborDocumentOptions.WO_EVENTS)
        self.noscript_around = Closest(lambda node: node.tag == "noscript")
        self._body_around = Closest(lambda node: node.tag == "body")
        self._anchors: list[str] | None = None
        self._links_nest = False
        if templates := self._tree.tags("template"):
            place_streamed_content(self._tree, markup)
            if any("shadowrootmode" in template.attributes for template in templates):
                self._anchors = self.anchors()  # a fragment cannot name what is in a shadow root
                flatten_shadow_roots(self._tree)
        self._iframes = self._tree.tags("iframe")
        self.resolver = urls.Resolver(url, encoding)
        for base in self._tree.tags("base"):
            if "href" in base.attributes:
                self.resolver = urls.Resolver(self.resolver.resolve(base.attributes["href"] or "") or url, encoding)
                break

    def select(self, selector: str) -> list[LexborNode]:
        return self._tree.css(selector)

    def first(self, selector: str) -> LexborNode | None:
        """It stops there. Where there may be none, begin with an attribute: that walk takes half the time."""
        return self._tree.css_first(selector)

    def link_text(self, link: LexborNode) -> str:
        """Unclosed links nest through tables, and then each holds the rest of the page. Of those, only the start."""
        if self._links_nest:
            nodes = islice(link.traverse(include_text=True), MAX_NODES_IN_A_NESTED_LINK)
            return "".join([node.text_content or "" for node in nodes])
        if len(text := link.text()) > LONG_LINK_TEXT:
            self._links_nest = link.css_first("a a") is not None
        return text

    def title(self) -> str | None:
        node = self._tree.css_first("title:not(svg *)")
        return (_ASCII_SPACE.sub(" ", node.text()).strip(" ") or None) if node else None

    @cached_property
    def by_id(self) -> dict[str | None, LexborNode]:
        """The first element with each id."""
        return {node.id: node for node in reversed(self.select("[id]"))}

    def anchors(self) -> list[str]:
        """What a fragment can name."""
        if self._anchors is not None:
            return self._anchors
        ids = {node.id for node in self.select("[id]")}
        names = {node.attributes["name"] for node in self.select("[name]:is(a)")}
        return sorted(name for name in ids | names if name)

    @cached_property
    def head_markup(self) -> str:
        """As written. Empty where no tag ends it."""
        end = _END_OF_HEAD.search(self.markup)
        return self.markup[: end.start()] if end else ""

    def is_in_head(self, node: LexborNode) -> bool:
        """Of a `link` or `meta`, for a search engine, which runs scripts."""
        return not self._body_around(node) or node.html in self._head_with_scripts_on

    @cached_property
    def _head_with_scripts_on(self) -> set[str | None]:
        """With scripts off, a tracking pixel in `noscript` ends the head."""
        markup, count = NOSCRIPT.subn("", self.head_markup or self.markup)
        scripted = Document(self.url, markup, xhtml=self.is_xhtml) if count else None
        return {node.html for node in scripted.select("head > :is(link,meta)")} if scripted else set()

    def frames(self, depth: int = MAX_FRAME_DEPTH) -> Iterator[tuple[LexborNode, "Document"]]:
        """The documents in `srcdoc`, nested ones too, each with the page's own `iframe` that shows it.

        One at a time, since even an empty one takes 200 kB.
        """
        for frame in self._iframes if depth else ():
            if markup := frame.attributes.get("srcdoc"):
                yield frame, (shown := Document(self.resolver.base, markup, self.encoding))
                yield from ((frame, nested) for _, nested in shown.frames(depth - 1))

    def inline_css(self) -> Iterator[tuple[LexborNode, str]]:
        for node in self.select("style,[style*='(']"):
            yield node, node.text() if node.tag == "style" else node.attributes["style"] or ""

    @cached_property
    def scripts(self) -> list[LexborNode]:
        """The script elements that a browser would run."""
        nodes = self._tree.tags("script")
        return [node for node in nodes if is_script_type(node.attributes.get("type"))]

    def is_in_quirks_mode(self) -> bool:
        doctype = _DOCTYPE.match(self.markup)
        return not self.is_xhtml and (doctype is None or _asks_for_quirks(doctype[1]))

    def is_empty_shell(self) -> bool:
        """Whether it has scripts, but no link into its site and hardly any text until they run."""
        if not self.scripts:
            return False
        has_content = False
        for link in chain.from_iterable(map(self._tree.tags, ("a", "area", "frame"))):
            href = link.attributes.get("href") or link.attributes.get("src") or "#"
            if href[0] != "#" and not self.noscript_around(link):
                if urls.origin(self.resolver.web_url(href) or self.url) == urls.origin(self.url):
                    return False
                has_content = True
        if self.text_length() >= MIN_TEXT_LENGTH:
            return False
        # A calling card or a page of profiles is short too, but has no empty place for an app.
        has_content |= all((node := self.first(tag)) and node.text(strip=True) for tag in ("h1", "p"))
        return not has_content or any(not node.text(strip=True) for node in self.select(_APP_ROOTS))

    def phrases(self) -> list[int] | None:
        """Digests of each run of text, less numbers and echoes of the URL. None for a long page."""
        own_words = set(_WORD.findall(f"{self.url} {unquote(self.url)}".lower()))
        digests, seen = set(), set()
        for text in chain([self.title() or ""], self._visible_text()):
            if text in seen:
                continue
            seen.add(text)
            words = [word for word in text.lower().split() if word.isalpha() or not _varies(word, own_words)]
            if words:
                digests.add(zlib.crc32(" ".join(words).encode()))
                if len(digests) > MAX_PHRASES:
                    return None
        return sorted(digests)

    def says_not_found(self) -> bool:
        """Whether its own content is short, and a sentence of it or its title is an error page's."""
        words, said = 0, [self.title() or ""]
        template_around = Closest(lambda node: node.tag in ("nav", "footer", "aside", "form"))
        for node in self.text_nodes():
            if not template_around(node.parent):
                said.append(text := node.text_content or "")
                if (words := words + len(text.split())) > MAX_ERROR_PAGE_WORDS:
                    return False
        return any(_NOT_FOUND.search(" ".join(text[:1000].lower().split())) for text in said)

    def body_text(self) -> str:
        """Quick, and so with that of scripts."""
        return self._tree.body.text() if self._tree.body else ""

    def text_length(self) -> int:
        return sum(len(text.strip()) for text in self._visible_text())

    def text_nodes(self) -> Iterator[LexborNode]:
        """Less white space, scripts and styles."""
        for node in self._tree.body.traverse(include_text=True) if self._tree.body else ():
            if (text := node.text_content) and not text.isspace() and (node.parent or node).tag not in _INVISIBLE:
                yield node

    def _visible_text(self) -> Iterator[str]:
        return (node.text_content or "" for node in self.text_nodes())


@lru_cache(maxsize=16)
def _asks_for_quirks(doctype: str) -> bool:
    """The parser knows the old doctypes: only in quirks mode may a paragraph hold a table."""
    return LexborHTMLParser(f"{doctype}<p><table>").css_first("p table") is not None


def _varies(word: str, own_words: set[str]) -> bool:
    """Of a word that is not all letters."""
    return own_words.issuperset(_WORD.findall(word)) or any(map(str.isdigit, word))
