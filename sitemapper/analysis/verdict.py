"""The findings that a user asked to see: less those ignored, and those in the baseline."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from sitemapper import urls
from sitemapper.analysis.baseline import Known
from sitemapper.analysis.checks import find_faults
from sitemapper.analysis.findings import RULES, Finding
from sitemapper.analysis.portable import portable
from sitemapper.analysis.site_map import SiteMap
from sitemapper.errors import UsageError


class Ignored:
    """Each value is a list of rules or, failing that, a regular expression to search in the target."""

    def __init__(self, values: Iterable[str]) -> None:
        self._rules: set[str] = set()
        self._patterns: list[re.Pattern[str]] = []
        for value in values:
            if (names := {name.strip() for name in value.split(",")}) <= RULES.keys():
                self._rules |= names
                continue
            try:
                self._patterns.append(re.compile(value))
            except re.error as error:
                raise UsageError(f"--ignore: {value!r} is neither a rule nor a regular expression: {error}") from None

    def covers(self, rule: str, *spellings: str) -> bool:
        return rule in self._rules or any(pattern.search(url) for pattern in self._patterns for url in spellings)


@dataclass(frozen=True)
class Verdict:
    findings: list[Finding]
    complete: bool
    pages: int
    known: list[Known]  # today's findings, as a baseline holds them
    suppressed: int  # by the baseline
    fixed: list[Known] | None  # None without a baseline
    checks_not_made: list[str]
    folder: str | None

    def count(self, severity: str) -> int:
        return sum(finding.severity == severity for finding in self.findings)


def judge(site_map: SiteMap, asked: Collection[str] | None, ignored: Ignored, baseline: set[Known] | None) -> Verdict:
    """`asked` narrows the crawl's own checks."""
    run, totals = site_map.run, site_map.totals
    made = {None, *(name for name in run.plan.check if asked is None or name in asked)}
    found = [(f, (f.rule, portable(run, f.url))) for f in find_faults(site_map) if RULES[f.rule].needs in made]
    wanted = [(finding, key) for finding, key in found if not ignored.covers(finding.rule, finding.url, key[1])]
    new = [finding for finding, key in wanted if key not in (baseline or ())]
    fixed = None
    if baseline is not None:
        gone = baseline - {key for _, key in found} if totals.saw_everything else set()
        fixed = sorted(key for key in gone if key[0] in RULES and RULES[key[0]].needs in made)
    if run.plan.folder:
        new = [_without_origin(finding, urls.origin(run.start)) for finding in new]
    not_made = [name for name in run.plan.checks_not_made() if asked is None or name in asked]
    known = [key for _, key in wanted]
    pages = totals.requested
    return Verdict(new, totals.complete, pages, known, len(wanted) - len(new), fixed, not_made, run.plan.folder)


def _without_origin(finding: Finding, origin: str) -> Finding:
    def cut(text: str) -> str:
        return text.replace(f"{origin}/", "/")

    sources = {cut(url): text for url, text in finding.sources.items()}
    return Finding(finding.rule, cut(finding.url), cut(finding.detail), sources, finding.count)
