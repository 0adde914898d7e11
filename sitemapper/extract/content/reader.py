"""Putting a page's Content together."""

from collections.abc import Mapping

from sitemapper.extract.content.accessibility import Accessibility
from sitemapper.extract.content.elements import read_elements
from sitemapper.extract.content.head import read_head
from sitemapper.extract.content.leftovers import find_hidden_links, find_placeholder
from sitemapper.extract.document import Document
from sitemapper.model.content import Content


def read_content(document: Document, headers: Mapping[str, list[str]]) -> Content:
    """Header names are in lower case."""
    from sitemapper.extract.content.main_text import read_main_text  # a plain crawl starts without numpy

    content = Content(text=read_main_text(document))
    access = Accessibility(document)
    read_head(document, headers, access, content)
    read_elements(document, access, content)
    content.placeholder, content.hidden_links = find_placeholder(document, access), find_hidden_links(document, access)
    return content
