"""The assets that a style sheet names."""

from collections.abc import Iterator
from typing import Any

import tinycss2
from tinycss2.bytes import decode_stylesheet_bytes
from w3lib.encoding import http_content_type_encoding

from sitemapper import urls


def decode(body: bytes, content_type: str) -> str:
    return str(decode_stylesheet_bytes(body, http_content_type_encoding(content_type))[0])


def read(css: str, resolver: urls.Resolver) -> tuple[list[str], list[str]]:
    """The imported style sheets, and the other assets."""
    imports: list[str] = []
    others: list[str] = []
    for keyword, href in _references(tinycss2.parse_component_value_list(css, skip_comments=True)):
        url = resolver.web_url(href) if href and not href.startswith(("#", "data:")) else None
        if url and keyword != "namespace":
            (imports if keyword == "import" else others).append(url)
    return imports, others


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
