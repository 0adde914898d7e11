"""A link's accessible name: what a screen reader says for it."""

from selectolax.lexbor import LexborNode

from sitemapper.extract.document import Document

_SILENT = frozenset({"script", "style", "template", "desc"})
NAMED_BY_ALT = frozenset({"img", "area", "input", "amp-img", "amp-anim"})
MAX_NODES = 500


def link_name(link: LexborNode, document: Document, length: int) -> str:
    """By the first that gives one: `aria-labelledby`, `aria-label`, its content, its `title`."""
    attributes = link.attributes
    labels = (document.by_id.get(name) for name in (attributes.get("aria-labelledby") or "").split())
    name = " ".join(_content(label, length) for label in labels if label is not None).strip()
    return " ".join((name or _content(link, length).strip() or attributes.get("title") or "").split())[:length]


def _content(root: LexborNode, length: int) -> str:
    """At least that much of it."""
    parts, entered = [], [iter([root])]
    for _ in range(MAX_NODES):
        while entered and (node := next(entered[-1], None)) is None:
            entered.pop()
        if node is None or length <= 0:
            break
        if node.is_text_node:
            parts.append(text := node.text_content or "")
            length -= len("".join(text.split()))
        elif node.is_element_node and (node is root or not _is_silent(node)):
            if own := _own_name(node):
                parts.append(f" {own} ")
            else:
                entered.append(node.iter(include_text=True))
    return "".join(parts)


def _is_silent(node: LexborNode) -> bool:
    return node.tag in _SILENT or "hidden" in node.attrs or (node.attrs.get("aria-hidden") or "").lower() == "true"


def _own_name(node: LexborNode) -> str | None:
    get = node.attributes.get
    if name := (get("aria-label") or "").strip() or (get("alt") if node.tag in NAMED_BY_ALT else None):
        return name
    # As an icon has it. A title names only what has no content to do so.
    title = get("title")
    return title if title and not node.text(strip=True) and not node.css_first("[alt]:not([alt=''])") else None
