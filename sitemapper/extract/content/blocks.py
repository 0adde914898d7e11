"""A page as runs of text within nested boxes, less what its markup alone shows to be no content."""

import re
from dataclasses import dataclass, field

from selectolax.lexbor import LexborNode

from sitemapper.extract.document import Document

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
_BOXES = HEADINGS | {
    "p", "div", "li", "dt", "dd", "td", "th", "tr", "pre", "hr", "ul", "ol", "dl", "table", "caption", "section",
    "article", "header", "footer", "aside", "blockquote", "figure", "figcaption", "details", "summary", "address",
    "form", "fieldset", "center", "main",
}  # fmt: skip
_NEVER_CONTENT = frozenset({
    "script", "style", "noscript", "template", "svg", "iframe", "nav", "dialog", "rt", "rp", "annotation", "title",
    "select", "textarea", "input", "datalist", "video", "audio", "canvas", "noembed", "noframes", "-comment",
})  # fmt: skip
_NEVER_CONTENT_ROLES = frozenset({"navigation", "search", "dialog"})
_NEVER_CONTENT_CLASS = re.compile(r"(?:comment-respond|breadcrumbs?|linenos|rouge-gutter)(?!\S)")
_AROUND_CONTENT = frozenset({"header", "footer", "aside", "banner", "contentinfo", "complementary"})  # tags and roles
_PERMALINK = re.compile(
    r"[\s¶§#🔗⚓\u200b\ufe0f\ue000-\uf8ff]*|\s*(?:permalink|(?:direct )?link to this)\b.*", re.I | re.S
)
_LINE_NUMBER = re.compile(r"(?:linenos?|line-number|ln|lnt)(?!\S)")


@dataclass(slots=True, eq=False)
class Box:
    """A block-level element. It holds `blocks[start:end]`."""

    node: LexborNode
    tag: str
    attributes: dict[str, str | None]
    parent: "Box | None"
    depth: int
    start: int
    end: int = 0


@dataclass(slots=True, eq=False)
class Block:
    """Text and images with no box's edge or line break among them."""

    box: Box
    text: str
    linked: int  # how many characters are in links
    parts: list[str]  # the text of each of `nodes`
    nodes: list[LexborNode]
    shared_depth: int  # of the innermost box that also holds the block before
    continues: bool  # only a single line break parts it from the block before


@dataclass(slots=True)
class PageBlocks:
    is_marked: bool  # the page has a `main` landmark, and these are its blocks
    blocks: list[Block] = field(default_factory=list)
    boxes: list[Box] = field(default_factory=list)  # those that hold a block, each after those within it


def read_blocks(document: Document) -> PageBlocks | None:
    mains = [main for main in document.select("[role=main],main") if "hidden" not in main.attrs]
    if len({main.mem_id for main in mains}) > 1:
        mains = [max(mains, key=lambda main: len(main.text()))]
    if (root := mains[0] if mains else document.first("body")) is None:
        return None  # a frameset
    page = PageBlocks(is_marked=bool(mains))
    _walk(root, page)
    return page


