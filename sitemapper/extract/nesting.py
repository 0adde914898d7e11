"""Spotting markup that would stall the parser, before it is parsed.

The HTML parsing algorithm walks its stack of open elements for most tags, so its time grows with
tags times depth, and lexbor cannot be interrupted. This follows the stack just closely enough to
estimate that product. Two rarer shapes also take quadratic time, and are looked for too.
"""

import re
from collections import Counter

_ALWAYS_QUICK = 20_000  # tags; even when all are nested they take under a second
MAX_STEPS = 400_000_000  # about a second of parsing
_PIECE, _FEW_OPEN = 16_384, 500

MAX_ATTRIBUTES = 4000  # each is compared with all before it
_FEW_UNCLOSED, MAX_COPIES = 200, 2_000_000

_CROWDED_TAG = re.compile(rf"""<[a-zA-Z][^\s>]*+(?:\s++(?:[^\s>"']|"[^"]*+"|'[^']*+')++){{{MAX_ATTRIBUTES}}}""")
_SCRIPT_TEXT = re.compile(r"(<script[^>]*+).*?(?=</script|\Z)", re.IGNORECASE | re.DOTALL)
_FORMATTING = re.compile(r"<(/?)(?:b|big|code|em|font|i|s|small|strike|strong|tt|u)(?:\s[^<>]*+)?>", re.IGNORECASE)
_TAG_NAME = re.compile(r"<(/?[a-zA-Z][a-zA-Z0-9-]*)")
_TAG = re.compile(
    r"<(?:!--.*?(?:-->|\Z)|(script|style|textarea|title)\b.*?(?:</\1|\Z)|(/?)([a-z][^\s/><]*)(?:[^<>]*+(?<=/)(>))?)",
    re.IGNORECASE | re.DOTALL,
)
_NEVER_NEST = frozenset({
    "a", "area", "base", "body", "br", "button", "col", "embed", "form", "frame", "head", "hr", "html", "img", "input",
    "link", "meta", "nobr", "optgroup", "option", "p", "param", "select", "source", "track", "wbr",
})  # fmt: skip
_CLOSE_THEIR_SIBLING = {"li": "li", "dd": "dd", "dt": "dd", "td": "td", "th": "td", "tr": "tr", "tbody": "tbody"}
_CONTAINERS = frozenset({"ul", "ol", "dl", "menu", "table"})
_BLOCKS = _CONTAINERS | {
    "address", "article", "aside", "blockquote", "center", "dd", "details", "div", "fieldset", "figure", "footer",
    "h1", "h2", "h3", "h4", "h5", "h6", "header", "li", "main", "math", "nav", "object", "pre", "section", "svg",
    "tbody", "td", "template", "tr",
}  # fmt: skip


class _OpenElements:
    def __init__(self) -> None:
        self.names: list[str] = []
        self._containers: list[int] = [-1]
        self._blocks: list[int] = [-1]
        self._places: dict[str, list[int]] = {}

    def open(self, name: str) -> None:
        if name in _CLOSE_THEIR_SIBLING.values():
            self._close_above(name, self._containers[-1] + 1)
        self._places.setdefault(name, []).append(len(self.names))
        if name in _BLOCKS:
            self._blocks.append(len(self.names))
        if name in _CONTAINERS:
            self._containers.append(len(self.names))
        self.names.append(name)

    def close(self, name: str) -> None:
        # An inline element's end tag does not reach past an open block.
        self._close_above(name, 0 if name in _BLOCKS else self._blocks[-1] + 1)

    def in_foreign_content(self) -> bool:
        return bool(self._places.get("svg") or self._places.get("math"))

    def _close_above(self, name: str, floor: int) -> None:
        places = self._places.get(name)
        if not places or (place := places[-1]) < floor:
            return
        while len(self.names) > place:
            closed = self.names.pop()
            self._places[closed].pop()
            if closed in _BLOCKS:
                self._blocks.pop()
            if closed in _CONTAINERS:
                self._containers.pop()


def _closes_what_it_opens(markup: str) -> bool:
    """The quick answer for most large pages: after each piece, few elements of any name are left open."""
    left_open: Counter[str] = Counter()
    for start in range(0, len(markup), _PIECE):
        tags = Counter(_TAG_NAME.findall(markup, start, start + _PIECE))
        for name in {tag.lstrip("/") for tag in tags}:
            if name.lower() not in _NEVER_NEST:
                left_open[name] = max(left_open[name] + tags[name] - tags[f"/{name}"], 0)
        if left_open.total() > _FEW_OPEN:
            return False
    return True


def would_stall(markup: str) -> bool:
    tags = markup.count("<")
    # Code such as `i<n + ...` looks like a tag too.
    crowded = _has_crowded_tag(markup) and _has_crowded_tag(_SCRIPT_TEXT.sub(r"\1>", markup))
    return crowded or _copies_formatting(markup, tags) or _nests_too_deep(markup, tags)


def _has_crowded_tag(markup: str) -> bool:
    """Only a long stretch without `>` is looked at, so an ordinary page pays next to nothing."""
    position = 0
    while position < len(markup):
        end = markup.find(">", position)
        end = len(markup) if end < 0 else end
        if end - position >= MAX_ATTRIBUTES:
            opening = markup.find("<", markup.rfind(">", 0, position) + 1, end)
            if opening >= 0 and _CROWDED_TAG.match(markup, opening):
                return True
        position = end + MAX_ATTRIBUTES
    return False


def _copies_formatting(markup: str, tags: int) -> bool:
    """Each distinct formatting element that is left open is copied into every later paragraph."""
    if tags * tags < 4 * MAX_COPIES or tags - 2 * markup.count("</") < _FEW_UNCLOSED:
        return False
    found = list(_FORMATTING.finditer(markup))
    opened = [tag[0] for tag in found if not tag[1]]
    unclosed = min(len(set(opened)), 2 * len(opened) - len(found))
    return unclosed >= _FEW_UNCLOSED and unclosed * (tags - len(found)) > MAX_COPIES


def _nests_too_deep(markup: str, tags: int) -> bool:
    if tags < _ALWAYS_QUICK or _closes_what_it_opens(markup):
        return False
    elements, steps = _OpenElements(), 0
    for tag in _TAG.finditer(markup):
        if not tag[3]:
            continue
        steps += len(elements.names)
        if steps > MAX_STEPS:
            return True
        name = tag[3].lower()
        name = _CLOSE_THEIR_SIBLING.get(name, name)
        if name in _NEVER_NEST:
            continue
        if tag[2]:
            elements.close(name)
        elif not (tag[4] and elements.in_foreign_content()):
            elements.open(name)
    return False
