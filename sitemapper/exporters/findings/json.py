"""Everything, for programs."""

import json
from typing import Any

from sitemapper.audit.findings import Finding, Occurrence, Source
from sitemapper.audit.result import AuditResult


def render(audit: AuditResult) -> str:
    report: dict[str, object] = {
        "complete": audit.complete,
        "causes": [{"rule": c.rule, "summary": c.summary, "urls": c.urls, "pages": c.pages} for c in audit.causes],
        "findings": [as_dict(finding) for finding in audit.findings],
    }
    if audit.fixed is not None:
        report["fixed"] = [{"rule": rule, "url": url} for rule, url in audit.fixed]
    return json.dumps(report, indent=2) + "\n"


def as_dict(finding: Finding) -> dict[str, Any]:
    named = {"rule": finding.rule, "severity": finding.severity, "url": finding.url, "detail": finding.detail}
    return named | {"sources": [_source(source) for source in finding.sources]}


def _source(source: Source) -> dict[str, Any]:
    occurrences = [_occurrence(found) for found in source.occurrences]
    return {"url": source.url, "text": source.text, "file": source.file, "occurrences": occurrences}


def _occurrence(found: Occurrence) -> dict[str, Any]:
    edit = found.edit and {"file": found.edit.file, "line": found.edit.line}
    written = {"href": found.href, "text": found.text, "region": found.region, "line": found.line, "edit": edit}
    return written | {"suggestion": found.suggestion, "confidence": found.confidence}
