"""Questions about an element's ancestors and descendants, in linear time however deep a page nests."""

from collections.abc import Callable, Iterator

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


class FirstWithin:
    """The first node that passes a test, of an element and all in it, text too. A node to `skip` is not entered."""

    def __init__(
        self, test: Callable[[LexborNode], object], skip: Callable[[LexborNode], object] = lambda node: False
    ) -> None:
        self._test, self._skip = test, skip
        self._known: dict[int, LexborNode | None] = {}

    def __call__(self, root: LexborNode) -> LexborNode | None:
        entered: list[tuple[int, Iterator[LexborNode]]] = [(0, iter([root]))]
        found = None
        while entered and found is None:
            if (node := next(entered[-1][1], None)) is None:
                self._known[entered.pop()[0]] = None
            elif node.mem_id in self._known:
                found = self._known[node.mem_id]
            elif not self._skip(node):
                if self._test(node):
                    found = node
                elif node.is_element_node:
                    entered.append((node.mem_id, node.iter(include_text=True)))
        self._known.update((identity, found) for identity, _ in entered)
        return found


def is_text(node: LexborNode) -> bool:
    """Other than white space."""
    return bool((node.text_content or "").strip())
