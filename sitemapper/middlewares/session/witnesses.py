"""Pages that were read with the session, and can be asked for again to see whether it still holds."""

from itertools import islice
from typing import NamedTuple

from sitemapper import urls
from sitemapper.entries import Kind
from sitemapper.extract.unsafe import logs_out
from sitemapper.middlewares.session.standing import Standing, is_login_url
from sitemapper.store.run import Run

_MOST_RECALLED = 2000
_MOST_SECTIONS = 1000


class Witness(NamedTuple):
    url: str
    standing: Standing  # as it was then


class Witnesses:
    def __init__(self) -> None:
        self.best: Witness | None = None  # the first with the surest sign of a session
        self._latest: Witness | None = None
        self._first_by_section: dict[str, Witness] = {}
        self._latest_by_section: dict[str, Witness] = {}

    def add(self, witness: Witness) -> None:
        if self.best is None or witness.standing < self.best.standing:
            self.best = witness
        self._latest, section = witness, section_of(witness.url)
        if section in self._first_by_section or len(self._first_by_section) < _MOST_SECTIONS:
            self._first_by_section.setdefault(section, witness)
            self._latest_by_section[section] = witness

    def recall(self, run: Run, login_page: str | None) -> None:
        """From what was read before a resume, or by other workers. Links are stored, but no buttons or forms."""
        for visit in islice(run.visits.of_kind(Kind.PAGE), _MOST_RECALLED):
            is_page = visit.facts.status == 200 and visit.facts.outcome == "ok" and visit.facts.is_html
            if is_page and run.scope.trusts(visit.url) and not is_login_url(visit.url, login_page):
                references = run.visits.references(visit.url) if self.best is None or self.best.standing else []
                links = (each for each in references if each.role == "link" and not visit.facts.rendered)
                is_sure = any(logs_out(link.target, link.text) for link in links)
                self.add(Witness(visit.url, Standing.LOGGED_IN if is_sure else Standing.INVITED))

    def forget(self, witness: Witness) -> None:
        others = [self.best, *self._first_by_section.values(), *self._latest_by_section.values(), self._latest]
        self.best = self._latest = None
        self._first_by_section, self._latest_by_section = {}, {}
        for other in others:
            if other and other.url != witness.url:
                self.add(other)

    def for_doubt(self, url: str, standing: Standing) -> list[Witness]:
        """Whom to ask. A public page vouches for nothing, so without a sure sign the URL's neighbours are asked."""
        if not self.best:
            return []
        if standing < Standing.TURNED_AWAY or (standing == Standing.TURNED_AWAY and self.are_sure):
            return [self.best]
        section = section_of(url)
        asked = [self._latest_by_section.get(section, self._latest)]
        if standing == Standing.LOCKED_OUT:
            asked += [self.best, self._first_by_section.get(section), self._latest]
        return list({witness.url: witness for witness in asked if witness}.values())

    @property
    def are_sure(self) -> bool:
        return self.best is not None and self.best.standing == Standing.LOGGED_IN


def section_of(url: str) -> str:
    """The first folder of its path, since sites close whole folders."""
    first, slash, _ = urls.local_part(urls.without_query(url))[1:].partition("/")
    return f"{urls.origin(url)}/{first if slash else ''}"
