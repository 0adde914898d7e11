"""The main content of a crawl's kept pages, as text and as Markdown."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import groupby

from sitemapper.extract.content.blocks import HEADINGS, Block
from sitemapper.extract.content.main_text import read_digested_blocks
from sitemapper.extract.content.template import Template, sample_of
from sitemapper.extract.document import Document
from sitemapper.extract.markdown.inline import Styles
from sitemapper.extract.markdown.pieces import Piece, joined, to_pieces
from sitemapper.extract.markdown.sections import Section, to_sections
from sitemapper.extract.relatives import Closest
from sitemapper.model import urls

MAX_SAMPLE = 200  # pages, each of which is parsed once more
_COMMENT_TAGS = ("li", "article", "div")
_SENTENCE_END = re.compile(r"(?<=[.!?]) (?![a-z])|(?<=[。\uff01\uff1f])")


class SiteContent:
    """`load` gives a kept page by its URL. The template is learned from a sample of `pages`, when first needed.

    Each method that takes a URL returns None for a page that is not kept.
    """

    def __init__(
        self, load: Callable[[str], Document | None], pages: Sequence[str], *, is_private: bool = False
    ) -> None:
        self._load, self._sample, self._is_private = load, sample_of(pages, MAX_SAMPLE), is_private

    @cached_property
    def template(self) -> Template:
        return Template(read_digested_blocks(page)[0] for page in map(self._load, self._sample) if page)

    def text(self, url: str) -> str | None:
        return main_text(self.template, document) if (document := self._load(url)) else None

    def markdown(self, url: str) -> str | None:
        if not (document := self._load(url)):
            return None
        markdown = joined(list(self._pieces(document)))
        return markdown and f"{markdown}\n"

    def sections(self, url: str) -> list[Section] | None:
        if not (document := self._load(url)):
            return None
        return list(to_sections(url, self._pieces(document)))

    def sentences(self, url: str) -> list[tuple[str, list[str]]] | None:
        """Each sentence outside headings and code blocks, with its stretches that are neither link nor code."""
        return sentences_of(self.template, document) if (document := self._load(url)) else None

    def _pieces(self, document: Document) -> Iterator[Piece]:
        return to_pieces(document, _blocks(self.template, document), is_private=self._is_private)


def main_text(template: Template, document: Document) -> str:
    """A line for each block. A template can be pickled, so other processes can do this too."""
    return "\n".join(" ".join(block.text.split()) for block in _blocks(template, document) if block.text)


def sentences_of(template: Template, document: Document) -> list[tuple[str, list[str]]]:
    """The page's own: none from readers' comments, or from a listing's excerpt under a link to another page."""
    styles, is_excerpt, found = Styles(), False, []
    comments_around = Closest(lambda node: node.tag in _COMMENT_TAGS and "comment" in node.attrs.sget("class").split())
    for block in _blocks(template, document):
        if block.box.tag in HEADINGS:
            is_excerpt = block.is_link and any(
                _leads_away(document, styles.of(node).href) for _, node in block.leaves()
            )
        elif block.box.tag != "pre" and not is_excerpt and not comments_around(block.box.node):
            found += _sentences(block, styles)
    return found


def _leads_away(document: Document, href: str | None) -> bool:
    """To another page of the site."""
    url = (document.resolver.web_url(href) or "").partition("#")[0] if href else ""
    return url.startswith(f"{urls.origin(document.url)}/") and url != document.url


def _blocks(template: Template, document: Document) -> list[Block]:
    text, blocks = read_digested_blocks(document)
    is_content = template.content_of(text)
    return [block for block, position in blocks if is_content[position]]


def _sentences(block: Block, styles: Styles) -> list[tuple[str, list[str]]]:
    parts = [(styles.of(node), text) for text, node in block.leaves()]
    found: list[tuple[list[str], list[str]]] = [([], [])]
    for plain, run in groupby(parts, lambda part: part[0].href is None and not part[0].is_code):
        text = re.sub(r"\s+", " ", "".join(part for _, part in run))
        for number, stretch in enumerate(_SENTENCE_END.split(text) if plain else [text]):
            if number:
                found.append(([], []))
            found[-1][0].append(stretch)
            if plain and stretch.strip():
                found[-1][1].append(stretch.strip())
    return [(" ".join("".join(whole).split()), stretches) for whole, stretches in found if stretches]
