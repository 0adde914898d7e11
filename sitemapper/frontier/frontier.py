import logging
from collections.abc import Callable, Iterable, Iterator

from sitemapper import urls
from sitemapper.frontier.lanes import Lanes
from sitemapper.frontier.leads import MOST_REDIRECTS, Leads
from sitemapper.frontier.variants import VariantWatch
from sitemapper.items import BAD_CERTIFICATE, Visit
from sitemapper.store.queue import CHECKS, LEVEL, Entry, Kind, State
from sitemapper.store.run import Run

logger = logging.getLogger(__name__)


class Frontier:
    """Take an entry, request it, record the visit. An entry stays ready in the file until it is recorded."""

    def __init__(self, run: Run, window: int, also_visit: Callable[[], Iterable[str]] = tuple) -> None:
        self._run, self._queue, self._window, self._also_visit = run, run.queue, window, also_visit
        self._variants = VariantWatch(run.queue)
        if run.queue.get(run.start):
            self._begin()
        else:
            self._restart(by_level=run.plan.max_depth is not None or run.plan.max_pages is not None)

    def take(self) -> Entry | None:
        while entry := self._lanes.take():
            stored = self._run.visits.get(entry.url, entry.kind)
            if stored is None:
                return entry
            self._complete(stored)
        return None

    def record(self, visit: Visit, encoded: bytes | None = None) -> None:
        self._run.visits.put(visit, encoded)
        self._complete(visit)

    def awaits(self, url: str, kind: Kind = Kind.PAGE) -> bool:
        """Whether the URL is still without a record."""
        entry = self._queue.get(url, kind)
        return entry is None or entry.state != State.DONE

    def is_drained(self) -> bool:
        return not self._queue.has_ready()

    def _restart(self, *, by_level: bool) -> None:
        self._queue.clear()
        self._run.by_level = by_level
        self._begin()
        self._add([self._leads.start()])

    def _begin(self) -> None:
        self._leads = Leads(self._run, self._also_visit)
        self._lanes = Lanes(self._queue, self._window)
        self._requested = self._run.visits.count_requested_pages() if self._run.plan.max_pages else 0
        self._wake_lanes()

    def _complete(self, visit: Visit) -> None:
        kind = Kind.of(visit.kind)
        entry = self._queue.get(visit.url, kind)
        if entry is None or entry.state != State.READY or entry.kind != kind:
            return  # Another worker is ahead. `take` finds the visit when its turn comes.
        if kind == Kind.PAGE and entry.rank < LEVEL and self._moves_start(visit):
            return
        self._queue.set_state(entry, State.DONE)
        self._lanes.finish(entry)
        self._requested += kind == Kind.PAGE and visit.outcome != "skipped"
        self._add(self._leads.of(entry, visit))
        if visit.redirect_to:
            self._repeat_after_bounce(visit, kind)
        if self.is_drained():
            self._open_next_stage()

    def _moves_start(self, visit: Visit) -> bool:
        """Settle the start URL's host and scheme. True where the crawl has begun anew over http."""
        run = self._run
        if visit.redirect_to and visit.redirect_to.startswith(urls.WEB_SCHEMES):
            if urls.authority(visit.redirect_to) == run.scope.twin:
                run.twin = True
                run.scope.admit_twin()
            return False
        unreachable = visit.outcome == "failed" and visit.status is None
        if not (unreachable and run.plan.scheme_guessed and visit.url == run.start == run.plan.start):
            return False
        if BAD_CERTIFICATE in (visit.detail or ""):
            return False
        run.visits.forget(visit.url, Kind.PAGE)
        run.start = urls.Resolver(run.start).resolve("http" + run.start.removeprefix("https")) or run.start
        logger.info("https gave no answer; trying %s", run.start)
        self._restart(by_level=run.by_level)
        return True

    def _add(self, entries: Iterable[Entry]) -> None:
        def noticed() -> Iterator[Entry]:
            for entry in entries:
                if entry.state == State.READY:
                    self._lanes.wake(entry.lane)
                if "?" in entry.url and entry.kind == Kind.PAGE and entry.state <= State.HELD:
                    self._variants.notice(entry.url)
                yield entry

        self._queue.add(noticed())
        self._variants.warn()

    def _repeat_after_bounce(self, visit: Visit, kind: Kind) -> None:
        """Go once more round a redirect loop that set a cookie, as consent and login pages expect."""
        loop: list[tuple[Entry, Visit]] = []
        url = visit.redirect_to
        while url and len(loop) <= MOST_REDIRECTS:
            entry = self._queue.get(url, kind)
            if entry is None or entry.state != State.DONE or not (hop := self._run.visits.get(url, entry.kind)):
                return
            loop.append((entry, hop))
            if url == visit.url:
                break
            url = hop.redirect_to
        else:
            return
        entry, first = loop[0]
        if not first.repeated and any(hop.sets_cookie or hop.repeated for _, hop in loop):
            self._run.visits.forget(entry.url, entry.kind)
            self._queue.set_state(entry, State.READY, again=True)
            self._requested -= entry.kind == Kind.PAGE
            self._lanes.wake(entry.lane)

    def _open_next_stage(self) -> None:
        """Linked pages come first, then unlinked ones, then checks."""
        if not self._admit_pages():
            if not self._run.by_level and self._queue.has_traps():
                # Where a trap is cut depends on how it was reached. Going over the stored visits
                # again, nearest first, makes that independent of the order of the responses.
                self._restart(by_level=True)
                return
            self._queue.admit(CHECKS, CHECKS)
        self._wake_lanes()

    def _admit_pages(self) -> int:
        if not self._run.by_level:
            return self._queue.admit(0, CHECKS - 1)
        plan, rank = self._run.plan, self._queue.lowest_held_rank()
        if rank is None or rank == CHECKS or (plan.max_depth is not None and rank // LEVEL > plan.max_depth):
            return 0
        return self._queue.admit(rank, rank, max(plan.max_pages - self._requested, 0) if plan.max_pages else -1)

    def _wake_lanes(self) -> None:
        for lane in self._queue.ready_lanes():
            self._lanes.wake(lane)
