"""Guessing where a lost page went, from titles and paths."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from urllib.parse import unquote

from sitemapper import urls

_LEAST_LIKENESS = 0.3
_MOST_CANDIDATES = 200
_EXTENSION = re.compile(r"(?:/index)?\.(?:x?html?|php|aspx?|jsp)$")


class Suggester:
    """Cosine likeness of words, each weighted by its rarity, so a site name in every title counts for little."""

    def __init__(self, pages: Iterable[tuple[str, str | None]]) -> None:
        self._words = {url: _words(url, title) for url, title in pages}
        self._pages_with: defaultdict[str, list[str]] = defaultdict(list)
        for url, words in self._words.items():
            for word in words:
                self._pages_with[word].append(url)

    def best(self, url: str, title: str | None) -> str | None:
        wanted = _words(url, title)
        candidates: Counter[str] = Counter()
        for word in sorted(wanted, key=lambda word: (len(self._pages_with.get(word, ())), word)):
            if len(candidates) < _MOST_CANDIDATES:
                candidates.update(self._pages_with.get(word, ())[:_MOST_CANDIDATES])
        scored = ((self._likeness(wanted, self._words[candidate]), candidate) for candidate in candidates)
        likeness, best = max(scored, default=(0.0, None))
        return best if likeness >= _LEAST_LIKENESS else None

    def _likeness(self, one: frozenset[str], other: frozenset[str]) -> float:
        return self._weight(one & other) / math.sqrt(self._weight(one) * self._weight(other))

    def _weight(self, words: frozenset[str]) -> float:
        pages = len(self._words)
        return math.fsum(math.log((pages + 1) / max(len(self._pages_with.get(word, ())), 1)) ** 2 for word in words)


def _words(url: str, title: str | None) -> frozenset[str]:
    path = _EXTENSION.sub("", unquote(urls.local_part(url)).lower())
    whole = {f"name:{path.rstrip('/').rpartition('/')[2]}", *([f"title:{title}"] if title else [])}
    return frozenset(re.findall(r"[^\W_]+", f"{path} {title or ''}".lower())) | whole