def _walk(root: LexborNode, page: PageBlocks) -> None:
    """One loop with no recursion, since it meets every node of every page, however deep."""
    blocks, box = page.blocks, Box(root, "body", {}, None, 0, 0)
    parts: list[str] = []
    nodes: list[LexborNode] = []
    linked = shared_depth = 0
    continues = False

    def end_block(*, by_line_break: bool = False) -> None:
        nonlocal parts, nodes, linked, shared_depth, continues
        blocks.append(Block(box, "".join(parts).strip(), linked, parts, nodes, shared_depth, continues))
        parts, nodes, linked, shared_depth, continues = [], [], 0, box.depth, by_line_break

    stack = [(root.iter(include_text=True), True, False)]  # children left, whether of a box, whether in a link
    while stack:
        children, is_box, in_link = stack[-1]
        for node in children:
            if (text := node.text_content) is not None:
                if parts or text.strip():
                    parts.append(text)
                    nodes.append(node)
                    if in_link:
                        linked += len(text.strip())
                continue
            if (tag := node.tag or "") in _NEVER_CONTENT:
                continue
            attributes = node.attributes
            if attributes and _is_left_out(tag, attributes):
                continue
            if tag in _BOXES:
                if not page.is_marked and _is_around_content(tag, attributes, box):
                    continue
                if parts:
                    end_block()
                box, continues = Box(node, tag, attributes, box, box.depth + 1, len(blocks)), False
                if tag != "pre":
                    stack.append((node.iter(include_text=True), True, in_link))
                    break
                if (code := node.text()).strip():
                    parts, nodes = [code if "\n" in code and not code.lstrip()[0].isdigit() else code_of(node)], [node]
                stack.append((iter(()), True, in_link))
                break
            if tag == "br":
                if parts:
                    end_block(by_line_break=True)
                else:
                    continues = False
            elif tag == "img":
                parts.append("")
                nodes.append(node)
            elif tag == "a":
                if "#" in (attributes.get("href") or "") and _is_permalink(node):
                    continue
                if parts and (previous := node.prev) is not None and previous.tag == "a":
                    parts.append(" ")  # a style sheet sets them apart
                    nodes.append(node)
                stack.append((node.iter(include_text=True), False, in_link or "href" in attributes))
                break
            elif tag != "button" or box.tag in HEADINGS or "aria-expanded" in attributes:  # an accordion's is a title
                stack.append((node.iter(include_text=True), False, in_link))
                break
        else:
            stack.pop()
            if is_box:
                if parts:
                    end_block()
                box.end, continues = len(blocks), False
                if box.end > box.start:
                    page.boxes.append(box)
                box = box.parent or box
                if box.depth < shared_depth:
                    shared_depth = box.depth


def _is_left_out(tag: str, attributes: dict[str, str | None]) -> bool:
    if "hidden" in attributes:
        return attributes["hidden"] != "until-found" and attributes.get("role") != "tabpanel"
    if "role" in attributes and attributes["role"] in _NEVER_CONTENT_ROLES:
        return True
    if tag in _BOXES:
        return bool((names := attributes.get("class")) and _NEVER_CONTENT_CLASS.match(names))
    return "aria-hidden" in attributes and attributes["aria-hidden"] == "true" and tag != "img"


def _is_around_content(tag: str, attributes: dict[str, str | None], parent: Box) -> bool:
    """Within an article or section, a header or footer is its own, and no landmark."""
    if tag not in _AROUND_CONTENT and attributes.get("role") not in _AROUND_CONTENT:
        return False
    while parent.parent and parent.tag not in ("article", "section"):
        parent = parent.parent
    return parent.parent is None


def _is_permalink(link: LexborNode) -> bool:
    text = link.text()
    return bool(_PERMALINK.fullmatch(text)) and (bool(text.strip()) or link.css_first("img") is None)


def code_of(pre: LexborNode) -> str:
    """What a visitor would copy. Highlighters add line numbers and buttons, and may end lines with elements."""
    parts: list[str] = []
    pending: list[LexborNode | None] = [pre]  # None is the end of a line's element
    while pending:
        node = pending.pop()
        if node is None or node.tag == "div":
            if parts and not parts[-1].endswith("\n"):
                parts.append("\n")
            if node is None:
                continue
            pending.append(None)
        if text := "\n" if node.tag == "br" else node.text_content:
            parts.append(text)
        elif node is pre or (node.is_element_node and not _is_code_clutter(node)):
            pending += reversed(list(node.iter(include_text=True)))
    return "".join(parts)


def _is_code_clutter(node: LexborNode) -> bool:
    is_number = _LINE_NUMBER.match(node.attributes.get("class") or "")
    return bool(is_number) or node.tag in ("button", "script", "style", "svg")
