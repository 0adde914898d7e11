"""The assets that a style sheet names."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import chain
from typing import Any

import tinycss2
from tinycss2.bytes import decode_stylesheet_bytes
from w3lib.encoding import http_content_type_encoding

from sitemapper.extract.document import Document
from sitemapper.extract.regions import Regions
from sitemapper.model import urls
from sitemapper.model.facts import Reference

MAX_REMEMBERED_LENGTH = 50_000


def decode(body: bytes, content_type: str) -> str:
    return str(decode_stylesheet_bytes(body, http_content_type_encoding(content_type))[0])


def read(css: str, resolver: urls.Resolver) -> Iterator[Reference]:
    for keyword, href in (_remembered_hrefs if len(css) <= MAX_REMEMBERED_LENGTH else _hrefs)(css):
        url = resolver.web_url(href) if href and not href.startswith(("#", "data:")) else None
        if url and keyword != "namespace":
            yield Reference(url, href, role="stylesheet" if keyword == "import" else "media")


def read_inline(document: Document) -> Iterator[Reference]:
    """What a page's own CSS names is no element's style sheet or medium, so its role is `other`."""
    places = Regions(document.markup)
    own = ((node, css, document) for node, css in document.inline_css())
    in_frames = ((frame, css, framed) for frame, framed in document.frames() for _, css in framed.inline_css())
    for node, css, owner in chain(own, in_frames):
        if "(" in css or "@" in css:
            region, ignored, _ = places.of(node)
            for found in read(css, owner.resolver):
                yield Reference(found.target, found.href, region=region, role="other", ignored=ignored)


def _hrefs(css: str) -> list[tuple[str | None, str]]:
    return list(_references(tinycss2.parse_component_value_list(css, skip_comments=True)))


_remembered_hrefs = lru_cache(maxsize=64)(_hrefs)  # a template puts the same style element on every page


def _references(tokens: list[Any]) -> Iterator[tuple[str | None, str]]:
    """Each href, with the at-rule that it directly belongs to. Iterative, as blocks can nest without end."""
    stack: list[tuple[Iterator[Any], bool]] = [(iter(tokens), False)]
    keyword = None
    while stack:
        siblings, strings_are_urls = stack[-1]
        token = next(siblings, None)
        if token is None:
            stack.pop()
        elif token.type == "at-keyword":
            keyword = token.lower_value
        elif token.type == "url" or (token.type == "string" and (strings_are_urls or keyword == "import")):
            yield keyword, token.value.strip()
        elif token.type == "function":
            takes_urls = token.lower_name in ("url", "image-set", "-webkit-image-set")
            stack.append((iter(token.arguments), takes_urls))
        elif token.type == "{} block":
            keyword = None
            stack.append((iter(token.content), False))
        elif token == ";":
            keyword = None
