"""A page as runs of text within nested boxes, less what its markup alone shows to be no content."""

import re
from collections.abc import Iterator

from msgspec import Struct, field
from selectolax.lexbor import LexborNode

from sitemapper.extract.document import Document
from sitemapper.extract.relatives import Closest, FirstWithin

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
_TELLING = (_BOXES | _NEVER_CONTENT | {"a", "br", "img", "button"}) - {"-comment"}
_NEVER_CONTENT_ROLES = frozenset({"navigation", "search", "dialog"})
_NEVER_CONTENT_CLASS = re.compile(r"(?:comment-respond|breadcrumbs?|linenos|rouge-gutter)(?!\S)")
_REPLY_LINK = "comment-reply-link"  # WordPress puts one under each comment
_AROUND_CONTENT = frozenset({"header", "footer", "aside", "banner", "contentinfo", "complementary"})  # tags and roles
_PERMALINK = re.compile(
    r"[\s¶§#🔗⚓\u200b\ufe0f\ue000-\uf8ff]*|\s*(?:permalink|(?:direct )?link to this)\b.*", re.I | re.S
)
_LINE_NUMBER = re.compile(r"(?:linenos?|line-number|ln|lnt)(?!\S)")


class Box(Struct, eq=False, gc=False):
    """A block-level element. It holds `blocks[start:end]`."""

    node: LexborNode
    tag: str
    attributes: dict[str, str | None]
    parent: "Box | None"
    depth: int
    start: int
    in_section: bool = False  # it is an article or a section, or in one
    end: int = 0


class Block(Struct, eq=False, gc=False):
    """Text and images with no box's edge or line break among them."""

    box: Box
    text: str
    linked: int  # how many characters are in links
    parts: list[str]  # the text of each of `nodes`
    nodes: list[LexborNode]
    shared_depth: int  # of the innermost box that also holds the block before
    continues: bool  # only a single line break parts it from the block before

    @property
    def is_link(self) -> bool:
        return self.linked > 0.75 * len(self.text)

    def leaves(self) -> Iterator[tuple[str, LexborNode]]:
        """Each text node with its text, and each image."""
        for part, node in zip(self.parts, self.nodes, strict=True):
            if not node.is_element_node or not part.strip():
                yield part, node
            else:
                yield from ((text, leaf) for leaf in node.traverse(include_text=True) if (text := leaf.text_content))


class PageBlocks(Struct):
    is_marked: bool  # the page has a `main` landmark, and these are its blocks
    blocks: list[Block] = field(default_factory=list)
    boxes: list[Box] = field(default_factory=list)  # those that hold a block, each after those within it


def read_blocks(document: Document) -> PageBlocks | None:
    mains = [main for main in document.select("[role=main],main") if "hidden" not in main.attrs]
    if len(identities := {main.mem_id for main in mains}) > 1:
        main_around = Closest(lambda node: node.mem_id in identities)
        mains = [max((main for main in mains if not main_around(main.parent)), key=lambda main: len(main.text()))]
    if (root := mains[0] if mains else document.first("body")) is None:
        return None  # a frameset
    page = PageBlocks(is_marked=bool(mains))
    _walk(document, root, page)
    return page


def _survey(document: Document, root: LexborNode) -> tuple[set[int], set[int], dict[int, int]]:
    """By `mem_id`: the elements to leave out, those to walk through, and the length of the links in each other one.

    Most paragraphs hold nothing to walk through, and the parser gives their text many times faster than a walk does.
    """
    content_in = FirstWithin(lambda node: node.tag in ("img", "p", "div"))
    suspects = root.css(f"[hidden],[role],[aria-hidden],a.{_REPLY_LINK}")
    hidden = [node for node in suspects if _is_hidden(node, content_in) or _REPLY_LINK in node.attrs.sget("class")]
    left_out = {node.mem_id for node in hidden}
    mixed: set[int] = set()
    linked: dict[int, int] = {}
    for node in hidden + [node for node in root.traverse() if node.tag in _TELLING]:
        above = node.parent
        if node.tag == "a" and above is not None and not (hidden and node.mem_id in left_out):
            text = document.link_text(node).strip()
            if _PERMALINK.fullmatch(text) and _is_permalink(node, text):
                left_out.add(node.mem_id)
            elif above.tag in _BOXES and ((previous := node.prev) is None or previous.tag != "a"):
                linked[above.mem_id] = linked.get(above.mem_id, 0) + (len(text) if "href" in node.attrs else 0)
                continue
        while above is not None and (identity := above.mem_id) not in mixed:
            mixed.add(identity)
            above = above.parent
    return left_out, mixed, linked


