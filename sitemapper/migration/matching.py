"""Which new page is an old one, and how sure that is.

A match is `high` only if the evidence is strong, no other new page comes close, and no other old page does.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

from sitemapper.analysis.near_duplicates import FingerprintIndex, likeness
from sitemapper.migration.features import Features, MatchPage, WordWeights, describe

MIN_LEAD = 0.12  # in score: with less, two candidates are too close to call
MAX_TIE = 0.03  # with less, there is no telling which of two old pages was deleted
MAX_PAGES_PER_FEATURE = 30  # so many pages with one feature are not singled out by it


class Match(NamedTuple):
    url: str
    confidence: Literal["high", "low"]


class _Similarity(NamedTuple):
    """How alike an old and a new page are, each from 0 to 1."""

    text: float | None  # None unless both have one
    name: float
    same_slug: bool
    path: float
    has_specific_name: bool  # the same name, and more than a word such as "Overview"
    numbers_differ: bool  # as in "Release 4.1" and "Release 4.2"
    folders_differ: bool  # as in /billing/faq and /shipping/faq

    @property
    def is_unrelated_text(self) -> bool:
        return self.text is not None and self.text < 0.1

    @property
    def content_score(self) -> float:
        return 2 * (self.text or 0) + self.name

    @property
    def score(self) -> float:
        return self.content_score + 0.5 * self.same_slug + 0.5 * self.path

    @property
    def is_plausible(self) -> bool:
        if self.text is None:
            return self.same_slug or (self.name >= 0.6 and not self.numbers_differ)
        if self.is_unrelated_text and self.folders_differ and not self.name:
            return False
        return self.same_slug or self.has_specific_name or self.text >= (0.3 if self.name >= 0.6 else 0.5)

    @property
    def is_strong(self) -> bool:
        if self.same_slug and self.name == 1:
            return not (self.is_unrelated_text and self.folders_differ)
        if self.numbers_differ:
            return self.text is not None and self.text >= 0.95
        if self.text is None:
            return self.has_specific_name or (self.same_slug and self.name >= 0.4)
        is_named_alike = self.same_slug or self.name >= 0.6
        return self.text >= (0.3 if self.name == 1 else 0.45 if is_named_alike else 0.7)

    def is_much_closer_than(self, other: "_Similarity") -> bool:
        """The same path does not make up for a stub or a tag's listing, beside a page of the very name."""
        has_same_name = self.name == 1 and self.content_score > 1.5 * other.content_score
        return self.is_strong and (has_same_name or self.score > 2 * other.score)


class _Candidate(NamedTuple):
    """A new page that an old one may have become."""

    old: int
    new: int
    score: float
    is_plausible: bool = False
    is_strong: bool = False
    is_copy: bool = False
    stays: bool = False  # its URL already leads there


def _as_candidate(old: int, new: int, similarity: _Similarity) -> _Candidate:
    is_copy = similarity.name == 1 and (similarity.text or 0) >= 0.9
    return _Candidate(old, new, similarity.score, similarity.is_plausible, similarity.is_strong, is_copy)


def _best_matches(candidates: list[_Candidate]) -> Iterator[_Candidate]:
    """Highest first, each new page goes to one old page. A copy or a tie may share it."""
    top_score: dict[int, float] = {}
    placed: set[int] = set()
    for each in candidates:
        if each.stays:
            top_score.setdefault(each.new, each.score)
        elif each.is_plausible and each.new not in top_score and each.old not in placed:
            top_score[each.new] = each.score
            placed.add(each.old)
            yield each
    for each in candidates:
        is_unplaced = each.is_plausible and each.old not in placed
        if is_unplaced and (each.is_copy or top_score[each.new] - each.score < MAX_TIE):
            placed.add(each.old)
            yield each


def match_pages(old: Sequence[MatchPage], new: Sequence[MatchPage], reached: Mapping[str, str]) -> dict[str, Match]:
    """`reached` names the new page at which an old URL ends. The other old pages are lost.

    A page that ends somewhere is matched to that place if it is clearly the same page, or else to a much closer one.
    """
    return dict(_Matcher(old, new).matches(reached))


