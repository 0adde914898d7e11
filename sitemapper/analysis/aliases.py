"""Merging look-alike URLs, on evidence only."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable

from sitemapper import urls
from sitemapper.store.run import Run


def find_aliases(run: Run, same_bodies: Iterable[list[str]]) -> dict[str, str]:
    """Each alias, with the spelling that it merges into.

    Look-alikes with one body merge if their links are the same once merged. That is circular where
    a whole folder answers under two spellings, so all start out merged, and groups are split until
    they agree.
    """
    groups = _split(same_bodies, urls.lookalike_key)
    while True:
        leaders = {url: group[0] for group in groups for url in group}

        def merged_links(url: str, leaders: dict[str, str] = leaders) -> Hashable:
            visit = run.visits.get(url)
            assert visit
            return frozenset(leaders.get(link, link) for link in visit.links + visit.external_links)

        refined = _split(groups, merged_links)
        if refined == groups:
            break
        groups = refined
    chosen = ((group, _preferred(run, group)) for group in groups)
    return {url: kept for group, kept in chosen for url in group if url != kept}


def _split(groups: Iterable[list[str]], key: Callable[[str], Hashable]) -> list[list[str]]:
    result = []
    for group in groups:
        parts = defaultdict(list)
        for url in group:
            parts[key(url)].append(url)
        result += [part for part in parts.values() if len(part) > 1]
    return result


def _preferred(run: Run, group: list[str]) -> str:
    canonical = {visit.canonical for url in group if (visit := run.visits.get(url))}
    return min(group, key=lambda url: (url != run.start, url not in canonical, len(url), url))
