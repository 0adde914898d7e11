"""Moving content to where a visitor sees it: into React's placeholders, and into the slots of shadow roots."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

MAX_DEPTH = 512  # Chromium's parser nests no deeper

_SHADOW_ROOT = "template:is([shadowrootmode=open i],[shadowrootmode=closed i]):not(svg *)"
_ONLY_FOR_DOCUMENTS = "title:not(svg *),base,meta,link[rel~=canonical i],link[rel~=alternate i]"
_REACT_SWAP = re.compile(r"""\$R([CRS])\(["']([^"'\s]++)["'],\s*+["']([^"'\s]++)["']""")


def place_streamed_content(tree: LexborHTMLParser, markup: str) -> None:
    """React sends a late part in a hidden element, then an instruction that names it and its placeholder."""
    swaps = [(one, other) if call == "S" else (other, one) for call, one, other in _REACT_SWAP.findall(markup)]
    for instruction in tree.css("template[data-sid]"):  # its form for pages that allow no inline script
        get = instruction.attributes.get
        swaps.append((get("data-sid"), get("data-bid") or get("data-pid")))
    by_id = {node.id: node for node in reversed(tree.css("[id]"))} if swaps else {}
    for part_id, placeholder_id in swaps:
        part, placeholder = by_id.get(part_id), by_id.get(placeholder_id)
        if part and placeholder and placeholder.tag == "template" and _is_outside(placeholder, part):
            _remove_fallback(placeholder)
            _replace(placeholder, _children(part))
            part.decompose(recursive=False)


def flatten_shadow_roots(tree: LexborHTMLParser) -> None:
    """A host's children become those of its shadow root, with its own in the slots."""
    waiting = _roots_by_host(tree.css(_SHADOW_ROOT))
    while waiting:
        _, template = waiting.popitem()
        host, fragments = template.parent, template.template_fragments()
        if host is None or not fragments:
            continue
        root = fragments[0]
        waiting |= _roots_by_host(root.css(_SHADOW_ROOT))
        for node in root.css(_ONLY_FOR_DOCUMENTS):
            node.decompose(recursive=False)
        own = [child for child in _children(host) if child.mem_id != template.mem_id]
        if unassigned := _fill_slots(root.css("slot"), own):
            hidden = tree.create_node("div")  # no visitor sees them, but their links are in the DOM
            hidden.attrs["hidden"] = ""
            for child in unassigned:
                hidden.insert_child(child, move=True)
            template.insert_after(hidden, move=True)
        _replace(template, _children(root))


def _roots_by_host(templates: list[LexborNode]) -> dict[int, LexborNode]:
    """The first of each. A second stays an inert template."""
    return {template.parent.mem_id: template for template in reversed(templates) if template.parent}


def _fill_slots(slots: list[LexborNode], children: list[LexborNode]) -> list[LexborNode]:
    """Returns the children that no slot takes. A slot that gets none keeps its fallback."""
    by_name: dict[str, list[LexborNode]] = {}
    for child in children:
        if child.is_element_node or child.is_text_node:
            name = child.attributes.get("slot") if child.is_element_node else None
            by_name.setdefault(name or "", []).append(child)
    for slot in slots:
        if assigned := by_name.pop(slot.attributes.get("name") or "", None):
            for fallback in _children(slot):
                fallback.decompose(recursive=False)
            for child in assigned:
                slot.insert_child(child, move=True)
    return [child for unassigned in by_name.values() for child in unassigned]


def _remove_fallback(placeholder: LexborNode) -> None:
    """Comments enclose a Suspense boundary, and boundaries nest."""
    if (opening := placeholder.prev) is None or opening.comment_content not in ("$?", "$~"):
        return
    depth = 1
    while (node := placeholder.next) is not None:
        mark = node.comment_content
        depth += (mark in ("$", "$?", "$!", "$~")) - (mark == "/$")
        if not depth:
            return
        node.decompose(recursive=False)


def _is_outside(node: LexborNode, part: LexborNode) -> bool:
    """And still in the document. Moving an element into itself would make the tree endless."""
    above: LexborNode | None = node
    for _ in range(MAX_DEPTH):
        if above is None or above.mem_id == part.mem_id:
            return False
        if above.tag == "html":
            return True
        above = above.parent
    return False


def _children(node: LexborNode) -> list[LexborNode]:
    return list(node.iter(include_text=True))


def _replace(node: LexborNode, others: list[LexborNode]) -> None:
    for other in others:
        node.insert_before(other, move=True)
    node.decompose(recursive=False)
