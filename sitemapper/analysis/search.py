"""Finding pages by their words, or by their markup."""

import logging
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from sitemapper.analysis.query import MAX_SNIPPET_LENGTH, Query, fold_words
from sitemapper.analysis.result import CrawlResult, require_pages
from sitemapper.extract.document import Document
from sitemapper.extract.kept import document_of
from sitemapper.extract.pool import map_pages
from sitemapper.model.errors import UsageError
from sitemapper.model.facts import Facts
from sitemapper.model.kept_page import KeptPage, compress, decompress
from sitemapper.model.secrets import redact
from sitemapper.model.text import counted, shorten
from sitemapper.store.search_index import IndexedPage

logger = logging.getLogger(__name__)

MAX_EXCERPT_BLOCKS = 6  # after another page's name: its date, its author and its first words


class Hit(NamedTuple):
    url: str
    title: str | None
    matches: int = 0
    snippet: str = ""


class Hits(Sequence[Hit]):
    """Best first. A snippet is made only when its hit is asked for."""

    def __init__(self, numbers: list[int], make: Callable[[int], Hit]) -> None:
        self._numbers, self._make = numbers, make

    def __len__(self) -> int:
        return len(self._numbers)

    def __getitem__(self, place: int | slice) -> "Hit | Hits":  # type: ignore[override]
        if isinstance(place, slice):
            return Hits(self._numbers[place], self._make)
        return self._make(self._numbers[place])


def search(
    result: CrawlResult, words: str, *, way: str = "words", without: bool = False, not_linking: str | None = None
) -> Sequence[Hit]:
    """`way` is `words`, `regex` or `selector`."""
    left_out = _linking_to(result, not_linking) if not_linking else set()
    if way != "words":
        found = _search_markup(result, words, way)
        chosen = (hit for hit in found if bool(hit.matches) != without and hit.url not in left_out)
        return sorted(chosen, key=lambda hit: -hit.matches)
    index, query = result.run.index, Query(words)
    if not index.is_built():
        build_index(result)
    hit_of = partial(_hit, result, query)
    numbers = index.find(query.phrases)
    if query.has_signs:  # which the index does not hold
        numbers = [number for number in numbers if hit_of(number).matches]
    if without or left_out:
        urls, matching = index.urls(), set(numbers)
        numbers = [number for number in range(len(urls)) if number not in matching] if without else numbers
        numbers = [number for number in numbers if urls[number] not in left_out]
    return Hits(numbers, (lambda number: Hit(*index.page(number)[:2])) if without else hit_of)


def build_index(result: CrawlResult, *, lasting: bool = False) -> None:
    from sitemapper.analysis.content import main_text

    run = result.run
    require_pages(run, "search")
    pages = result.html_pages
    logger.info("Indexing %s", counted(len(pages), "page"))
    names = {url: (facts.title, facts.outline.h1 if facts.outline else None) for url, facts in _facts(result)}
    names |= {node.url: names[end] for node in result.graph.nodes if (end := node.hops()[-1].url) in names}
    jobs = ((url, run.pages.get(url), _linked_names(result, url, names)) for url in pages)
    texts = map_pages(
        partial(_index_page, partial(main_text, result.content.template)), tuple[bytes, str, str], jobs, len(pages)
    )
    rows = (
        (IndexedPage(url, names[url][0], packed), (fold_words(names[url][0] or ""), own, excerpts))
        for url, (packed, own, excerpts) in zip(pages, texts, strict=True)
    )
    run.index.build(rows, lasting=lasting)


def _facts(result: CrawlResult) -> Iterator[tuple[str, Facts]]:
    return ((url, result.run.visits.require(url).facts) for url in result.html_pages)


def _linked_names(result: CrawlResult, url: str, names: dict[str, tuple[str | None, str | None]]) -> set[str]:
    linked = (names.get(target, ()) for target in result.run.visits.require(url).targets.links)
    return {name for each in linked for name in each if name} - set(names[url])


def _index_page(
    text_of: Callable[[Document], str], url: str, page: KeptPage, linked: set[str]
) -> tuple[bytes, str, str]:
    """Its text, and the words of its own and of its excerpts: what follows the name of a page that it links to."""
    text, left = text_of(document_of(url, page)), 0
    own, excerpts = list[str](), list[str]()
    for line in text.splitlines():
        left = MAX_EXCERPT_BLOCKS if line in linked else left - 1
        (excerpts if left > 0 else own).append(line)
    return (
        compress(text.encode(errors="replace"), page.html()),
        fold_words("\n".join(own)),
        fold_words("\n".join(excerpts)),
    )


def _hit(result: CrawlResult, query: Query, number: int) -> Hit:
    url, title, packed = result.run.index.page(number)
    page = result.run.pages.get(url)
    assert page
    return Hit(url, title, *query.count_and_quote(title or "", decompress(packed, page.html()).decode()))


def _search_markup(result: CrawlResult, pattern: str, way: str) -> Iterator[Hit]:
    from sitemapper.options.selectors import check_selector

    try:
        re.compile(pattern) if way == "regex" else check_selector(pattern)
    except (re.error, OverflowError, ValueError) as error:
        raise UsageError(f"--{way}: {error}") from None
    require_pages(result.run, "search")
    pages = result.html_pages
    jobs = ((url, result.run.pages.get(url)) for url in pages)
    found = map_pages(partial(_match_markup, pattern, way), tuple[int, str], jobs, len(pages))
    for (url, facts), (count, first) in zip(_facts(result), found, strict=True):
        yield Hit(url, facts.title, count, redact(first, tokens=result.run.scope.is_private))


def _match_markup(pattern: str, way: str, url: str, page: KeptPage) -> tuple[int, str]:
    markup = document_of(url, page).markup
    if way == "regex":
        matches = list(re.finditer(pattern, markup))
        first = markup[max(matches[0].start() - 40, 0) : matches[0].end() + 120] if matches else ""
        return len(matches), shorten(" ".join(first.split()), MAX_SNIPPET_LENGTH)
    from sitemapper.extract.selectors import extract_values

    values = extract_values(markup, (("found", pattern),), as_test=True)["found"]
    return len(values), shorten(next(filter(None, values), ""), MAX_SNIPPET_LENGTH)


def _linking_to(result: CrawlResult, address: str) -> set[str]:
    """That page, and those that link to it, through redirects too."""
    graph = result.graph
    if not (node := graph.get(result.url_of(address))):
        raise UsageError(f"--not-linking: the crawl does not know {address}")
    target = node.hops()[-1]
    ways = {each.url for each in graph.nodes if each.hops()[-1] is target}
    ways |= {alias for url in ways for alias in graph.aliases.get(url, ())}
    visits = result.run.visits
    return {target.url} | {url for url in result.html_pages if not ways.isdisjoint(visits.require(url).targets.links)}
