"""What a name tells, and looking one up that may be spelled a little wrong."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import dropwhile
from typing import NamedTuple
from urllib.parse import unquote

from sitemapper.inputs.sources.tree import PAGE_SUFFIXES, Parts, parts_of
from sitemapper.model import urls

MAX_CANDIDATES = 50  # of one kind of evidence; what fits more tells nothing
MIN_SLIP = 5  # letters in a word; shorter words differ by one letter all the time
MIN_SURE_SUBSTITUTION = 8  # as do role and rule
MAX_WORD = 40
_SEPARATORS = re.compile(r"(?<!\d)[-_.\s]+|[-_.\s]+(?!\d)")
_WORD = re.compile(r"[^\W\d_]+")
_PUNCTUATION = re.compile(r"[\W_]+")
_SUFFIXES = (*PAGE_SUFFIXES, ".php", ".aspx")
# Pages and sections that have nothing to do with each other have these names.
_GENERIC = re.compile(
    r"|(?:overview|intro(?:duction)?|usage|examples?|summary|notes?|seealso|references?|options|parameters|description"
    r"|conclusion|nextsteps|prerequisites|requirements|contents?|main|footer|header|here|link|home|docs|documentation"
    r"|(?:read|learn)?more|id|fn(?:ref)?|footnote|cite\w*|section|index|step|l|page)?\d*"
)
_EDITION = re.compile(
    r"v?\d+(?:\.[\dx]+)+|v\d+|latest|stable|dev|next"
    r"|(?:ar|cs|da|de|el|en|es|fa|fi|fr|he|hi|hu|it|ja|ko|nl|no|pl|pt|ro|ru|sv|th|tr|uk|vi|zh)(?:[-_][a-z]{2,4})?"
)


def squashed(name: str) -> str:
    """Equal for names that differ only in case and separators. `1-2` and `12` stay apart."""
    return _SEPARATORS.sub("", name.casefold())


@lru_cache(maxsize=4096)
def letters(text: str) -> str:
    """Equal for a heading and the id that any generator makes of it."""
    return _PUNCTUATION.sub("", text.casefold())


def words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


@lru_cache(maxsize=4096)  # a template repeats its links on every page
def path_parts(path: str) -> Parts:
    return parts_of(unquote(urls.without_query(path)), _SUFFIXES)


def stems(text: str) -> set[str]:
    """Roughly, and of the longer words only."""
    return {word[:4] for word in words(text) if len(word) >= 4}


def is_generic(name: str) -> bool:
    return _GENERIC.fullmatch(letters(unquote(name))) is not None


def is_page(parts: Parts) -> bool:
    """Only a page's suffix is left out of its parts."""
    return not (parts and re.search(r"\.[a-z]\w{1,4}$", parts[-1]))


def editions(parts: Parts) -> set[str]:
    """The versions and languages that a path names."""
    return set(filter(_EDITION.fullmatch, parts))


def numbers(path: str) -> set[str]:
    """Less those that only put pages in order, as in 02-setup."""
    name = unquote(urls.without_query(path))
    return set(re.findall(r"\d+", re.sub(r"/\d\d?[-_.](?=\D)", "/", name) if is_page(path_parts(path)) else name))


class Slip(NamedTuple):
    name: str
    written: str  # the word that differs
    meant: str
    is_likely: bool  # and not simply another word


class Names:
    """Each look-up takes a time that does not depend on the number of names."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = set(names)
        self._by_squashed: dict[str, list[str]] = defaultdict(list)
        for name in self._names:
            self._by_squashed[squashed(name)].append(name)

    def respellings(self, name: str) -> list[str]:
        return sorted(self._by_squashed.get(squashed(name), ()))

    def with_letters(self, text: str) -> list[str]:
        return self._by_letters.get(text, [])

    def containing(self, name: str) -> list[str]:
        wanted = set(words(name))
        rarest = min((self._words.get(word, []) for word in wanted), key=len, default=[])
        return [other for other in rarest if wanted < set(words(other))] if len(rarest) <= MAX_CANDIDATES else []

    def within(self, name: str) -> list[str]:
        """The names that are its first or last words."""
        cuts = _PUNCTUATION.finditer(name) if len(name) <= 5 * MAX_WORD else ()
        ends = {letters(end) for cut in cuts for end in (name[: cut.start()], name[cut.end() :])}
        return [other for end in sorted(ends - {"", letters(name)}) for other in self.with_letters(end)]

    def in_other_module(self, name: str) -> list[tuple[str, bool]]:
        """Dotted names with the same last part, and whether each is the same class, or a member of it."""
        found = self._by_last_part.get(name.rpartition(".")[2], []) if "." in name else []
        own, found = _from_its_class(name), found[:MAX_CANDIDATES]
        alike = [other for other in found if _from_its_class(other) == own]  # a function, before a method of its name
        return [(other, bool(own and alike)) for other in alike or found]

    def slips(self, name: str) -> list[Slip]:
        """The names that are one letter away."""
        name = name.casefold()
        found = {
            other: Slip(other, word[0], meant, is_likely and word[0] not in self._words)
            for word in (_WORD.finditer(name) if len(name) <= 5 * MAX_WORD else ())
            for meant, is_likely in self._words_near(word[0])
            for other in self.respellings(name[: word.start()] + meant + name[word.end() :])
        }
        return list(found.values())

    @cached_property
    def _words(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for name in self._names:
            for word in set(words(name)):
                found[word].append(name)
        return found

    @cached_property
    def _by_last_part(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for name in sorted(name for name in self._names if "." in name):
            found[name.rpartition(".")[2]].append(name)
        return found

    @cached_property
    def _by_letters(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for name in self._names:
            found[letters(name)].append(name)
        return found

    @cached_property
    def _by_half(self) -> dict[tuple[int, bool, str], list[str]]:
        found = defaultdict(list)
        for word in self._words:
            for key in _halves(word, len(word)) if MIN_SLIP - 1 <= len(word) <= MAX_WORD else ():
                found[key].append(word)
        return found

    def _words_near(self, word: str) -> Iterator[tuple[str, bool]]:
        keys = [key for length in range(len(word) - 1, len(word) + 2) for key in _halves(word, length)]
        for other in {other for key in keys for other in self._by_half.get(key, ())}:
            if slip := _slip(word, other):
                least = MIN_SURE_SUBSTITUTION if slip == "substitution" else MIN_SLIP
                is_prefixed = word[1:] == other or other[1:] == word  # as sync and async
                is_other_word = is_prefixed or (slip == "substitution" and word[0] != other[0])
                yield other, max(len(word), len(other)) >= least and not is_other_word


def _from_its_class(name: str) -> list[str]:
    return list(dropwhile(lambda part: not part[:1].isupper(), name.split(".")))


def _halves(word: str, length: int) -> list[tuple[int, bool, str]]:
    """One slip in a word of that length leaves one of these whole. The middle letter is in neither, for a swap."""
    half = (length - 1) // 2
    return [(length, False, word[:half]), (length, True, word[len(word) - (length - 1 - half) :])]


def _slip(one: str, other: str) -> str | None:
    at = next((n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other)))
    if one == other:
        return None
    if one[at + 1 :] == other[at:] or one[at:] == other[at + 1 :]:
        return "omission"
    if one[at + 1 :] == other[at + 1 :]:
        return "substitution"
    return "swap" if one[at : at + 2] == other[at : at + 2][::-1] and one[at + 2 :] == other[at + 2 :] else None
