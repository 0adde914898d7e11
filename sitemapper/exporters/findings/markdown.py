"""For a pull request or a job's summary: the top causes, and then each finding."""

import re
from itertools import groupby, islice

from sitemapper.audit.findings import Finding
from sitemapper.audit.result import AuditResult
from sitemapper.exporters.findings.wording import (
    Mention,
    advice,
    closing_lines,
    count_mentions,
    describe_risk,
    fixed_lines,
    mentions,
    written_as,
)
from sitemapper.model.text import counted, printable

MAX_CAUSES = 20
MAX_SOURCES = 10


def render(audit: AuditResult) -> str:
    summary = fixed_lines(audit) + closing_lines(audit)
    lines = ["# sitemapper check", "", *(f"{_text(line)}  " for line in summary), *_at_risk(audit), *_causes(audit)]
    for name, group in groupby(audit.findings, lambda finding: finding.rule):
        rule, findings = audit.rules[name], list(group)
        lines += ["", f"## {name} ({counted(len(findings), rule.severity)})", "", _text(rule.fix), ""]
        for finding in findings:
            traffic = f" ({finding.traffic:,.0f} {audit.unit})" if finding.traffic else ""
            lines.append(f"- {_code(finding.url)}: {_text(finding.detail)}{traffic}")
            shown = list(islice(mentions(finding), MAX_SOURCES))
            lines += [f"  - {_mention(finding, mention)}" for mention in shown]
            if more := count_mentions(finding) - sum(mention.times for mention in shown):
                lines.append(f"  - and {more:,} more")
    return "\n".join(lines) + "\n"


def _at_risk(audit: AuditResult) -> list[str]:
    if not audit.at_risk:
        return []
    lines = ["", f"## Pages at risk: {describe_risk(audit)}", "", f"| {audit.unit} | page | reason | edit |"]
    lines.append("| ---: | --- | --- | --- |")
    for page in audit.at_risk[:MAX_CAUSES]:
        lines.append(f"| {page.clicks:,.0f} | {_text(page.url)} | {_text(page.reason)} | {_text(page.edit)} |")
    return lines


def _causes(audit: AuditResult) -> list[str]:
    if not audit.causes:
        return []
    lines = ["", "## What to fix first", ""]
    for number, cause in enumerate(audit.causes[:MAX_CAUSES], 1):
        lines.append(
            f"{number}. **{audit.rules[cause.rule].severity}**, {cause.rule}: {_text(cause.summary)} ({cause.why})"
        )
    more = len(audit.causes) - MAX_CAUSES
    return lines + (["", f"And {counted(more, 'more cause')}."] if more > 0 else [])


def _mention(finding: Finding, mention: Mention) -> str:
    found = mention.occurrences[0]
    href = written_as(finding, found)
    line = f"on {_code(mention.page)}" + (f": {_text(found.text)}" if found.text else "")
    line += f", as {_code(href)}" if href else ""
    line += f" ({_code(str(mention.place))})" if mention.place else ""
    line += f", {mention.times:,} times" if mention.times > 1 else ""
    return line + (f"; {advice(found)} {_code(found.suggestion)}" if found.suggestion else "")


def _text(text: str) -> str:
    escaped = re.sub(r"[\\`*_\[\]|~@#]", r"\\\g<0>", printable(text))
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def _code(text: str) -> str:
    """A URL holds none of these raw, but an href or a file's name may."""
    return _text(text) if re.search(r"[`<>\s]|\]\(", text) else f"`{printable(text)}`"
