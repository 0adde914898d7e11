"""For a terminal: the worst causes first, in as much detail as fits a screen."""

from collections import Counter
from textwrap import wrap
from typing import NamedTuple

from sitemapper.audit.causes import Cause
from sitemapper.audit.registry import SEVERITIES
from sitemapper.audit.result import AuditResult
from sitemapper.exporters.findings.wording import by_rule, closing_lines, fixed_lines, source_lines
from sitemapper.model.text import counted, printable, shorten

SCREEN = 40  # lines
MAX_SOURCES = 3
_FIRST_TURN = 3  # causes of one rule


class _Detail(NamedTuple):
    findings: int | None  # of each cause
    sources: int | None  # of each finding


def render_brief(audit: AuditResult) -> str:
    closing, causes = fixed_lines(audit, 5) + closing_lines(audit), _in_turns(audit.causes)
    room = SCREEN - len(closing) - 1
    attempts = [(len(causes), detail) for detail in (_Detail(10, MAX_SOURCES), _Detail(3, 2)) if len(causes) < room]
    attempts += [(count, _Detail(1, 1)) for count in range(min(len(causes), room), -1, -1)]
    for count, detail in attempts:
        lines = _cause_lines(audit, causes[:count], detail) + _left_out(causes[count:])
        if len(lines) <= room:
            break
    if count < len(causes) or any(len(cause.findings) > (detail.findings or 0) for cause in causes):
        lines.append("--all lists every finding, and so does -o with a file.")
    return _joined(lines + closing)


def render(audit: AuditResult) -> str:
    lines = _cause_lines(audit, audit.causes, _Detail(None, None))
    return _joined(lines + fixed_lines(audit) + closing_lines(audit))


def _in_turns(causes: list[Cause]) -> list[Cause]:
    """Within a severity, one rule's many causes do not crowd out another's first."""
    later = {id(cause) for group in by_rule(causes).values() for cause in group[_FIRST_TURN:]}
    return sorted(causes, key=lambda cause: (SEVERITIES.index(cause.severity), id(cause) in later))


def _cause_lines(audit: AuditResult, causes: list[Cause], detail: _Detail) -> list[str]:
    lines, totals = [], Counter(finding.rule for finding in audit.findings)
    for name, group in by_rule(causes).items():
        rule = audit.rules[name]
        lines.append(f"{rule.severity}: {name} ({totals[name]:,}). {rule.fix}")
        for cause in group:
            indent = "  "
            if len(cause.findings) > 1:
                lines.append(f"  {shorten(cause.summary, 300)}")
                indent = "    "
                if detail.findings == 1 and not cause.findings[0].sources:
                    continue  # an example would only repeat the summary
            for finding in cause.findings[: detail.findings]:
                lines.append(f"{indent}{shorten(finding.url, 300)}  [{shorten(finding.detail, 300)}]")
                sources = source_lines(finding, detail.sources)
                if detail.sources == 1:
                    sources = sources and [", ".join(sources)]
                lines += [f"{indent}    {line}" for line in sources]
        lines.append("")
    return lines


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
