"""Where a folder's findings are: the built file, the line in it, and the link to edit."""

import os
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import cache, lru_cache
from itertools import cycle
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from sitemapper.audit.findings import Location, Occurrence
from sitemapper.extract import encoding
from sitemapper.inputs.folder.files import is_html, is_markdown
from sitemapper.inputs.folder.host import StaticHost
from sitemapper.inputs.sources.links import LinkedFile, WrittenLink
from sitemapper.inputs.sources.markup import Syntax
from sitemapper.inputs.sources.tree import Origin, Sources, is_relative, parts_of, path_of
from sitemapper.model import urls
from sitemapper.model.facts import Reference
from sitemapper.store.run import Run

_CONTENT_REGIONS = ("main", "body")
_LINK_ROLES = ("link", "fragment", "invalid")


class Written(NamedTuple):
    """A link that became an href, for certain."""

    link: WrittenLink
    origin: Origin | None  # None where it is in the built file itself, or in a template


class Locator:
    """Goes by the files as they are now. What has changed or gone since the crawl gets no line."""

    def __init__(self, run: Run, source_dirs: Sequence[Path]) -> None:
        self.run, self.host = run, StaticHost.of(run.options)
        self.root = self.host.files.root
        # Markdown that is checked as it stands is its own source.
        self.sources = Sources(source_dirs, self.root) if source_dirs and not run.options.markdown else None
        self.folders = self.sources.roots if self.sources else [self.root]
        self.shown = lru_cache(maxsize=4096)(_shown)
        self.shown_file = cache(self._shown_file)

    def _shown_file(self, url: str) -> str | None:
        name = self.host.file_of(url) if url.count("/") > 2 else None
        return name and os.path.normpath(f"{self.shown(self.root)}/{name}").replace(os.sep, "/")

    def origin_of(self, url: str) -> Origin | None:
        if not (name := self.host.file_of(url)):
            return None
        if not self.sources:
            return Origin(Path(os.path.normpath(self.root / name)), parts_of(self.root / "x")[:-1], ())
        found = self.sources.origins(name)
        return found[0] if len(found) == 1 else None

    def source_of(self, url: str) -> Path | None:
        origin = self.origin_of(url)
        return origin.file if origin else None


