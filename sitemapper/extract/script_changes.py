"""What a crawler that runs no scripts would read otherwise."""

from typing import NamedTuple

from sitemapper.extract.document import Document
from sitemapper.extract.html import HtmlReader

MIN_ADDED_TEXT = 200  # characters
MIN_ADDED_LINKS = 3


class _Seen(NamedTuple):
    robots: set[str]
    canonical: set[str]
    title: str | None
    text: int
    links: int


def script_changes(written: Document, rendered: Document, agent: str) -> list[str]:
    before, after = _read(written, agent, is_rendered=False), _read(rendered, agent, is_rendered=True)
    changes = {
        "robots": before.robots != after.robots,
        "canonical": before.canonical != after.canonical,
        "title": before.title != after.title,
        "text": after.text - before.text > max(before.text, MIN_ADDED_TEXT),
        "links": after.links - before.links > max(before.links, MIN_ADDED_LINKS - 1),
    }
    return [name for name, differs in changes.items() if differs]


def _read(document: Document, agent: str, *, is_rendered: bool) -> _Seen:
    reader = HtmlReader(document, fragments=False, routes=False, agent=agent, rendered=is_rendered)
    reader.read()
    canonical = {found.target for found in reader.references if found.role == "canonical"}
    links = {found.target for found in reader.references if found.role == "link"}
    return _Seen(set(reader.directives), canonical, document.title(), document.text_length(), len(links))
