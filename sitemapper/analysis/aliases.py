"""Merging look-alike URLs, on evidence only."""

import heapq
import sys
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from functools import partial
from itertools import count
from urllib.parse import unquote

from sitemapper.model import urls
from sitemapper.store.run import Run


def find_aliases(run: Run, same_bodies: Iterable[list[str]]) -> dict[str, str]:
    """Each alias, with the spelling that it merges into."""
    key = partial(_file_key, clean_urls=bool(run.options.clean_urls)) if run.options.base_url else urls.lookalike_key
    groups = [part for group in same_bodies for part in _split(group, key) if len(part) > 1]
    links, canonicals = {}, {}
    for url in (url for group in groups for url in group):
        visit = run.visits.require(url)
        links[url] = tuple(map(sys.intern, visit.targets.links + visit.targets.external_links))
        canonicals[url] = visit.facts.canonical
    aliases: dict[str, str] = {}
    for group in refine(groups, links):
        named = {canonicals[url] for url in group}
        kept = min(group, key=lambda url: (url != run.start, url not in named, len(url), url))
        aliases |= {url: kept for url in group if url != kept}
    return aliases


def refine(groups: list[list[str]], links: dict[str, tuple[str, ...]]) -> list[list[str]]:
    """Split the groups until the members of each have the same links, once those are merged too.

    That is circular where a whole folder answers under two spellings, so all start out merged. After a
    split only the groups that link to it are looked at again, the cheapest first.
    """
    members, numbers = dict(enumerate(groups)), count(len(groups))
    group_of = {url: number for number, group in members.items() for url in group}
    linked_from = defaultdict(list)
    for url in group_of:
        for target in links[url]:
            if target in group_of:
                linked_from[target].append(url)
    doubtful = set(members)
    turns = sorted((len(links[group[0]]), number) for number, group in members.items())
    while turns:
        _, number = heapq.heappop(turns)
        doubtful.remove(number)
        parts = _split(members[number], lambda url: frozenset(group_of.get(link, link) for link in links[url]))
        members[number], *split_off = sorted(parts, key=len, reverse=True)
        for part, new in zip(split_off, numbers, strict=False):
            members[new] = part
            group_of.update(dict.fromkeys(part, new))
        for source in (source for part in split_off for url in part for source in linked_from[url]):
            if (affected := group_of[source]) not in doubtful and len(members[affected]) > 1:
                doubtful.add(affected)
                heapq.heappush(turns, (len(links[source]), affected))
    return [group for group in members.values() if len(group) > 1]


def _split(group: list[str], key: Callable[[str], Hashable]) -> list[list[str]]:
    parts = defaultdict(list)
    for url in group:
        parts[key(url)].append(url)
    return list(parts.values())


def _file_key(url: str, *, clean_urls: bool) -> str:
    """In a folder, `c%2B%2B.html` is the file `c++.html`, and with clean URLs so is `c++`."""
    key = urls.lookalike_key(url)
    return unquote(key.replace(".html?", "?", 1) if clean_urls else key, errors="surrogateescape")
