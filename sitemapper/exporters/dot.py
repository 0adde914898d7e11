"""Graphviz source, thinned so that it can be laid out and read, and the pictures that Graphviz draws of it."""

import subprocess
from array import array
from collections.abc import Iterator
from os.path import commonprefix
from urllib.parse import unquote

from sitemapper.exporters.base import MapExporter, Numbering, Record, status_of
from sitemapper.exporters.folding import Branch, DrawnPage, fold
from sitemapper.exporters.titles import SiteName, TitleSample
from sitemapper.model import urls
from sitemapper.model.errors import CrawlError
from sitemapper.model.text import counted, printable, shorten

MAX_PAGES = 400  # past this, the site is folded
_FOLDED_NODES = 36
MAX_PAGES_WITH_CROSS_LINKS, MAX_CROSS_LINKS = 60, 80

_DEFAULTS = """\
graph [rankdir=LR, nodesep=0.12, ranksep=1.1, pad=0.3, labelloc=t, labeljust=l, fontname="Helvetica", fontsize=13];
node [shape=box, style="rounded,filled", fontname="Helvetica", fontsize=10, height=0.3, margin="0.12,0.05",
      color="#8fa8c8", fillcolor="#eef4fc", fontcolor="#17212e"];
edge [color="#7b8898", arrowsize=0.6];
"""
_BROKEN = 'color="#c62f3b", fillcolor="#fde8e8", style="filled,bold"'
_LOOKS = {
    "redirect": 'color="#b7791f", fillcolor="#fdf3dc", style="rounded,filled,dashed"',
    "http_error": _BROKEN,
    "failed": _BROKEN,
    "skipped": 'color="#98a2ae", fillcolor="#f5f6f7", style="rounded,filled,dotted"',
}
_REDIRECT_EDGE = 'style=dashed, color="#b7791f"'
_CROSS_EDGE = 'constraint=false, color="#1f5fc470", arrowsize=0.5'


