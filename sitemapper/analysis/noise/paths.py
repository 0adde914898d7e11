"""Paths without end: session ids, calendars, and filters that combine.

Each detector yields a pattern for `exclude`, with the cause in words.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from datetime import date
from itertools import takewhile

from sitemapper import urls
from sitemapper.analysis.noise.evidence import FEWEST_URLS, MOST, Page, is_token, literal

_NUMBER = re.compile(r"(?<!%)(?<!%\d)\d+")
_CALENDAR = re.compile(r"(?<![a-z])(?:[ck]alend(?:ar|er|rier|ario)|cal|agenda|date|day|week|month|year)(?![a-z])")
_YEAR = re.compile(r"(?<!\d)(\d{4})(?:\d\d){0,2}(?!\d)")
_YEAR_AND_MONTH = re.compile(r"(?<!\d)(\d{4})(?:[-/_.]|&\w+=)(0?[1-9]|1[0-2])(?!\d)")
_FEWEST_FAR_DATES = 10
_FEWEST_SESSIONS = 5
_FEWEST_FILTERED = 100


def session_paths(pages: Collection[Page]) -> Iterator[tuple[str, str]]:
    """A random segment under which the same pages come again."""
    by_prefix: dict[str, list[tuple[str, str, Page]]] = defaultdict(list)
    for page in pages:
        segments = _path(page).split("/")
        for position, segment in enumerate(segments):
            if len(segment) >= 16 and is_token(segment):
                prefix = "/".join(segments[:position]) + "/"
                by_prefix[prefix].append((segment, "/".join(segments[position + 1 :]), page))
                break
    for prefix, found in by_prefix.items():
        tokens = {token for token, _, _ in found}
        if len(tokens) >= _FEWEST_SESSIONS and _are_copies([(rest, page) for _, rest, page in found]):
            pattern = literal(prefix) + _token_pattern(tokens)
            yield pattern, f"a session id in the path, as in {prefix}{min(tokens)}"


def _are_copies(found: list[tuple[str, Page]]) -> bool:
    """Products with random ids have one or two pages each, and titles of their own."""
    few = (1 - MOST) * len(found)
    if len({page.digest or page.url for _, page in found}) <= few:
        return True
    return len({(rest, page.title) for rest, page in found}) <= few and len({rest for rest, _ in found}) >= 3


def _token_pattern(tokens: set[str]) -> str:
    characters = "[0-9a-f]" if re.fullmatch("[0-9a-f]+", "".join(tokens)) else "[^/]"
    shortest, longest = min(map(len, tokens)), max(map(len, tokens))
    return f"{characters}{{{shortest if shortest == longest else f'{shortest},{longest}'}}}(/|$)"


def calendars(pages: Collection[Page]) -> Iterator[tuple[str, str]]:
    """URLs that differ only in a date, and run on into years for which nobody has plans."""
    by_pattern: dict[str, list[str]] = defaultdict(list)
    for page in pages:
        local = urls.local_part(page.url)
        by_pattern[_NUMBER.sub("\0", local)].append(local)
    for shape, found in by_pattern.items():
        if len(found) >= FEWEST_URLS and _runs_on(found, is_named_so=bool(_CALENDAR.search(shape.lower()))):
            pattern = r"\d+".join(map(literal, shape.split("\0"))) + "$"
            if not re.match(r"/[^\0]", shape):
                pattern = f"//[^/]+{pattern}"  # nothing else ties it to the root
            yield pattern, f"a calendar, which has reached {max(found)}"


def _runs_on(found: list[str], is_named_so: bool) -> bool:
    this_year = date.today().year
    dates = list(filter(None, map((_YEAR if is_named_so else _YEAR_AND_MONTH).search, found)))
    # Ids pass through such numbers too, but begin at 1, or come without the twelve months.
    if len(dates) < 0.95 * len(found) or not (is_named_so or len({int(each[2]) for each in dates}) == 12):
        return False
    years = [int(each[1]) for each in dates]
    if not any(abs(year - this_year) <= 10 for year in years):
        return False
    far = sum(year > this_year + 1 or (is_named_so and year < this_year - 30) for year in years)
    return far >= _FEWEST_FAR_DATES


def filter_paths(pages: Collection[Page]) -> Iterator[tuple[str, str]]:
    """Many paths made of a few words, which come at any depth: /shop/red/large, /shop/large/wool."""
    by_section: dict[str, list[list[str]]] = defaultdict(list)
    for path in {_path(page) for page in pages}:
        segments = path.strip("/").split("/")
        by_section[segments[0]].append(segments)
    for paths in by_section.values():
        if len(paths) < _FEWEST_FILTERED:
            continue
        shared = _common_start([segments for segments in paths if len(segments) > 2])
        tails = [segments[len(shared) :] for segments in paths if segments[: len(shared)] == shared]
        if shared and _are_combinations(tails):
            prefix = f"/{'/'.join(shared)}/"
            example = prefix + "/".join(max(tails, key=lambda tail: (len(tail), tail)))
            pattern = f"{literal(prefix)}[^/]+/[^/]+/[^/]"
            yield pattern, f"filters combined in the path, as in {example}"


def _common_start(paths: list[list[str]]) -> list[str]:
    levels = zip(*paths, strict=False)
    return [level[0] for level in takewhile(lambda level: len(set(level)) == 1, levels)]


def _are_combinations(tails: list[list[str]]) -> bool:
    """A manual in several versions and languages has few words too, but its pages' names only ever come last."""
    depths = defaultdict(set)
    inner = set()
    for tail in tails:
        inner.update(tail[:-1])
        for depth, word in enumerate(tail):
            depths[word].add(depth)
    movable = sum(len(depths[word]) > 1 and not word.isdigit() for word in inner)
    return len(depths) <= len(tails) / 4 and movable >= 0.3 * len(depths)


def _path(page: Page) -> str:
    return urls.without_query(urls.local_part(page.url))
