"""Reading a kept page again."""

from sitemapper.extract import headers as values
from sitemapper.extract.document import Document
from sitemapper.extract.page import parse, read_page
from sitemapper.model.facts import Reading
from sitemapper.model.kept_page import KeptPage
from sitemapper.model.parse_options import ParseOptions


def document_of(url: str, page: KeptPage) -> Document:
    """Its DOM, where it was rendered."""
    plain = parse(url, values.last(page.headers, "content-type"), page.html())
    return plain if (dom := page.rendered()) is None else Document(url, dom, plain.encoding)


def read_kept(url: str, status: int, page: KeptPage, parse_options: ParseOptions) -> Reading:
    rendered = None if page.dom is None else document_of(url, page)
    return read_page(url, status, page.headers, page.html(), parse_options, rendered=rendered)
