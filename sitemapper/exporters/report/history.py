"""What is fixed, new and still open since the file's crawl before, and the trend over all that it keeps."""

from dataclasses import dataclass, field

from sitemapper.analysis.graph import Node
from sitemapper.analysis.portable import portable
from sitemapper.analysis.result import CrawlResult
from sitemapper.audit.baseline import Known
from sitemapper.audit.findings import Finding
from sitemapper.audit.registry import ERROR, WARNING, Subject
from sitemapper.audit.result import AuditResult, run_audit
from sitemapper.model import urls
from sitemapper.store.run import Run

# Judging a crawl takes about as long as exporting it. So of those before the previous one, only so much is judged.
MAX_URLS_FOR_TREND = 40_000

Point = dict[str, object]


@dataclass(frozen=True)
class History:
    run: Run
    trend: list[Point]  # oldest first, and this crawl last
    open: set[Known] = field(default_factory=set)  # the earlier findings that are still there
    fixed: list[Finding] = field(default_factory=list)
    unseen: list[Finding] = field(default_factory=list)  # gone, but where this crawl could not tell

    def change_of(self, finding: Finding) -> str:
        return "open" if _key(self.run, finding) in self.open else "new"

    def hidden_by_baseline(self, audit: AuditResult) -> dict[str, int]:
        hidden = audit.known.entries.keys() - {_key(self.run, finding) for finding in audit.findings}
        return {"new": len(hidden - self.open), "open": len(hidden & self.open)}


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
    earlier = _judge_as(audit, before)
    history = History(result.run, [*trend, _point(before, earlier, audit), _point(result, audit, audit)])
    recheck = _Recheck(before, result)
    for finding in earlier.findings:
        if (key := _key(previous, finding)) in audit.known.entries:
            history.open.add(key)
        elif recheck.shows_fixed(finding, audit.rules[finding.rule].subject):
            history.fixed.append(finding)
        else:
            history.unseen.append(finding)
    return history


def _key(run: Run, finding: Finding) -> Known:
    return finding.rule, portable(run, finding.url)


def _judge_as(today: AuditResult, result: CrawlResult) -> AuditResult:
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
            points.append(_point(result, _judge_as(today, result), today))
        else:
            points.append(_counts(run, outcomes))
    return points[::-1]


def _counts(run: Run, outcomes: dict[str, int]) -> Point:
    broken = outcomes.get("http_error", 0) + outcomes.get("failed", 0)
    return {"began": run.began, "urls": sum(outcomes.values()), "broken": broken}


def _point(result: CrawlResult, audit: AuditResult, today: AuditResult) -> Point:
    severities = [audit.rules[rule].severity for rule, _ in audit.known.entries]  # with those that a baseline hides
    caveats = {"partial": not result.totals.saw_everything, "fewer checks": len(audit.rules) < len(today.rules)}
    caveat = ", ".join(words for words, holds in caveats.items() if holds)
    figures = {ERROR: severities.count(ERROR), WARNING: severities.count(WARNING), "caveat": caveat or None}
    return _counts(result.run, result.totals.outcomes) | figures


class _Recheck:
    """A fault is not fixed by a page that went unread, or by whatever kept the crawl from that page."""

    def __init__(self, before: CrawlResult, today: CrawlResult) -> None:
        self._before, self._today = before, today
        holders = (self._node(node.url) for node in before.graph.nodes if node.is_html and node.outcome == "ok")
        lost_a_way = any(node and not (_works(node) or _is_deleted(node)) for node in holders)
        self._saw_everything = today.totals.saw_everything and not lost_a_way

    def shows_fixed(self, finding: Finding, subject: Subject) -> bool:
        if subject is Subject.SITE and not self._saw_everything:
            return False
        places = {source.url for source in finding.sources} or {finding.url}
        if places != {finding.url}:
            target = self._node(finding.url) or self._node(finding.url.partition("#")[0])
            if target and not _works(target):  # the link fails in another way now, or was not tried
                return False
        return all(map(self._is_settled, places))

    def _is_settled(self, url: str) -> bool:
        if node := self._node(url):
            return _works(node) or _is_deleted(node)
        return self._saw_everything and self._url_today(url) in self._today.run.scope

    def _node(self, url: str) -> Node | None:
        return self._today.graph.get(url) or self._today.graph.get(self._url_today(url))

    def _url_today(self, url: str) -> str:
        return whole_url(portable(self._before.run, url), urls.origin(self._today.run.start))


def _works(node: Node) -> bool:
    last = node.hops()[-1]
    return last.outcome == "ok" or (last.outcome == "redirect" and last.redirect is None)  # to another site


def _is_deleted(node: Node) -> bool:
    return node.hops()[-1].status in (404, 410)
