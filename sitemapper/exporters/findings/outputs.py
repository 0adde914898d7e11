"""Choosing a format of findings by a file's name, and writing it. Each is imported only when it is wanted."""

from importlib import import_module
from pathlib import Path, PurePath
from typing import BinaryIO

from sitemapper.analysis.site_map import SiteMap
from sitemapper.audit.verdict import Verdict
from sitemapper.errors import CrawlError, UsageError
from sitemapper.exporters.findings import TEXT_FORMATS

FORMATS = (*TEXT_FORMATS, "xlsx", "html")
_EXTENSIONS = {"txt": "text", "md": "markdown", "xml": "junit", "htm": "html"}


def split(output: str) -> tuple[str, str]:
    """`FILE` or `FILE:format`, as the file and its format. The file `-` is stdout."""
    name, colon, chosen = ("-:text" if output == "-" else output).rpartition(":")
    if not (colon and name and chosen.isalnum()):
        name, chosen = output, "sarif" if output.endswith(".sarif.json") else PurePath(output).suffix[1:]
    chosen, known = _EXTENSIONS.get(chosen.lower(), chosen.lower()), TEXT_FORMATS if name == "-" else FORMATS
    if "://" in name:
        raise UsageError("-o: findings are written to files only")
    if chosen not in known:
        raise UsageError(f"{output}: unknown format; use an extension, or FILE:format, of {', '.join(known)}")
    return name, chosen


def render(chosen: str, verdict: Verdict) -> str:
    rendered: str = import_module(f"{__package__}.{chosen}").render(verdict)
    return rendered


def write(file: BinaryIO, chosen: str, site_map: SiteMap, verdict: Verdict) -> None:
    if chosen == "xlsx":
        from sitemapper.exporters.xlsx import write_workbook

        write_workbook(file, site_map, verdict)
    elif chosen == "html":
        from sitemapper.exporters.report import write_report

        write_report(file, site_map, verdict)
    else:
        file.write(render(chosen, verdict).encode(errors="replace"))


def add_to_step_summary(path: Path, verdict: Verdict) -> None:
    from sitemapper.exporters.findings.github import step_summary

    try:
        with path.open("ab") as file:
            file.write(step_summary(verdict))
    except OSError as error:
        raise CrawlError(f"{path}: cannot write GITHUB_STEP_SUMMARY: {error.strerror}") from None
