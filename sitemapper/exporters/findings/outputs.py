"""Writing findings in a format. Each is imported only when it is wanted."""

from importlib import import_module
from pathlib import Path
from typing import BinaryIO

from sitemapper.analysis.result import CrawlResult
from sitemapper.audit.result import AuditResult
from sitemapper.exporters.findings import TEXT_FORMATS
from sitemapper.model.errors import CrawlError

FORMATS = (*TEXT_FORMATS, "xlsx", "html")


def render(chosen: str, audit: AuditResult) -> str:
    rendered: str = import_module(f"{__package__}.{chosen}").render(audit)
    return rendered


def write(file: BinaryIO, chosen: str, result: CrawlResult, audit: AuditResult) -> None:
    if chosen == "xlsx":
        from sitemapper.exporters.xlsx import write_workbook

        write_workbook(file, result, audit)
    elif chosen == "html":
        from sitemapper.exporters.report import write_report

        write_report(file, result, audit)
    else:
        file.write(render(chosen, audit).encode(errors="replace"))


def add_to_step_summary(path: Path, audit: AuditResult) -> None:
    from sitemapper.exporters.findings.github import step_summary

    try:
        with path.open("ab") as file:
            file.write(step_summary(audit))
    except OSError as error:
        raise CrawlError(f"{path}: cannot write GITHUB_STEP_SUMMARY: {error.strerror}") from None
