"""Pages that were read with the session, and can be asked for again to see whether it still holds."""

from itertools import islice
from typing import NamedTuple

from sitemapper.extract.unsafe import logs_out
from sitemapper.middlewares.session.state import SessionState, is_login_url
from sitemapper.model import urls
from sitemapper.model.queued_url import Kind
from sitemapper.store.run import Run

MAX_RECALLED = 2000
MAX_SECTIONS = 1000


class KnownGoodPage(NamedTuple):
    url: str
    session_state: SessionState  # as it was then


class KnownGoodPages:
    def __init__(self) -> None:
        self.best: KnownGoodPage | None = None  # the first with the surest sign of a session
        self._latest: KnownGoodPage | None = None
        self._first_by_section: dict[str, KnownGoodPage] = {}
        self._latest_by_section: dict[str, KnownGoodPage] = {}

    def add(self, good_page: KnownGoodPage) -> None:
        if self.best is None or good_page.session_state < self.best.session_state:
            self.best = good_page
        self._latest, section = good_page, section_of(good_page.url)
        if section in self._first_by_section or len(self._first_by_section) < MAX_SECTIONS:
            self._first_by_section.setdefault(section, good_page)
            self._latest_by_section[section] = good_page

    def recall(self, run: Run, login_page: str | None) -> None:
        """From what was read before a resume, or by other workers. Links are stored, but no buttons or forms."""
        for visit in islice(run.visits.of_kind(Kind.PAGE), MAX_RECALLED):
            is_page = visit.facts.status == 200 and visit.facts.outcome == "ok" and visit.facts.is_html
            if is_page and run.scope.trusts(visit.url) and not is_login_url(visit.url, login_page):
                references = run.visits.references(visit.url) if self.best is None or self.best.session_state else []
                links = (each for each in references if each.role == "link" and not visit.facts.rendered)
                is_sure = any(logs_out(link.target, link.text) for link in links)
                self.add(KnownGoodPage(visit.url, SessionState.LOGGED_IN if is_sure else SessionState.INVITED))

    def forget(self, good_page: KnownGoodPage) -> None:
        others = [self.best, *self._first_by_section.values(), *self._latest_by_section.values(), self._latest]
        self.best = self._latest = None
        self._first_by_section, self._latest_by_section = {}, {}
        for other in others:
            if other and other.url != good_page.url:
                self.add(other)

    def for_doubt(self, url: str, session_state: SessionState) -> list[KnownGoodPage]:
        """Whom to ask. A public page vouches for nothing, so without a sure sign the URL's neighbours are asked."""
        if not self.best:
            return []
        if session_state < SessionState.TURNED_AWAY or (session_state == SessionState.TURNED_AWAY and self.are_sure):
            return [self.best]
        section = section_of(url)
        asked = [self._latest_by_section.get(section, self._latest)]
        if session_state == SessionState.LOCKED_OUT:
            asked += [self.best, self._first_by_section.get(section), self._latest]
        return list({good_page.url: good_page for good_page in asked if good_page}.values())

    @property
    def are_sure(self) -> bool:
        return self.best is not None and self.best.session_state == SessionState.LOGGED_IN


def section_of(url: str) -> str:
    """The first folder of its path, since sites close whole folders."""
    first, slash, _ = urls.local_part(urls.without_query(url))[1:].partition("/")
    return f"{urls.origin(url)}/{first if slash else ''}"