def _walk(document: Document, root: LexborNode, page: PageBlocks) -> None:
    """One loop with no recursion, however deep the page."""
    left_out, mixed, links_in = _survey(document, root)
    blocks, box = page.blocks, Box(root, "body", {}, None, 0, 0)
    parts: list[str] = []
    nodes: list[LexborNode] = []
    linked = shared_depth = 0
    continues = False

    def end_block() -> None:
        nonlocal parts, nodes, linked, shared_depth
        blocks.append(Block(box, "".join(parts).strip(), linked, parts, nodes, shared_depth, continues))
        parts, nodes, linked, shared_depth = [], [], 0, box.depth

    def end_box() -> None:
        nonlocal box, shared_depth, continues
        if parts:
            end_block()
        box.end, continues = len(blocks), False
        if box.end > box.start:
            page.boxes.append(box)
        box = box.parent or box
        if box.depth < shared_depth:
            shared_depth = box.depth

    stack = [(root.iter(include_text=True), True, False)]  # children left, whether of a box, whether in a link
    while stack:
        children, is_box, in_link = stack[-1]
        for node in children:
            tag, is_link, identity = node.tag, in_link, 0
            if tag == "-text":
                text = node.text_content or ""
                if not parts and text.isspace():
                    continue
            elif (identity := node.mem_id) in left_out or tag in _NEVER_CONTENT:
                continue
            elif tag in _BOXES:
                attributes = node.attributes
                if (names := attributes.get("class")) and _NEVER_CONTENT_CLASS.match(names):
                    continue
                if not page.is_marked and _is_around_content(tag, attributes, box):
                    continue
                if parts:
                    end_block()
                in_section = box.in_section or tag in ("article", "section")
                box, continues = Box(node, tag, attributes, box, box.depth + 1, len(blocks), in_section), False
                if identity in mixed and tag != "pre":
                    stack.append((node.iter(include_text=True), True, in_link))
                    break
                if (text := code_of(node) if identity in mixed else node.text()).strip():
                    parts, nodes, linked = [text], [node], len(text) if in_link else links_in.get(identity, 0)
                end_box()
                continue
            elif tag == "br":
                if is_first := bool(parts):
                    end_block()
                continues = is_first
                continue
            elif tag == "button" and box.tag not in HEADINGS and "aria-expanded" not in node.attrs:
                continue  # but an accordion's is a title
            else:
                if tag == "a":
                    is_link = in_link or "href" in node.attrs
                    if parts and (previous := node.prev) is not None and previous.tag == "a":
                        parts.append(" ")  # a style sheet sets them apart
                        nodes.append(node)
                if identity in mixed:
                    stack.append((node.iter(include_text=True), False, is_link))
                    break
                text = node.text()
            if tag == "img" or (text and (parts or not text.isspace())):
                parts.append(text)
                nodes.append(node)
                if is_link:
                    linked += len(text.strip())
        else:
            stack.pop()
            if is_box:
                end_box()


def _is_hidden(node: LexborNode, content_in: FirstWithin) -> bool:
    """A tab that is not the open one is content. A dialog may hide the whole page from screen readers."""
    attributes = node.attributes
    if "hidden" in attributes:
        return attributes["hidden"] != "until-found" and attributes.get("role") != "tabpanel"
    if attributes.get("role") in _NEVER_CONTENT_ROLES:
        return True
    is_sign = attributes.get("aria-hidden") == "true" and node.tag in ("span", "i", "a")
    return is_sign and not content_in(node)


def _is_around_content(tag: str, attributes: dict[str, str | None], parent: Box) -> bool:
    """Within an article or section, a header or footer is its own, and no landmark."""
    return not parent.in_section and (tag in _AROUND_CONTENT or attributes.get("role") in _AROUND_CONTENT)


def _is_permalink(link: LexborNode, text: str) -> bool:
    return "#" in (link.attributes.get("href") or "") and (bool(text) or link.css_first("img") is None)


def code_of(pre: LexborNode) -> str:
    """What a visitor would copy. Highlighters add line numbers and buttons, and may make each line an element."""
    parts: list[str] = []
    pending = [pre]
    while pending:
        node = pending.pop()
        follows_line = node.tag == "div" and node.prev is not None and node.prev.tag == "div"
        if follows_line and parts and not parts[-1].endswith("\n"):
            parts.append("\n")
        if text := "\n" if node.tag == "br" else node.text_content:
            parts.append(text)
        elif node is pre or (node.is_element_node and not _is_code_clutter(node)):
            pending += reversed(list(node.iter(include_text=True)))
    return "".join(parts)


def _is_code_clutter(node: LexborNode) -> bool:
    is_number = _LINE_NUMBER.match(node.attributes.get("class") or "")
    return bool(is_number) or node.tag in ("button", "script", "style", "svg")
