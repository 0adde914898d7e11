"""The output formats, and how a file's name chooses one."""

import re
import shutil
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple

from sitemapper.model.errors import CrawlError, UsageError

EXPORTERS = {
    "json": "sitemapper.exporters.json.JsonExporter",
    "jsonl": "sitemapper.exporters.json.JsonLinesExporter",
    "csv": "sitemapper.exporters.csv.SafeCsvExporter",
    "xml": "sitemapper.exporters.xml.SafeXmlExporter",
    "txt": "sitemapper.exporters.txt.RankingExporter",
    "tree": "sitemapper.exporters.txt.TreeExporter",
    "html": "sitemapper.exporters.report.ReportExporter",
    "dot": "sitemapper.exporters.dot.DotExporter",
    "svg": "sitemapper.exporters.dot.SvgExporter",
    "png": "sitemapper.exporters.dot.PngExporter",
    "graphml": "sitemapper.exporters.graphml.GraphMlExporter",
    "sitemap": "sitemapper.exporters.sitemap.SitemapExporter",
    "links": "sitemapper.exporters.links.LinksExporter",
    "xlsx": "sitemapper.exporters.xlsx.XlsxExporter",
    "markdown": "sitemapper.exporters.markdown.MarkdownExporter",
    "chunks": "sitemapper.exporters.markdown.ChunksExporter",
    "llms": "sitemapper.exporters.llms.LlmsExporter",
    "link-ideas": "sitemapper.exporters.link_ideas.LinkIdeasExporter",
}
# The others have a header or a frame, so a second run's output would corrupt the first's.
NOT_APPENDABLE = frozenset(EXPORTERS) - {"jsonl", "txt", "tree"}
# These cannot show a gap, and others act on them.
LISTINGS = ("sitemap", "llms")
NEED_PAGES = ("markdown", "chunks", "link-ideas")
REDIRECT_RULES = ("nginx", "apache", "netlify", "csv")

# Besides its own name as the extension, the endings that choose a format.
_ENDINGS = {
    "html": (".htm",), "dot": (".gv",), "jsonl": (".ndjson", ".jl", ".jsonlines"), "sitemap": ("/sitemap.xml",),
    "text": (".txt",), "junit": (".xml",), "sarif": (".sarif.json",), "netlify": ("/_redirects",),
    "llms": ("/llms.txt",),
}  # fmt: skip


class Output(NamedTuple):
    name: str  # a path, a URI, or - for stdout
    format: str

    @property
    def is_remote(self) -> bool:
        return "://" in self.name

    @property
    def path(self) -> Path | None:
        return None if self.name == "-" or self.is_remote else Path(self.name)


def parse_output(
    text: str, known: Collection[str] = EXPORTERS, default: str | None = None, endings: Mapping[str, str] | None = None
) -> Output:
    """`FILE` or `FILE:format`. `default` is for a name that shows no format, and `endings` are a command's own."""
    name, colon, chosen = text.rpartition(":")
    is_stated = bool(colon and name and re.fullmatch(r"[\w-]+", chosen))
    by_ending = {end: form for form in known for end in _ENDINGS.get(form, ())} | {f".{form}": form for form in known}
    by_ending |= endings or {}
    name, shown = (name, f".{chosen}") if is_stated else (text, f"/{text}".replace("\\", "/"))
    matches = sorted((end for end in by_ending if shown.lower().endswith(end.lower())), key=len)
    if not (found := by_ending[matches[-1]] if matches else None if is_stated else default):
        choices = ", ".join(known)
        raise UsageError(f"{without_password(text)}: unknown format; use an extension, or FILE:format, of {choices}")
    return Output(name, found)


def without_password(output: str) -> str:
    return re.sub(r"(?<=://)[^/]*@", "", output)


def check_tools(output: Output) -> None:
    if output.format in ("svg", "png") and not shutil.which("dot"):
        raise CrawlError(f"{output.name}: needs Graphviz (`dot` on PATH); install it, or write a .dot or .html file")
