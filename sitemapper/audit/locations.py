"""Where a folder's findings are: the built file, the line in it, and the line to edit."""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from sitemapper.audit.findings import Finding, Location, Occurrence, Source
from sitemapper.extract import css, encoding
from sitemapper.inputs.folder.files import is_html
from sitemapper.inputs.folder.host import StaticHost
from sitemapper.inputs.folder.lines import PageLines, lines_in_text
from sitemapper.inputs.folder.sources import Line, Sources
from sitemapper.model.errors import CrawlError
from sitemapper.model.facts import Reference
from sitemapper.store.run import Run

_CONTENT_REGIONS = ("main", "body")
_LINK_ROLES = ("link", "fragment", "invalid")


class Locator:
    """Goes by the files as they are now. What has changed or gone since the crawl gets no line."""

    def __init__(self, run: Run, source_dir: Path | None) -> None:
        assert run.options.folder
        self._run, root = run, Path(run.options.folder)
        self._host = StaticHost.of(run.options)
        self._sources = Sources(source_dir, root, self._host.base_path) if source_dir else None
        self._shown_root = _shown(root)
        self._edit_of = lru_cache(maxsize=1024)(lambda line: Location(_shown(line.file), line.number))

    def fill_in(self, findings: Iterable[Finding], max_sources: int | None = None) -> None:
        """Lines are sought for only that many sources of each finding."""
        by_page: dict[str, list[Source]] = defaultdict(list)
        for finding in findings:
            finding.file = self._shown_file(finding.url)
            if finding.rule in ("broken-link", "broken-asset") and (hint := self._host.hint(finding.url)):
                finding.detail += f"; {hint}"
            for source in finding.sources[:max_sources]:
                by_page[source.url].append(source)
        for url, found in by_page.items():
            with suppress(CrawlError):
                self._fill_in_page(url, found)

    def _shown_file(self, url: str) -> str | None:
        name = self._host.file_of(url) if url.count("/") > 2 else None
        return name and f"{self._shown_root}/{name}".removeprefix("./")

    def _fill_in_page(self, url: str, found: list[Source]) -> None:
        if not (name := self._host.file_of(url)):
            return
        text, shown = _text(name, self._host.files.read(name)), self._shown_file(url)
        entry = self._run.queue.get_record(url)
        references: dict[str, list[Reference]] = defaultdict(list)
        for reference in self._run.visits.references(url, entry.kind) if entry else ():
            references[reference.href].append(reference)
        page = PageLines(text) if is_html(name) else None
        for source in found:
            source.file = shown
            by_href: dict[str, list[Occurrence]] = defaultdict(list)
            for occurrence in source.occurrences:
                if occurrence.href:
                    by_href[occurrence.href].append(occurrence)
            for href, occurrences in by_href.items():
                lines = _lines(page, references[href]) if page else lines_in_text(text, href)
                _assign(occurrences, references[href], lines)
                self._find_edits(name, href, occurrences)

    def _find_edits(self, name: str, href: str, occurrences: list[Occurrence]) -> None:
        if not self._sources:
            return
        lines: list[Line | None] = [*self._sources.in_page(name, href)]
        if not lines:
            lines = [self._sources.anywhere(href)]
        elif len(lines) < len(occurrences):  # the others come from a template
            occurrences = [found for found in occurrences if found.region in _CONTENT_REGIONS]
        if len(lines) == 1:
            lines *= len(occurrences)
        if len(lines) == len(occurrences):
            for occurrence, line in zip(occurrences, lines, strict=True):
                occurrence.edit = line and self._edit_of(line)


def _text(name: str, body: bytes) -> str:
    """As the crawl decoded it, or an href would not be found."""
    text = encoding.decode(body, xml=name.lower().endswith(".xhtml"))[1] if is_html(name) else css.decode(body, "")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _lines(page: PageLines, references: list[Reference]) -> list[int | None]:
    """For each of a page's references with one href."""
    lines = {is_link: iter(page.of(references[0].href, is_link=is_link)) for is_link in (True, False) if references}
    return [next(lines[reference.role in _LINK_ROLES], None) for reference in references]


def _assign(occurrences: list[Occurrence], references: list[Reference], lines: Sequence[int | None]) -> None:
    """A rule may have picked only some of the references with that href."""
    candidates = zip(references, lines, strict=False)
    for occurrence in occurrences:
        same = (occurrence.text, occurrence.region, False)
        occurrence.line = next((line for r, line in candidates if (r.text, r.region, r.ignored) == same), None)


def _shown(path: Path) -> str:
    """From the current folder, unless it is far from there."""
    relative = Path(os.path.relpath(path)).as_posix()
    return path.absolute().as_posix() if relative.startswith("../../") else relative
