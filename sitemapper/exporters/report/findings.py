"""The findings, their causes and their past, in the report's data."""

from collections.abc import Iterator
from typing import NamedTuple

from sitemapper.audit.findings import Finding, Occurrence, Source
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


class FindingsPacker:
    """Every source is there: the number of its URL, and then the numbers of its occurrences."""

    def __init__(self, data: PackedObject, numbers: Numbering, audit: AuditResult) -> None:
        self._data, self._numbers, self._audit = data, numbers, audit
        self._occurrences: dict[_Written, int] = {}
        self._files: dict[int, str] = {}

    def pack(self, history: History | None) -> None:
        data, audit = self._data, self._audit
        data.put("rules", {name: {"title": rule.title, "advice": rule.fix} for name, rule in audit.rules.items()})
        data.put_list("causes", ({"rule": c.rule, "severity": c.severity, "summary": c.summary} for c in audit.causes))
        data.put_list("findings", self._findings(history))
        data.put_list("occurrences", (written._asdict() for written in self._occurrences))
        data.put("files", self._files)
        data.put("past", history and self._past(history))

    def _findings(self, history: History | None) -> Iterator[dict[str, object]]:
        for place, cause in enumerate(self._audit.causes):
            for finding in cause.findings:
                change, sources = history and history.change_of(finding), list(map(self._source, finding.sources))
                yield self._head(finding) | {"cause": place, "change": change, "sources": sources}

    def _past(self, history: History) -> dict[str, object]:
        fixed, unseen = (list(map(self._head, gone)) for gone in (history.fixed, history.unseen))
        return {"crawls": history.trend, "fixed": fixed, "unseen": unseen, "hidden": history.hidden}

    def _head(self, finding: Finding) -> dict[str, object]:
        url = self._numbers[whole_url(finding.url, self._audit.origin)]
        return {"rule": finding.rule, "severity": finding.severity, "url": url, "detail": finding.detail}

    def _source(self, source: Source) -> list[int]:
        number = self._numbers[whole_url(source.url, self._audit.origin)]
        if source.file:
            self._files[number] = source.file
        return [number, *map(self._occurrence, source.occurrences)]

    def _occurrence(self, found: Occurrence) -> int:
        written = _Written(found.href, found.text, found.region, found.line, str(found.edit) if found.edit else None)
        return self._occurrences.setdefault(written, len(self._occurrences))
