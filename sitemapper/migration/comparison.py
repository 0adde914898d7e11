"""What changed between two crawls."""

from collections.abc import Mapping
from typing import Any

from sitemapper.analysis.result import CrawlResult
from sitemapper.migration.compared_crawl import ComparedCrawl, UrlState
from sitemapper.migration.destinations import Destinations
from sitemapper.migration.old_urls import clicks_by_address
from sitemapper.model import urls

SECTIONS = ("added", "removed", "moved", "broken", "fixed", "changed")

Entry = dict[str, Any]


class Diff:
    """docs/migrations.md defines the sections. Each lists what matters most first.

    All that it needs is read as it is made, so the crawl files may then be closed.
    """

    def __init__(self, old: CrawlResult, new: CrawlResult, clicks: Mapping[str, float] | None = None) -> None:
        """`clicks` replace those that the crawls were given."""
        self.is_migration = new.run.options.asked_old_paths
        by_path = self.is_migration or urls.origin(old.run.start) != urls.origin(new.run.start)
        self.old, self.new = ComparedCrawl(old, new, by_path), ComparedCrawl(new, old, by_path)
        self.destinations = Destinations(self.old, self.new, self.is_migration)
        self.clicks = clicks_by_address(clicks or new.run.weights() or old.run.weights(), old.run, new.run)
        self.sections: dict[str, list[Entry]] = {name: [] for name in SECTIONS}
        self.lost: list[UrlState] = []  # old URLs that worked, and are now removed or broken
        self.redirected: list[UrlState] = []  # old URLs that the new site redirects
        self.listed: list[UrlState] = []  # URLs that fail, and that only a user's list knows
        self.unreached: list[str] = []  # pages that worked, and that the new crawl did not judge
        self.not_asked_for: list[str] = []  # removed pages that may well work or redirect
        self.unproven: list[str] = []  # moved pages whose destination was not read
        self.moved_in_page: list[str] = []  # by a meta refresh or a script, on any hop
        # A page that has always failed hides nothing that the old crawl saw.
        self.may_lack_pages = not self.new.saw_everything or any(
            url in new.gaps.refused or self._worked_before(url) for url in new.gaps.unread
        )
        self._compare()

    @property
    def has_problems(self) -> bool:
        return any(entry.get("problems") for name in ("moved", "changed") for entry in self.sections[name])

    @property
    def is_proven(self) -> bool:
        is_all_read = self.old.saw_everything and self.new.saw_everything and not (self.unreached or self.unproven)
        is_sound = not (self.lost or self.listed or self.moved_in_page or self.has_problems)
        return self.is_migration and is_all_read and is_sound

    def _worked_before(self, url: str) -> bool:
        was, now = self.old.find(self.new.key(url)), self.new.at(url)
        is_new_failure = was is None and now is not None and now.works is False and self.is_migration
        return is_new_failure or bool(was and was.works)

    def _compare(self) -> None:
        accounted_for: set[str] = set()  # URLs of the new crawl
        aliases = self.old.aliases if self.is_migration else {}
        for key, was in (aliases | self.old.pages).items():
            if was.outcome == "skipped":
                continue
            now = self.new.find(key)
            if now:
                accounted_for |= {now.url, now.final} if was.outcome == "ok" else {now.url}
            if now and self._is_same_soft_404(was, now):
                continue
            if was.works or (self.is_migration and self.old.leaves_the_site(was)):
                self._compare_page(was, now)
            elif was.works is False and now and now.works:
                self._note("fixed", now.url, now, detail=f"was {was.problem}")
        passed_through = {node.redirect.url for node in self.new.result.graph.nodes if node.redirect}
        for key, now in self.new.pages.items():
            if now.url in accounted_for or self.old.find(key):
                continue
            if now.works is False and now.outcome != "redirect":
                self._compare_newcomer(now)
            elif now.outcome == "ok":
                self._note("added", now.url, now)
            elif self.is_migration and now.works and not (now.is_referred_to or now.url in passed_through):
                self._compare_listed_redirect(now)
        for entries in self.sections.values():
            entries.sort(key=lambda entry: (-entry.get("clicks", 0), -(entry["link_score"] or 0), entry["url"]))

    def _is_same_soft_404(self, was: UrlState, now: UrlState) -> bool:
        """Where only one crawl looked for them, the other took the same error page for a working one."""
        before, after = self.old.at(was.final), self.new.at(now.final)
        if was.is_soft_404 == now.is_soft_404 or not (before and after and before.outcome == after.outcome == "ok"):
            return False
        has_same_names = bool(before.title) and (before.title, before.h1) == (after.title, after.h1)
        return has_same_names or before.digest == after.digest

    def _compare_page(self, was: UrlState, now: UrlState | None) -> None:
        if now is None or now.outcome == "skipped" or now.url in self.new.result.gaps.refused:
            self._compare_absence(was, was_skipped=now is not None)
        elif now.works is False:
            if self.is_migration and not now.is_referred_to:
                self._lose("removed", was.url, was, now.problem)
            else:
                self._lose("broken", now.url, was, now.problem)
        elif self.destinations.is_sent_home(was, now):
            self._lose("removed", was.url, was, "redirects to the home page")
        elif now.outcome == "redirect":
            self._compare_move(was, now)
        elif was.outcome == "ok" and not was.is_only_listed:
            self._compare_in_place(was, now)

    def _compare_newcomer(self, now: UrlState) -> None:
        if now.is_referred_to:
            self._note("broken", now.url, now, detail=f"{now.problem} (a new URL)", suggestion=None, confidence=None)
        else:
            self._lose_listed(now, now.problem)

    def _compare_listed_redirect(self, now: UrlState) -> None:
        """Only a user's list knows it, so it is taken for a page that was indexable."""
        if not (path := self.new.key(now.url)).startswith("/"):
            return
        url = urls.origin(self.old.home) + path
        was = now._replace(url=url, final=url, outcome="ok", statuses=(), is_indexable=True, title=None)
        if self.destinations.is_sent_home(was, now):
            self._lose_listed(now, "redirects to the home page")
        else:
            self._compare_move(was, now)

    def _lose_listed(self, now: UrlState, problem: str) -> None:
        self.listed.append(now)
        self._note("broken", now.url, now, detail=f"{problem} (not in the old crawl)", **self._suggestion(now))

    def _compare_absence(self, was: UrlState, was_skipped: bool) -> None:
        if was.outcome != "ok":
            return  # a redirect that nothing links to any more is no loss
        # A saved migration may have asked for the paths of another crawl than this old one.
        is_out_of_reach = self.is_migration and not self.new.overlooked(self.old.key(was.url))
        if was_skipped or is_out_of_reach or self.may_lack_pages:
            self.unreached.append(self.shown(was.url))
        else:
            self.not_asked_for.append(self.shown(was.url))
            self._lose("removed", was.url, was, "nothing links to it any more, so it was not asked for")

    def _compare_move(self, was: UrlState, now: UrlState) -> None:
        """An old redirect is listed only for what is worse than it was."""
        self.redirected.append(was)
        page, arrival = self.old.at(was.final) or was, self.new.at(now.final)
        closer = self.destinations.closer_than_arrival(was)
        faults = {
            "temporary": now.is_temporary and not was.is_temporary,
            "chain": len(now.statuses) > max(1, len(was.statuses)),
            "not-indexable": page.is_indexable and arrival is not None and _is_hidden(arrival),
            "unlike": closer is not None,
        }
        problems = [name for name, is_so in faults.items() if is_so]
        if was.outcome == "ok" and now.works is None:
            self.unproven.append(self.shown(was.url))
        if was.outcome == "ok" and any(status < 300 for status in now.statuses):
            self.moved_in_page.append(self.shown(was.url))
        if was.outcome == "ok" or (problems and self.is_migration):
            is_read = arrival and arrival.outcome == "ok" and self.old.at(was.final) and not page.is_only_listed
            changes = self._changes(page, arrival) if arrival and is_read else {}
            facts = {"status": now.statuses[0], "hops": len(now.statuses), "changes": changes, "problems": problems}
            self._note("moved", was.url, was, to=now.final, **facts, **(self._suggestion(was) if closer else {}))

    def _compare_in_place(self, was: UrlState, now: UrlState) -> None:
        names = ["title", "canonical", "noindex"]
        if self.old.saw_everything and self.new.saw_everything:
            names.append("depth")
        pairs = {name: {"old": getattr(was, name), "new": getattr(now, name)} for name in names}
        if changes := {name: pair for name, pair in pairs.items() if pair["old"] != pair["new"]}:
            closer = self.destinations.closer_than_arrival(was) if "title" in changes else None
            problems = ["not-indexable"] * (was.is_indexable and _is_hidden(now)) + ["unlike"] * bool(closer)
            self._note(
                "changed", now.url, was, changes=changes, problems=problems, **(self._suggestion(was) if closer else {})
            )

    def _changes(self, was: UrlState, now: UrlState) -> dict[str, dict[str, Any]]:
        """A canonical that names the page itself is bound to change in a move."""
        pairs: dict[str, tuple[Any, Any]] = {"title": (was.title, now.title)}
        if was.canonical not in (None, self.old.key(was.url)) or now.canonical not in (None, self.new.key(now.url)):
            pairs["canonical"] = (was.canonical, now.canonical)
        pairs["noindex"] = (was.noindex, now.noindex)
        return {name: {"old": old, "new": new} for name, (old, new) in pairs.items() if old != new}

    def _lose(self, section: str, url: str, was: UrlState, detail: str) -> None:
        self.lost.append(was)
        if self.old.leaves_the_site(was):
            detail += f"; it redirected to {was.final}"
        self._note(section, url, was, detail=detail, **self._suggestion(was))

    def _suggestion(self, was: UrlState) -> dict[str, str | None]:
        match = self.destinations.of(was)
        page = match and self.new.at(match.url)
        if match and page and page.is_indexable:
            return {"suggestion": match.url, "confidence": match.confidence}
        return {"suggestion": None, "confidence": None}

    def _note(self, section: str, url: str, ranked_by: UrlState, **facts: Any) -> None:
        entry = {"url": url, **facts, "link_score": ranked_by.link_score}
        if self.clicks:
            entry["clicks"] = self.clicks.get(self.new.address(self.old.address(url)), 0)
        entry |= {name: self.shown(entry[name]) for name in ("url", "to", "suggestion") if entry.get(name)}
        self.sections[section].append(entry)

    def shown(self, url: str) -> str:
        return self.new.shown(self.old.shown(url))


def _is_hidden(page: UrlState) -> bool:
    return not page.is_indexable if page.outcome == "ok" else page.is_blocked
