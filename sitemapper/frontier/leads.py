"""The URLs that a visit leads to, each with its place in the queue or its reason to be skipped."""

import re
from collections.abc import Callable, Iterable, Iterator

from sitemapper import urls
from sitemapper.frontier.lanes import SUPPORT_LANE
from sitemapper.items import Visit
from sitemapper.store.queue import CHECKS, LEVEL, NO_RULE, UNLINKED, Entry, Kind, State
from sitemapper.store.run import Run

LONGEST_URL = 8192
MOST_REDIRECTS = 20
LONGEST_CHAIN = 1000
MOST_GROWTHS = 3
MOST_SITEMAP_LEVELS = 8
# Two, to learn what varies between a site's error pages. Fixed, so that all workers ask for the same.
_PROBES = ("sitemapper-no-such-page-7f3a9c1e", "sitemapper-never-existed-52d08b6e4a")
_MOST_REMEMBERED = 40_000


class Leads:
    def __init__(self, run: Run, also_visit: Callable[[], Iterable[str]]) -> None:
        self._run, self._plan, self._scope, self._also_visit = run, run.plan, run.scope, also_visit
        self._include = [re.compile(pattern) for pattern in run.plan.include]
        self._exclude = [re.compile(pattern) for pattern in run.plan.exclude]
        # Most links repeat a known URL. This spares the database from being told again.
        self._queued: dict[Kind, set[str]] = {kind: set() for kind in Kind}

    def start(self) -> Entry:
        return Entry(self._run.start, Kind.PAGE, urls.authority(self._run.start), State.READY, rank=0)

    def of(self, source: Entry, visit: Visit) -> Iterator[Entry]:
        if visit.redirect_to:
            yield from self._redirect(source, visit.redirect_to)
        elif source.kind == Kind.PAGE:
            yield from self._links(source, visit)
            yield from self._unlinked(source, visit)
            yield from self._checks(source, visit)
        elif source.kind == Kind.ASSET:
            yield from self._checks(source, visit)
        elif source.kind in (Kind.ROBOTS, Kind.SITEMAP):
            yield from self._sitemap_entries(source, visit)

    def _redirect(self, source: Entry, url: str) -> Iterator[Entry]:
        hops, kind = source.hops + 1, Kind(source.kind)
        refusal = State.TRAP if hops > MOST_REDIRECTS else None
        if url not in self._scope:
            if kind > Kind.EXTERNAL or "external" not in self._plan.check or not url.startswith(urls.WEB_SCHEMES):
                return
            if source.rank < LEVEL:
                return  # the start URL left the site, so the crawl has failed
            kind = Kind.EXTERNAL if kind == Kind.PAGE else kind
        entry = self._entry(url, kind, source.rank + 1, source.chain, refusal)
        yield entry._replace(hops=hops, rule=source.rule)

    def _links(self, source: Entry, visit: Visit) -> Iterator[Entry]:
        rank, chain = (source.rank // LEVEL + 1) * LEVEL, source.chain + 1
        bounded = self._plan.max_depth is not None
        endless = not bounded and chain >= LONGEST_CHAIN
        deepest = visit.url.count("/") if not bounded and self._keeps_growing(visit) else None
        queued = self._remembered(Kind.PAGE)
        for url, rule in visit.follow.items():
            if url in queued or url not in self._scope:
                continue
            if endless or (deepest is not None and url.count("/") > deepest):
                yield self._entry(url, Kind.PAGE, rank, chain, State.TRAP)
            else:
                queued.add(url)
                yield self._entry(url, Kind.PAGE, rank, chain, rule=rule)
        if visit.follow.keys() != set(visit.links):
            for url in visit.links:
                if url not in visit.follow:
                    yield self._entry(url, Kind.PAGE, rank, chain, State.EXCLUDED)

    def _keeps_growing(self, visit: Visit) -> bool:
        """Whether enough folders above the page had the same deepening relative links."""
        if not visit.shape:
            return False
        folder = urls.folder(visit.url)
        self._run.queue.add_shape(visit.shape, folder)
        above = [folder[: slash.end()] for slash in re.finditer("/", folder[:-1])][2:][-500:]
        return len(above) >= MOST_GROWTHS and self._run.queue.count_shapes(visit.shape, above) >= MOST_GROWTHS

    def _unlinked(self, source: Entry, visit: Visit) -> Iterator[Entry]:
        if visit.canonical and visit.canonical != visit.url and visit.canonical in self._scope:
            refusal = State.TRAP if source.chain + 1 >= LONGEST_CHAIN else None
            yield self._later(visit.canonical, source.chain + 1, refusal)
        if visit.outcome != "ok" and not visit.links:
            return
        if self._plan.sitemaps == "auto" and self._scope.names(visit.url):
            yield from self._new(Kind.ROBOTS, [f"{urls.origin(visit.url)}/robots.txt"])
        if source.rank < LEVEL:
            yield from self._after_landing(visit.url)

    def _after_landing(self, url: str) -> Iterator[Entry]:
        """What waits until the start URL has given a page, and so its scheme and host are settled."""
        resolve = urls.Resolver(url).resolve
        if self._plan.sitemaps not in ("auto", "off") and (named := resolve(self._plan.sitemaps)):
            yield from self._new(Kind.SITEMAP, [urls.normalize(named)])
        if "soft-404" in self._plan.check:
            yield from self._new(Kind.PROBE, [urls.folder(url) + name for name in _PROBES])
        for href in self._also_visit():
            if (wanted := resolve(href)) and wanted in self._scope:
                yield self._later(self._scope.normalize(wanted), 0)

    def _sitemap_entries(self, source: Entry, visit: Visit) -> Iterator[Entry]:
        refusal = State.TRAP if source.chain >= MOST_SITEMAP_LEVELS else None
        sitemaps = [url for url in visit.sitemaps if url in self._scope]
        if source.kind == Kind.ROBOTS and not sitemaps:
            sitemaps = [f"{urls.origin(visit.url)}/sitemap.xml"]
        for url in sitemaps:
            yield self._entry(url, Kind.SITEMAP, 0, source.chain + 1, refusal)
        for url in visit.links:
            rule = visit.follow.get(url)
            entry = self._later(url, 0, State.EXCLUDED if rule is None else None)
            yield entry._replace(listed=True, rule=NO_RULE if rule is None else rule)

    def _checks(self, source: Entry, visit: Visit) -> Iterator[Entry]:
        external = "external" in self._plan.check
        if "assets" in self._plan.check:
            assets = [url for url in visit.assets() if external or url in self._scope]
            yield from self._new(Kind.ASSET, assets, 0 if source.kind == Kind.PAGE else source.chain + 1)
        if external:
            yield from self._new(Kind.EXTERNAL, visit.external_links)

    def _new(self, kind: Kind, found: Iterable[str], chain: int = 0) -> Iterator[Entry]:
        queued = self._remembered(kind)
        for url in found:
            if url not in queued:
                queued.add(url)
                yield self._entry(url, kind, 0, chain, State.TRAP if chain >= LONGEST_CHAIN else None)

    def _later(self, url: str, chain: int, refusal: State | None = None) -> Entry:
        return self._entry(url, Kind.PAGE, UNLINKED, chain, refusal)

    def _entry(
        self, url: str, kind: Kind, rank: int, chain: int, refusal: State | None = None, rule: int = NO_RULE
    ) -> Entry:
        if kind > Kind.EXTERNAL:
            state = State.TOO_LONG if len(url) > LONGEST_URL else refusal or State.READY
            return Entry(url, kind, SUPPORT_LANE, state, 0, chain=chain)
        # Checks wait for the pages, since a URL that is also a page is requested once, as a page.
        rank = rank if kind == Kind.PAGE else CHECKS
        if len(url) > LONGEST_URL:
            state = State.TOO_LONG
        elif rank >= LEVEL and self._is_excluded(url, kind):
            state = State.EXCLUDED
        else:
            state = refusal or (State.HELD if self._run.by_level or rank in (UNLINKED, CHECKS) else State.READY)
        return Entry(url, kind, urls.authority(url), state, rank, 0, chain, rule)

    def _is_excluded(self, url: str, kind: Kind) -> bool:
        if self._exclude and any(pattern.search(url) for pattern in self._exclude):
            return True
        return kind == Kind.PAGE and bool(self._include) and not any(p.search(url) for p in self._include)

    def _remembered(self, kind: Kind) -> set[str]:
        if len(self._queued[kind]) > _MOST_REMEMBERED:
            self._queued[kind].clear()
        return self._queued[kind]
