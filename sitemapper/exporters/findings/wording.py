"""The lines that several formats share."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from sitemapper.audit.causes import Cause
from sitemapper.audit.findings import Finding, Location, Occurrence
from sitemapper.audit.result import AuditResult
from sitemapper.model.text import counted, shorten

INCOMPLETE = "The site was not read whole, so there may be more."


class Mention(NamedTuple):
    """Occurrences on one page that would be shown alike."""

    page: str
    place: Location | None
    occurrences: list[Occurrence]

    @property
    def times(self) -> int:
        return len(self.occurrences)

    @property
    def is_in_source(self) -> bool:
        return self.occurrences[0].edit is not None


def by_rule(causes: Iterable[Cause]) -> dict[str, list[Cause]]:
    """The rules come in the order of their worst causes."""
    groups: dict[str, list[Cause]] = {}
    for cause in causes:
        groups.setdefault(cause.rule, []).append(cause)
    return groups


def mentions(finding: Finding) -> Iterator[Mention]:
    for source in finding.sources:
        alike: dict[object, list[Occurrence]] = {}
        for found in source.occurrences or [Occurrence(None, "", None)]:
            alike.setdefault((found.href, found.text, source.place_of(found)), []).append(found)
        for group in sorted(alike.values(), key=lambda group: group[0].edit is None):
            yield Mention(source.url, source.place_of(group[0]), group)


def count_mentions(finding: Finding) -> int:
    return sum(len(source.occurrences) or 1 for source in finding.sources)


def source_lines(finding: Finding, most: int | None = None) -> list[str]:
    return mention_lines(finding, list(islice(mentions(finding), most)), count_mentions(finding))


def mention_lines(finding: Finding, shown: list[Mention], total: int) -> list[str]:
    more = total - sum(mention.times for mention in shown)
    return [_mention_line(finding, mention) for mention in shown] + ([f"and {more:,} more"] if more else [])


def written_as(finding: Finding, occurrence: Occurrence) -> str | None:
    """The href, where the finding's URL does not give it away, as when it leads there through a redirect."""
    href = occurrence.href
    return href if href and not finding.url.endswith(href.lstrip("./")) and not href.endswith(finding.url) else None


def advice(occurrence: Occurrence) -> str:
    """The word before a suggestion."""
    return "use" if occurrence.confidence == "high" else "perhaps"


def describe_risk(audit: AuditResult) -> str:
    return f"{counted(len(audit.at_risk), 'page')} with {sum(page.clicks for page in audit.at_risk):,.0f} {audit.unit}"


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
    if audit.unmatched:
        lines.append(f"Not checked: {audit.unmatched}")
    if audit.unindexable:
        lines.append(f"Content not judged: {counted(audit.unindexable, 'page')} with noindex or another canonical.")
    return lines if audit.complete else [*lines, INCOMPLETE]


def _mention_line(finding: Finding, mention: Mention) -> str:
    found = mention.occurrences[0]
    href = written_as(finding, found)
    parts = [
        f"on {mention.page}",
        found.text and f'"{found.text}"',
        href and f"as {shorten(href, 200)}",
        mention.place and str(mention.place),
        f"({mention.times:,} times)" if mention.times > 1 else None,
        found.suggestion and f"-> {advice(found)} {shorten(found.suggestion, 200)}",
    ]
    return "  ".join(filter(None, parts))
