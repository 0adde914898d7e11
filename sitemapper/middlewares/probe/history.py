"""What one origin has answered lately, and which of its pages had worked."""

from collections import deque
from collections.abc import Collection, Iterator
from itertools import chain
from typing import NamedTuple

from sitemapper.middlewares.session.state import SessionState
from sitemapper.model import urls

MAX_UNCONFIRMED = 200
MAX_SECTIONS = 1000
_RECENT_PAGES = 32
_ERRORS_IN_A_ROW = 3  # so many dead links are common


class Snapshot(NamedTuple):
    url: str
    status: int = 200
    fingerprint: int | None = None
    session_state: SessionState | None = None  # only with credentials
    received_at: float = 0


class OriginHistory:
    """The first holding page looks like any other, so an answer is `unconfirmed` until another page has followed it."""

    def __init__(self) -> None:
        self.best: Snapshot | None = None  # the first good page with the surest sign of a session
        self._unconfirmed: dict[int, list[Snapshot]] = {}  # by fingerprint, oldest first
        self._withdrawn: set[Snapshot] = set()
        self._recent: deque[Snapshot] = deque(maxlen=_RECENT_PAGES)
        self._sections: dict[str, tuple[Snapshot, Snapshot]] = {}  # the first and the latest good page of each

    @property
    def fingerprints(self) -> Collection[int]:
        return self._unconfirmed.keys()

    @property
    def is_surely_logged_in(self) -> bool:
        return self.best is not None and self.best.session_state == SessionState.LOGGED_IN

    def repeats(self, answer: Snapshot) -> bool:
        same = self._unconfirmed.get(answer.fingerprint, []) if answer.fingerprint is not None else []
        return len(same) >= (_ERRORS_IN_A_ROW if answer.status >= 400 else 1)

    def has_seen(self, url: str, fingerprints: Collection[int | None] | None = None) -> bool:
        """Lately; and with `fingerprints`, as one of them."""
        groups = (same for key, same in self._unconfirmed.items() if fingerprints is None or key in fingerprints)
        return any(answer.url == url for answer in chain(*groups))

    def add(self, answer: Snapshot) -> None:
        """An answer that becomes a record."""
        if answer.fingerprint is not None and not self.repeats(answer):
            self._unconfirmed.setdefault(answer.fingerprint, []).append(answer)
            if len(self._unconfirmed) > MAX_UNCONFIRMED:
                del self._unconfirmed[next(iter(self._unconfirmed))]

    def confirm(self, before: float) -> None:
        while self._unconfirmed and self._unconfirmed[oldest := next(iter(self._unconfirmed))][-1].received_at < before:
            del self._unconfirmed[oldest]

    def withdraw(self, fingerprints: Collection[int | None]) -> list[str]:
        """The URLs that were recorded with such an answer. More of its kind still count as repeats."""
        found = {each for key, same in self._unconfirmed.items() if key in fingerprints for each in same}
        found, self._withdrawn = found - self._withdrawn, found | self._withdrawn
        for answer in found:
            self.forget_good_page(answer.url)
        return [answer.url for answer in found if answer.url]

    def add_good_page(self, page: Snapshot) -> None:
        if self.best is None or _rank(page) < _rank(self.best):
            self.best = page
        self._recent.append(page)
        if page.session_state is not None and len(self._sections) < MAX_SECTIONS:
            section = _section_of(page.url)
            self._sections[section] = self._sections.get(section, (page,))[0], page

    def forget_good_page(self, url: str) -> None:
        others = [self.best, *(page for pair in self._sections.values() for page in pair), *self._recent]
        self.best, self._sections = None, {}
        self._recent.clear()
        for page in dict.fromkeys(others):
            if page and page.url != url:
                self.add_good_page(page)

    def good_pages(self, held: Collection[Snapshot]) -> list[Snapshot]:
        """Up to two pages to ask for again, or four with credentials. Each had differed from all that are held."""
        fingerprints = {each.fingerprint for each in held} - {None}
        firsts = [same[0] for key, same in self._unconfirmed.items() if key in fingerprints]
        # What came later may be what the holding page links to. The home page goes last, as a CDN may have it.
        began = min(answer.received_at for answer in (*held, *firsts))
        earlier = [page for page in reversed(self._recent) if page.received_at < began]
        earlier = [page for page in earlier if page.fingerprint not in fingerprints]
        has_credentials = any(each.session_state is not None for each in held)
        pages = [*self._for_session(held), *earlier[:1]] if has_credentials else [*earlier, self.best]
        usable = {page.url: page for page in pages if page and page.fingerprint not in fingerprints}
        is_locked_out = any(each.session_state == SessionState.LOCKED_OUT for each in held)
        if self.is_surely_logged_in and not (firsts or is_locked_out):
            return list(usable.values())[:1]
        return list(usable.values())[: 4 if has_credentials else 2]

    def _for_session(self, held: Collection[Snapshot]) -> Iterator[Snapshot | None]:
        """A public page proves nothing, so the held pages' neighbours are asked too."""
        yield self.best
        for each in sorted(held, key=_rank, reverse=True):
            yield from self._sections.get(_section_of(each.url), ())


def _rank(answer: Snapshot) -> SessionState:
    return SessionState.PLAIN if answer.session_state is None else answer.session_state


def _section_of(url: str) -> str:
    """The first folder of its path, since sites close whole folders."""
    first, slash, _ = urls.local_part(urls.without_query(url))[1:].partition("/")
    return first if slash else ""
