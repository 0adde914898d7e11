"""The lines that several formats share."""

from collections.abc import Iterable

from sitemapper.audit.causes import Cause
from sitemapper.audit.findings import Finding, Source
from sitemapper.audit.result import AuditResult
from sitemapper.model.text import counted, shorten

INCOMPLETE = "The crawl is not complete, so there may be more."


def by_rule(causes: Iterable[Cause]) -> dict[str, list[Cause]]:
    """The rules come in the order of their worst causes."""
    groups: dict[str, list[Cause]] = {}
    for cause in causes:
        groups.setdefault(cause.rule, []).append(cause)
    return groups


def source_lines(finding: Finding, most: int | None = None) -> list[str]:
    lines = [_source_line(finding, source) for source in finding.sources[:most]]
    return lines + ([f"and {len(finding.sources) - len(lines):,} more"] if len(finding.sources) > len(lines) else [])


def written_as(finding: Finding, source: Source) -> str | None:
    """The href, where the finding's URL does not give it away, as when it leads there through a redirect."""
    href = next((found.href for found in source.occurrences if found.href), None)
    return href if href and not finding.url.endswith(href.lstrip("./")) and not href.endswith(finding.url) else None


def fixed_lines(audit: AuditResult, most: int | None = None) -> list[str]:
    fixed = audit.fixed or []
    lines = [f"Fixed, so it can leave the baseline: {rule} {url}" for rule, url in fixed[:most]]
    return lines + ([f"And {len(fixed) - len(lines):,} more are fixed."] if len(fixed) > len(lines) else [])


def closing_lines(audit: AuditResult) -> list[str]:
    severities = ["error", "warning", *(["notice"] if audit.count("notice") else [])]
    counts = ", ".join(counted(audit.count(severity), severity) for severity in severities)
    known = f" ({audit.suppressed:,} more in the baseline)" if audit.suppressed else ""
    lines = [f"{counts} in {counted(audit.pages, 'URL')}{known}."]
    if audit.skipped:
        lines.append(f"Not requested: {', '.join(f'{count:,} {reason}' for reason, count in audit.skipped.items())}.")
    if audit.unindexable:
        lines.append(f"Content not judged: {counted(audit.unindexable, 'page')} with noindex or another canonical.")
    return lines if audit.complete else [*lines, INCOMPLETE]


def _source_line(finding: Finding, source: Source) -> str:
    href = written_as(finding, source)
    parts = [f"on {source.url}", source.text and f'"{source.text}"', href and f"as {shorten(href, 200)}"]
    return "  ".join(filter(None, [*parts, *map(str, source.places()[:1])]))
