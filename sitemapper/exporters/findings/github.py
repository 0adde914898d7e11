"""Annotations for GitHub Actions, and the summary of its job."""

from sitemapper.audit.findings import Location
from sitemapper.audit.result import AuditResult
from sitemapper.exporters.findings import markdown
from sitemapper.exporters.findings.places import Place, from_checkout, worst_first
from sitemapper.exporters.findings.wording import closing_lines, fixed_lines
from sitemapper.model.text import printable

MAX_SUMMARY_BYTES = 1_000_000  # GitHub drops a summary of over 1 MiB


def render(audit: AuditResult) -> str:
    closing = map(_escaped, fixed_lines(audit) + closing_lines(audit))
    return "".join(f"{line}\n" for line in [*map(_annotation, worst_first(audit)), *closing])


def step_summary(audit: AuditResult) -> bytes:
    whole = markdown.render(audit).encode(errors="replace")
    if len(whole) <= MAX_SUMMARY_BYTES:
        return whole
    return whole[:MAX_SUMMARY_BYTES].rpartition(b"\n")[0] + b"\n\nThe rest is too long for a summary: see the log.\n"


def _annotation(place: Place) -> str:
    where = ""
    if isinstance(place.where, Location):
        where = "file=" + _escaped(from_checkout(place.where.file)).replace(":", "%3A").replace(",", "%2C") + ","
        where += f"line={place.where.line}," if place.where.line else ""
    message = "%0A".join(map(_escaped, place.message()))
    return f"::{place.finding.severity} {where}title={place.finding.rule}::{message}"


def _escaped(text: str) -> str:
    # The runner also reads the older ##[command] form, anywhere in a line.
    return printable(text).replace("%", "%25").replace("##[", "# #[")
