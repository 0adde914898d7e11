"""The URLs that a visit leads to, each with its place in the queue or its reason to be skipped."""

import logging
import re
from collections.abc import Callable, Iterable, Iterator

from sitemapper.extract.unsafe import is_unsafe
from sitemapper.frontier.host_queues import SUPPORT_QUEUE
from sitemapper.inputs.lists.schemes import is_unreachable, over_http
from sitemapper.model import urls
from sitemapper.model.facts import Visit
from sitemapper.model.queued_url import (
    ASSET_PRIORITY,
    EXTERNAL_PRIORITY,
    NO_RULE,
    PRIORITIES_PER_LEVEL,
    UNLINKED_PRIORITY,
    Kind,
    QueuedUrl,
    State,
)
from sitemapper.model.secrets import REDACTED
from sitemapper.model.text import counted, printable, shorten
from sitemapper.store.run import Run

logger = logging.getLogger(__name__)

MAX_URL_LENGTH = 8192
MAX_REDIRECTS = 20
MAX_PAUSE = 120  # seconds; a longer Retry-After is a ban
MAX_CHAIN = 1000
MAX_GROWTHS = 3
MAX_SITEMAP_LEVELS = 8
# Two, to learn what varies between a site's error pages. Fixed, so that all workers ask for the same.
_PROBES = ("sitemapper-no-such-page-7f3a9c1e", "sitemapper-never-existed-52d08b6e4a")
MAX_REMEMBERED = 40_000
_CHECK_PRIORITIES = {Kind.ASSET: ASSET_PRIORITY, Kind.EXTERNAL: EXTERNAL_PRIORITY}


