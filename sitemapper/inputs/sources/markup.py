"""Where links stand in HTML, CSS and templates. The HTML parser keeps no positions, so tags are scanned for."""

import html
import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple


class Syntax(Enum):
    HTML = auto()
    CSS = auto()
    MARKDOWN = auto()
    RST = auto()
    SETTING = auto()  # the value of `link` or `href`, as in a menu's configuration
    TEMPLATE = auto()  # a path to which a template adds the site's base
    UNCERTAIN = auto()  # enough to name a line, but not to edit it


class Span(NamedTuple):
    """The bytes of one href."""

    start: int
    end: int
    syntax: Syntax
    is_link: bool = True  # and no asset


_ATTRIBUTES = rb"""(?:[^>=]++|=\s*+(?:"[^"]*+"|'[^']*+')?+)*+"""
_MARKUP = re.compile(
    rb"<(?:!--.*?(?:-->|\Z)"
    rb"|(?P<raw>script|style|textarea|title)(?=[\s>])%s>(?P<content>.*?)(?:</(?P=raw)|\Z)"
    rb"|(?P<tag>[a-z][^\s/><]*+)(?! class=\"[^\"]*+\">)"  # highlighted code is mostly such tags
    rb"[\s/]%s)" % (_ATTRIBUTES, _ATTRIBUTES),
    re.DOTALL | re.IGNORECASE,
)
_INERT = re.compile(rb"<template(?![^<>]*shadowroot)[\s>].*?(?:</template|\Z)", re.DOTALL | re.IGNORECASE)
_ATTRIBUTE = re.compile(rb"""([^\s/>=]++)(?:\s*+=\s*+(?:"\s*+([^"]*)"|'\s*+([^']*)'|([^\s>]*)))?""")
_MAY_HOLD_A_URL = re.compile(rb"href|src|poster|(?:data|to)\s*=|style|content", re.IGNORECASE)
_LINK_TAGS = frozenset({b"a", b"area", b"iframe", b"frame", b"meta"})
_WHOLE_VALUE = frozenset({b"href", b"xlink:href", b"src", b"poster", b"data", b"to"})
_CSS = re.compile(
    rb"""/\*.*?(?:\*/|\Z)|url\(\s*+(?:&quot;)?+((?:(?!&quot;)[^\s"'()])++)|"([^"\n]++)"|'([^'\n]++)'""",
    re.DOTALL | re.IGNORECASE,
)
_BEFORE_A_CSS_URL = re.compile(rb"(?:url\(|@import|image-set\(|x,)\s*\Z", re.IGNORECASE)
_SRCSET = re.compile(rb"([^\s,]\S*?)(?:,+(?=\s|\Z)|\Z|\s[^,]*)")
_PARTS_OF_VALUES = {
    b"srcset": (_SRCSET, Syntax.HTML),
    b"imagesrcset": (_SRCSET, Syntax.HTML),
    b"content": (re.compile(rb"""[;,]\s*+(?:url\s*=\s*)?+['"]?+([^\s'"]+)""", re.IGNORECASE), Syntax.HTML),
    b"srcdoc": (re.compile(rb"""(?:href|src)=(?:&quot;|["'])?([^\s"'&>]+)"""), Syntax.UNCERTAIN),
}
_ENTITY = re.compile(r"&#?\w+;")  # without its semicolon, `&copy=1` is a parameter

_EXPRESSION = re.compile(rb"\{\{[^{}\n]*+\}\}|\{%[^{}\n]*%\}")
_TEMPLATE_COMMENT = re.compile(rb"\{#\s[^{}]*#\}|\{/\*[^{}]*\*/\}")
_PATH_IN_EXPRESSION = re.compile(rb"""\{\{[^{}"']*+\}\}(/[^{}]*)|\{\{-?\s*["'](/[^"']*)["']\s*\|[^{}]*\}\}""")


def in_page(data: bytes) -> Iterator[Span]:
    return in_html(_INERT.sub(blank, data))


def in_html(data: bytes) -> Iterator[Span]:
    for tag in _MARKUP.finditer(data):
        if tag["raw"] or (tag["tag"] and _MAY_HOLD_A_URL.search(tag[0])):
            yield from _in_tag(data, tag)


def in_css(data: bytes, start: int = 0, end: int | None = None) -> Iterator[Span]:
    for found in _CSS.finditer(data, start, len(data) if end is None else end):
        if group := found.lastindex:
            is_url = group == 1 or _BEFORE_A_CSS_URL.search(data, max(start, found.start() - 40), found.start())
            yield Span(*found.span(group), Syntax.CSS if is_url else Syntax.UNCERTAIN, is_link=False)


def without_entities(value: str) -> str:
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), value) if "&" in value else value


def blank(found: re.Match[bytes]) -> bytes:
    """In place of what must not be read, so that offsets stay."""
    return b" " * len(found[0])


def without_expressions(data: bytes) -> bytes:
    """A template's quotes and spaces would end an href."""
    return _EXPRESSION.sub(lambda found: b"x" * len(found[0]), _TEMPLATE_COMMENT.sub(blank, data))


def narrowed(data: bytes, span: Span) -> Span:
    """To the path in `{{ base }}/path` or `{{ "/path" | relative_url }}`."""
    found = _PATH_IN_EXPRESSION.fullmatch(data, span.start, span.end)
    return Span(*found.span(found.lastindex or 0), Syntax.TEMPLATE, span.is_link) if found else span


def _in_tag(data: bytes, tag: re.Match[bytes]) -> Iterator[Span]:
    name = (tag["tag"] or tag["raw"]).lower()
    end, is_link = tag.start("content") if tag["raw"] else tag.end(), name in _LINK_TAGS
    if name == b"base" or (name == b"meta" and b"http-equiv" not in tag[0].lower()):
        return
    for attribute in _ATTRIBUTE.finditer(data, tag.start() + 1 + len(name), end):
        key, group = attribute[1].lower(), attribute.lastindex or 1
        start, stop = attribute.span(group)
        if group == 1:
            continue
        if key in _WHOLE_VALUE:
            yield Span(start, start + len(attribute[group].rstrip()), Syntax.HTML, is_link)
        elif key == b"style":
            yield from in_css(data, start, stop)
        elif key in _PARTS_OF_VALUES:
            pattern, syntax = _PARTS_OF_VALUES[key]
            yield from (Span(*part.span(1), syntax, is_link) for part in pattern.finditer(data, start, stop))
    if name == b"style" and tag["raw"]:
        yield from in_css(data, *tag.span("content"))
