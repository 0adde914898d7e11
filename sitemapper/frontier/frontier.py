import logging
from collections.abc import Callable, Iterable

from sitemapper.extract.headers import retry_after
from sitemapper.frontier.discovery import MAX_PAUSE, MAX_REDIRECTS, LinkDiscovery
from sitemapper.frontier.host_queues import HostQueues
from sitemapper.inputs.lists.schemes import is_unreachable, over_http
from sitemapper.model import urls
from sitemapper.model.facts import Facts, Reference, Targets, Visit
from sitemapper.model.queued_url import (
    ASSET_PRIORITY,
    EXTERNAL_PRIORITY,
    PRIORITIES_PER_LEVEL,
    RECORD_KINDS,
    UNLINKED_PRIORITY,
    Kind,
    QueuedUrl,
    State,
)
from sitemapper.store.run import Run

logger = logging.getLogger(__name__)


_WITHDRAWN = "the site was down, or the session had ended"


class Frontier:
    """Take an entry, request it, record the visit. An entry stays ready in the file until it is recorded.

    `window` is how many URLs of one host may be out at once. `also_visit` gives hrefs to visit like sitemap entries,
    and `recheck` URLs to ask for at the very end, which become no records.
    """

    def __init__(
        self,
        run: Run,
        window: int,
        also_visit: Callable[[], Iterable[str]] = tuple,
        recheck: Callable[[], Iterable[str]] = tuple,
        *,
        retries: bool = False,
    ) -> None:
        self._run, self._queue, self._window, self._also_visit = run, run.queue, window, also_visit
        self._recheck, self._retries, self._is_outdated = recheck, retries, False
        if run.queue.get(run.start):
            self._begin()
            self._add_what_is_now_wanted()
        else:
            self._restart(by_level=run.options.max_depth is not None or run.options.max_pages is not None)

    def take(self) -> QueuedUrl | None:
        while entry := self._host_queues.take():
            if (stored := self._stored_answer(entry)) is None:
                return entry
            self._complete(entry, stored)
        return None

    def record(self, visit: Visit, references: list[Reference]) -> None:
        entry = self._queue.get(visit.url, visit.kind)
        if entry and entry.state == State.DONE:
            if entry.is_retry or not visit.repeated:
                return  # workers may repeat a request, and the first answer counts
            self._repeat(entry)  # another worker is ahead, and has asked once more
            entry = self._queue.get(visit.url, visit.kind)
        self._run.visits.put(visit, references)
        if visit.kept and self._run.options.keeps_pages:
            self._run.pages.put(visit.url, visit.kept)
        # In any other state another worker is ahead, and `take` will find the visit. An unsafe URL is never taken.
        if entry and entry.state in (State.READY, State.UNSAFE):
            self._complete(entry, visit)

    def withdraw(self, url: str) -> None:
        """The page's answer has proved to be an outage's. It is asked for again, and what it led to is dropped."""
        visit = Visit(url, Kind.PAGE, Facts("failed", reason="connect", detail=_WITHDRAWN), Targets())
        self._is_outdated = True
        if self.awaits(url):
            self.record(visit, [])
        else:
            self._run.visits.put(visit, [])

    def awaits(self, url: str, kind: Kind = Kind.PAGE) -> bool:
        """Whether the URL is still without a record."""
        entry = self._queue.get(url, kind)
        return entry is None or entry.state != State.DONE

    def taken(self) -> list[QueuedUrl]:
        """The entries that are out, and not yet recorded."""
        return self._host_queues.taken()

    def is_drained(self) -> bool:
        return not self._queue.has_ready()

    def _restart(self, *, by_level: bool) -> None:
        self._queue.clear()
        self._run.by_level, self._is_outdated = by_level, False
        self._begin()
        self._add(self._discovery.first())

    def _begin(self) -> None:
        self._discovery = LinkDiscovery(self._run, self._also_visit)
        self._host_queues = HostQueues(self._queue, self._window)
        self._requested = self._run.visits.count_requested_pages() if self._run.options.max_pages else 0
        self._wake_host_queues()

    def _add_what_is_now_wanted(self) -> None:
        """On resume, the URLs to visit besides may be more than they were."""
        hops = self._run.start_hops()
        if self._run.options.is_listing or self._run.options.folder:
            self._add(self._discovery.first())
        elif hops and hops[-1].facts.outcome == "ok":
            self._add(self._discovery.asked_for(hops[-1].url))
        if self.is_drained():
            self._open_next_stage()

    def _stored_answer(self, entry: QueuedUrl) -> Visit | None:
        """Its own visit, or one of the same URL as an earlier kind of record."""
        for kind in () if entry.kind.is_support else RECORD_KINDS[: entry.kind]:
            earlier = self._queue.get(entry.url, kind)
            visit = self._run.visits.get(entry.url, kind) if earlier and earlier.state == State.DONE else None
            if visit and visit.facts.outcome != "skipped":
                return visit
        return self._run.visits.get(entry.url, entry.kind)

    def _complete(self, entry: QueuedUrl, visit: Visit) -> None:
        if entry.is_start and self._moves_start(visit):
            return
        self._queue.set_state(entry, State.DONE, is_retry=entry.is_retry or visit.repeated)
        self._host_queues.finish(entry)
        self._requested += entry.kind == Kind.PAGE and visit.facts.outcome != "skipped"
        self._add(self._discovery.of(entry, visit))
        # It may show a shorter way to pages that are done, which matters under a limit.
        self._is_outdated |= self._run.by_level and entry.is_retry and bool(visit.targets.links)
        if visit.facts.redirect_to and visit.kind == entry.kind:
            self._repeat_after_bounce(visit)
        if self.is_drained():
            self._open_next_stage()

    def _moves_start(self, visit: Visit) -> bool:
        """Settle the start URL's host and scheme. True where the crawl has begun anew over http."""
        run, facts = self._run, visit.facts
        if facts.redirect_to and facts.redirect_to.startswith(urls.WEB_SCHEMES):
            if urls.authority(facts.redirect_to) == run.scope.www_variant:
                run.admit_www_variant()
            return False
        may_fall_back = run.options.scheme_guessed and not run.options.has_credentials
        if not (is_unreachable(facts) and may_fall_back and visit.url == run.start == run.options.start):
            return False
        run.visits.forget(visit.url, Kind.PAGE)
        run.start = over_http(run.start)
        logger.info("https gave no answer; trying %s", run.start)
        self._restart(by_level=run.by_level)
        return True

    def _add(self, found: Iterable[QueuedUrl]) -> None:
        if not (entries := list(found)):
            return
        for entry in entries:
            if entry.state == State.READY:
                self._host_queues.wake(entry.host_queue)
        self._queue.add(entries)
        for entry in entries:
            if entry.state == State.UNSAFE:
                self._withdraw(entry)

    def _withdraw(self, unsafe: QueuedUrl) -> None:
        """One link that says "Sign out" outweighs any that say nothing, unless the request has gone already."""
        known = self._queue.get(unsafe.url, unsafe.kind)
        if not known or known.state in (State.DONE, State.UNSAFE) or known.is_start:
            return
        if not any(entry.key == known.key for entry in self.taken()) and not self._run.visits.get(*known.key):
            self._queue.set_state(known, State.UNSAFE)
            self._host_queues.finish(known)

    def _repeat_after_bounce(self, visit: Visit) -> None:
        """Go once more round a redirect loop that set a cookie, as consent and login pages expect."""
        loop: list[tuple[QueuedUrl, Visit]] = []
        url = visit.facts.redirect_to
        while url and len(loop) <= MAX_REDIRECTS:
            entry = self._queue.get(url, visit.kind)
            if entry is None or entry.state != State.DONE or not (hop := self._run.visits.get(url, visit.kind)):
                return
            loop.append((entry, hop))
            if url == visit.url:
                break
            url = hop.facts.redirect_to
        else:
            return
        entry, first = loop[0]
        if not first.repeated and any(hop.facts.sets_cookie or hop.repeated for _, hop in loop):
            self._repeat(entry)

    def _repeat(self, entry: QueuedUrl) -> None:
        self._requested -= entry.kind == Kind.PAGE and self._run.visits.require(*entry.key).facts.outcome != "skipped"
        self._run.visits.forget(*entry.key)
        self._queue.set_state(entry, State.READY, is_retry=True)
        self._host_queues.wake(entry.host_queue)

    def _open_next_stage(self) -> None:
        """Linked pages come first, then unlinked ones, assets, external links, and last what is asked for again.

        So a URL that is wanted as several kinds is settled as one before its turn as the next.
        """
        if self._is_outdated:
            self._restart(by_level=self._run.by_level)
        elif not self._admit_pages():
            if not self._run.by_level and self._queue.has_trapped_pages():
                # Where a trap is cut depends on how it was reached. Going over the stored visits
                # again, nearest first, makes that independent of the order of the responses.
                self._restart(by_level=True)
            elif not any(self._queue.admit(stage, stage) for stage in (ASSET_PRIORITY, EXTERNAL_PRIORITY)):
                self._ask_again()
        self._wake_host_queues()

    def _ask_again(self) -> None:
        """Once for each of the site's passing failures. A start URL that fails ends the crawl at once."""
        for visit in self._run.visits.transient():
            entry = self._queue.get(visit.url, visit.kind)
            assert entry
            is_due = self._retries and not (entry.is_start or visit.repeated) and visit.url in self._run.scope
            is_due &= not _asks_for_a_long_pause(visit.facts)
            if is_due or (visit.facts.detail == _WITHDRAWN and not entry.is_retry):
                self._repeat(entry)
        for url in self._run.pages.missing() if self._run.options.keeps_pages else ():  # read while none were kept
            if (entry := self._queue.get(url)) and entry.state == State.DONE and not entry.is_retry:
                self._repeat(entry)
        if self.is_drained():
            self._add(self._discovery.rechecks(self._recheck()))

    def _admit_pages(self) -> int:
        if not self._run.by_level:  # links that have no name come last
            return self._queue.admit(UNLINKED_PRIORITY, ASSET_PRIORITY - 1) or self._queue.admit(0, UNLINKED_PRIORITY)
        options, priority = self._run.options, self._queue.lowest_deferred_priority()
        if priority is None or priority >= ASSET_PRIORITY:
            return 0
        if options.max_depth is not None and priority // PRIORITIES_PER_LEVEL > options.max_depth:
            return 0
        return self._queue.admit(
            priority, priority, max(options.max_pages - self._requested, 0) if options.max_pages else None
        )

    def _wake_host_queues(self) -> None:
        for host_queue in self._queue.ready_host_queues():
            self._host_queues.wake(host_queue)


def _asks_for_a_long_pause(facts: Facts) -> bool:
    return any((retry_after(value, "") or 0) > MAX_PAUSE for value in facts.headers.get("retry-after", ()))
