"""Questions about an element's ancestors, in linear time however deep a page nests."""

from collections.abc import Callable

from selectolax.lexbor import LexborNode


class Closest:
    """Like the DOM's `closest`: the element, or its nearest ancestor, that passes a test. The tree must not change."""

    def __init__(self, test: Callable[[LexborNode], object]) -> None:
        self._test = test
        self._known: dict[int, LexborNode | None] = {}

    def __call__(self, node: LexborNode | None) -> LexborNode | None:
        found, passed = None, []
        while node is not None and node.is_element_node:
            if node.mem_id in self._known:
                found = self._known[node.mem_id]
                break
            passed.append(node.mem_id)
            if self._test(node):
                found = node
                break
            node = node.parent
        self._known.update(dict.fromkeys(passed, found))
        return found
