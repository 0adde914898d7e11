"""Paths without end: session ids, and filters that combine.

Each detector yields a pattern for `exclude`, with the cause in words.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import takewhile

from sitemapper.analysis.noise.sample import MOST, SampledPage, is_token, literal
from sitemapper.model import urls

_LABEL = re.compile(r"[A-Za-z_]{1,12}[-=:,_]")  # as in /sid-9f3a…/
MIN_SESSIONS = 5
MIN_FILTERED = 100


def session_paths(pages: Collection[SampledPage]) -> Iterator[tuple[str, str]]:
    """A random segment, before or after which the same pages come again."""
    by_prefix: dict[str, list[tuple[str, str, SampledPage]]] = defaultdict(list)
    at_the_end = []
    for page in pages:
        if parts := _around_token(_path(page)):
            prefix, token, rest = parts
            by_prefix[prefix].append((token, rest.lstrip("/"), page))
            if rest in ("", "/") and prefix.endswith("/"):
                at_the_end.append((token, prefix, page))
    # A product has an id of its own, while a session's is shared by the pages that one page links to.
    if tokens := _session_ids(at_the_end, pages_each=3):
        yield (
            f"/{_token_pattern(tokens)}/?$",
            f"a session id in the path, as in {min(each[1] + each[0] for each in at_the_end)}",
        )
        return
    for prefix, found in by_prefix.items():
        if tokens := _session_ids(found, pages_each=1):
            yield (
                f"{literal(prefix)}{_token_pattern(tokens)}(/|$)",
                f"a session id in the path, as in {prefix}{min(tokens)}",
            )


def _around_token(path: str) -> tuple[str, str, str] | None:
    """What is before the first random segment, that segment without any label, and what is after it."""
    for segment in re.finditer(r"[^/]{16,}", path):
        label = _LABEL.match(segment[0])
        for skipped in (0, label.end() if label else 0):
            if is_token(segment[0][skipped:]):
                return path[: segment.start() + skipped], segment[0][skipped:], path[segment.end() :]
    return None


def _session_ids(found: list[tuple[str, str, SampledPage]], pages_each: int) -> set[str]:
    tokens = {token for token, _, _ in found}
    are_enough = MIN_SESSIONS <= len(tokens) <= len(found) / pages_each
    return tokens if are_enough and _are_copies([(rest, page) for _, rest, page in found]) else set()


def _are_copies(found: list[tuple[str, SampledPage]]) -> bool:
    """Products with random ids have one or two pages each, and titles of their own."""
    few = (1 - MOST) * len(found)
    if len({page.digest or page.url for _, page in found}) <= few:
        return True
    return len({(rest, page.title) for rest, page in found}) <= few and len({rest for rest, _ in found}) >= 3


def _token_pattern(tokens: set[str]) -> str:
    characters = "[0-9a-f]" if re.fullmatch("[0-9a-f]+", "".join(tokens)) else "[^/]"
    shortest, longest = min(map(len, tokens)), max(map(len, tokens))
    return f"{characters}{{{shortest if shortest == longest else f'{shortest},{longest}'}}}"


def filter_paths(pages: Collection[SampledPage]) -> Iterator[tuple[str, str]]:
    """Many paths made of a few words, which come at any depth: /shop/red/large, /shop/large/wool."""
    by_section: dict[str, list[list[str]]] = defaultdict(list)
    for path in {_path(page) for page in pages}:
        segments = path.strip("/").split("/")
        by_section[segments[0]].append(segments)
    for paths in by_section.values():
        if len(paths) < MIN_FILTERED:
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


def _path(page: SampledPage) -> str:
    return urls.without_query(urls.local_part(page.url))