class LinkDiscovery:
    def __init__(self, run: Run, also_visit: Callable[[], Iterable[str]]) -> None:
        self._run, self._options, self._scope, self._also_visit = run, run.options, run.scope, also_visit
        self._include = [re.compile(pattern) for pattern in run.options.include]
        self._exclude = [re.compile(pattern) for pattern in run.options.exclude]
        # Most links repeat a known URL. This spares the database from being told again.
        self._queued: dict[Kind, set[str]] = {kind: set() for kind in Kind}
        self._without_scheme: set[str] = set()

    def first(self) -> Iterator[QueuedUrl]:
        if self._options.is_listing:  # its first URL is a row like any other
            yield from (self._listed(href) for href in self._also_visit())
            return
        yield QueuedUrl(self._run.start, Kind.PAGE, urls.authority(self._run.start), State.READY, priority=0)
        if self._options.folder:  # its files are read whatever the start gives
            yield from self.asked_for(self._run.start)

    def of(self, source: QueuedUrl, visit: Visit) -> Iterator[QueuedUrl]:
        if visit.facts.redirect_to:
            yield from self._redirect(source, visit.facts.redirect_to)
        elif self._options.is_listing:
            if is_unreachable(visit.facts) and source.url in self._without_scheme:
                yield self._listed(over_http(source.url))
            elif source.kind == Kind.PAGE and visit.facts.outcome == "ok":
                yield from self._robots_file(visit.url)
        elif source.kind == Kind.PAGE:
            yield from self._links(source, visit)
            yield from self._unlinked(source, visit)
            yield from self._checks(source, visit)
        elif source.kind == Kind.ASSET:
            yield from self._checks(source, visit)
        elif source.kind == Kind.SITEMAP or (source.kind == Kind.ROBOTS and self._options.sitemaps == "auto"):
            yield from self._sitemap_entries(source, visit)

    def asked_for(self, base: str) -> Iterator[QueuedUrl]:
        """The URLs that the user or a command named besides the start."""
        resolve, outside = urls.Resolver(base).resolve, []
        for href in self._also_visit():
            if (wanted := resolve(href)) and wanted in self._scope:
                yield self._entry(self._scope.normalize(wanted), Kind.PAGE, UNLINKED_PRIORITY, 0)
            else:
                outside.append(urls.without_login(wanted) if wanted and wanted.startswith(urls.WEB_SCHEMES) else href)
        if outside:
            count, first = counted(len(outside), "given URL"), printable(shorten(outside[0], 200))
            logger.warning("Not visited, being out of scope: %s, such as %s; hosts can add it", count, first)

    def rechecks(self, wanted: Iterable[str]) -> Iterator[QueuedUrl]:
        for url in wanted:
            if url in self._scope:
                refusal = State.EXCLUDED if self._is_excluded(url, Kind.PAGE) else None
                yield self._entry(url, Kind.RECHECK, UNLINKED_PRIORITY, 0, refusal)

    def _listed(self, href: str) -> QueuedUrl:
        """An href that begins with // was given with no scheme."""
        url = self._scope.normalize(f"https:{href}" if href.startswith("//") else href)
        if href.startswith("//") and not self._options.has_credentials:
            self._without_scheme.add(url)
        return self._entry(url, Kind.PAGE, PRIORITIES_PER_LEVEL, 0)

    def _redirect(self, source: QueuedUrl, url: str) -> Iterator[QueuedUrl]:
        hops, kind = source.hops + 1, source.kind
        refusal = State.TRAP if hops > MAX_REDIRECTS else None
        if url not in self._scope:
            if kind.is_support or "external" not in self._options.check or not url.startswith(urls.WEB_SCHEMES):
                return
            if source.is_start:
                return  # the start URL left the site, so the crawl has failed
            kind = Kind.EXTERNAL if kind == Kind.PAGE else kind
        entry = self._entry(url, kind, source.priority + 1, source.chain, refusal)
        yield entry._replace(hops=hops, rule=source.rule)

    def _links(self, source: QueuedUrl, visit: Visit) -> Iterator[QueuedUrl]:
        priority, chain = (source.level + 1) * PRIORITIES_PER_LEVEL, source.chain + 1
        bounded = self._options.max_depth is not None
        endless = not bounded and chain >= MAX_CHAIN
        deepest = visit.url.count("/") if not bounded and self._keeps_growing(visit) else None
        refusals = dict.fromkeys(visit.targets.nofollow if self._options.nofollow == "obey" else (), State.NOFOLLOW)
        refusals |= dict.fromkeys(visit.targets.unsafe, State.UNSAFE)
        queued, unnamed = self._remembered(Kind.PAGE), set(visit.targets.unnamed)
        for url, rule in visit.follow.items():
            if (url in queued and refusals.get(url) != State.UNSAFE) or url not in self._scope:
                continue
            if url in refusals:
                yield self._entry(url, Kind.PAGE, priority, chain, refusals[url])
            elif endless or (deepest is not None and url.count("/") > deepest):
                yield self._entry(url, Kind.PAGE, priority, chain, State.TRAP)
            elif url in unnamed:  # it waits, since another page may call it "Delete"
                entry = self._entry(url, Kind.PAGE, priority + PRIORITIES_PER_LEVEL // 2, chain, rule=rule)
                yield entry._replace(state=max(entry.state, State.DEFERRED))
            else:
                queued.add(url)
                yield self._entry(url, Kind.PAGE, priority, chain, rule=rule)
        for url in visit.targets.links:
            if url not in visit.follow:
                yield self._entry(url, Kind.PAGE, priority, chain, State.EXCLUDED)

    def _keeps_growing(self, visit: Visit) -> bool:
        """Whether enough folders above the page had the same deepening relative links."""
        if not (relative_links_hash := visit.facts.relative_links_hash):
            return False
        folder = urls.folder(visit.url)
        self._run.queue.add_links_hash(relative_links_hash, folder)
        above = [folder[: slash.end()] for slash in re.finditer("/", folder[:-1])][2:][-500:]
        return (
            len(above) >= MAX_GROWTHS and self._run.queue.count_links_hashes(relative_links_hash, above) >= MAX_GROWTHS
        )

    def _unlinked(self, source: QueuedUrl, visit: Visit) -> Iterator[QueuedUrl]:
        facts = visit.facts
        translations = [url for _, url in facts.content.hreflang] if facts.content else []
        for url in [facts.canonical, *translations]:
            if url and url != visit.url and url in self._scope:
                refusal = State.TRAP if source.chain + 1 >= MAX_CHAIN else None
                yield self._entry(self._scope.normalize(url), Kind.PAGE, UNLINKED_PRIORITY, source.chain + 1, refusal)
        if facts.outcome != "ok" and not visit.targets.links:
            return
        if self._scope.names(visit.url):
            yield from self._robots_file(visit.url)
        if source.is_start:
            yield from self._after_landing(visit)

    def _robots_file(self, page: str) -> Iterator[QueuedUrl]:
        """For its sitemaps and, where it is read anyway, for what it tells search engines."""
        options = self._options
        is_read = options.robots == "obey" and urls.local_part(options.base_url or "http://any/") == "/"
        if is_read or (options.sitemaps == "auto" and not options.is_listing):
            yield from self._new(Kind.ROBOTS, [f"{urls.origin(page)}/robots.txt"])

    def _after_landing(self, start: Visit) -> Iterator[QueuedUrl]:
        """What waits until the start URL has given a page, and so its scheme and host are settled."""
        if self._options.sitemaps not in ("auto", "off") and (
            named := urls.Resolver(start.url).resolve(self._options.sitemaps)
        ):
            yield from self._new(Kind.SITEMAP, [urls.normalize(named)])
        if start.facts.may_list_pages:
            yield self._entry(start.url, Kind.SITEMAP, PRIORITIES_PER_LEVEL, 0)
        if "soft-404" in self._options.check:
            yield from self._new(Kind.PROBE, [urls.folder(start.url) + name for name in _PROBES])
        if not self._options.folder:
            yield from self.asked_for(start.url)

    def _sitemap_entries(self, source: QueuedUrl, visit: Visit) -> Iterator[QueuedUrl]:
        refusal = State.TRAP if source.chain >= MAX_SITEMAP_LEVELS else None
        sitemaps = [url for url in visit.facts.sitemaps if url in self._scope]
        if source.kind == Kind.ROBOTS and not sitemaps:
            sitemaps = [f"{urls.origin(visit.url)}/sitemap.xml"]
        # What the start URL lists is one click away, and what other sitemaps list is not linked at all.
        priority = source.priority if source.level == 1 else UNLINKED_PRIORITY
        for url in sitemaps:
            yield self._entry(url, Kind.SITEMAP, priority, source.chain + 1, refusal)
        for url in visit.facts.listed:
            rule = visit.follow.get(url)
            entry = self._entry(url, Kind.PAGE, priority, 0, State.EXCLUDED if rule is None else None)
            yield entry._replace(listed=True, rule=NO_RULE if rule is None else rule)
        hreflang = visit.facts.hreflang if "content" in self._options.check else {}
        versions = dict.fromkeys(url for named in hreflang.values() for _, url in named)
        for url in dict.fromkeys(self._scope.normalize(url) for url in versions if url in self._scope):
            if url not in visit.follow:
                yield self._entry(url, Kind.PAGE, UNLINKED_PRIORITY, 0)

    def _checks(self, source: QueuedUrl, visit: Visit) -> Iterator[QueuedUrl]:
        external = "external" in self._options.check
        if "assets" in self._options.check:
            assets = [url for url in visit.targets.assets() if external or url in self._scope]
            yield from self._new(Kind.ASSET, assets, 0 if source.kind == Kind.PAGE else source.chain + 1)
        if external:
            yield from self._new(Kind.EXTERNAL, visit.targets.external_links)

    def _new(self, kind: Kind, found: Iterable[str], chain: int = 0) -> Iterator[QueuedUrl]:
        queued = self._remembered(kind)
        for url in found:
            if url not in queued:
                queued.add(url)
                yield self._entry(url, kind, UNLINKED_PRIORITY, chain, State.TRAP if chain >= MAX_CHAIN else None)

    def _entry(
        self, url: str, kind: Kind, priority: int, chain: int, refusal: State | None = None, rule: int = NO_RULE
    ) -> QueuedUrl:
        if kind.is_support:
            state = State.TOO_LONG if len(url) > MAX_URL_LENGTH else refusal or State.READY
            return QueuedUrl(url, kind, SUPPORT_QUEUE, state, priority, chain=chain)
        priority = _CHECK_PRIORITIES.get(kind, priority)
        is_start = priority < PRIORITIES_PER_LEVEL  # which is always visited
        if len(url) > MAX_URL_LENGTH:
            state = State.TOO_LONG
        elif not is_start and self._is_excluded(url, kind):
            state = State.EXCLUDED
        elif not is_start and self._options.skips_unsafe and self._is_unsafe(url):
            state = State.UNSAFE
        elif refusal:
            state = refusal
        else:
            waits = self._run.by_level or priority == UNLINKED_PRIORITY or kind != Kind.PAGE
            state = State.DEFERRED if waits else State.READY
        return QueuedUrl(url, kind, urls.authority(url), state, priority, 0, chain, rule)

    def _is_unsafe(self, url: str) -> bool:
        return f"={REDACTED}" in url or (url in self._scope and is_unsafe(url, ""))

    def _is_excluded(self, url: str, kind: Kind) -> bool:
        if self._exclude and self._any_match(self._exclude, url):
            return True
        return kind == Kind.PAGE and bool(self._include) and not self._any_match(self._include, url)

    def _any_match(self, patterns: list[re.Pattern[str]], url: str) -> bool:
        return any(self._scope.matches(pattern, url) for pattern in patterns)

    def _remembered(self, kind: Kind) -> set[str]:
        if len(self._queued[kind]) > MAX_REMEMBERED:
            self._queued[kind].clear()
        return self._queued[kind]
