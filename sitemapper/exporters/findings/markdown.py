"""For a pull request or a job's summary: the top causes, and then each finding."""

import re
from itertools import groupby

from sitemapper.audit.findings import Finding, Source
from sitemapper.audit.verdict import Verdict
from sitemapper.exporters.findings.wording import closing_lines, fixed_lines, written_as
from sitemapper.text import counted, printable

_MOST_CAUSES = 20
_MOST_SOURCES = 10


def render(verdict: Verdict) -> str:
    summary = fixed_lines(verdict) + closing_lines(verdict)
    lines = ["# sitemapper check", "", *(f"{_text(line)}  " for line in summary), *_causes(verdict)]
    for name, group in groupby(verdict.findings, lambda finding: finding.rule):
        rule, findings = verdict.rules[name], list(group)
        lines += ["", f"## {name} ({counted(len(findings), rule.severity)})", "", _text(rule.fix), ""]
        for finding in findings:
            lines.append(f"- {_code(finding.url)}: {_text(finding.detail)}")
            lines += [f"  - {_source(finding, source)}" for source in finding.sources[:_MOST_SOURCES]]
            if len(finding.sources) > _MOST_SOURCES:
                lines.append(f"  - and {len(finding.sources) - _MOST_SOURCES:,} more")
    return "\n".join(lines) + "\n"


def _causes(verdict: Verdict) -> list[str]:
    if not verdict.causes:
        return []
    lines = ["", "## What to fix first", ""]
    for number, cause in enumerate(verdict.causes[:_MOST_CAUSES], 1):
        lines.append(f"{number}. **{verdict.rules[cause.rule].severity}**, {cause.rule}: {_text(cause.summary)}")
    more = len(verdict.causes) - _MOST_CAUSES
    return lines + (["", f"And {counted(more, 'more cause')}."] if more > 0 else [])


def _source(finding: Finding, source: Source) -> str:
    href = written_as(finding, source)
    line = f"on {_code(source.url)}" + (f": {_text(source.text)}" if source.text else "")
    line += f", as {_code(href)}" if href else ""
    return line + "".join(f" ({_code(str(place))})" for place in source.places()[:1])


def _text(text: str) -> str:
    escaped = re.sub(r"[\\`*_\[\]|~@#]", r"\\\g<0>", printable(text))
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def _code(text: str) -> str:
    """A URL holds none of these raw, but an href or a file's name may."""
    return _text(text) if re.search(r"[`<>\s]|\]\(", text) else f"`{printable(text)}`"
