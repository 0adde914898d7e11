"""Today's findings beside earlier ones, for baselines and the history alike. The site may have moved since."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import cache

from sitemapper.analysis.gaps import Seen
from sitemapper.analysis.graph import Node
from sitemapper.analysis.portable import portable
from sitemapper.analysis.result import CrawlResult
from sitemapper.audit.baseline import Baseline, Known, Sources
from sitemapper.audit.findings import Finding
from sitemapper.audit.registry import AuditRule, Spoils, Subject
from sitemapper.model import urls
from sitemapper.model.queued_url import Kind
from sitemapper.store.run import Run

# Their findings also end when a page that stays hidden has lost its clicks, or was hidden in the crawl before too.
_OF_LEAVING_SEARCH = ("lost-traffic", "left-index")


def key_of(run: Run, finding: Finding) -> Known:
    return finding.rule, portable(run, finding.url)


def sources_of(run: Run, finding: Finding) -> frozenset[str]:
    return frozenset(portable(run, source.url) for source in finding.sources)


def baseline_of(result: CrawlResult, findings: Iterable[Finding]) -> Baseline:
    run = result.run
    pages = sum(node.kind == Kind.PAGE and node.outcome == "ok" and node.is_html for node in result.graph.nodes)
    entries: dict[Known, Sources] = {}
    for finding in findings:
        # Then it comes from a template, and each new page would have it too.
        is_on_most = len(finding.sources) > max(pages / 2, 1)
        entries[key_of(run, finding)] = None if is_on_most else sources_of(run, finding)
    return Baseline(entries, urls.local_part(run.options.base_url) if run.options.base_url else None)


def _is_hidden_from(rule: AuditRule, page: Node) -> bool:
    """A rule on how a page does in search says nothing of one that is out of it. A canonical mends a duplicate."""
    is_out = page.is_blocked or (page.is_html and not page.is_indexable)
    is_on_search = rule.spoils is Spoils.URL and not rule.in_check
    return is_out and is_on_search and (page.original is None or rule.name in _OF_LEAVING_SEARCH)


class Comparison:
    """`today` are the keys of today's findings. Each earlier one is `open`, or else `gone`, which may mean fixed."""

    def __init__(self, result: CrawlResult, earlier: Baseline, today: Collection[Known]) -> None:
        self._result, self._run, self._baseline = result, result.run, earlier
        landed = [hop.url for hop in self._run.start_hops()[-1:]]
        self._origins = list(dict.fromkeys(map(urls.origin, [*landed, self._run.start])))
        self._now = cache(self._find_now)
        self.open: dict[Known, list[Sources]] = {}  # by today's key
        self.gone: list[Known] = []
        for entry, sources in earlier.entries.items():
            if key := next((key for key in self._keys_now(*entry) if key in today), None):
                self.open.setdefault(key, []).append(sources)
            else:
                self.gone.append(entry)

    def new_part(self, finding: Finding) -> Finding | None:
        """The finding with only the sources that are new, or None if all of it is known."""
        if (known := self.open.get(key_of(self._run, finding))) is None:
            return finding
        if None in known:
            return None
        pages = {now for sources in known for path in sources or () for now in self._now(path)}
        new = [source for source in finding.sources if portable(self._run, source.url) not in pages]
        return replace(finding, sources=new) if new else None

    def is_fixed(self, rule: AuditRule, url: str, sources: Sources) -> bool:
        """Of a finding that is gone: whether each page that held it was read again, or was seen to be gone."""
        if (sources is None or rule.subject is Subject.SITE) and not self._saw_everything():
            return False
        page = url.partition("#")[0]
        holders = {page} if sources == frozenset() else sources or ()
        target = self._result.graph.get(self._whole(page))
        last = target.hops()[-1] if target else None
        if last and _is_hidden_from(rule, last):
            return False
        is_still_linked = target and page not in holders and (target.inlinks or target.kind != Kind.PAGE)
        if is_still_linked and self._seen(page) is not Seen.READ:
            return False  # the link fails in another way now, or was not tried
        others = (holder for holder in holders if holder != page)
        if any(self._result.gaps.is_diverted(self._whole(holder)) for holder in others):
            return False
        return all(self._seen(holder) in (Seen.READ, Seen.GONE) for holder in holders)

    def has_lost_sources(self, today: Baseline) -> bool:
        """Whether a finding that is still open lacks a source that was not read again."""
        for key, known in self.open.items():
            if (now := today.entries.get(key)) is not None:
                before = {path for sources in known for path in sources or ()}
                was_on_most = None in known and self._result.gaps.cut
                if was_on_most or any(self._seen(path) is Seen.NOTHING for path in before - now):
                    return True
        return False

    def _saw_everything(self) -> bool:
        return self._result.totals.saw_everything and not self._result.gaps.refused

    def _seen(self, path: str) -> Seen:
        return self._result.gaps.seen(self._whole(path))

    def _whole(self, path: str) -> str:
        if not path.startswith("/") or path.startswith("//"):
            return path
        spellings = [origin + each for origin in self._origins for each in reversed(self._rebased(path))]
        return next(filter(self._result.graph.get, spellings), spellings[0])

    def _keys_now(self, rule: str, url: str) -> list[Known]:
        keys = [(rule, now) for now in self._now(url)]
        if self._run.options.base_url and url.startswith(urls.WEB_SCHEMES) and url in self._run.scope:
            # Where a folder's address was unknown, links to it were external.
            keys.append(("broken-link" if rule == "broken-external" else rule, portable(self._run, url)))
        return keys

    def _find_now(self, url: str) -> list[str]:
        """The portable URLs that one of the baseline's may have today, the likeliest first."""
        if not url.startswith("/"):
            return [url]
        paths = list(dict.fromkeys(self._rebased(url)))
        return paths + [moved for path in paths if (moved := self._moved(path))]

    def _rebased(self, path: str) -> list[str]:
        base_url = self._run.options.base_url
        now = urls.local_part(base_url or urls.folder(self._run.start))
        # Version 1 named a folder's files from the folder, whatever it was built for.
        then = "/" if base_url and self._baseline.version == 1 else self._baseline.folder_base
        return [path, now + path.removeprefix(then)] if then and path.startswith(then) else [path]

    def _moved(self, path: str) -> str | None:
        page, mark, fragment = path.partition("#")
        node = next(filter(None, (self._result.graph.get(origin + page) for origin in self._origins)), None)
        return portable(self._run, node.hops()[-1].url) + mark + fragment if node else None
