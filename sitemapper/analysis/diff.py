"""What changed between two crawls."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from sitemapper import urls
from sitemapper.analysis.page import Page
from sitemapper.analysis.portable import portable
from sitemapper.analysis.site_map import SiteMap
from sitemapper.analysis.suggest import Suggester
from sitemapper.entries import Kind

SECTIONS = ("added", "removed", "moved", "broken", "fixed", "changed")


class _Page(NamedTuple):
    url: str
    outcome: str
    works: bool | None  # at the end of its redirects; None where the crawl did not find out
    final: str
    problem: str
    is_referred_to: bool
    title: str | None
    canonical: str | None
    noindex: bool
    depth: int | None


@dataclass
class Diff:
    sections: dict[str, list[dict[str, Any]]] = field(default_factory=lambda: {name: [] for name in SECTIONS})
    unreached: list[str] = field(default_factory=list)  # pages that worked, and that the new crawl did not judge
    complete: bool = True
    has_regressions: bool = False


class _Side:
    def __init__(self, site_map: SiteMap, by_path: bool) -> None:
        self._map, self._by_path = site_map, by_path
        hops = site_map.run.start_hops()
        self.home = hops[-1].url if hops else site_map.run.start
        self.saw_everything = site_map.totals.saw_everything
        self.pages: dict[str, _Page] = {}
        self._aliases: dict[str, _Page] = {}
        for found in site_map.pages(skipped=True):
            if found.record.kind == "page":
                page, key = self._summarize(found), self.key(found.url)
                # By path, the http and www spellings that redirect to a page share its key.
                if key not in self.pages or (page.outcome == "ok" and self.pages[key].outcome != "ok"):
                    self.pages[key] = page
                self._aliases |= {self.key(alias): page for alias in found.record.aliases}

    def key(self, url: str) -> str:
        return portable(self._map.run, url) if self._by_path else url

    def shown(self, url: str) -> str:
        """A folder's loopback origin means nothing once the run is over."""
        return portable(self._map.run, url) if self._map.run.plan.folder else url

    def find(self, key: str) -> _Page | None:
        return self.pages.get(key) or self._aliases.get(key)

    def _summarize(self, page: Page) -> _Page:
        record, node = page.record, page.node
        works, final, problem = None, record.url, ""
        if node.outcome:
            last = node.hops()[-1]
            end = page if last is node else self._map.page(last.url) or page
            final = end.record.redirect_to or end.url
            if self._map.never_ends(node):
                works, problem = False, "redirect loop"
            elif last.outcome not in (None, "skipped"):
                works, problem = not last.is_broken, end.facts.describe()
        referred = bool(record.inlinks or record.in_sitemap or record.depth is not None)
        canonical = record.canonical and self.key(record.canonical)
        return _Page(
            record.url,
            record.outcome,
            works,
            final,
            problem,
            referred,
            record.title,
            canonical,
            record.noindex,
            record.depth,
        )


def old_paths(old_map: SiteMap) -> list[str]:
    """What to ask of the new site in a migration, as hrefs."""
    answered = (node for node in old_map.graph.nodes if node.kind == Kind.PAGE and node.outcome in ("ok", "redirect"))
    paths = {portable(old_map.run, node.url) for node in answered}
    # The dot keeps a path that begins with two slashes from being read as a host.
    return sorted(f"/.{path}" if path.startswith("/") else path for path in paths)


def compare(old_map: SiteMap, new_map: SiteMap) -> Diff:
    migration = new_map.run.plan.asked_old_paths
    by_path = migration or urls.origin(old_map.run.start) != urls.origin(new_map.run.start)
    return _Comparison(_Side(old_map, by_path), _Side(new_map, by_path), migration).run()


class _Comparison:
    def __init__(self, old: _Side, new: _Side, migration: bool) -> None:
        self._old, self._new, self._migration = old, new, migration
        self._diff = Diff(complete=new.saw_everything)
        self._accounted_for: set[str] = set()  # URLs of the new crawl
        working = (page for page in new.pages.values() if page.outcome == "ok" and page.url != new.home)
        self._suggester = Suggester((page.url, page.title) for page in working) if migration else None

    def run(self) -> Diff:
        for key, was in self._old.pages.items():
            if was.outcome == "skipped":
                continue
            now = self._new.find(key)
            if now:
                self._accounted_for |= {now.url, now.final} if was.outcome == "ok" else {now.url}
            if was.works:
                self._judge(was, now)
            elif was.works is False and now and now.works:
                self._note("fixed", now.url, detail=f"was {was.problem}")
        for key, now in self._new.pages.items():
            if now.url in self._accounted_for or self._old.find(key):
                continue
            if now.outcome == "ok":
                self._note("added", now.url)
            elif now.works is False and now.outcome != "redirect":
                self._note("broken", now.url, detail=f"{now.problem} (a new URL)")
        for entries in self._diff.sections.values():
            entries.sort(key=lambda entry: entry["url"])
        return self._diff

    def _judge(self, was: _Page, now: _Page | None) -> None:
        if now is None or now.outcome == "skipped":
            if was.outcome != "ok":
                return  # a redirect that nothing links to any more is no loss
            if now is None and self._new.saw_everything and not self._migration:
                self._lose(was, "nothing links to it any more")
            else:
                self._diff.unreached.append(self._shown(was.url))
        elif now.works is False:
            if self._migration and not now.is_referred_to:
                self._lose(was, now.problem)
            else:
                self._diff.has_regressions = True
                self._note("broken", now.url, detail=now.problem, **self._suggestion(was))
        elif now.outcome == "redirect":
            if self._migration and self._is_sent_home(was, now):
                self._lose(was, "redirects to the home page")
            elif was.outcome == "ok":
                self._note("moved", was.url, to=now.final)
        elif was.outcome == "ok":
            self._compare_facts(was, now)

    def _is_sent_home(self, was: _Page, now: _Page) -> bool:
        def is_home(url: str, side: _Side) -> bool:
            homes = (side.home, urls.origin(side.home) + "/")
            return urls.lookalike_key(url) in map(urls.lookalike_key, homes)

        return is_home(now.final, self._new) and not is_home(was.final, self._old)

    def _compare_facts(self, was: _Page, now: _Page) -> None:
        names = ["title", "canonical", "noindex"]
        if self._old.saw_everything and self._new.saw_everything:
            names.append("depth")
        pairs = {name: {"old": getattr(was, name), "new": getattr(now, name)} for name in names}
        if changes := {name: pair for name, pair in pairs.items() if pair["old"] != pair["new"]}:
            self._note("changed", now.url, changes=changes)

    def _lose(self, was: _Page, detail: str) -> None:
        self._diff.has_regressions = True
        self._note("removed", was.url, detail=detail, **self._suggestion(was))

    def _suggestion(self, was: _Page) -> dict[str, str | None]:
        page = self._old.find(self._old.key(was.final)) or was
        return {"suggestion": self._suggester.best(page.url, page.title)} if self._suggester else {}

    def _note(self, section: str, url: str, **facts: Any) -> None:
        entry = {"url": url, **facts}
        entry |= {name: self._shown(entry[name]) for name in ("url", "to", "suggestion") if entry.get(name)}
        self._diff.sections[section].append(entry)

    def _shown(self, url: str) -> str:
        return self._new.shown(self._old.shown(url))
