"""The formats of `sitemapper check`."""

import csv
import io
import json
import os
import re
from collections.abc import Callable, Iterator
from itertools import groupby
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree

from sitemapper import urls
from sitemapper.audit.findings import Finding
from sitemapper.audit.verdict import Verdict
from sitemapper.text import counted, printable, shorten, spreadsheet_safe, xml_safe

_FEW = 3
_INCOMPLETE = "The crawl is not complete, so there may be more."


def as_text(verdict: Verdict) -> str:
    lines = []
    for rule, findings in _by_rule(verdict):
        lines.append(f"{verdict.rules[rule].severity}: {rule} ({len(findings):,}). {verdict.rules[rule].fix}")
        for finding in findings:
            lines.append(f"  {shorten(finding.url, 300)}  [{shorten(finding.detail, 300)}]")
            lines += [f"      {line}" for line in _source_lines(finding, _FEW)]
        lines.append("")
    return "".join(f"{printable(line)}\n" for line in lines + _closing_lines(verdict))


def as_dict(finding: Finding) -> dict[str, object]:
    sources = [{"url": source.url, "text": source.text} for source in finding.sources]
    return {
        "rule": finding.rule,
        "severity": finding.severity,
        "url": finding.url,
        "detail": finding.detail,
        "sources": sources,
    }


def as_json(verdict: Verdict) -> str:
    findings = list(map(as_dict, verdict.findings))
    report: dict[str, object] = {"complete": verdict.complete, "findings": findings}
    if verdict.fixed is not None:
        report["fixed"] = [{"rule": rule, "url": url} for rule, url in verdict.fixed]
    return json.dumps(report, indent=2) + "\n"


def as_csv(verdict: Verdict) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(("rule", "severity", "url", "detail", "source", "text"))
    for finding in verdict.findings:
        for source in [(source.url, source.text) for source in finding.sources] or [("", "")]:
            cells = (finding.rule, finding.severity, finding.url, finding.detail, *source)
            writer.writerow(spreadsheet_safe(printable(cell)) for cell in cells)
    return text.getvalue()


def as_junit(verdict: Verdict) -> str:
    counts = {"tests": str(len(verdict.findings) + 1), "failures": str(verdict.count("error"))}
    counts["errors"] = str(int(not verdict.complete))
    root = ElementTree.Element("testsuites", counts)
    suite = ElementTree.SubElement(root, "testsuite", counts, name="sitemapper")
    whole = ElementTree.SubElement(suite, "testcase", classname="crawl", name="the crawl is complete")
    if not verdict.complete:
        ElementTree.SubElement(whole, "error", message=_INCOMPLETE)
    for finding in verdict.findings:
        case = ElementTree.SubElement(suite, "testcase", classname=finding.rule, name=printable(finding.url))
        if finding.severity == "error":
            body = ElementTree.SubElement(case, "failure", type=finding.rule, message=printable(finding.detail))
        else:
            body = ElementTree.SubElement(case, "system-out")
        body.text = xml_safe("\n".join(map(printable, [finding.detail, *_source_lines(finding, None)])))
    ElementTree.indent(root)
    return ElementTree.tostring(root, encoding="utf-8", xml_declaration=True).decode() + "\n"  # type: ignore[no-any-return]


def as_markdown(verdict: Verdict) -> str:
    lines = ["# sitemapper check", "", *(f"{_markdown_text(line)}  " for line in _closing_lines(verdict))]
    for rule, findings in _by_rule(verdict):
        lines += [
            "",
            f"## {rule} ({counted(len(findings), verdict.rules[rule].severity)})",
            "",
            verdict.rules[rule].fix,
            "",
        ]
        for finding in findings:
            lines.append(f"- {_markdown_code(finding.url)}: {_markdown_text(finding.detail)}")
            for url, text in ((source.url, source.text) for source in finding.sources[:10]):
                lines.append(f"  - on {_markdown_code(url)}" + (f": {_markdown_text(text)}" if text else ""))
            if len(finding.sources) > 10:
                lines.append(f"  - and {len(finding.sources) - 10:,} more")
    return "\n".join(lines) + "\n"


def as_github(verdict: Verdict) -> str:
    def escaped(text: str) -> str:
        # The runner also reads the older ##[command] form, anywhere in a line.
        return printable(text).replace("%", "%25").replace("##[", "# #[")

    lines = []
    for finding in verdict.findings:
        place = ""
        if verdict.folder and (source := next((each.url for each in finding.sources), "")).startswith("/"):
            path = unquote(urls.without_query(source))
            file = os.path.relpath(Path(verdict.folder, path[1:], "index.html" if path.endswith("/") else ""))
            place = "file=" + escaped(file).replace(":", "%3A").replace(",", "%2C") + ","
        message = "%0A".join(map(escaped, [f"{finding.url}: {finding.detail}", *_source_lines(finding, 10)]))
        lines.append(f"::{finding.severity} {place}title={finding.rule}::{message}")
    return "".join(f"{line}\n" for line in [*lines, *map(escaped, _closing_lines(verdict))])


FORMATS: dict[str, Callable[[Verdict], str]] = {
    "text": as_text,
    "json": as_json,
    "csv": as_csv,
    "junit": as_junit,
    "markdown": as_markdown,
    "github": as_github,
}


def _by_rule(verdict: Verdict) -> Iterator[tuple[str, list[Finding]]]:
    return ((rule, list(group)) for rule, group in groupby(verdict.findings, lambda finding: finding.rule))


def _source_lines(finding: Finding, most: int | None) -> list[str]:
    lines = [f"on {source.url}" + (f'  "{source.text}"' if source.text else "") for source in finding.sources[:most]]
    return lines + ([f"and {len(finding.sources) - len(lines):,} more"] if len(finding.sources) > len(lines) else [])


def _closing_lines(verdict: Verdict) -> list[str]:
    lines = [f"Fixed, so it can leave the baseline: {rule} {url}" for rule, url in verdict.fixed or ()]
    counts = f"{counted(verdict.count('error'), 'error')}, {counted(verdict.count('warning'), 'warning')}"
    known = f" ({verdict.suppressed:,} more in the baseline)" if verdict.suppressed else ""
    lines.append(f"{counts} in {counted(verdict.pages, 'URL')}{known}.")
    return lines if verdict.complete else [*lines, _INCOMPLETE]


def _markdown_text(text: str) -> str:
    escaped = re.sub(r"[\\`*_\[\]|~@#]", r"\\\g<0>", printable(text))
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def _markdown_code(text: str) -> str:
    """A URL holds none of these raw, but an invalid href may."""
    return _markdown_text(text) if re.search(r"[`<>\s]|\]\(", text) else f"`{printable(text)}`"
