"""What a crawl did not see. Exit statuses, outputs, baselines, diffs and the history all go by this one account."""

from collections.abc import Callable, Iterator
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple
from urllib.parse import unquote

from sitemapper.analysis.graph import Graph
from sitemapper.analysis.holding_page import TEMPORARY_REDIRECTS, is_holding_page
from sitemapper.analysis.sitemaps import unread_sitemaps
from sitemapper.inputs.listings import listed_urls
from sitemapper.model.facts import Facts
from sitemapper.model.queued_url import Kind, State
from sitemapper.model.text import counted, shorten
from sitemapper.options.formats import LISTINGS
from sitemapper.store.publisher import Publisher
from sitemapper.store.run import Run

EMPTY_SHELL = (
    "The start page is empty until its scripts run. Use render=auto (--render auto), or render=never to accept it"
)
_OWN_LIMITS = {
    State.TRAP: "not requested: it looks like a trap; max_depth lifts the guard",
    State.TOO_LONG: "not requested: the URL is too long",
}


class GapKind(Enum):
    LIMIT = auto()  # one of our own limits left it unread
    REFUSED = auto()  # the site would not show it: a challenge, a rate limit, a robots.txt or sitemap that failed
    FAILED = auto()  # it is broken now, in a way that may pass


class Gap(NamedTuple):
    url: str
    kind: GapKind
    detail: str


class Seen(Enum):
    """What a crawl knows of a URL, at the end of its redirects."""

    READ = auto()
    GONE = auto()
    BROKEN = auto()  # in a way that will not pass
    SKIPPED = auto()  # by an option or by robots.txt
    NOTHING = auto()


