"""SARIF 2.1.0, for code scanning: a result for each finding and each place to mend it."""

import json
import os
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from sitemapper.audit.findings import Finding, Location
from sitemapper.audit.registry import AuditRule
from sitemapper.audit.result import AuditResult
from sitemapper.exporters.findings.wording import INCOMPLETE, source_lines
from sitemapper.model.text import printable
from sitemapper.model.version import __version__

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_LEVELS = {"error": "error", "warning": "warning", "notice": "note"}
MAX_PLACES = 10  # of one finding; more are a template's, and the message counts them


def render(audit: AuditResult) -> str:
    indexes = {name: index for index, name in enumerate(audit.rules)}
    notes = [] if audit.complete else [{"level": "error", "message": {"text": INCOMPLETE}}]
    driver = {"name": "sitemapper", "version": __version__, "rules": list(map(_rule, audit.rules.values()))}
    run = {
        "tool": {"driver": driver},
        "invocations": [{"executionSuccessful": audit.complete, "toolExecutionNotifications": notes}],
        "results": [result for finding in audit.findings for result in _results(finding, indexes[finding.rule])],
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _rule(rule: AuditRule) -> dict[str, Any]:
    return {
        "id": rule.name,
        "shortDescription": {"text": rule.reason.partition(". ")[0].rstrip(".") + "."},
        "fullDescription": {"text": rule.reason},
        "help": {"text": rule.fix},
        "helpUri": rule.source,
        "defaultConfiguration": {"level": _LEVELS[rule.severity]},
    }


def _results(finding: Finding, rule_index: int) -> Iterator[dict[str, Any]]:
    lines = map(printable, [f"{finding.url}: {finding.detail}", *source_lines(finding, MAX_PLACES)])
    # In SARIF's plain text, brackets make a link and braces a placeholder.
    text = "\n".join(lines).translate({ord(c): f"\\{c}" for c in "[]"} | {ord(c): 2 * c for c in "{}"})
    pages = [source.url for source in finding.sources[:MAX_PLACES]] or [finding.url]
    locations = list(map(_in_file, finding.places()[:MAX_PLACES])) or list(map(_on_the_web, pages))
    for location in locations:
        yield {
            "ruleId": finding.rule,
            "ruleIndex": rule_index,
            "level": _LEVELS[finding.severity],
            "message": {"text": text},
            "locations": [{"physicalLocation": location}],
        }


def _in_file(place: Location) -> dict[str, Any]:
    return {"artifactLocation": {"uri": quote(os.fsencode(place.file))}, "region": {"startLine": place.line or 1}}


def _on_the_web(url: str) -> dict[str, Any]:
    return {"artifactLocation": {"uri": quote(url, "%/:?#&=@+,;$!'()*", errors="replace")}}
