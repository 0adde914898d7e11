"""SARIF 2.1.0, for code scanning: a result for each finding and each place to fix it."""

import json
import os
import zlib
from itertools import groupby
from typing import Any
from urllib.parse import quote

from sitemapper.audit.findings import Location, Replacement
from sitemapper.audit.registry import AuditRule
from sitemapper.audit.result import AuditResult
from sitemapper.exporters.findings.places import Place, from_checkout, worst_first
from sitemapper.exporters.findings.wording import INCOMPLETE
from sitemapper.model.text import printable
from sitemapper.model.version import __version__

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_LEVELS = {"error": "error", "warning": "warning", "notice": "note"}
# In SARIF's plain text, brackets make a link and braces a placeholder.
_ESCAPES = {ord(c): f"\\{c}" for c in "[]"} | {ord(c): 2 * c for c in "{}"}
# GitHub refuses a whole file with more results, or one of over 10 MB once it is compressed and in Base64.
MAX_RESULTS = 25_000
MAX_COMPRESSED_BYTES = 7_000_000


def render(audit: AuditResult) -> str:
    indexes = {name: index for index, name in enumerate(audit.rules)}
    places = worst_first(audit)
    results = [_result(place, indexes[place.finding.rule]) for place in places[:MAX_RESULTS]]
    while True:
        text = _log(audit, results, len(places))
        if len(text) <= MAX_COMPRESSED_BYTES or len(zlib.compress(text.encode(), 1)) <= MAX_COMPRESSED_BYTES:
            return text
        del results[len(results) * 2 // 3 :]


def _log(audit: AuditResult, results: list[dict[str, Any]], total: int) -> str:
    notes = [] if audit.complete else [{"level": "error", "message": {"text": INCOMPLETE}}]
    if len(results) < total:
        cut = f"Cut to fit GitHub's limits: it has the worst {len(results):,} of {total:,} results. JSON has them all."
        notes.append({"level": "warning", "message": {"text": cut}})
    driver = {"name": "sitemapper", "version": __version__, "rules": list(map(_rule, audit.rules.values()))}
    run = {
        "tool": {"driver": driver},
        "invocations": [{"executionSuccessful": audit.complete, "toolExecutionNotifications": notes}],
        "results": results,
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _rule(rule: AuditRule) -> dict[str, Any]:
    return {
        "id": rule.name,
        "shortDescription": {"text": rule.reason.partition(". ")[0].rstrip(".") + "."},
        "fullDescription": {"text": rule.reason},
        "help": {"text": rule.fix},
        **({"helpUri": rule.source} if rule.source else {}),
        "defaultConfiguration": {"level": _LEVELS[rule.severity]},
    }


def _result(place: Place, rule_index: int) -> dict[str, Any]:
    result: dict[str, Any] = {
        "ruleId": place.finding.rule,
        "ruleIndex": rule_index,
        "level": _LEVELS[place.finding.severity],
        "message": _message(*place.message()),
        "locations": [{"physicalLocation": _location(place.where)}],
    }
    occurrences = (found for mention in place.mentions for found in mention.occurrences)
    fixes = {edit: found.suggestion for found in occurrences for edit in found.fixes if edit.old != edit.new}
    if fixes:
        # Several fixes would be alternatives, so the links of one line share one.
        changes = [
            {"artifactLocation": _artifact(file), "replacements": list(map(_replacement, edits))}
            for file, edits in groupby(sorted(fixes), lambda edit: edit.file)
        ]
        description = _message(*(f"Link to {url}" for url in dict.fromkeys(fixes.values())))
        result["fixes"] = [{"description": description, "artifactChanges": changes}]
    return result


def _message(*lines: str) -> dict[str, str]:
    return {"text": "\n".join(map(printable, lines)).translate(_ESCAPES)}


def _location(where: Location | str) -> dict[str, Any]:
    if isinstance(where, Location):
        return {"artifactLocation": _artifact(where.file), "region": {"startLine": where.line or 1}}
    # GitHub refuses a file in which any location has a scheme other than its checkout's.
    uri = quote(where.split("://", 1)[-1].lstrip("/"), "/%", errors="replace")
    return {"artifactLocation": {"uri": uri}, "region": {"startLine": 1}}


def _artifact(file: str) -> dict[str, str]:
    return {"uri": quote(os.fsencode(from_checkout(file)))}


def _replacement(fix: Replacement) -> dict[str, Any]:
    region = {"byteOffset": fix.offset, "byteLength": len(fix.old)}
    return {"deletedRegion": region, "insertedContent": {"text": fix.new.decode(errors="replace")}}
