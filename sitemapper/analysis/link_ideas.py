"""Where a page's own words name another page, which it does not link to yet.

Each sentence is looked up in one index of the pages' names, so the time grows with the text and not with pairs.
"""

import math
import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from functools import partial
from typing import NamedTuple

from sitemapper.analysis.content import sentences_of
from sitemapper.analysis.graph import Node
from sitemapper.analysis.result import CrawlResult
from sitemapper.extract.content.template import Template
from sitemapper.extract.kept import document_of
from sitemapper.extract.pool import map_pages
from sitemapper.model.kept_page import KeptPage

Sentences = list[tuple[str, list[str]]]

_IDEOGRAPHS = "\u3040-\u30ff\u3400-\u9fff"  # with no spaces between words, so each counts as one
_WORD = re.compile(rf"[{_IDEOGRAPHS}]|[^\W{_IDEOGRAPHS}]+(?:['\u2019.-][^\W{_IDEOGRAPHS}]+)*")
_PARTS = re.compile(r"\s[-\u2013\u2014|·]\s|:\s")
_PREFIX = re.compile(r"^(?:(?:chapter|part|appendix) )?(?:\w{1,3}\.)+\s+|^(?:the|an?) ", re.IGNORECASE)
_PUNCTUATION = re.compile(r"[.,;:!?()]")
_OF_ANY_SITE = frozenset({
    "about", "about us", "blog", "contact", "contact us", "examples", "features", "getting started", "help", "home",
    "index", "introduction", "news", "notes", "other", "overview", "products", "reference", "search", "services",
    "summary", "support",
})  # fmt: skip
MAX_NAME_WORDS = 12
MIN_NAME_LENGTH = 3
MIN_SENTENCE_WORDS = 2  # beside the name
MAX_SENTENCE_LENGTH = 300
MAX_FOR_A_TARGET = 20
# A single word that more pages use without a link is just a word.
MAX_MENTIONS_OF_A_WORD, MAX_SHARE_FOR_A_WORD = 5, 0.005

_BEST_FIRST = f"""
SELECT source, target, anchor, sentence FROM (
    SELECT *, row_number() OVER (PARTITION BY target ORDER BY score DESC, visits DESC, source) AS place FROM (
        SELECT *, count(*) OVER (PARTITION BY name) AS mentions FROM ideas
    ) WHERE words > 1 OR mentions <= ?
) WHERE place <= {MAX_FOR_A_TARGET} ORDER BY score / (place + 1) DESC, visits DESC, source, target
"""


class LinkIdea(NamedTuple):
    source: str
    target: str
    anchor: str
    sentence: str


class NameIndex:
    """A name that several pages have names none of them."""

    def __init__(self, names: Iterable[tuple[Node, str]]) -> None:
        self.pages: dict[str, Node | None] = {}
        lengths: dict[str, set[int]] = defaultdict(set)
        for page, title in names:
            for part in dict.fromkeys([title, *_PARTS.split(title)]):
                words = _WORD.findall(_PREFIX.sub("", part).casefold())
                name = " ".join(words)
                is_name = len(name) >= MIN_NAME_LENGTH and any(map(str.isalpha, name)) and name not in _OF_ANY_SITE
                if is_name and len(words) <= MAX_NAME_WORDS and (len(words) > 1 or part == title):
                    self.pages[name] = page if self.pages.get(name, page) is page else None
                    lengths[words[0]].add(len(words))
        self._lengths = {word: sorted(found, reverse=True) for word, found in lengths.items()}

    def find(self, text: str) -> Iterator[tuple[str, str]]:
        """Each name, and the text that spells it. The longest wins, and none overlap."""
        found = list(_WORD.finditer(text))
        words, free = [word[0].casefold() for word in found], 0
        for at, word in enumerate(words):
            for length in self._lengths.get(word, ()) if at >= free else ():
                if at + length <= len(words) and (name := " ".join(words[at : at + length])) in self.pages:
                    anchor = text[found[at].start() : found[at + length - 1].end()]
                    if length > 3 or not _PUNCTUATION.search(_WORD.sub("", anchor)):
                        yield name, anchor
                        free = at + length
                        break


def find_link_ideas(result: CrawlResult, names: Mapping[str, Sequence[str]]) -> Iterator[LinkIdea]:
    """Best first. `names` has the heading and title of each page that may be a source or a target."""
    pages = [node for node in map(result.graph.get, names) if node]
    index = NameIndex((page, name) for page in pages for name in names[page.url])
    jobs = ((page.url, result.run.pages.get(page.url)) for page in pages)
    texts = map_pages(partial(_read_sentences, result.content.template), Sentences, jobs, len(pages))
    rows = (row for page, text in zip(pages, texts, strict=True) for row in _ideas_on(result, index, page, text))
    with closing(sqlite3.connect("")) as ideas:  # a nameless file, so that memory does not grow with them
        ideas.execute("CREATE TABLE ideas (source, target, anchor, sentence, name, words, score, visits)")
        ideas.executemany("INSERT INTO ideas VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)
        limit = max(MAX_MENTIONS_OF_A_WORD, MAX_SHARE_FOR_A_WORD * len(pages))
        yield from map(LinkIdea._make, ideas.execute(_BEST_FIRST, (limit,)))


def _read_sentences(template: Template, url: str, page: KeptPage | None) -> Sentences:
    return sentences_of(template, document_of(url, page)) if page else []


def _ideas_on(result: CrawlResult, index: NameIndex, page: Node, sentences: Sentences) -> Iterator[tuple[object, ...]]:
    linked = filter(None, map(result.graph.get, result.run.visits.require(page.url).targets.links))
    done = {page, *(end.original or end for end in (node.hops()[-1] for node in linked))}
    visits = result.clicks(page.url) or result.ranking.rank(page)
    for sentence, stretches in sentences:
        for name, anchor in (found for stretch in stretches for found in index.find(stretch)):
            target, words = index.pages[name], name.count(" ") + 1
            if target and target.depth != 0 and target not in done and _is_prose(sentence, words):
                done.add(target)
                score = _score(words, target.inlinks, result.clicks(target.url) or 0)
                yield page.url, target.url, anchor, _around(sentence, anchor), name, words, score, visits


def _score(words: int, inlinks: int, clicks: float) -> float:
    """A long name is seldom said by chance. A page gains most where it has visitors to win, and few links so far."""
    return min(words, 4) ** 2 * math.log10(10 + clicks) / math.log2(4 + inlinks)


def _is_prose(sentence: str, words: int) -> bool:
    return len(_WORD.findall(sentence, 0, MAX_SENTENCE_LENGTH)) >= words + MIN_SENTENCE_WORDS


def _around(sentence: str, anchor: str) -> str:
    if len(sentence) <= MAX_SENTENCE_LENGTH:
        return sentence
    start = max(sentence.find(anchor) - MAX_SENTENCE_LENGTH // 3, 0)
    end = start + MAX_SENTENCE_LENGTH
    return "…" * (start > 0) + sentence[start:end] + "…" * (end < len(sentence))
