"""Annotations for GitHub Actions, and the summary of its job."""

from sitemapper.audit.findings import Finding
from sitemapper.audit.registry import SEVERITIES
from sitemapper.audit.result import AuditResult
from sitemapper.exporters.findings import markdown
from sitemapper.exporters.findings.wording import closing_lines, fixed_lines, source_lines
from sitemapper.model.text import printable

MAX_SUMMARY_BYTES = 1_000_000  # GitHub drops a summary of over 1 MiB


def render(audit: AuditResult) -> str:
    closing = map(_escaped, fixed_lines(audit) + closing_lines(audit))
    return "".join(f"{line}\n" for line in [*map(_annotation, _worst_first(audit)), *closing])


def step_summary(audit: AuditResult) -> bytes:
    whole = markdown.render(audit).encode(errors="replace")
    if len(whole) <= MAX_SUMMARY_BYTES:
        return whole
    return whole[:MAX_SUMMARY_BYTES].rpartition(b"\n")[0] + b"\n\nThe rest is too long for a summary: see the log.\n"


def _worst_first(audit: AuditResult) -> list[Finding]:
    """GitHub shows ten of each severity, so every cause gets one before any gets a second."""
    findings = [cause.findings[0] for cause in audit.causes]
    findings += [finding for cause in audit.causes for finding in cause.findings[1:]]
    return sorted(findings, key=lambda finding: SEVERITIES.index(finding.severity))


def _annotation(finding: Finding) -> str:
    where = ""
    for place in finding.places()[:1]:
        where = "file=" + _escaped(place.file).replace(":", "%3A").replace(",", "%2C") + ","
        where += f"line={place.line}," if place.line else ""
    message = "%0A".join(map(_escaped, [f"{finding.url}: {finding.detail}", *source_lines(finding, 10)]))
    return f"::{finding.severity} {where}title={finding.rule}::{message}"


def _escaped(text: str) -> str:
    # The runner also reads the older ##[command] form, anywhere in a line.
    return printable(text).replace("%", "%25").replace("##[", "# #[")
