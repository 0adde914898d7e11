"""A row for each occurrence."""

import csv
import io

from sitemapper.audit.findings import Location, Occurrence, Source
from sitemapper.audit.result import AuditResult
from sitemapper.model.text import printable, spreadsheet_safe

COLUMNS = (
    "rule", "severity", "url", "detail", "source", "text", "href", "file", "line", "suggestion", "confidence",
    "traffic",
)  # fmt: skip


def render(audit: AuditResult) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(COLUMNS)
    for finding in audit.findings:
        for source in finding.sources or [Source("", file=finding.file)]:
            for found in source.occurrences or [Occurrence(None, "", None)]:
                cells = (
                    finding.rule, finding.severity, finding.url, finding.detail, source.url, found.text, found.href,
                    *(source.place_of(found) or Location("")), found.suggestion, found.confidence, finding.traffic,
                )  # fmt: skip
                writer.writerow(spreadsheet_safe(printable("" if cell is None else str(cell))) for cell in cells)
    return text.getvalue()