class DotExporter(MapExporter):
    def start_exporting(self) -> None:
        self._pages: list[DrawnPage] = []
        self._numbers = Numbering()
        self._links: list[array[int]] = []
        self._redirects: dict[str, str] = {}
        self._titles = TitleSample()
        self._prefix, self._site_name = "", SiteName([], [])

    def add(self, record: Record) -> None:
        place = record["parent"], record["inlinks"], record["up"], record["kind"]
        page = DrawnPage(record["url"], record["title"] or "", record["outcome"], status_of(record), *place)
        self._pages.append(page)
        self._titles.add(record)
        if record["redirect_to"]:
            self._redirects[page.url] = record["redirect_to"]
        if self.context.all_edges or len(self._pages) <= MAX_PAGES_WITH_CROSS_LINKS:
            self._links.append(self._numbers.of_all(record["links"] + record["external_links"]))

    def finish(self) -> None:
        for line in self.source():
            self.write(line)

    def source(self) -> Iterator[str]:
        pages, result = self._pages, self.context.result()
        in_scope = [page.url for page in pages if page.url in result.run.scope]
        shared = commonprefix(in_scope)  # noqa: RUF071
        self._prefix = urls.folder(shared) if shared.count("/") > 2 else ""
        self._site_name = self._titles.site_name()
        folded = len(pages) > MAX_PAGES and not self.context.all_edges
        caption = f"{self._prefix or result.run.start}  ·  {counted(len(pages), 'URL')}"
        caption += ", folded" * folded + ", incomplete" * (not result.totals.complete)
        yield f"digraph site {{\n{_DEFAULTS}label={_text(shorten(caption, 160), '')};\n"
        yield from self._folded(fold(pages, _FOLDED_NODES)) if folded else self._whole()
        yield "}\n"

    def _whole(self) -> Iterator[str]:
        numbers = self._numbers
        drawn = {numbers[page.url]: page for page in self._pages}
        for number, page in drawn.items():
            yield f"n{number} [{self._page_attributes(page)}];\n"
        for number, page in drawn.items():
            if page.parent and numbers[page.parent] in drawn and page.parent not in self._redirects:
                yield f"n{numbers[page.parent]}:e -> n{number}:w;\n"
        for source, target in self._redirects.items():
            if reached := drawn.get(numbers[target]):
                loose = "" if reached.parent == source else ", constraint=false"
                yield f"n{numbers[source]} -> n{numbers[target]} [{_REDIRECT_EDGE}{loose}];\n"
        yield from (f"n{source} -> n{target} [{_CROSS_EDGE}];\n" for source, target in self._cross_links(drawn))

    def _cross_links(self, drawn: dict[int, DrawnPage]) -> Iterator[tuple[int, int]]:
        links = (
            (self._numbers[page.url], target)
            for page, targets in zip(self._pages, self._links, strict=False)
            for target in targets
            if target in drawn and drawn[target].parent != page.url
        )
        if self.context.all_edges:
            yield from links
        elif len(drawn) <= MAX_PAGES_WITH_CROSS_LINKS:
            site_wide = max(3, sum(map(bool, self._links)) / 2)  # what most pages link to is navigation
            chosen = [link for link in links if link[0] != link[1] and drawn[link[1]].inlinks <= site_wide]
            yield from chosen if len(chosen) <= MAX_CROSS_LINKS else ()

    def _folded(self, root: Branch) -> Iterator[str]:
        branches = [root]
        for number, branch in enumerate(branches):  # grows as it goes
            if branch.page:
                yield f"n{number} [{self._page_attributes(branch.page, _beneath(branch, branch.page))}];\n"
            else:
                label = _text(shorten(unquote(branch.name), 48) or "all hosts", _tally(branch.size, branch.broken))
                yield f"n{number} [label={label}, {_folder(branch.broken)}];\n"
            for child in branch.shown:
                yield f"n{number}:e -> n{len(branches)}:w;\n"
                branches.append(child)
            hidden = set(branch.children) - set(branch.shown)
            if branch.shown and hidden:
                broken = sum(child.broken for child in hidden)
                label = _text(f"+ {_tally(sum(child.size for child in hidden), broken)}")
                yield f"more{number} [label={label}, {_folder(broken)}];\nn{number}:e -> more{number}:w;\n"

    def _page_attributes(self, page: DrawnPage, *more: str) -> str:
        inside = self._prefix and page.url.startswith(self._prefix)
        name = shorten(unquote(page.url[len(self._prefix) - 1 :] if inside else page.url), 48)
        note = shorten(self._site_name.drop_from(page.title), 44) if page.outcome == "ok" else page.status
        label = _text(*filter(None, (name, note, *more)))
        link = f"URL={_text(page.url)}" if len(page.url) < 2000 else ""
        return ", ".join(filter(None, (f"label={label}", link, _LOOKS.get(page.outcome))))


class SvgExporter(DotExporter):
    output_format = "svg"

    def finish(self) -> None:
        source = "".join(self.source()).encode()
        drawn = subprocess.run(["dot", f"-T{self.output_format}"], input=source, capture_output=True, check=False)
        if drawn.returncode:
            raise CrawlError(f"Graphviz failed: {drawn.stderr.decode(errors='replace').strip()[:200]}")
        self.file.write(drawn.stdout)


class PngExporter(SvgExporter):
    output_format = "png"


def _folder(broken: int) -> str:
    return f'shape=folder, style=filled, color="{"#c62f3b" if broken else "#98a2ae"}", fillcolor="#f5f6f7"'


def _beneath(branch: Branch, page: DrawnPage) -> str:
    if branch.shown:
        return f"{_tally(branch.size, branch.broken)} in all"
    return f"+ {_tally(branch.size - 1, branch.broken - page.is_broken)}" if branch.size > 1 else ""


def _tally(size: int, broken: int) -> str:
    return counted(size, "URL") + (f", {broken:,} broken" if broken else "")


def _text(*lines: str) -> str:
    """A DOT string. Graphviz also reads entities and backslash sequences within one."""
    escaped = (printable(line).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") for line in lines)
    return '"' + "\\n".join(escaped) + '"'
