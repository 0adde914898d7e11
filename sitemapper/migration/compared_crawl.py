"""One of the two crawls that are compared: what happened at each of its URLs."""

from collections.abc import Iterator
from functools import cache, cached_property, partial
from typing import NamedTuple

from sitemapper.analysis.page import Page
from sitemapper.analysis.portable import portable
from sitemapper.analysis.result import CrawlResult
from sitemapper.analysis.soft_404 import find_soft_404s
from sitemapper.inputs.folder.base_url import NOWHERE
from sitemapper.model import urls


class UrlState(NamedTuple):
    url: str
    outcome: str  # a record's, or "alias" for another spelling of the page `final`
    works: bool | None  # at the end of its redirects; None where the crawl did not find out
    final: str
    problem: str
    statuses: tuple[int, ...]  # of the redirects on the way to `final`
    is_soft_404: bool  # at the end of its redirects
    is_referred_to: bool
    is_indexable: bool
    is_blocked: bool  # by robots.txt
    link_score: int | None
    title: str | None
    h1: str | None
    digest: str | None
    size: int | None
    file_name: str | None  # in place of a title, for what is not HTML
    canonical: str | None  # as a key
    noindex: bool
    depth: int | None

    @property
    def is_only_listed(self) -> bool:
        """A sitemap or a list says that it worked, and nothing of what it held."""
        return self.outcome == "ok" and self.size is None and self.digest is None and self.title is None

    @property
    def is_temporary(self) -> bool:
        return any(status in (302, 303, 307) for status in self.statuses)


class ComparedCrawl:
    """A URL's key is what names it in both crawls: itself, or with `by_path` its path and query."""

    def __init__(self, result: CrawlResult, other: CrawlResult, by_path: bool) -> None:
        self.result, self._other, self._by_path = result, other, by_path
        self.address = cache(partial(portable, result.run, beside=other.run))
        hops = result.run.start_hops()
        self.home = hops[-1].url if hops else result.run.start
        self._home_keys = {urls.lookalike_key(url) for url in (self.home, urls.origin(self.home) + "/")}
        self.saw_everything = result.totals.saw_everything
        self.pages: dict[str, UrlState] = {}
        self.aliases: dict[str, UrlState] = {}
        for page in result.pages(skipped=True):
            if page.record.kind == "page":
                seen, key = self._summarize(page), self.key(page.record.url)
                # By path, the http and www spellings that redirect to a page share its key.
                if key not in self.pages or (seen.outcome == "ok" and self.pages[key].outcome != "ok"):
                    self.pages[key] = seen
                for alias in page.record.aliases:
                    self.aliases[self.key(alias)] = seen._replace(url=alias, outcome="alias")

    def key(self, url: str) -> str:
        return self.address(url) if self._by_path else url

    def shown(self, url: str) -> str:
        """A folder's pages are named by their paths, and so are those of a list of paths."""
        return self.address(url) if self.result.run.options.folder or self.home == NOWHERE else url

    def find(self, key: str) -> UrlState | None:
        """For an alias, the page that it spells."""
        if key in self.pages or key not in self.aliases:
            return self.pages.get(key)
        return self.at(self.aliases[key].final)

    def at(self, url: str) -> UrlState | None:
        return self.pages.get(self.key(url))

    def working_pages(self) -> Iterator[UrlState]:
        return (seen for seen in self.pages.values() if seen.outcome == "ok" and seen.works)

    def leaves_the_site(self, seen: UrlState) -> bool:
        return seen.outcome == "redirect" and seen.final not in self.result.run.scope

    def overlooked(self, key: str) -> bool:
        """Whether a crawl that was free to ask for that path never heard of it."""
        run = self.result.run
        spellings = [urls.origin(url) + key for url in (run.start, self.home)] if key.startswith("/") else []
        is_free = any(url in run.scope and run.scope.normalize(url) == url for url in spellings)
        return is_free and not any(map(self.result.graph.get, spellings))

    def is_home(self, url: str) -> bool:
        return urls.lookalike_key(url) in self._home_keys

    @cached_property
    def _soft_404s(self) -> dict[str, str]:
        """Between two plain crawls, both must have looked, or a page would seem to break or be fixed."""
        if "soft-404" not in self._other.run.options.check and not self.result.run.options.asked_old_paths:
            return {}
        return {node.url: why for node, why in find_soft_404s(self.result) if node.outcome == "ok"}

    def _summarize(self, page: Page) -> UrlState:
        record, hops = page.record, page.node.hops()
        last = hops[-1]
        end = page if last is page.node else self.result.page(last.url) or page
        works, problem = None, ""
        if self.result.never_ends(page.node):
            works, problem = False, "redirect loop"
        elif last.url in self._soft_404s:
            works, problem = False, self._soft_404s[last.url]
        elif last.outcome not in (None, "skipped", "redirect") and last.url not in self.result.gaps.refused:
            works, problem = not last.is_broken, end.facts.describe()
        # A staging site often names production's copy of each page as its canonical.
        names_itself = record.canonical and portable(self._other.run, record.canonical) == self.address(record.url)
        return UrlState(
            url=record.url,
            outcome=record.outcome,
            works=works,
            final=end.record.redirect_to or end.record.url,
            problem=problem,
            statuses=tuple(hop.status or 0 for hop in hops if hop.outcome == "redirect"),
            is_soft_404=last.url in self._soft_404s,
            is_referred_to=bool(record.inlinks or record.in_sitemap or record.depth is not None),
            is_indexable=record.indexability == "indexable"
            or bool(record.indexability == "canonicalised" and names_itself),
            is_blocked=record.indexability == "robots",
            link_score=record.link_score,
            title=record.title,
            h1=record.h1,
            digest=page.facts.digest,
            size=page.facts.size,
            file_name=None if page.facts.is_html else _file_name(page),
            canonical=record.canonical and self.key(record.canonical),
            noindex=record.noindex,
            depth=record.depth,
        )


def _file_name(page: Page) -> str | None:
    """Its digest, or for a file too large to be read its name and size."""
    if page.facts.digest:
        return f"file {page.facts.digest}"
    return f"{page.url.rpartition('/')[2]} {page.facts.size}" if page.facts.size else None
