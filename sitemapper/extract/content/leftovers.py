"""What a page was not meant to have: unfilled templates, filler text, and links that no visitor can see."""

import re
from collections.abc import Iterator
from functools import partial

from selectolax.lexbor import LexborNode

from sitemapper.extract.content.accessibility import Accessibility
from sitemapper.extract.document import Document
from sitemapper.extract.relatives import Closest

_QUOTES = "\"'\u201c\u201d\u2033"  # WordPress curls those of a shortcode that it does not know
# Each kind, by what the markup must hold for it to be worth a search.
_PLACEHOLDERS = {
    "{{": r"\{\{-?\s*[.$]?[A-Za-z_][\w.]*\s*(?:\|[^{}]{1,60})?-?\}\}",
    "{%": r"\{%-?\s*[a-z_]{2,}\b[^%]{0,100}%\}",
    "%%": r"%%[a-z][a-z_]{2,40}%%",
    "[": rf"\[[a-z][a-z0-9_-]{{2,40}} [a-z_-]{{2,30}}=[{_QUOTES}\d][^\[\]]{{0,200}}\]"
    rf"|\[/[a-z]+_[a-z_]{{2,30}}\]|\[object Object\]",
    "%=": r"<%=\s*[@\w][^%]{0,100}%>",
    "psum": r"(?i:lorem ipsum dolor)",
}
_BARE_SHORTCODE = r"|\[[a-z]+_[a-z_]{2,30}\]"  # only in WordPress; manuals write an optional argument so
_ONLY_IN_THE_HEAD = re.compile(
    r"(?<!%)%(?:title|sitename|sep|excerpt|[A-Z]+_[A-Z_]+)%|\$\{\w[\w.]*\}|(?:^|[-|] )undefined(?: [-|]|$)"
)
_CODE = frozenset({"code", "pre", "kbd", "samp", "tt", "var", "xmp", "textarea", "script", "style", "template", "math"})
_FILLED_BY_A_SCRIPT = re.compile(
    r"\s(?:(?:data-)?ng-(?:app|controller)|v-(?:cloak|if|for|model|bind|on|pre))\b|\s@click"
)

_OFF_SCREEN = re.compile(r"(?<![\w-])(?:margin-)?(?:left|top|right)\s*:\s*-\d{3,}")
_UNSEEN = re.compile(
    r"display\s*:\s*none|visibility\s*:\s*hidden|text-indent\s*:\s*-\d{3,}"
    r"|(?<![\w-])(?:(?:opacity|font-size)\s*:\s*0(?:\.0+)?[a-z%]*|font-size\s*:\s*1p[xt])\s*(?:[;!]|$)"
    r"|^(?=.*overflow\s*:\s*(?:hidden|auto))(?!.*padding).*(?<![\w-])(?:height|width)\s*:\s*[01](?:p[xt])?\s*(?:[;!]|$)"
)
_SHOWN_ON_DEMAND = frozenset({"nav", "dialog", "details", "noscript", "navigation", "menu", "tabpanel"})  # tag or role


def find_placeholder(document: Document, access: Accessibility) -> str | None:
    """A page that shows the same syntax as code is about it, and may well name it in its prose too."""
    descriptions = document.select("meta[name=description i]")
    head = {"title": document.title(), "description": descriptions[0].attrs.get("content") if descriptions else None}
    texts = [(place, text) for place, text in head.items() if text]
    for place, text in texts:
        if match := _ONLY_IN_THE_HEAD.search(text):
            return f'"{match[0].strip(" -|")}" in the {place}'
    whole = ""
    for mark, written in _PLACEHOLDERS.items():
        if mark not in document.markup:
            continue
        if mark == "[" and "/wp-content/" in document.markup:
            written += _BARE_SHORTCODE
        whole, pattern = whole or "\n".join([document.body_text(), *(text for _, text in texts)]), re.compile(written)
        if not pattern.search(whole) or (mark == "{{" and _FILLED_BY_A_SCRIPT.search(document.markup)):
            continue
        in_code = re.compile("(?i)lorem") if mark == "psum" else pattern
        if any(in_code.search(node.text()) for node in document.select("code,pre,tt")):
            continue
        for place, text in (*texts, *_prose(document, access, mark)):
            if match := pattern.search(text):
                return f'"{match[0][:80]}" in the {place}'
    return None


def _prose(document: Document, access: Accessibility, mark: str) -> Iterator[tuple[str, str]]:
    code_around = Closest(lambda node: node.tag in _CODE)
    for node in document.text_nodes():
        if mark in (text := node.text_content or ""):
            outer = node.parent
            if not (code_around(outer) or access.is_hidden(outer) or access.is_ignored(outer)):
                yield "text", text


def find_hidden_links(document: Document, access: Accessibility) -> list[str]:
    found: dict[str, None] = {}
    menu_around = Closest(lambda node: _SHOWN_ON_DEMAND & {node.tag, node.attributes.get("role")})
    hider_around = Closest(partial(_hides_for_good, menu_around))
    for link in document.select("a[href*='//']") if document.first("[style]") else ():
        is_profile = "me" in link.attrs.sget("rel").split()  # it proves to a social network whose site this is
        if hider_around(link) and not is_profile and not access.is_ignored(link):
            found[link.attrs.sget("href")] = None
    return list(found)


def _hides_for_good(menu_around: Closest, node: LexborNode) -> bool:
    """A menu, tab or dialog that a script will show has a class, an id or the like to be found by."""
    attributes = node.attributes
    if not (style := (attributes.get("style") or "")[:1000].lower()) or node.tag in ("html", "body"):
        return False
    is_bare = attributes.keys() <= {"style", "href", "rel", "target", "title"}
    is_off_screen = _OFF_SCREEN.search(style) and ("absolute" in style or "fixed" in style)
    return bool(is_off_screen or (is_bare and _UNSEEN.search(style))) and not menu_around(node)
