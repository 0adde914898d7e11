"""Telling new findings from those in a baseline, though the site has since moved or is read from elsewhere."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache

from sitemapper.analysis.portable import portable
from sitemapper.analysis.result import CrawlResult
from sitemapper.audit.baseline import Baseline, Known, Sources
from sitemapper.audit.findings import Finding
from sitemapper.model import urls
from sitemapper.model.queued_url import Kind


def baseline_of(result: CrawlResult, findings: Iterable[Finding]) -> Baseline:
    run = result.run
    pages = sum(node.kind == Kind.PAGE and node.outcome == "ok" and node.is_html for node in result.graph.nodes)
    entries: dict[Known, Sources] = {}
    for finding in findings:
        # Then it comes from a template, and each new page would have it too.
        is_on_most = len(finding.sources) > max(pages / 2, 1)
        sources = None if is_on_most else frozenset(portable(run, source.url) for source in finding.sources)
        entries[finding.rule, portable(run, finding.url)] = sources
    return Baseline(entries, urls.local_part(run.options.base_url) if run.options.base_url else None)


class BaselineMatch:
    """`findings` are all of today's, the ignored ones too."""

    def __init__(self, result: CrawlResult, baseline: Baseline, findings: list[Finding]) -> None:
        self._result, self._run, self._baseline = result, result.run, baseline
        self._now = cache(self._find_now)
        today = {self._key(finding) for finding in findings}
        self._known: dict[Known, list[Sources]] = {}
        self.gone: list[Known] = []
        for entry, sources in baseline.entries.items():
            if key := next((key for key in self._keys_now(*entry) if key in today), None):
                self._known.setdefault(key, []).append(sources)
            else:
                self.gone.append(entry)

    def new_part(self, finding: Finding) -> Finding | None:
        """The finding with only the sources that are new, or None if all of it is known."""
        if (known := self._known.get(self._key(finding))) is None:
            return finding
        if None in known:
            return None
        pages = {now for sources in known for path in sources or () for now in self._now(path)}
        new = [source for source in finding.sources if portable(self._run, source.url) not in pages]
        return replace(finding, sources=new) if new else None

    def _key(self, finding: Finding) -> Known:
        return finding.rule, portable(self._run, finding.url)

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
        node = self._result.graph.get(urls.origin(self._run.start) + page)
        return portable(self._run, node.hops()[-1].url) + mark + fragment if node else None