class _Matcher:
    """Pages are named by their positions."""

    def __init__(self, old: Sequence[MatchPage], new: Sequence[MatchPage]) -> None:
        self._old_pages, self._new_pages = old, new
        self._old, self._new = describe(old), describe(new)
        self._name_weights = WordWeights([features.name_words for features in (*self._old, *self._new)])
        self._path_weights = WordWeights([features.path_words for features in (*self._old, *self._new)])

    def matches(self, reached: Mapping[str, str]) -> Iterator[tuple[str, Match]]:
        candidates = sorted(self._all_candidates(reached), key=lambda each: (-each.score, each.old, each.new))
        by_old: defaultdict[int, list[_Candidate]] = defaultdict(list)
        by_new: defaultdict[int, list[_Candidate]] = defaultdict(list)
        for each in candidates:
            by_old[each.old].append(each)
            by_new[each.new].append(each)
            if each.stays and each.is_strong:
                yield self._old_pages[each.old].url, Match(self._new_pages[each.new].url, "high")
        for best in _best_matches(candidates):
            others = (each for each in (*by_old[best.old][:2], *by_new[best.new][:2]) if each is not best)
            is_sure = best.is_strong and all(best.score - other.score >= MIN_LEAD for other in others)
            yield self._old_pages[best.old].url, Match(self._new_pages[best.new].url, "high" if is_sure else "low")

    def _all_candidates(self, reached: Mapping[str, str]) -> Iterator[_Candidate]:
        position_of = {page.url: position for position, page in enumerate(self._new_pages)}
        for old, page in enumerate(self._old_pages):
            arrival = position_of.get(reached.get(page.url, ""))
            if arrival is None:
                yield from (_as_candidate(old, new, alike) for new, alike in self._indexable(self._similar_pages(old)))
                continue
            here = self._compare(old, arrival)
            is_same_page = here.is_strong and (here.name == 1 or here.text is not None)
            found = [] if is_same_page else self._indexable(self._similar_pages(old) | {arrival: here})
            if any(alike.is_much_closer_than(here) for _, alike in found):
                yield from (_as_candidate(old, new, alike) for new, alike in found if new != arrival)
            else:
                yield _Candidate(old, arrival, here.score, is_strong=here.is_strong, stays=True)

    def _indexable(self, candidates: dict[int, _Similarity]) -> list[tuple[int, _Similarity]]:
        """None at all where the page itself lives on but is not indexable: the next best would be another page."""
        eligible = [(new, alike) for new, alike in candidates.items() if self._new_pages[new].is_indexable]
        closest = max((similarity.content_score for similarity in candidates.values()), default=0.0)
        return eligible if any(closest - alike.content_score < MIN_LEAD for _, alike in eligible) else []

    def _similar_pages(self, old: int) -> dict[int, _Similarity]:
        features = self._old[old]
        positions, index = self._texts
        texts = {positions[at]: alike for at, alike in index.nearest(features.text, 3)} if features.text else {}
        found = {*texts, *self._sharing_a_name(features)}
        if max(texts.values(), default=0) < 0.8:  # beside such a text, a few words in common would not matter
            found.update(self._sharing_words(features))
        return {new: self._compare(old, new, texts.get(new)) for new in found}

    def _sharing_a_name(self, features: Features) -> Iterator[int]:
        for key in _whole_keys(features):
            pages = self._pages_by_key.get(key, [])
            yield from pages if len(pages) <= MAX_PAGES_PER_FEATURE else pages[:2]

    def _sharing_words(self, features: Features) -> Iterator[int]:
        holders = (self._pages_by_key.get(word, []) for word in sorted(features.name_words | features.path_words))
        votes = Counter(new for pages in holders if len(pages) <= MAX_PAGES_PER_FEATURE for new in pages)
        yield from (new for new, _ in votes.most_common(2))

    def _compare(self, old: int, new: int, text: float | None = None) -> _Similarity:
        was, now = self._old[old], self._new[new]
        if text is None and was.text and now.text:
            text = likeness(was.text, now.text)
        same_names = was.names & now.names
        # A shared h1, such as a section's, does not make up for titles that differ.
        is_same = bool(same_names) and (was.names <= now.names or now.names <= was.names)
        return _Similarity(
            text,
            1.0 if is_same else 0.9 * self._name_weights.overlap(was.name_words, now.name_words),
            bool(was.slug) and was.slug == now.slug,
            self._path_weights.overlap(was.path_words, now.path_words),
            is_same and any(" " in name for name in same_names),
            _has_number(was.name_words - now.name_words) and _has_number(now.name_words - was.name_words),
            _has_word(was.path_words - now.path_words) and _has_word(now.path_words - was.path_words),
        )

    @cached_property
    def _pages_by_key(self) -> dict[str, list[int]]:
        pages = defaultdict(list)
        for new, features in enumerate(self._new):
            for key in (*_whole_keys(features), *(features.name_words | features.path_words)):
                pages[key].append(new)
        return pages

    @cached_property
    def _texts(self) -> tuple[list[int], FingerprintIndex]:
        texts = {new: features.text for new, features in enumerate(self._new) if features.text}
        return list(texts), FingerprintIndex(list(texts.values()))


def _whole_keys(features: Features) -> Iterator[str]:
    yield from (f"name:{name}" for name in features.names)
    if features.slug:
        yield f"slug:{features.slug}"


def _has_number(words: frozenset[str]) -> bool:
    return any(map(str.isdigit, words))


def _has_word(words: frozenset[str]) -> bool:
    return not all(map(str.isdigit, words))
