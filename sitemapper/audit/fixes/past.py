"""What a site used to have, by the earlier crawls in its crawl file and by git."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

from sitemapper.audit.fixes.index import SiteIndex, titles
from sitemapper.audit.fixes.locations import Locator
from sitemapper.audit.fixes.names import MAX_CANDIDATES, letters, path_parts
from sitemapper.inputs.sources.git import GitHistory, Rewrite
from sitemapper.inputs.sources.tree import Parts, is_relative, parts_of, path_of
from sitemapper.model.facts import Facts
from sitemapper.model.queued_url import Kind
from sitemapper.store.run import Run

MAX_CRAWLS = 5
_OWN_ID = re.compile(r"""(?:\{:? ?#|\b(?:id|name)=["']?)([^\s"'<>{}]+)""")


class Memory(NamedTuple):
    """Of a page or an id that has gone."""

    became: list[str]  # for certain
    evidence: str
    stood_beside: Callable[[str], bool]  # whether that page was there at the same time, and so is another thing
    existed: bool = True  # so the link is no slip
    resembles: tuple[str, ...] = ()


NO_MEMORY = Memory([], "", lambda url: False, existed=False)


class Past:
    def __init__(self, index: SiteIndex, locator: Locator | None) -> None:
        self._index, self._locator = index, locator
        self._runs = index.run.earlier_runs()[: -MAX_CRAWLS - 1 : -1]
        self._facts_in = lru_cache(maxsize=1024)(_facts_in)
        self._new_pages = lru_cache(maxsize=MAX_CRAWLS)(self._read_new_pages)
        self._ids_in = lru_cache(maxsize=256)(self._read_ids)
        self._rewritten_in = lru_cache(maxsize=256)(self._rewritten_headings)

    def of_page(self, page: str, href: str, target: str, fragment: str) -> Memory:
        """`target` is missing. `page` links to it as `href`."""
        found = [self._page_in_git(page, href, target, fragment), self._page_in_crawls(target, fragment)]
        return max(found, key=lambda memory: (bool(memory.became), memory.existed))

    def of_id(self, url: str, fragment: str) -> Memory:
        """What it `became` are ids of the same page."""
        if (file := self._file_of(url)) and (change := self._rewritten_in(file).get(letters(fragment))):
            rewrite, new = change
            names = self._index.anchor_names(url).with_letters(new) if new else []
            became, resembles = (names, ()) if rewrite.keeps_text else ([], tuple(names))
            stood_beside = self._was_in_git(rewrite.age, fragment)
            return Memory(became, "git shows that its heading was changed", stood_beside, resembles=resembles)
        for run in self._runs:
            if fragment in (before := set(self._facts_in(run, url).anchors or ())):
                now = self._index.anchors(url) or frozenset()
                new_ids = tuple(now - before) if len(before - now) == len(now - before) == 1 else ()
                return Memory([], "", self._was_in(run, fragment), resembles=new_ids)
        return NO_MEMORY

    def _page_in_crawls(self, target: str, fragment: str) -> Memory:
        for run in self._runs:
            old = self._facts_in(run, target)
            if old.redirect_to and old.status in (301, 308) and self._index.works(old.redirect_to):
                return Memory([], "", NO_MEMORY.stood_beside, resembles=(old.redirect_to,))
            if old.outcome == "ok":
                same = self._new_pages(run).get(old.digest or "") or self._new_pages(run).get(_identity(old), [])
                return Memory(same[:MAX_CANDIDATES], "an earlier crawl saw that page here", self._was_in(run, fragment))
        return NO_MEMORY

    def _was_in(self, run: Run, fragment: str) -> Callable[[str], bool]:
        def was_there(url: str) -> bool:
            facts = self._facts_in(run, url)
            return facts.outcome == "ok" and (not fragment or facts.anchors is None or fragment in facts.anchors)

        return was_there

    def _read_new_pages(self, run: Run) -> dict[str, list[str]]:
        """By digest, and by title and heading where those were one page's alone."""
        before = {
            visit.url: _identity(visit.facts) for visit in run.visits.of_kind(Kind.PAGE) if visit.facts.outcome == "ok"
        }
        shared = {identity for identity, count in Counter(before.values()).items() if count > 1}
        found: dict[str, list[str]] = {}
        for visit in self._index.run.visits.of_kind(Kind.PAGE):
            if visit.facts.outcome == "ok" and visit.url not in before:
                for key in filter(None, {visit.facts.digest, _identity(visit.facts)} - shared):
                    found.setdefault(key, []).append(visit.url)
        return found

    def _page_in_git(self, page: str, href: str, target: str, fragment: str) -> Memory:
        if not self._locator or not (self._git.removed and (origin := self._locator.origin_of(page))):
            return NO_MEMORY
        meant = list(self._meant_files(origin.file, href))
        by_url = self._gone.get(origin.source_parts(self._locator.host.name_of(target) or "") or ())
        if by_url and origin.file not in self._git.former:
            meant.append(by_url)
        for file in meant:
            if file in self._git.removed and not file.exists():
                became = self._urls_of(self._git.renamed_to(file))
                return Memory(
                    became, "git shows that it was renamed", self._was_in_git(self._git.removed[file], fragment)
                )
            if origin.file in self._git.former and (became := self._urls_of(file)):
                return Memory(became, "git shows that the link led there before its page moved", NO_MEMORY.stood_beside)
        return Memory([], "", self._was_in_git(self._git.removed[by_url], fragment)) if by_url else NO_MEMORY

    def _meant_files(self, source: Path, href: str) -> Iterator[Path]:
        """A relative link may have been written before its own file moved."""
        folders = dict.fromkeys(filter(None, (source, self._git.former.get(source))))
        for file in folders if is_relative(href) and path_of(href) else ():
            path = Path(os.path.normpath(file.parent / path_of(href)))
            if path.suffix == ".html" and source.suffix != ".html":  # a link to a built page, as in reST
                path = path.with_suffix(source.suffix)
            yield path if path.is_file() else self._gone.get(parts_of(path), path)

    def _urls_of(self, file: Path) -> list[str]:
        found = self._index.ending_like(path_parts(file.as_posix()))[0] if file.is_file() else []
        candidates = [*found[:MAX_CANDIDATES], self._index.run.start]
        return [url for url in dict.fromkeys(candidates) if self._file_of(url) == file and self._index.works(url)]

    def _was_in_git(self, age: int, fragment: str) -> Callable[[str], bool]:
        """A section counts as old unless its source shows that it is new. An edit elsewhere in the file does not."""

        def was_there(url: str) -> bool:
            if not ((file := self._file_of(url)) and (old := self._git.name_before(file, age))):
                return False
            if not fragment or self._git.changed.get(file, age + 1) > age:
                return True
            return letters(fragment) not in self._ids_in(file, None) or letters(fragment) in self._ids_in(old, age)

        return was_there

    def _read_ids(self, file: Path, age: int | None) -> set[str]:
        """The letters of whatever may give it an id, now or just before that change."""
        text = ""
        with suppress(OSError):
            text = file.read_text("utf-8", "replace") if age is None else self._git.text_before(file, age)
        return set(map(letters, [*text.splitlines(), *_OWN_ID.findall(text)]))

    def _rewritten_headings(self, file: Path) -> dict[str, tuple[Rewrite, str]]:
        """By the letters of a line that went: the change, and the letters of the one heading that took its place."""
        found: dict[str, tuple[Rewrite, str]] = {}
        for change in self._git.rewritten.get(file, ()):
            old, new = ([text for text in map(letters, lines) if text] for lines in (change.old, change.new))
            is_replaced = change.is_heading and len(old) == len(new) == 1
            for line in old:
                # A table of contents names a heading too, and comes before it.
                if line not in found or (is_replaced and found[line][0].age == change.age and not found[line][1]):
                    found[line] = change, new[0] if is_replaced else ""
        return found

    def _file_of(self, url: str) -> Path | None:
        return self._locator.source_of(url) if self._locator else None

    @cached_property
    def _git(self) -> GitHistory:
        assert self._locator
        return GitHistory(self._locator.folders)

    @cached_property
    def _gone(self) -> dict[Parts, Path]:
        """Where several files had one URL, the last to go."""
        return {parts_of(file): file for file in reversed(self._git.removed) if not file.exists()}


def _facts_in(run: Run, url: str) -> Facts:
    visit = run.visits.get(url) or run.visits.get(url, Kind.ASSET)
    return visit.facts if visit else Facts("skipped")


def _identity(facts: Facts) -> str:
    return " ".join(sorted(titles(facts)))
