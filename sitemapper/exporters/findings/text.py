"""For a terminal: the worst causes first, in as much detail as fits a screen."""

from collections import Counter
from itertools import groupby
from textwrap import wrap
from typing import NamedTuple

from sitemapper.audit.causes import Cause
from sitemapper.audit.findings import Finding
from sitemapper.audit.result import LOST_TRAFFIC, AuditResult
from sitemapper.exporters.findings.wording import by_rule, closing_lines, describe_risk, fixed_lines, source_lines
from sitemapper.model.text import counted, printable, shorten

SCREEN = 40  # lines
MAX_SOURCES = 3
MAX_AT_RISK = 8


class _Detail(NamedTuple):
    findings: int | None  # of each cause
    sources: int | None  # of each finding


def render_brief(audit: AuditResult) -> str:
    opening, causes = _risk_lines(audit, _Detail(MAX_AT_RISK, 1)), _other_causes(audit, MAX_AT_RISK)
    closing = fixed_lines(audit, 5) + closing_lines(audit)
    room = max(SCREEN - len(opening), SCREEN // 2) - len(closing) - 1
    attempts = [(len(causes), detail) for detail in (_Detail(10, MAX_SOURCES), _Detail(3, 2)) if len(causes) < room]
    attempts += [(count, _Detail(1, 1)) for count in range(min(len(causes), room), -1, -1)]
    for count, detail in attempts:
        lines = _cause_lines(audit, causes[:count], detail) + _left_out(causes[count:])
        if len(lines) <= room:
            break
    is_cut = count < len(causes) or len(audit.at_risk) > MAX_AT_RISK
    if is_cut or any(len(cause.findings) > (detail.findings or 0) for cause in causes):
        lines.append("--all lists every finding, and so does -o with a file.")
    return _joined(opening + lines + closing)


def render(audit: AuditResult) -> str:
    lines = _risk_lines(audit, _Detail(None, None)) + _cause_lines(audit, _other_causes(audit), _Detail(None, None))
    return _joined(lines + fixed_lines(audit) + closing_lines(audit))


def _other_causes(audit: AuditResult, shown: int | None = None) -> list[Cause]:
    return [cause for _, cause in audit.other_causes(shown)]


def _risk_lines(audit: AuditResult, detail: _Detail) -> list[str]:
    if not (pages := audit.at_risk):
        return []
    findings = {finding.url: finding for finding in audit.findings if finding.rule == LOST_TRAFFIC}
    lines = [f"Pages at risk: {describe_risk(audit)} ({audit.rules[LOST_TRAFFIC].severity}: {LOST_TRAFFIC})"]
    width = len(f"{pages[0].clicks:,.0f}") + 2
    for page in pages[: detail.findings]:
        lines.append(f"{page.clicks:{width},.0f}  {shorten(page.url, 300)}  [{shorten(page.reason, 300)}]")
        lines += [f"{'':{width}}    {line}" for line in (page.edit, *_sources(findings[page.url], detail))]
    more = len(pages[detail.findings or len(pages) :])
    return [*lines, *([f"  and {more:,} more"] if more else []), ""]


def _cause_lines(audit: AuditResult, causes: list[Cause], detail: _Detail) -> list[str]:
    """Neighbours with one fix share a heading."""
    lines, totals = [], Counter(finding.rule for finding in audit.findings)
    for (name, fix), neighbours in groupby(causes, lambda cause: (cause.rule, cause.fix)):
        group = list(neighbours)
        count = sum(len(cause.findings) for cause in group)
        part = f"{count:,} of " if count < totals[name] else ""
        lines.append(f"{audit.rules[name].severity}: {name} ({part}{totals[name]:,}). {fix}")
        for cause in group:
            indent, why = "  ", f"  ({cause.why})"
            if len(cause.findings) > 1:
                lines.append(f"  {shorten(cause.summary, 300)}{why}")
                indent, why = "    ", ""
                if detail.findings == 1 and not cause.findings[0].sources:
                    continue  # an example would only repeat the summary
            for finding in cause.findings[: detail.findings]:
                lines.append(f"{indent}{shorten(finding.url, 300)}  [{shorten(finding.detail, 300)}]{why}")
                lines += [f"{indent}    {line}" for line in _sources(finding, detail)]
        lines.append("")
    return lines


def _sources(finding: Finding, detail: _Detail) -> list[str]:
    sources = source_lines(finding, detail.sources)
    return [", ".join(sources)] if sources and detail.sources == 1 else sources


def _left_out(causes: list[Cause]) -> list[str]:
    if not causes:
        return []
    counts = [f"{rule} {sum(len(c.findings) for c in group):,}" for rule, group in by_rule(causes).items()]
    return wrap(
        f"And {counted(len(causes), 'more cause')}, with these findings: {', '.join(counts)}.",
        118,
        break_on_hyphens=False,
    )


def _joined(lines: list[str]) -> str:
    return "".join(f"{printable(line)}\n" for line in lines)