class Gaps:
    """True where there is any. `cut` names the limit or the signal that ended the crawl early."""

    def __init__(self, run: Run, graph: Callable[[], Graph], cut: str | None) -> None:
        self._run, self._get_graph, self.cut = run, graph, cut

    def __bool__(self) -> bool:
        return bool(self.cut or self.is_shell or self.unread)

    @cached_property
    def is_shell(self) -> bool:
        return not self._run.options.accepts_shell and any(hop.facts.empty_shell for hop in self._run.start_hops())

    @cached_property
    def everywhere(self) -> list[Gap]:
        """With assets and other sites' URLs, which hide no page."""
        return [
            *self._unread_responses(),
            *self._unread_by_our_limits(),
            *self._unread_sitemaps(),
            *self._holding_page(),
        ]

    @cached_property
    def unread(self) -> dict[str, Gap]:
        """The site's own pages, sitemaps and robots.txt."""

        def may_hide_pages(url: str) -> bool:
            return url in self._run.scope and ((node := self._graph.get(url)) is None or node.kind == Kind.PAGE)

        return {gap.url: gap for gap in self.everywhere if may_hide_pages(gap.url)}

    @cached_property
    def refused(self) -> set[str]:
        return {gap.url for gap in self.unread.values() if gap.kind is GapKind.REFUSED}

    def seen(self, url: str) -> Seen:
        if self._is_holding_page:
            return Seen.NOTHING
        if (node := self._graph.get(url)) and node.outcome:
            node = node.hops()[-1]
            url = node.url
            if node.redirect:  # a loop
                return Seen.BROKEN
        if url in self.unread:
            return Seen.NOTHING
        visits = filter(None, (self._run.visits.get(url, kind) for kind in ([node.kind] if node else Kind)))
        if (visit := next(visits, None) or self._run.visits.get(url, Kind.RECHECK)) and not visit.facts.is_transient:
            return _seen_by(visit.facts, is_read=visit.kind != Kind.RECHECK)
        entry = self._run.queue.get_record(url) or self._run.queue.get(url, Kind.RECHECK)
        if entry:
            return Seen.SKIPPED if entry.state.is_refusal else Seen.NOTHING
        # A folder's every file is queued.
        return Seen.GONE if self._run.options.folder and url in self._run.scope else Seen.NOTHING

    def is_diverted(self, url: str) -> bool:
        """Whether it leads for now to another page, such as a login, which says nothing of its own content."""
        node = self._graph.get(url)
        return node is not None and any(hop.status in TEMPORARY_REDIRECTS for hop in node.hops())

    def describe(self) -> str:
        named = [f"{shorten(gap.url, 200)} ({gap.detail})" for gap in list(self.unread.values())[:3]]
        more = f" and {len(self.unread) - len(named):,} more" if len(self.unread) > len(named) else ""
        parts = {
            f"it was cut short by {self.cut}": self.cut,
            "its start page is empty": self.is_shell,
            f"it could not read {', '.join(named)}{more}": named,
        }
        return "; ".join(text for text, holds in parts.items() if holds) or "max_depth left pages out"

    def guard_listings(self, publisher: Publisher) -> None:
        """Hold each sitemap or llms.txt from which the gaps would drop a URL."""
        for file in publisher.files:
            if file.output.format not in LISTINGS or file.output.name == "-" or not self:
                continue
            if not file.path:
                publisher.hold(file.output, f"the crawl has gaps, and what is there now is unknown: {self.describe()}")
            elif lost := [url for url in listed_urls(file.path) if self._would_drop(url)]:
                publisher.hold(file.output, self.would_lose(f"{counted(len(lost), 'URL')}, such as {lost[0]}"))

    def would_lose(self, what: str) -> str:
        return f"it would lose {what}, which the crawl did not see to be gone. The crawl has gaps: {self.describe()}"

    @cached_property
    def _graph(self) -> Graph:
        return self._get_graph()

    def _would_drop(self, listed: str) -> bool:
        spellings = [self._run.scope.normalize(url) for url in (listed, unquote(listed))]  # a sitemap escapes | and [
        is_kept = any((node := self._graph.get(url)) and node.outcome == "ok" for url in spellings)
        return (self._is_holding_page or not is_kept) and self.seen(spellings[0]) is Seen.NOTHING

    def _unread_responses(self) -> Iterator[Gap]:
        for node in self._graph.nodes:
            if node.outcome in ("http_error", "failed", "skipped") and node.status not in (404, 410):
                facts = self._run.visits.require(node.url, node.kind).facts
                if facts.reason == "too_large":
                    yield Gap(node.url, GapKind.LIMIT, facts.describe())
                elif facts.is_transient:
                    is_refused = facts.is_refusal or facts.outcome == "skipped"
                    yield Gap(node.url, GapKind.REFUSED if is_refused else GapKind.FAILED, facts.describe())

    def _unread_by_our_limits(self) -> Iterator[Gap]:
        run = self._run
        for visit in run.visits.of_kind(Kind.PAGE) if run.options.render != "never" else ():
            if visit.facts.render_problem:
                yield Gap(visit.url, GapKind.LIMIT, visit.facts.render_problem)
        for url in run.visits.pages_whose_rule_failed():
            yield Gap(url, GapKind.LIMIT, "a rule of the spider raised, so its links were not followed")
        for state, detail in _OWN_LIMITS.items():
            for entry in run.queue.entries(state=state):
                known = self._graph.get(entry.url)
                is_endless_redirect = state == State.TRAP and entry.hops  # which is a redirect-loop
                if not (entry.kind.is_support or is_endless_redirect or (known and known.outcome)):
                    yield Gap(entry.url, GapKind.LIMIT, detail)

    def _unread_sitemaps(self) -> Iterator[Gap]:
        run = self._run
        for url, why in unread_sitemaps(run):
            visit = run.visits.get(url, Kind.ROBOTS) or run.visits.get(url, Kind.SITEMAP)
            is_down = visit is not None and visit.facts.is_transient and visit.facts.reason != "truncated"
            what = "a robots.txt" if visit and visit.kind == Kind.ROBOTS else "a sitemap"
            yield Gap(url, GapKind.REFUSED if is_down else GapKind.LIMIT, f"{what} that {why}")

    def _holding_page(self) -> Iterator[Gap]:
        if self._is_holding_page:
            yield Gap(
                self._run.start_hops()[-1].url, GapKind.REFUSED, "it looks like a holding page: the site may be down"
            )

    @cached_property
    def _is_holding_page(self) -> bool:
        return is_holding_page(self._run, self._get_graph)


def _seen_by(facts: Facts, *, is_read: bool) -> Seen:
    if facts.outcome == "skipped":
        return Seen.SKIPPED
    if facts.status in (404, 410):
        return Seen.GONE
    if facts.outcome not in ("ok", "redirect"):
        return Seen.BROKEN
    if is_read:
        return Seen.READ
    return Seen.GONE if facts.outcome == "redirect" and facts.status not in TEMPORARY_REDIRECTS else Seen.NOTHING
