"""Everything, for programs."""

import json
from typing import Any

from sitemapper.audit.causes import Cause
from sitemapper.audit.findings import Finding, Occurrence, Source
from sitemapper.audit.result import AuditResult


def render(audit: AuditResult) -> str:
    report: dict[str, object] = {
        "complete": audit.complete,
        "causes": [_cause(cause, has_traffic=bool(audit.unit)) for cause in audit.causes],
        "findings": [as_dict(finding) for finding in audit.findings],
    }
    if audit.unit:
        report |= {"traffic_unit": audit.unit, "at_risk": [page._asdict() for page in audit.at_risk]}
    if audit.fixed is not None:
        report["fixed"] = [{"rule": rule, "url": url} for rule, url in audit.fixed]
    return json.dumps(report, indent=2) + "\n"


def as_dict(finding: Finding) -> dict[str, Any]:
    named: dict[str, Any] = {
        "rule": finding.rule,
        "severity": finding.severity,
        "url": finding.url,
        "detail": finding.detail,
    }
    traffic = {} if finding.traffic is None else {"traffic": finding.traffic}
    return named | traffic | {"sources": [_source(source) for source in finding.sources]}


def _cause(cause: Cause, *, has_traffic: bool) -> dict[str, Any]:
    named = {"rule": cause.rule, "summary": cause.summary, "urls": cause.urls, "pages": cause.pages}
    clicks = round(cause.clicks) if has_traffic else None
    return named | {"harm": float(f"{cause.harm:.6g}"), "why": cause.why, "traffic": clicks, "fix": cause.fix}


def _source(source: Source) -> dict[str, Any]:
    occurrences = [_occurrence(found) for found in source.occurrences]
    return {"url": source.url, "text": source.text, "file": source.file, "occurrences": occurrences}


def _occurrence(found: Occurrence) -> dict[str, Any]:
    edit = found.edit and {"file": found.edit.file, "line": found.edit.line}
    written = {"href": found.href, "text": found.text, "region": found.region, "line": found.line, "edit": edit}
    return written | {"suggestion": found.suggestion, "confidence": found.confidence}
