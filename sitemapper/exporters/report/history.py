"""What is fixed, new and still open since the file's crawl before, and the trend over all that it keeps."""

from dataclasses import dataclass

from sitemapper.analysis.portable import portable
from sitemapper.analysis.site_map import SiteMap
from sitemapper.audit.findings import Finding
from sitemapper.audit.registry import ERROR, WARNING, Subject
from sitemapper.audit.verdict import Verdict, judge
from sitemapper.store.run import Run

# Judging a crawl takes about as long as exporting it. So of those before the previous one, only so much is judged.
MOST_URLS_FOR_TREND = 40_000


@dataclass(frozen=True)
class History:
    trend: list[dict[str, object]]  # oldest first, and this crawl last
    open: set[tuple[str, str]]  # the rule and URL of each earlier finding that is still there
    fixed: list[Finding]
    unseen: list[Finding]  # gone, but where this crawl did not look

    def change_of(self, finding: Finding) -> str:
        return "open" if (finding.rule, finding.url) in self.open else "new"


def whole_url(url: str, verdict: Verdict) -> str:
    """A folder's findings name its own URLs by their paths."""
    return verdict.origin + url if url.startswith("/") and not url.startswith("//") else url


def compare_with_earlier(site_map: SiteMap, verdict: Verdict) -> History | None:
    """Earlier crawls are judged by today's rules, so that like is compared with like."""
    if not (runs := site_map.run.earlier_runs()):
        return None
    *older, previous = runs
    has_time = len(older) * site_map.totals.requested <= MOST_URLS_FOR_TREND
    trend = [_judged(run, verdict)[0] if has_time else _point(run, run.count_outcomes()) for run in older]
    point, earlier = _judged(previous, verdict)
    trend += [point, _point(site_map.run, site_map.totals.outcomes) | _figures(site_map, verdict, verdict)]

    history, today = History(trend, set(), [], []), verdict.known.entries
    for finding in earlier:
        if (finding.rule, portable(previous, finding.url)) in today:
            history.open.add((finding.rule, finding.url))
        else:
            (history.fixed if _was_checked_again(finding, site_map, verdict) else history.unseen).append(finding)
    return history


def _judged(run: Run, today: Verdict) -> tuple[dict[str, object], list[Finding]]:
    site_map = SiteMap(run)
    verdict = judge(site_map, today.rules.values(), ignored=today.ignored, most_placed=0)
    return _point(run, site_map.totals.outcomes) | _figures(site_map, verdict, today), verdict.findings


def _point(run: Run, outcomes: dict[str, int]) -> dict[str, object]:
    broken = outcomes.get("http_error", 0) + outcomes.get("failed", 0)
    return {"began": run.began, "urls": sum(outcomes.values()), "broken": broken}


def _figures(site_map: SiteMap, verdict: Verdict, today: Verdict) -> dict[str, object]:
    severities = [verdict.rules[rule].severity for rule, _ in verdict.known.entries]  # with those that a baseline hides
    caveats = {"partial": not site_map.totals.saw_everything, "fewer checks": len(verdict.rules) < len(today.rules)}
    caveat = ", ".join(words for words, holds in caveats.items() if holds)
    return {ERROR: severities.count(ERROR), WARNING: severities.count(WARNING), "caveat": caveat or None}


def _was_checked_again(finding: Finding, site_map: SiteMap, verdict: Verdict) -> bool:
    """A fault is not fixed by a page that went unread, or by a limit that kept the crawl from it."""
    saw_everything = site_map.totals.saw_everything

    def is_settled(url: str) -> bool:
        node = site_map.graph.get(whole_url(url, verdict))
        if node is None:
            return saw_everything
        return node.outcome in ("ok", "redirect") or node.status in (404, 410)

    if verdict.rules[finding.rule].subject is Subject.SITE and not saw_everything:
        return False
    target = site_map.graph.get(whole_url(finding.url, verdict).partition("#")[0])
    is_left_unread = target is not None and target.outcome in (None, "skipped") and target.url in site_map.run.scope
    places = [source.url for source in finding.sources] or [finding.url]
    return not is_left_unread and all(map(is_settled, places))
