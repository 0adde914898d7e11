"""What works on a site, by name, title and id. Each index is built when a link first needs it."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property, lru_cache
from itertools import islice
from typing import NamedTuple
from urllib.parse import unquote

from boltons.iterutils import bucketize

from sitemapper.analysis.graph import Node
from sitemapper.analysis.result import CrawlResult
from sitemapper.audit.fixes.names import MAX_CANDIDATES, Names, is_generic, letters, path_parts, squashed
from sitemapper.inputs.folder.files import is_html
from sitemapper.inputs.folder.host import StaticHost
from sitemapper.inputs.sources.tree import Parts
from sitemapper.model import urls
from sitemapper.model.facts import Facts
from sitemapper.model.queued_url import Kind

MAX_FILES = 500_000


class _Content(NamedTuple):
    by_title: dict[str, list[str]]
    by_id: dict[str, list[str]]


class SiteIndex:
    def __init__(
        self, result: CrawlResult, host: StaticHost | None, texts: Iterable[str], ids: Collection[tuple[str, str]]
    ) -> None:
        """Only those link texts and ids, each with its page, will be asked for, so only they take memory."""
        self.graph, self.run, self._host = result.graph, result.run, host
        self._texts, self._sought, self._ids = set(map(letters, texts)), ids, {unquote(name) for _, name in ids}
        self._base_path = host.base_path if host else "/"
        self._groups: dict[Parts, dict[str, list[str]]] = {}
        self.facts = lru_cache(maxsize=1024)(self._facts)
        self.anchors = lru_cache(maxsize=1024)(self._anchors)
        self.linked_ids = lru_cache(maxsize=128)(self._linked_ids)
        self.are_parallel = lru_cache(maxsize=4096)(self._are_parallel)
        self.anchor_names = lru_cache(maxsize=256)(lambda url: Names(self.anchors(url) or ()))

    def parts(self, url: str) -> Parts:
        return path_parts(urls.local_part(url).removeprefix(self._base_path))

    def works(self, url: str) -> bool:
        return url in self._working

    def is_withheld(self, url: str) -> bool:
        return bool(self._host and self._host.withholds(url))

    def is_outside(self, url: str) -> bool:
        return bool(self._host and self._host.is_outside(url))

    def heading(self, url: str) -> str:
        facts = self.facts(url)
        return (facts.outline and facts.outline.h1) or facts.title or ""

    def pages_below(self, url: str) -> Collection[str]:
        """Those of the one folder that has its name, if they are few."""
        folders = self._folders_named.get(self.parts(url)[-1], [])
        pages = self._by_folder[folders[0]].values() if len(folders) == 1 else ()
        return pages if len(pages) <= MAX_CANDIDATES else ()

    def ending_like(self, parts: Parts) -> tuple[list[str], int]:
        """The URLs whose paths share the longest end with it, and the length of that end."""
        end: Parts = ()
        found: list[str] = []
        for part in map(squashed, reversed(parts)):
            if end not in self._groups:
                self._groups[end] = self._grouped(found if end else self._working, len(end) + 1)
            if part not in self._groups[end]:
                break
            found, end = self._groups[end][part], (part, *end)
        return found, len(end)

    @cached_property
    def names(self) -> Names:
        return Names(parts[-1] for parts in self._working.values() if parts)

    @cached_property
    def folders(self) -> set[str]:
        return {part for parts in self._working.values() for part in parts[:-1]}

    def has_folder_of(self, url: str) -> bool:
        """By its name, anywhere on the site."""
        folder = self.parts(url)[-2:-1]
        return not folder or folder[0] in self.folders or self.ending_like(folder)[1] > 0

    def unknown_folders(self, url: str) -> int:
        return sum(part not in self.folders for part in self.parts(url)[:-1])

    def titled(self, text: str) -> list[str]:
        return self._content.by_title.get(letters(text), []) if letters(text) else []

    def with_id(self, fragment: str) -> list[str]:
        return self._content.by_id.get(unquote(fragment), [])

    @cached_property
    def with_lost_ids(self) -> set[str]:
        """The pages on which links seek an id that no page has."""
        return {url for url, name in self._sought if name and not self.with_id(name)}

    def _grouped(self, found: Iterable[str], from_end: int) -> dict[str, list[str]]:
        groups = defaultdict(list)
        for url in found:
            if len(parts := self._working[url]) >= from_end:
                groups[squashed(parts[-from_end])].append(url)
        return groups

    @cached_property
    def _working(self) -> dict[str, Parts]:
        """In a folder, also the files that nothing refers to, as a moved image is."""
        found = [node.url for node in self.graph.nodes if self._is_candidate(node)]
        if self._host:
            names = islice(self._host.files.walk(), MAX_FILES)
            is_markdown = self.run.options.markdown
            unseen = (self._host.url_of(name) for name in names if is_markdown or not is_html(name))
            found += (url for url in unseen if not self.graph.get(url))
        return {url: self.parts(url) for url in found}

    def _is_candidate(self, node: Node) -> bool:
        is_copy = node.original is not None and node.original.url in self.run.scope
        # In Markdown, a folder only shows its README once more.
        is_listing = (
            self.run.options.markdown and self._host and self._host.file_of(node.url) != self._host.name_of(node.url)
        )
        return node.outcome == "ok" and node.url in self.run.scope and not (is_copy or is_listing or "?" in node.url)

    @cached_property
    def _content(self) -> _Content:
        content = _Content(defaultdict(list), defaultdict(list))
        for visit in self.run.visits.of_kind(Kind.PAGE):
            if visit.url in self._working:
                held = [content.by_title[title] for title in titles(visit.facts) & self._texts]
                held += [content.by_id[name] for name in self._ids.intersection(visit.facts.anchors or ())]
                for found in held:
                    found += [visit.url] * (len(found) <= MAX_CANDIDATES)
        return content

    def _facts(self, url: str) -> Facts:
        node = self.graph.get(url)
        visit = self.run.visits.get(node.url, node.kind) if node else None
        return visit.facts if visit else Facts("skipped")

    def _linked_ids(self, url: str) -> dict[str, dict[str, set[str]]]:
        """For each fragment in a page's links, the pages on which they seek it, and their texts in its content."""
        found: dict[str, dict[str, set[str]]] = defaultdict(dict)
        for link in self.run.visits.references(url):
            if link.fragment and link.role in ("link", "fragment"):
                texts = found[link.fragment].setdefault(link.target, set())
                texts.update([link.text] if link.text and link.region in ("main", "body") else ())
        return found

    def _are_parallel(self, one: Parts, other: Parts) -> bool:
        """Whether two folders have a name in common that does not turn up everywhere."""
        fewer, more = sorted((self._by_folder.get(one, {}), self._by_folder.get(other, {})), key=len)
        return any(name in more and not is_generic(name) for name in fewer)

    @cached_property
    def _by_folder(self) -> dict[Parts, dict[str, str]]:
        found: dict[Parts, dict[str, str]] = defaultdict(dict)
        for url, parts in self._working.items():
            if parts:
                found[parts[:-1]][parts[-1]] = url
        return found

    @cached_property
    def _folders_named(self) -> dict[str, list[Parts]]:
        return bucketize(filter(None, self._by_folder), key=lambda folder: folder[-1])  # type: ignore[no-any-return]

    def _anchors(self, url: str) -> frozenset[str] | None:
        found = self.facts(url).anchors
        return None if found is None else frozenset(found)


def titles(facts: Facts) -> set[str]:
    """With and without the site's name, which follows a bar or a dash."""
    title = facts.title or ""
    own = min((title.partition(mark)[0] for mark in (" | ", " - ", " — ", " – ", " · ")), key=len)  # noqa: RUF001
    return {letters(text) for text in (title, own, (facts.outline and facts.outline.h1) or "")} - {""}
