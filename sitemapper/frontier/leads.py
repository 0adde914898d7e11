"""The URLs that a visit leads to, each with its place in the queue or its reason to be skipped."""

import logging
import re
from collections.abc import Callable, Iterable, Iterator

from sitemapper import urls
from sitemapper.entries import ASSET_RANK, EXTERNAL_RANK, NO_RULE, RANKS_PER_LEVEL, UNLINKED_RANK, Entry, Kind, State
from sitemapper.extract.unsafe import is_unsafe
from sitemapper.facts import Visit
from sitemapper.frontier.lanes import SUPPORT_LANE
from sitemapper.lists.schemes import is_unreachable, over_http
from sitemapper.store.run import Run
from sitemapper.text import counted, printable, shorten

logger = logging.getLogger(__name__)

LONGEST_URL = 8192
MOST_REDIRECTS = 20
LONGEST_CHAIN = 1000
MOST_GROWTHS = 3
MOST_SITEMAP_LEVELS = 8
# Two, to learn what varies between a site's error pages. Fixed, so that all workers ask for the same.
_PROBES = ("sitemapper-no-such-page-7f3a9c1e", "sitemapper-never-existed-52d08b6e4a")
_MOST_REMEMBERED = 40_000
_CHECK_RANKS = {Kind.ASSET: ASSET_RANK, Kind.EXTERNAL: EXTERNAL_RANK}


