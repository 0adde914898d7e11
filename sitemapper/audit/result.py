"""The findings that a user asked to see: less those ignored, and those in the baseline."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

from sitemapper.analysis.result import CrawlResult
from sitemapper.audit.baseline import Baseline, Known
from sitemapper.audit.causes import Cause, find_causes
from sitemapper.audit.choice import Ignored
from sitemapper.audit.comparison import Comparison, baseline_of, key_of
from sitemapper.audit.engine import find_faults, without_explained
from sitemapper.audit.findings import Finding
from sitemapper.audit.registry import ERROR, KEPT_PAGES, SEVERITIES, AuditRule
from sitemapper.audit.rules import all_rules
from sitemapper.model import urls

_OF_UNREAD_PAGES = ("unread", "unverified")
LOST_TRAFFIC = "lost-traffic"


class PageAtRisk(NamedTuple):
    """A finding of `lost-traffic`."""

    url: str
    clicks: float
    reason: str
    edit: str


@dataclass(frozen=True)
class AuditResult:
    findings: list[Finding]
    causes: list[Cause]
    rules: dict[str, AuditRule]  # those that were applied
    complete: bool  # it was not cut short, and the site refused no page but those that the user has accepted
    pages: int
    skipped: dict[str, int]  # by reason
    make_baseline: Callable[[], Baseline]
    unindexable: int  # pages that the rules on content passed over
    before_baseline: list[Finding]  # with those that the baseline hides
    fixed: list[Known] | None  # None without a baseline
    checks_not_made: list[str]
    folder: str | None
    origin: str  # what a folder's findings leave out of its own URLs; else empty
    fail_on: str
    ignored: Ignored
    unmatched: str | None = None  # what the crawl does not know of the traffic's URLs
    unit: str | None = None  # what the traffic counts, such as "clicks"; None without any

    @property
    def suppressed(self) -> int:
        return len(self.before_baseline) - len(self.findings)

    @cached_property
    def known(self) -> Baseline:
        """Today's findings, as a baseline holds them. Made on demand, since it is as large as they are."""
        return self.make_baseline()

    @cached_property
    def at_risk(self) -> list[PageAtRisk]:
        """Most clicks first."""
        lost = (finding for finding in self.findings if finding.rule == LOST_TRAFFIC)
        pages = (PageAtRisk(found.url, found.traffic or 0, found.detail, _edit_for(found)) for found in lost)
        return sorted(pages, key=lambda page: -page.clicks)

    def other_causes(self, shown: int | None) -> list[tuple[int, Cause]]:
        """With their numbers, those to list after that many pages at risk.

        A dead page with few clicks may not be among those shown, though many visitors follow the links to it.
        """
        left_out = {page.url for page in self.at_risk[shown:]} if shown else set()

        def is_other(cause: Cause) -> bool:
            own = sum(finding.traffic or 0 for finding in cause.findings)
            return cause.rule != LOST_TRAFFIC or (cause.clicks > 2 * own and left_out.issuperset(cause.urls))

        return [(number, cause) for number, cause in enumerate(self.causes, 1) if is_other(cause)]

    def count(self, severity: str) -> int:
        return sum(finding.severity == severity for finding in self.findings)

    def fails(self, finding: Finding) -> bool:
        return SEVERITIES.index(finding.severity) <= SEVERITIES.index(self.fail_on)


def _edit_for(lost: Finding) -> str:
    """With the page to redirect to, where the links to it are sure of one."""
    best = (each.suggestions[0] for source in lost.sources for each in source.occurrences if each.suggestions)
    sure = {each.url.partition("#")[0] for each in best if each.confidence == "high"}
    return f"{lost.fix} The best match is {sure.pop()}" if len(sure) == 1 else lost.fix or ""


def default_rules(result: CrawlResult) -> list[AuditRule]:
    """Those of `audit` for a crawl that read the content, else those of `check`, and what its traffic adds."""
    is_audit, added = "content" in result.run.options.check, LOST_TRAFFIC if result.run.traffic.periods else None
    return [rule for rule in all_rules().values() if rule.in_check or is_audit or rule.name == added]


def run_audit(
    result: CrawlResult,
    rules: Iterable[AuditRule] | None = None,
    *,
    asked: Collection[str] | None = None,
    ignored: Ignored | None = None,
    baseline: Baseline | None = None,
    fail_on: str = "error",
    source_dirs: Sequence[Path] = (),
    max_placed: int | None = None,
    errors_first: bool = False,
) -> AuditResult:
    """The one way from a map to findings.

    `asked` narrows the crawl's own checks. In a folder, only `max_placed` sources of a finding get files and lines.
    Causes are in the order of their harm, after any `errors_first`.
    """
    run, totals, ignored = result.run, result.totals, ignored or Ignored()
    rules = default_rules(result) if rules is None else list(rules)
    made = {None, *(name for name in run.options.check if asked is None or name in asked)}
    if any(rule.needs == KEPT_PAGES for rule in rules) and not run.pages.missing(1):
        made.add(KEPT_PAGES)
    applied = {rule.name: rule for rule in rules if rule.needs in made}
    found = find_faults(result, list(applied.values()))
    wanted = [f for f in found if not ignored.covers(f.rule, f.url, run)]
    new = shown = without_explained(result, applied, wanted)
    fixed = None
    if baseline is not None:
        match = Comparison(result, baseline, {key_of(run, finding) for finding in found})
        new = list(filter(None, map(match.new_part, shown)))
        fixed = sorted(
            k for k in match.gone if k[0] in applied and match.is_fixed(applied[k[0]], k[1], baseline.entries[k])
        )
    is_refused = any(finding.url in result.gaps.refused for finding in new if finding.rule in _OF_UNREAD_PAGES)
    for finding in new if run.traffic.periods else ():
        finding.traffic = result.clicks(finding.url)
    causes, origin = find_causes(result, applied, new), ""
    if errors_first:
        causes.sort(key=lambda cause: cause.severity != ERROR)
    if new:
        from sitemapper.audit.fixes.explain import explain  # a clean check does not load it

        explain(result, new, source_dirs, max_placed)
    if run.options.folder:
        origin = urls.origin(run.start)
        _leave_out(origin, new)
    judges_content = not all(rule.in_check for rule in applied.values())
    needed = {rule.needs for rule in rules}
    return AuditResult(
        findings=new,
        causes=causes,
        rules=applied,
        complete=not (result.gaps.cut or result.gaps.is_shell or is_refused),
        pages=totals.requested,
        skipped=totals.skipped,
        make_baseline=partial(baseline_of, result, wanted),
        unindexable=sum(n.is_html and not n.is_indexable for n in result.graph.nodes) if judges_content else 0,
        before_baseline=shown,
        fixed=fixed,
        checks_not_made=[n for n in run.options.checks_not_made() if n in needed and (asked is None or n in asked)],
        folder=run.options.folder,
        origin=origin,
        fail_on=fail_on,
        ignored=ignored,
        unmatched=result.unmatched_traffic(),
        unit=run.traffic.unit if run.traffic.periods else None,
    )


def _leave_out(origin: str, findings: list[Finding]) -> None:
    """In place, since the causes hold them too."""

    def path(url: str) -> str:
        return url[len(origin) :] if url.startswith(f"{origin}/") else url

    for finding in findings:
        finding.url, finding.detail = path(finding.url), finding.detail.replace(f"{origin}/", "/")
        for source in finding.sources:
            source.url = path(source.url)
