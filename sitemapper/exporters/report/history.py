"""What is fixed, new and still open since the file's crawl before, and the trend over all that it keeps."""

from dataclasses import dataclass, field

from sitemapper.analysis.result import CrawlResult
from sitemapper.audit.comparison import Comparison, key_of, sources_of
from sitemapper.audit.findings import Finding
from sitemapper.audit.registry import ERROR, WARNING
from sitemapper.audit.result import AuditResult, run_audit
from sitemapper.store.run import Run

# Judging a crawl takes about as long as exporting it. So of those before the previous one, only so much is judged.
MAX_URLS_FOR_TREND = 40_000

Point = dict[str, object]


@dataclass(frozen=True)
class History:
    trend: list[Point]  # oldest first, and this crawl last
    comparison: Comparison
    hidden: dict[str, int]  # how many new and open findings a baseline hides
    fixed: list[Finding] = field(default_factory=list)
    unseen: list[Finding] = field(default_factory=list)  # gone, but where this crawl could not tell

    def change_of(self, finding: Finding) -> str:
        return "new" if self.comparison.new_part(finding) else "open"


def whole_url(url: str, origin: str) -> str:
    """A folder's findings name its own URLs by their paths."""
    return origin + url if url.startswith("/") and not url.startswith("//") else url


def compare_with_earlier(result: CrawlResult, audit: AuditResult) -> History | None:
    """Earlier crawls are judged by today's rules, so that like is compared with like."""
    if not (runs := result.run.earlier_runs()):
        return None
    *older, previous = runs
    trend = _older_points(older, audit)
    before = CrawlResult(previous)
    earlier = _audit_as(audit, before)
    comparison = Comparison(result, earlier.known, audit.known.entries)
    hidden = {key_of(result.run, finding) for finding in audit.before_baseline}
    hidden -= {key_of(result.run, finding) for finding in audit.findings}
    counts = {"new": len(hidden - comparison.open.keys()), "open": len(hidden & comparison.open.keys())}
    history = History([*trend, _point(before, earlier, audit), _point(result, audit, audit)], comparison, counts)
    gone = set(comparison.gone)
    for finding in earlier.findings:
        if (key := key_of(previous, finding)) in gone:
            is_fixed = comparison.is_fixed(audit.rules[finding.rule], key[1], sources_of(previous, finding))
            (history.fixed if is_fixed else history.unseen).append(finding)
    return history


def _audit_as(today: AuditResult, result: CrawlResult) -> AuditResult:
    return run_audit(result, today.rules.values(), ignored=today.ignored, max_placed=0)


def _older_points(runs: list[Run], today: AuditResult) -> list[Point]:
    """The latest are judged, as far as there is time. The others are only counted."""
    points, urls_so_far = [], 0
    for run in reversed(runs):
        outcomes = run.count_outcomes()
        outcomes.pop("skipped", None)
        urls_so_far += sum(outcomes.values())
        if urls_so_far <= MAX_URLS_FOR_TREND:
            result = CrawlResult(run)
            points.append(_point(result, _audit_as(today, result), today))
        else:
            points.append(_counts(run, outcomes))
    return points[::-1]


def _counts(run: Run, outcomes: dict[str, int]) -> Point:
    broken = outcomes.get("http_error", 0) + outcomes.get("failed", 0)
    return {"began": run.began, "urls": sum(outcomes.values()), "broken": broken}


def _point(result: CrawlResult, audit: AuditResult, today: AuditResult) -> Point:
    severities = [finding.severity for finding in audit.before_baseline]
    is_partial = bool(result.gaps) or not result.totals.saw_everything
    caveats = {"partial": is_partial, "fewer checks": len(audit.rules) < len(today.rules)}
    caveat = ", ".join(words for words, holds in caveats.items() if holds)
    figures = {ERROR: severities.count(ERROR), WARNING: severities.count(WARNING), "caveat": caveat or None}
    return _counts(result.run, result.totals.outcomes) | figures
