"""Query parameters whose removal would merge URLs and lose no page."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from urllib.parse import unquote

from sitemapper.analysis.noise.sample import MIN_URLS, MOST, SampledPage, have_own_titles, is_token

# Later pages of a listing often share its title and its canonical, but only they lead to its older entries.
_PAGINATION = re.compile(r"p|pg|.*pag(?:e|ed|ina|ing)(?:_?(?:n[or]|num|number|index))?|offset|start|from|cursor|after")
_NEVER_A_PAGE = re.compile(
    r"sid|.*sess(?:ion)?(?:_?id)?|sort(?:_?by)?|order(?:_?by)?|replytocom|(?:redirect|return|back)_?(?:to|ur[li])?"
)
MIN_WITH_PARAMETER = 10
MIN_BASES = 5
MAX_FACET_VALUES = 50
MAX_OF_ONE_TITLE = 1000
MAX_PARAMETERS = 40

Key = tuple[str, tuple[tuple[str, str], ...]]  # a URL up to its query, and its parameters in sorted order


@dataclass
class _Family:
    """The pages whose URLs differ in one parameter only."""

    base: SampledPage | None  # the one without it
    variants: list[SampledPage]

    @property
    def members(self) -> list[SampledPage]:
        return [self.base, *self.variants] if self.base else self.variants


def noisy_parameters(pages: Collection[SampledPage]) -> set[str]:
    """Parameters are taken off in rounds, since `?do=media&tab=2` repeats a page only once both are gone."""
    if sum("?" in page.url for page in pages) < MIN_WITH_PARAMETER:
        return set()
    original = {page: _key(page.url) for page in sorted(pages, key=lambda page: (len(page.url), page.url))}
    usage = Counter(name for key in original.values() for name in _names(key))
    candidates = [
        name
        for name, count in usage.most_common(MAX_PARAMETERS)
        if count >= MIN_WITH_PARAMETER and not _PAGINATION.fullmatch(name.lower()) and "," not in name
    ]
    remaining = _merged(((key, page) for page, key in original.items()), ())
    noisy = _facets(remaining, candidates)
    while True:
        remaining = _merged(remaining.items(), noisy)
        found = {name for name in candidates if name not in noisy and _repeats_pages(name, _families(remaining, name))}
        if not found:
            return noisy
        noisy |= found


def noisy_by_name(pages: Collection[SampledPage], waiting: Collection[str]) -> set[str]:
    """Parameters that are known to name no page, are put on many paths, and have hardly been read yet."""
    paths: dict[str, set[str]] = defaultdict(set)
    for url in waiting:
        for name in filter(_is_never_a_page, names_in(url)):
            paths[name].add(url.partition("?")[0])
    read = Counter(name for page in pages for name in names_in(page.url))
    return {name for name in paths if len(paths[name]) >= MIN_BASES and read[name] < MIN_WITH_PARAMETER}


def _is_never_a_page(name: str) -> bool:
    return _NEVER_A_PAGE.fullmatch(name.lower()) is not None and "," not in name


def names_in(url: str) -> set[str]:
    return _names(_key(url)) if "?" in url else set()


def _key(url: str) -> Key:
    path, _, query = url.partition("?")
    pairs = (pair.partition("=") for pair in query.split("&") if pair)
    return path, tuple(sorted((unquote(name), value) for name, _, value in pairs))


def _names(key: Key) -> set[str]:
    return {name for name, _ in key[1]}


def _values(key: Key, name: str) -> tuple[str, ...]:
    return tuple(value for each, value in key[1] if each == name)


def _without(key: Key, names: Collection[str]) -> Key:
    return key[0], tuple(pair for pair in key[1] if pair[0] not in names)


def _merged(pages: Iterable[tuple[Key, SampledPage]], dropped: Collection[str]) -> dict[Key, SampledPage]:
    """The site as it would be without those parameters. The first page of those that merge stands for them."""
    merged: dict[Key, SampledPage] = {}
    for key, page in pages:
        merged.setdefault(_without(key, dropped) if key[1] else key, page)
    return merged


def _families(pages: dict[Key, SampledPage], name: str) -> list[_Family]:
    variants = defaultdict(list)
    for key, page in pages.items():
        if key[1] and _values(key, name):
            variants[_without(key, [name])].append(page)
    return [_Family(pages.get(base), found) for base, found in variants.items()]


def _repeats_pages(name: str, families: list[_Family]) -> bool:
    variants = [page for family in families for page in family.variants]
    # A title shared by a whole site, or a staging site's noindex, says nothing about the ids under one path.
    is_widespread = sum(len(family.members) > 1 for family in families) >= MIN_BASES
    titles_tell = is_widespread and len({page.title for page in variants}) >= MIN_BASES
    looks_like_state = _is_never_a_page(name) or (
        is_widespread and all(is_token(value) for page in variants for value in _values(_key(page.url), name))
    )
    repeats = 0
    for family in families:
        titles = Counter(page.title for page in family.members)
        digests = Counter(page.digest for page in family.members)
        for page in family.variants:
            sharing_title = titles[page.title] if page.title else 0
            repeats += (
                _canonical_lacks(page, name)
                or (page.digest is not None and digests[page.digest] > 1)
                or (titles_tell and sharing_title > 1)
                or (sharing_title > MAX_OF_ONE_TITLE and family.base is not None and family.base.title == page.title)
                or (looks_like_state and titles[page.title] > 1)
                or (page.noindex and family.base is not None and (is_widespread or not family.base.noindex))
            )
    return bool(variants) and repeats >= MOST * len(variants)


def _canonical_lacks(page: SampledPage, name: str) -> bool:
    """A canonical on another path makes the parameter a short link, as in /?post=7, and no noise."""
    if not page.canonical:
        return False
    canonical = _key(page.canonical)
    return canonical[0] == page.url.partition("?")[0] and name not in _names(canonical)


def _facets(pages: dict[Key, SampledPage], candidates: list[str]) -> set[str]:
    """Filters with a few values each that combine freely. Each combination may well have its own body."""
    by_path: dict[str, dict[Key, SampledPage]] = defaultdict(dict)
    for key, page in pages.items():
        by_path[key[0]][key] = page
    facets = set()
    for listing in by_path.values():
        if len(listing) >= MIN_URLS:
            facets |= _facets_of_listing(listing, candidates)
    return facets


def _facets_of_listing(listing: dict[Key, SampledPage], candidates: list[str]) -> set[str]:
    untitled, optional = set(), set()
    dimensions = 0  # a filter that may be repeated combines with itself
    for name in candidates:
        values = [found for key in listing if (found := _values(key, name))]
        choices = {choice for found in values for value in found for choice in re.split(",|%2C", value)}
        families = [family for family in _families(listing, name) if len(family.members) > 1]
        if len(choices) > MAX_FACET_VALUES or sum(len(each.variants) for each in families) < MOST * len(values):
            continue
        combines_with_itself = len(set(values)) > 3 * len(choices)
        if len(families) < MIN_BASES and not combines_with_itself:
            continue
        if sum(len(family.variants) for family in families if family.base) >= MOST * len(values):
            optional.add(name)
        if sum(not have_own_titles(family.members) for family in families) >= MOST * len(families):
            untitled.add(name)
            dimensions += 1 + combines_with_itself
    return (untitled if dimensions >= 2 else set()) | (optional if len(optional) >= 3 else set())