class Leads:
    def __init__(self, run: Run, also_visit: Callable[[], Iterable[str]]) -> None:
        self._run, self._plan, self._scope, self._also_visit = run, run.plan, run.scope, also_visit
        self._include = [re.compile(pattern) for pattern in run.plan.include]
        self._exclude = [re.compile(pattern) for pattern in run.plan.exclude]
        # Most links repeat a known URL. This spares the database from being told again.
        self._queued: dict[Kind, set[str]] = {kind: set() for kind in Kind}
        self._without_scheme: set[str] = set()

    def first(self) -> Iterator[Entry]:
        if self._plan.is_listing:  # its first URL is a row like any other
            yield from (self._listed(href) for href in self._also_visit())
            return
        yield Entry(self._run.start, Kind.PAGE, urls.authority(self._run.start), State.READY, rank=0)
        if self._plan.folder:  # its files are read whatever the start gives
            yield from self.asked_for(self._run.start)

    def of(self, source: Entry, visit: Visit) -> Iterator[Entry]:
        if visit.facts.redirect_to:
            yield from self._redirect(source, visit.facts.redirect_to)
        elif self._plan.is_listing:
            if is_unreachable(visit.facts) and source.url in self._without_scheme:
                yield self._listed(over_http(source.url))
        elif source.kind == Kind.PAGE:
            yield from self._links(source, visit)
            yield from self._unlinked(source, visit)
            yield from self._checks(source, visit)
        elif source.kind == Kind.ASSET:
            yield from self._checks(source, visit)
        elif source.kind in (Kind.ROBOTS, Kind.SITEMAP):
            yield from self._sitemap_entries(source, visit)

    def asked_for(self, base: str) -> Iterator[Entry]:
        """The URLs that the user or a command named besides the start."""
        resolve, outside = urls.Resolver(base).resolve, []
        for href in self._also_visit():
            if (wanted := resolve(href)) and wanted in self._scope:
                yield self._entry(self._scope.normalize(wanted), Kind.PAGE, UNLINKED_RANK, 0)
            else:
                outside.append(urls.without_login(wanted) if wanted and wanted.startswith(urls.WEB_SCHEMES) else href)
        if outside:
            count, first = counted(len(outside), "given URL"), printable(shorten(outside[0], 200))
            logger.warning("Not visited, being out of scope: %s, such as %s; hosts can add it", count, first)

    def _listed(self, href: str) -> Entry:
        """An href that begins with // was given with no scheme."""
        url = self._scope.normalize(f"https:{href}" if href.startswith("//") else href)
        if href.startswith("//"):
            self._without_scheme.add(url)
        return self._entry(url, Kind.PAGE, RANKS_PER_LEVEL, 0)

    def _redirect(self, source: Entry, url: str) -> Iterator[Entry]:
        hops, kind = source.hops + 1, source.kind
        refusal = State.TRAP if hops > MOST_REDIRECTS else None
        if url not in self._scope:
            if kind.is_support or "external" not in self._plan.check or not url.startswith(urls.WEB_SCHEMES):
                return
            if source.is_start:
                return  # the start URL left the site, so the crawl has failed
            kind = Kind.EXTERNAL if kind == Kind.PAGE else kind
        entry = self._entry(url, kind, source.rank + 1, source.chain, refusal)
        yield entry._replace(hops=hops, rule=source.rule)

    def _links(self, source: Entry, visit: Visit) -> Iterator[Entry]:
        rank, chain = (source.level + 1) * RANKS_PER_LEVEL, source.chain + 1
        bounded = self._plan.max_depth is not None
        endless = not bounded and chain >= LONGEST_CHAIN
        deepest = visit.url.count("/") if not bounded and self._keeps_growing(visit) else None
        refusals = dict.fromkeys(visit.targets.nofollow if self._plan.nofollow == "obey" else (), State.NOFOLLOW)
        refusals |= dict.fromkeys(visit.targets.unsafe, State.UNSAFE)
        queued = self._remembered(Kind.PAGE)
        for url, rule in visit.follow.items():
            if (url in queued and refusals.get(url) != State.UNSAFE) or url not in self._scope:
                continue
            if url in refusals:
                yield self._entry(url, Kind.PAGE, rank, chain, refusals[url])
            elif endless or (deepest is not None and url.count("/") > deepest):
                yield self._entry(url, Kind.PAGE, rank, chain, State.TRAP)
            else:
                queued.add(url)
                yield self._entry(url, Kind.PAGE, rank, chain, rule=rule)
        for url in visit.targets.links:
            if url not in visit.follow:
                yield self._entry(url, Kind.PAGE, rank, chain, State.EXCLUDED)

    def _keeps_growing(self, visit: Visit) -> bool:
        """Whether enough folders above the page had the same deepening relative links."""
        if not (shape := visit.facts.shape):
            return False
        folder = urls.folder(visit.url)
        self._run.queue.add_shape(shape, folder)
        above = [folder[: slash.end()] for slash in re.finditer("/", folder[:-1])][2:][-500:]
        return len(above) >= MOST_GROWTHS and self._run.queue.count_shapes(shape, above) >= MOST_GROWTHS

    def _unlinked(self, source: Entry, visit: Visit) -> Iterator[Entry]:
        facts = visit.facts
        translations = [url for _, url in facts.content.hreflang] if facts.content else []
        for url in [facts.canonical, *translations]:
            if url and url != visit.url and url in self._scope:
                refusal = State.TRAP if source.chain + 1 >= LONGEST_CHAIN else None
                yield self._entry(self._scope.normalize(url), Kind.PAGE, UNLINKED_RANK, source.chain + 1, refusal)
        if facts.outcome != "ok" and not visit.targets.links:
            return
        if self._plan.sitemaps == "auto" and self._scope.names(visit.url):
            yield from self._new(Kind.ROBOTS, [f"{urls.origin(visit.url)}/robots.txt"])
        if source.is_start:
            yield from self._after_landing(visit)

    def _after_landing(self, start: Visit) -> Iterator[Entry]:
        """What waits until the start URL has given a page, and so its scheme and host are settled."""
        if self._plan.sitemaps not in ("auto", "off") and (
            named := urls.Resolver(start.url).resolve(self._plan.sitemaps)
        ):
            yield from self._new(Kind.SITEMAP, [urls.normalize(named)])
        if start.facts.may_list_pages:
            yield self._entry(start.url, Kind.SITEMAP, RANKS_PER_LEVEL, 0)
        if "soft-404" in self._plan.check:
            yield from self._new(Kind.PROBE, [urls.folder(start.url) + name for name in _PROBES])
        if not self._plan.folder:
            yield from self.asked_for(start.url)

    def _sitemap_entries(self, source: Entry, visit: Visit) -> Iterator[Entry]:
        refusal = State.TRAP if source.chain >= MOST_SITEMAP_LEVELS else None
        sitemaps = [url for url in visit.facts.sitemaps if url in self._scope]
        if source.kind == Kind.ROBOTS and not sitemaps:
            sitemaps = [f"{urls.origin(visit.url)}/sitemap.xml"]
        # What the start URL lists is one click away, and what other sitemaps list is not linked at all.
        rank = source.rank if source.level == 1 else UNLINKED_RANK
        for url in sitemaps:
            yield self._entry(url, Kind.SITEMAP, rank, source.chain + 1, refusal)
        for url in visit.facts.listed:
            rule = visit.follow.get(url)
            entry = self._entry(url, Kind.PAGE, rank, 0, State.EXCLUDED if rule is None else None)
            yield entry._replace(listed=True, rule=NO_RULE if rule is None else rule)
        versions = dict.fromkeys(url for named in visit.facts.hreflang.values() for _, url in named)
        for url in dict.fromkeys(self._scope.normalize(url) for url in versions if url in self._scope):
            if url not in visit.follow:
                yield self._entry(url, Kind.PAGE, UNLINKED_RANK, 0)

    def _checks(self, source: Entry, visit: Visit) -> Iterator[Entry]:
        external = "external" in self._plan.check
        if "assets" in self._plan.check:
            assets = [url for url in visit.targets.assets() if external or url in self._scope]
            yield from self._new(Kind.ASSET, assets, 0 if source.kind == Kind.PAGE else source.chain + 1)
        if external:
            yield from self._new(Kind.EXTERNAL, visit.targets.external_links)

    def _new(self, kind: Kind, found: Iterable[str], chain: int = 0) -> Iterator[Entry]:
        queued = self._remembered(kind)
        for url in found:
            if url not in queued:
                queued.add(url)
                yield self._entry(url, kind, UNLINKED_RANK, chain, State.TRAP if chain >= LONGEST_CHAIN else None)

    def _entry(
        self, url: str, kind: Kind, rank: int, chain: int, refusal: State | None = None, rule: int = NO_RULE
    ) -> Entry:
        if kind.is_support:
            state = State.TOO_LONG if len(url) > LONGEST_URL else refusal or State.READY
            return Entry(url, kind, SUPPORT_LANE, state, rank, chain=chain)
        rank = _CHECK_RANKS.get(kind, rank)
        is_start = rank < RANKS_PER_LEVEL  # which is always visited
        if len(url) > LONGEST_URL:
            state = State.TOO_LONG
        elif not is_start and self._is_excluded(url, kind):
            state = State.EXCLUDED
        elif not is_start and self._plan.skips_unsafe and url in self._scope and is_unsafe(url, ""):
            state = State.UNSAFE
        elif refusal:
            state = refusal
        else:
            waits = self._run.by_level or rank == UNLINKED_RANK or kind != Kind.PAGE
            state = State.DEFERRED if waits else State.READY
        return Entry(url, kind, urls.authority(url), state, rank, 0, chain, rule)

    def _is_excluded(self, url: str, kind: Kind) -> bool:
        if self._exclude and self._any_match(self._exclude, url):
            return True
        return kind == Kind.PAGE and bool(self._include) and not self._any_match(self._include, url)

    def _any_match(self, patterns: list[re.Pattern[str]], url: str) -> bool:
        return any(self._scope.matches(pattern, url) for pattern in patterns)

    def _remembered(self, kind: Kind) -> set[str]:
        if len(self._queued[kind]) > _MOST_REMEMBERED:
            self._queued[kind].clear()
        return self._queued[kind]