class LocatedPage:
    def __init__(self, locator: Locator, url: str, name: str) -> None:
        self.locator, self.url, self.name = locator, url, name
        host, run = locator.host, locator.run
        data, charset = host.files.read(name), "utf-8"
        if is_html(name) and not data.isascii():
            with suppress(UnicodeError):
                charset = encoding.decode(data, url=url)[0]
        self._links: dict[str, list[WrittenLink]] = defaultdict(list)
        for link in LinkedFile(locator.root / name, data, is_source=False, encoding=charset).links:
            self._links[unquote(host.served_href(name, link.href))].append(link)
        entry = run.queue.get_record(url)
        self._references: dict[str, list[Reference]] = defaultdict(list)
        for reference in run.visits.references(url, entry.kind) if entry else ():
            self._references[reference.href].append(reference)

    def locate(self, href: str, occurrences: list[Occurrence]) -> list[list[Written]]:
        """Fills in their lines, and returns for each the links that an edit would have to change."""
        built = self._in_built_file(href, occurrences)
        for occurrence, link in zip(occurrences, built, strict=True):
            occurrence.line = link and link.line
            if link and self.locator.run.options.markdown:
                occurrence.href, occurrence.edit = link.href, self._location(link)
        if not (sources := self.locator.sources):
            return [[Written(link, None)] if link else [] for link in built]
        target = occurrences[0].target
        found, is_certain = self._in_own_source(sources, href, target)
        if not found:
            return self._in_templates(sources, href, occurrences)
        own = occurrences
        if len(found) < len(own):  # the others come from a template
            own = [occurrence for occurrence in own if occurrence.region in _CONTENT_REGIONS]
        in_source = dict(zip(map(id, own), self._among(found, own, href, is_certain=is_certain), strict=True))
        rest = iter(self._in_templates(sources, href, [each for each in occurrences if id(each) not in in_source]))
        return [in_source[id(each)] if id(each) in in_source else next(rest) for each in occurrences]

    def leading_to(self, url: str) -> list[Written]:
        """The links of the page's source that lead there, as after an edit that has not been built yet."""
        sources, (address, _, fragment) = self.locator.sources, url.partition("#")
        if not sources:
            return []
        local = urls.local_part(url)
        found, is_certain = self._in_own_source(sources, f"{address}#{fragment}", address)
        links = [link for href in self._spellings(local) for link in sources.anywhere(href)][:1]
        return found if found and is_certain else [Written(link, None) for link in links]

    def _among(
        self, found: list[Written], own: list[Occurrence], href: str, *, is_certain: bool
    ) -> list[list[Written]]:
        """Which of the source's links each occurrence is."""
        references = self._references[href]
        if len(found) in (1, len(own)):
            for occurrence, written in zip(own, cycle(found)):
                occurrence.edit = self._location(written.link)
        # If the source has more than the page shows, some are examples that only look like links.
        is_too_many = len({each.link.span for each in found}) > len(references or own)
        if not is_certain or is_too_many or any(reference.ignored for reference in references):
            return [[] for _ in own]
        if len(found) == len(own):
            return [[written] for written in found]
        return [found[:1] if number else found for number in range(len(own))]

    def _in_built_file(self, href: str, occurrences: list[Occurrence]) -> list[WrittenLink | None]:
        """A rule may have picked only some of the references with that href."""
        links = self._links.get(unquote(urls.trim(href)), [])
        if not self.locator.run.options.markdown:
            links = [link for link in links if link.href == urls.trim(href)]
        kinds = {kind: iter([link for link in links if link.span.is_link == kind] or links) for kind in (True, False)}
        pairs = ((r, next(kinds[r.role in _LINK_ROLES], None)) for r in self._references[href])
        wanted = ((occurrence.text, occurrence.region, False) for occurrence in occurrences)
        return [next((link for r, link in pairs if (r.text, r.region, r.ignored) == same), None) for same in wanted]

    def _in_own_source(self, sources: Sources, href: str, target: str | None) -> tuple[list[Written], bool]:
        """And whether they are certain to be the ones."""
        host, fragment = self.locator.host, href.partition("#")[2]
        built = (host.file_of(target) or host.name_of(target)) if target else None
        certain, alike = [], []
        for origin in sources.origins(self.name):
            links = [link for spelling in self._spellings(href) for link in sources.written_as(origin, spelling)]
            # No generator rewrites a link to end in .md.
            if built is not None and len(links) < (len(self._references[href]) or 1) and not is_markdown(path_of(href)):
                links += filter(self._was_rewritten, sources.leading_to(origin, built, fragment))
            if links:
                certain.append([Written(link, origin) for link in _in_order(links)])
            elif built is not None and (links := sources.named_like(origin, built, fragment)):
                alike.append([Written(link, origin) for link in filter(self._was_rewritten, links)])
        best = certain or alike
        return best[0] if len(best) == 1 else [], bool(certain)

    def _was_rewritten(self, link: WrittenLink) -> bool:
        href = unquote(link.href)
        return href not in self._links and self.locator.host.base_path[:-1] + href not in self._links

    def _in_templates(self, sources: Sources, href: str, occurrences: list[Occurrence]) -> list[list[Written]]:
        if not occurrences:
            return []
        links = next(filter(None, map(sources.anywhere, self._spellings(href))), [])
        if not links and (target := occurrences[0].target) and (name := self.locator.host.name_of(target)):
            rooted = sources.anywhere("/" + name + "".join(href.partition("#")[1:]))
            links = [link for link in rooted if link.span.syntax is Syntax.TEMPLATE]
        # A relative link may work on the other pages that its file becomes part of.
        editable = sources.shared(links) if links and not is_relative(links[0].href) else []
        if len(lines := editable or links) == 1:
            for occurrence in occurrences:
                occurrence.edit = self._location(lines[0])
        return [[Written(link, None) for link in editable]] * len(occurrences)

    def _spellings(self, href: str) -> list[str]:
        """As built, then without the base that a generator puts before it."""
        href, host = href.strip(), self.locator.host
        path = href.removeprefix(host.origin)
        if not path.startswith(host.base_path) or path == host.base_path:
            return [href]
        return list(dict.fromkeys([href, "/" + path.removeprefix(host.base_path)]))

    def _location(self, link: WrittenLink) -> Location:
        return Location(self.locator.shown(link.file.path), link.line)


def _in_order(links: list[WrittenLink]) -> list[WrittenLink]:
    """Each once, though several spellings found it. A definition stays once for each use."""
    return sorted({id(link): link for link in links}.values(), key=lambda link: link.number)


def _shown(path: Path) -> str:
    """From the current folder, unless it is far from there."""
    relative = Path(os.path.relpath(path)).as_posix()
    return path.absolute().as_posix() if relative.startswith("../../") else relative
