"""What identifies a page when its URL does not: its names, its path's words and its text."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import unquote

from sitemapper.analysis.near_duplicates import Fingerprint
from sitemapper.model import urls

MIN_WORDS = 8  # a shorter text is no evidence either way
_TITLE_SEPARATOR = re.compile(r"\s+(?:[-\u2013\u2014·•»«/]|::)\s+|\s*[|\uff5c]\s*|:\s+")
# Chinese and Japanese have no spaces, so each of their characters counts as a word. C, C++ and C# are three.
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W_\u3040-\u30ff\u3400-\u9fff]+(?:\+\+|#)?")
_FILE_ENDING = re.compile(r"(?:/(?:index|default))?\.(?:[sx]?html?|php|aspx?|jsp|cfm)$")
_SECTION_NUMBER = re.compile(r"^(?:[A-Z]|\d+)(?:\.\d+)*\.\s+")


class MatchPage(NamedTuple):
    url: str
    title: str | None = None
    h1: str | None = None
    fingerprint: Fingerprint | None = None
    is_indexable: bool = True


class Features(NamedTuple):
    names: frozenset[str]  # the title and the h1, without what the whole site adds to them
    name_words: frozenset[str]
    slug: str  # the end of the path; empty where that is only a number
    path_words: frozenset[str]
    text: Fingerprint | None


def describe(pages: Sequence[MatchPage]) -> list[Features]:
    """The pages of one site, since what most of their titles share names none of them."""
    parts = [[_name_parts(page.title), _name_parts(page.h1)] for page in pages]
    shared = [_shared_parts([names[kind] for names in parts]) for kind in (0, 1)]
    return [_features(page, names, shared) for page, names in zip(pages, parts, strict=True)]


def _name_parts(name: str | None) -> list[str]:
    parts = _TITLE_SEPARATOR.split(_SECTION_NUMBER.sub("", name or ""))
    return [words for part in parts if (words := " ".join(_WORD.findall(part.casefold())))]


def _shared_parts(names: list[list[str]]) -> set[str]:
    counts = Counter(part for parts in names for part in set(parts))
    return {part for part, count in counts.items() if count >= 3 and count > len(names) / 3}


def _features(page: MatchPage, name_parts: list[list[str]], shared: list[set[str]]) -> Features:
    own = ([part for part in parts if part not in common] for parts, common in zip(name_parts, shared, strict=True))
    names = frozenset(" ".join(parts) for parts in own if parts)
    path, _, rest = urls.local_part(page.url).replace("#", "?").partition("?")
    segments = [*_FILE_ENDING.sub("", path.lower()).split("/"), rest.lower()]
    worded = [words for segment in segments if (words := _WORD.findall(unquote(segment).casefold()))]
    last = " ".join(worded[-1]) if worded else ""
    return Features(
        names,
        frozenset(word for name in names for word in name.split()),
        "" if last.replace(" ", "").isdigit() or any(map(str.isdigit, rest)) else last,
        frozenset(word for words in worded for word in words),
        page.fingerprint if page.fingerprint and page.fingerprint.words >= MIN_WORDS else None,
    )


class WordWeights:
    """Rare words say more."""

    def __init__(self, word_sets: Sequence[frozenset[str]]) -> None:
        counts = Counter(word for words in word_sets for word in words)
        self._weight = {word: math.log(1 + len(word_sets) / count) for word, count in counts.items()}.__getitem__

    def overlap(self, one: frozenset[str], other: frozenset[str]) -> float:
        """From 0 to 1. The sums are exact, so the order of a set cannot change a tie."""
        if not (shared := one & other):
            return 0.0
        return 2 * math.fsum(map(self._weight, shared)) / math.fsum(map(self._weight, [*one, *other]))
