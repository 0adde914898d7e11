"""From Markdown to the HTML that GitHub would show."""

import html
import re
import unicodedata
from collections.abc import Callable
from functools import cache

import pyromark
from w3lib.encoding import html_to_unicode

from sitemapper.inputs.sources.markdown import BARE_URL, FRONT_MATTER, options_for
from sitemapper.inputs.sources.markup import without_entities

_HEAD = '<!doctype html><meta charset="utf-8"><main id="readme">'
_NOT_SHOWN = re.compile(
    r"<(?=/?(?:title|textarea|style|xmp|iframe|noembed|noframes|script|plaintext|base|meta|link)\b)", re.IGNORECASE
)
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_HEADING = re.compile(r"(<h[1-6](?:\s[^<>]*)?>)(.*?)(?=</?h[1-6]|\Z)", re.DOTALL | re.IGNORECASE)
_TAG = re.compile(r"<[^<>]*>")
_ATTRIBUTE = re.compile(r"""(?<=\s)(href|src|srcset|id|name)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))""", re.IGNORECASE)
_IMAGE_IN_A_SET = re.compile(r"((?:^|,)\s*+)([^\s,]++)")
_TEXT_WITH_URL = re.compile(rf"<(a|code|pre)\b.*?(?:</\1>|\Z)|<[^<>]*+>|({BARE_URL})", re.DOTALL | re.IGNORECASE)
_MAY_HAVE_BARE_URL = re.compile(r"""http(?<!=["']http)s?://""")
_NOT_ASCII_WORD = re.compile(r"[^a-z0-9_ -]")


def to_html(data: bytes, served_href: Callable[[str], str], depth: int | None = None) -> bytes:
    """`served_href` respells each href. An empty answer makes it no link.

    With a `depth`, it is spared the plain paths that go up no more folders than that, which are most of them.
    """
    data = html_to_unicode("text/plain; charset=utf-8", data)[1].encode()
    text = data[FRONT_MATTER.match(data).end() :].decode()  # type: ignore[union-attr]
    markup = _NOT_SHOWN.sub("&lt;", _COMMENT.sub("", pyromark.html(text, options=options_for(text))))
    if _MAY_HAVE_BARE_URL.search(markup) or markup.count("www.") > markup.count("//www."):
        markup = _TEXT_WITH_URL.sub(_linked, markup)

    def respelled(attribute: re.Match[str]) -> str:
        name, value = attribute[1].lower(), without_entities(attribute[attribute.lastindex or 0])
        if name == "srcset":
            return f'srcset="{html.escape(_IMAGE_IN_A_SET.sub(lambda url: url[1] + served_href(url[2]), value))}"'
        return f'{name}="{html.escape(served_href(value) if name in ("href", "src") else as_id(value))}"'

    markup = _tags_to_respell(depth).sub(lambda tag: _ATTRIBUTE.sub(respelled, tag[0]), markup)
    return (_HEAD + _with_heading_ids(markup)).encode()


def as_id(fragment: str) -> str:
    """GitHub prefixes every id, and its script finds one without the prefix, and in lower case."""
    return fragment.lower().removeprefix("user-content-")


def heading_id(text: str) -> str:
    def kept(found: re.Match[str]) -> str:
        category = unicodedata.category(found[0])
        return found[0] if category[0] in "LM" or category in ("Nd", "Nl", "Pc") else ""

    return _NOT_ASCII_WORD.sub(kept, text.lower()).replace(" ", "-")


@cache
def _tags_to_respell(depth: int | None) -> re.Pattern[str]:
    plain = rf'|a href="(?:\.\./){{0,{depth}}}+(?:\w[\w.-]*+/?)*+(?:#(?!user-)[a-z0-9_-]*+)?">' * (depth is not None)
    return re.compile(rf"<(?=[a-zA-Z]\w*+\s)(?!code class{plain})[^<>]*+>")


def _with_heading_ids(markup: str) -> str:
    repeats: dict[str, int] = {}

    def marked(heading: re.Match[str]) -> str:
        name = first = heading_id(html.unescape(_TAG.sub("", heading[2])))
        while name in repeats:
            repeats[first] += 1
            name = f"{first}-{repeats[first]}"
        repeats[name] = 0
        return f'{heading[1]}<span id="{name}"></span>{heading[2]}'

    return _HEADING.sub(marked, markup)


def _linked(found: re.Match[str]) -> str:
    url = found[2]
    return f'<a href="{"http://" * ("://" not in url)}{url}">{url}</a>' if url else found[0]
