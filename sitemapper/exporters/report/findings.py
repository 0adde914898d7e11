"""The findings, their causes and their past, in the report's data."""

from collections.abc import Iterator
from typing import NamedTuple

from sitemapper.audit.causes import Cause
from sitemapper.audit.findings import Finding, Occurrence, Source
from sitemapper.audit.registry import AuditRule, Subject
from sitemapper.audit.result import AuditResult
from sitemapper.exporters.base import Numbering
from sitemapper.exporters.report.history import History, whole_url
from sitemapper.exporters.report.packing import PackedObject


class _Written(NamedTuple):
    """An occurrence, in a form that can be counted once: a link in a template is the same on each page."""

    href: str | None
    text: str
    region: str | None
    line: int | None
    edit: str | None
    suggestion: str | None
    confidence: str | None
    evidence: str | None


class FindingsPacker:
    """Every source is there: the number of its URL, and then the numbers of its occurrences."""

    def __init__(self, data: PackedObject, numbers: Numbering, audit: AuditResult) -> None:
        self._data, self._numbers, self._audit = data, numbers, audit
        self._occurrences: dict[_Written, int] = {}
        self._files: dict[int, str] = {}

    def pack(self, history: History | None) -> None:
        data, audit = self._data, self._audit
        data.put("rules", {name: _describe_rule(rule) for name, rule in audit.rules.items()})
        data.put_list("causes", map(_describe_cause, audit.causes))
        data.put_list("risks", (risk._asdict() | {"url": self._number(risk.url)} for risk in audit.at_risk))
        data.put_list("findings", self._findings(history))
        data.put("past", history and self._past(history))
        data.put_list("occurrences", (written._asdict() for written in self._occurrences))
        data.put("files", self._files)

    def _findings(self, history: History | None) -> Iterator[dict[str, object]]:
        for place, cause in enumerate(self._audit.causes):
            for finding in cause.findings:
                yield self._finding(finding, place, history.change_of(finding) if history else None)

    def _past(self, history: History) -> dict[str, object]:
        gone = [self._finding(finding, None, "fixed") for finding in history.fixed]
        gone += [self._finding(finding, None, "unseen") for finding in history.unseen]
        return {"crawls": history.trend, "gone": gone, "hidden": history.hidden}

    def _finding(self, finding: Finding, cause: int | None, change: str | None) -> dict[str, object]:
        return {
            "rule": finding.rule,
            "severity": finding.severity,
            "url": self._number(finding.url),
            "detail": finding.detail,
            "cause": cause,
            "change": change,
            "sources": list(map(self._source, finding.sources)),
        }

    def _number(self, url: str) -> int:
        return self._numbers[whole_url(url, self._audit.origin)]

    def _source(self, source: Source) -> list[int]:
        number = self._number(source.url)
        if source.file:
            self._files[number] = source.file
        return [number, *map(self._occurrence, source.occurrences)]

    def _occurrence(self, found: Occurrence) -> int:
        edit = str(found.edit) if found.edit else None
        best = found.suggestions[0][:3] if found.suggestions else (None, None, None)
        written = _Written(found.href, found.text, found.region, found.line, edit, *best)
        return self._occurrences.setdefault(written, len(self._occurrences))


def _describe_cause(cause: Cause) -> dict[str, object]:
    return {name: getattr(cause, name) for name in ("rule", "severity", "summary", "why", "fix")}


def _describe_rule(rule: AuditRule) -> dict[str, object]:
    return {"title": rule.title, "blamesSource": rule.subject is Subject.DOCUMENT}
