"""Where each old URL should lead on the new site."""

from functools import cached_property

from sitemapper.migration.compared_crawl import ComparedCrawl, UrlState
from sitemapper.migration.features import MatchPage
from sitemapper.migration.matching import Match, match_pages
from sitemapper.model import urls


class Destinations:
    """Nothing is matched until it is asked, as most diffs of a site with itself lose no page."""

    def __init__(self, old: ComparedCrawl, new: ComparedCrawl, is_migration: bool) -> None:
        self._old, self._new, self._is_migration = old, new, is_migration
        self.has_text = all("content" in side.result.run.options.check for side in (old, new))

    def of(self, was: UrlState) -> Match | None:
        """An old redirect, alias or copy goes wherever the page that it stood for went."""
        page = self._original(self._old.at(was.final) or was)
        arrival = self.arrival(page)
        if self._old.is_home(page.url):
            home = arrival or self._new.at(self._new.home)
            return Match(home.url, "high") if home and home.works else None
        if (match := self._matches.get(page.url)) and (arrival or not self._new.is_home(match.url)):
            return match
        if arrival is None:
            return None
        # The site's own word is enough, unless it is a temporary redirect, as to a login page.
        now = self._new.find(self._old.key(page.url))
        return Match(arrival.url, "low" if now and now.is_temporary else "high")

    def closer_than_arrival(self, was: UrlState) -> Match | None:
        match, arrival = self.of(was), self.arrival(was)
        if not (match and arrival) or self._new.key(match.url) in (self._new.key(arrival.url), arrival.canonical):
            return None
        # An old redirect may have been pointed elsewhere on purpose, and a copy may have a copy to go to.
        return match if was.url in self._matches else None

    def arrival(self, was: UrlState) -> UrlState | None:
        """The working page at which the old URL ends now."""
        now = self._new.find(self._old.key(was.url))
        return self._new.at(now.final) if now and now.works and not self.is_sent_home(was, now) else None

    def is_sent_home(self, was: UrlState, now: UrlState) -> bool:
        is_redirect = self._is_migration and now.outcome == "redirect"
        return is_redirect and self._new.is_home(now.final) and not self._old.is_home(was.final)

    def _original(self, page: UrlState) -> UrlState:
        """Some sites name the home page as every page's canonical, or page 1 as page 2's."""
        named = self._old.find(page.canonical) if page.canonical else None
        if named is None or named.outcome != "ok" or named.title != page.title:
            return page
        is_same_path = urls.without_query(named.url) == urls.without_query(page.url)
        return named if is_same_path or not self._old.is_home(named.url) else page

    @cached_property
    def _matches(self) -> dict[str, Match]:
        old = [page for page in self._old.working_pages() if self._original(page) is page]
        reached = {page.url: arrival.url for page in old if (arrival := self.arrival(page))}
        # Only their paths are known of the URLs that a user's list adds.
        listed = [
            MatchPage(now.url)
            for key, now in self._new.pages.items()
            if now.works is False and not now.is_referred_to and not self._old.find(key)
        ]
        new = list(self._new.working_pages())
        return match_pages(self._pages(self._old, old) + listed, self._pages(self._new, new), reached)

    def _pages(self, side: ComparedCrawl, pages: list[UrlState]) -> list[MatchPage]:
        texts = side.result.fingerprints() if self.has_text else {}
        return [
            MatchPage(page.url, page.title or page.file_name, page.h1, texts.get(page.url), page.is_indexable)
            for page in pages
        ]
