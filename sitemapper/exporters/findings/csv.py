"""A row for each finding and source."""

import csv
import io

from sitemapper.audit.findings import Location, Source
from sitemapper.audit.result import AuditResult
from sitemapper.model.text import printable, spreadsheet_safe


def render(audit: AuditResult) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(("rule", "severity", "url", "detail", "source", "text", "href", "file", "line"))
    for finding in audit.findings:
        for source in finding.sources or [Source("", file=finding.file)]:
            href = next((found.href for found in source.occurrences), None)
            place = next(iter(source.places()), Location(""))
            cells = (finding.rule, finding.severity, finding.url, finding.detail, source.url, source.text, href, *place)
            writer.writerow(spreadsheet_safe(printable(str(cell or ""))) for cell in cells)
    return text.getvalue()
