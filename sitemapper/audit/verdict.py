"""The findings that a user asked to see: less those ignored, and those in the baseline."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace

from sitemapper import urls
from sitemapper.analysis.portable import portable
from sitemapper.analysis.site_map import SiteMap
from sitemapper.audit.baseline import Known
from sitemapper.audit.engine import find_faults
from sitemapper.audit.findings import Finding
from sitemapper.audit.registry import AuditRule
from sitemapper.audit.rules import all_rules
from sitemapper.errors import UsageError


class Ignored:
    """Each value is a list of rules or, failing that, a regular expression to search in the target."""

    def __init__(self, values: Iterable[str] = ()) -> None:
        self._rules: set[str] = set()
        self._patterns: list[re.Pattern[str]] = []
        for value in values:
            if (names := {name.strip() for name in value.split(",")}) <= all_rules().keys():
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
    rules: dict[str, AuditRule]  # those that were applied
    complete: bool
    pages: int
    skipped: dict[str, int]  # by reason
    known: list[Known]  # today's findings, as a baseline holds them
    suppressed: int  # by the baseline
    fixed: list[Known] | None  # None without a baseline
    checks_not_made: list[str]
    folder: str | None

    def count(self, severity: str) -> int:
        return sum(finding.severity == severity for finding in self.findings)


def default_rules(site_map: SiteMap) -> list[AuditRule]:
    """Those of `audit` for a crawl that read the content, else those of `check`."""
    return [rule for rule in all_rules().values() if rule.in_check or "content" in site_map.run.plan.check]


def judge(
    site_map: SiteMap,
    rules: Iterable[AuditRule] | None = None,
    *,
    asked: Collection[str] | None = None,
    ignored: Ignored | None = None,
    baseline: set[Known] | None = None,
) -> Verdict:
    """The one way from a map to findings. `asked` narrows the crawl's own checks."""
    run, totals, ignored = site_map.run, site_map.totals, ignored or Ignored()
    rules = default_rules(site_map) if rules is None else list(rules)
    made = {None, *(name for name in run.plan.check if asked is None or name in asked)}
    applied = {rule.name: rule for rule in rules if rule.needs in made}
    found = [(f, (f.rule, portable(run, f.url))) for f in find_faults(site_map, list(applied.values()))]
    wanted = [(finding, key) for finding, key in found if not ignored.covers(finding.rule, finding.url, key[1])]
    new = [finding for finding, key in wanted if key not in (baseline or ())]
    fixed = None
    if baseline is not None:
        gone = baseline - {key for _, key in found} if totals.saw_everything else set()
        fixed = sorted(key for key in gone if key[0] in applied)
    if run.plan.folder:
        new = [_without_origin(finding, urls.origin(run.start)) for finding in new]
    needed = {rule.needs for rule in rules}
    return Verdict(
        findings=new,
        rules=applied,
        complete=totals.complete,
        pages=totals.requested,
        skipped=totals.skipped,
        known=[key for _, key in wanted],
        suppressed=len(wanted) - len(new),
        fixed=fixed,
        checks_not_made=[n for n in run.plan.checks_not_made() if n in needed and (asked is None or n in asked)],
        folder=run.plan.folder,
    )


def _without_origin(finding: Finding, origin: str) -> Finding:
    def cut(text: str) -> str:
        return text.replace(f"{origin}/", "/")

    sources = [replace(source, url=cut(source.url)) for source in finding.sources]
    return replace(finding, url=cut(finding.url), detail=cut(finding.detail), sources=sources)
