"""The output formats, and how a file name chooses one."""

import re
import shutil
from collections.abc import Collection
from pathlib import PurePath

from sitemapper.model.errors import CrawlError, UsageError

EXPORTERS = {
    "json": "sitemapper.exporters.json.JsonExporter",
    "jsonl": "sitemapper.exporters.json.JsonLinesExporter",
    "csv": "sitemapper.exporters.csv.SafeCsvExporter",
    "xml": "sitemapper.exporters.xml.SafeXmlExporter",
    "txt": "sitemapper.exporters.txt.RankingExporter",
    "tree": "sitemapper.exporters.tree.TreeExporter",
    "html": "sitemapper.exporters.report.ReportExporter",
    "dot": "sitemapper.exporters.dot.DotExporter",
    "svg": "sitemapper.exporters.picture.SvgExporter",
    "png": "sitemapper.exporters.picture.PngExporter",
    "graphml": "sitemapper.exporters.graphml.GraphMlExporter",
    "sitemap": "sitemapper.exporters.sitemap.SitemapExporter",
    "links": "sitemapper.exporters.links.LinksExporter",
    "xlsx": "sitemapper.exporters.xlsx.XlsxExporter",
}
# The others have a header or a frame, so a second run's output would corrupt the first's.
NOT_APPENDABLE = frozenset(EXPORTERS) - {"jsonl", "txt", "tree"}
_OTHER_EXTENSIONS = {"htm": "html", "gv": "dot", "ndjson": "jsonl", "jl": "jsonl", "jsonlines": "jsonl"}


def split(output: str, known: Collection[str] = EXPORTERS) -> tuple[str, str]:
    """`FILE` or `FILE:format`, as the file and its format."""
    name, colon, chosen = output.rpartition(":")
    if not (colon and name and chosen.isalnum()):
        name, path = output, PurePath(output.lower())
        chosen = "sitemap" if path.name == "sitemap.xml" else path.suffix[1:]
    chosen = _OTHER_EXTENSIONS.get(chosen.lower(), chosen if chosen in known else chosen.lower())
    if chosen not in known:
        raise UsageError(
            f"{without_password(output)}: unknown format; use an extension, or FILE:format, of {', '.join(EXPORTERS)}"
        )
    return name, chosen


def without_password(output: str) -> str:
    return re.sub(r"(?<=://)[^/]*@", "", output)


def check_tools(name: str, chosen: str) -> None:
    if chosen in ("svg", "png") and not shutil.which("dot"):
        raise CrawlError(f"{name}: needs Graphviz (`dot` on PATH); install it, or write a .dot or .html file")
