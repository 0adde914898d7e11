"""The spider: a response or a failure becomes a PageItem."""

from collections.abc import AsyncIterator, Iterable, Iterator
from functools import cached_property
from typing import Any, Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.spidermiddlewares.httperror import HttpError
from scrapy.spiders import CrawlSpider, Rule
from scrapy.utils.spider import iterate_spider_output
from twisted.python.failure import Failure

from sitemapper.extensions.addon import CrawlConfig, SitemapperAddon
from sitemapper.extract.links import SiteLinkExtractor
from sitemapper.extract.robots import product_token
from sitemapper.extract.targets import normalize_support_file
from sitemapper.frontier.context import CrawlContext
from sitemapper.frontier.hosts.in_flight import Cancelled
from sitemapper.middlewares.download.failures import facts_of_failure
from sitemapper.middlewares.download.meta import ELAPSED, QUEUED_URL
from sitemapper.model.facts import Facts, Targets, Visit
from sitemapper.model.queued_url import Kind, QueuedUrl
from sitemapper.options import Options
from sitemapper.pipelines.arrival import ArrivingPage
from sitemapper.spiders.following import LinkFollower
from sitemapper.spiders.reading import ResponseReader
from sitemapper.spiders.requests import RequestDetails
from sitemapper.spiders.second_core import SecondCore
from sitemapper.store.stored_options import CrawlMode


class SiteSpider(CrawlSpider):
    """Maps one site. Its arguments are the options of docs/options.md.

    The rules decide which links are followed, and each item carries that decision to the frontier,
    where it is stored in one transaction with the page. The scheduler asks `request_for` for each
    request when its turn comes, so the backlog is on disk and not in memory.
    """

    name = "site"
    rules = (Rule(SiteLinkExtractor(), follow=True),)

    _mode = CrawlMode()  # the commands pass another

    def __init__(self, name: str | None = None, **arguments: Any) -> None:
        own = {key: arguments.pop(key) for key in list(arguments) if self._is_own_argument(key)}
        super().__init__(name, **own)
        if self.start_urls:
            arguments.setdefault("start", self.start_urls[0])
        self._config = CrawlConfig(Options.parse(arguments), self._mode, self.also_visit)

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        # Not in update_settings, whose changes `scrapy crawl` overwrites. Last, to see other add-ons' settings.
        crawler.settings.setdefault_in_component_priority_dict("ADDONS", SitemapperAddon, 1000)
        return super().from_crawler(crawler, *args, **kwargs)

    def crawl_config(self) -> CrawlConfig:
        return self._config

    async def start(self) -> AsyncIterator[Any]:
        """Nothing: the frontier holds the start URL, and knows whether a resumed crawl still needs it."""
        return
        yield

    def also_visit(self) -> Iterable[str]:
        """URLs or paths to visit like sitemap entries, though nothing may link to them."""
        return self.start_urls[1:]

    def request_for(self, entry: QueuedUrl, *, needs_body: bool = False) -> Request:
        # A 304 has no body for a user's callback or link extractor to read.
        needs_body |= entry.kind == Kind.PAGE and bool(self._follower.needs_responses or self._callback_of(entry))
        headers, meta = self._details.of(entry, needs_body=needs_body)
        more: dict[str, Any] = {"url": entry.url, "headers": headers, "meta": meta}
        if entry.kind == Kind.PAGE and (processed := self._follower.take_processed(entry.url)):
            more = {"url": processed.url, "headers": {**headers, **processed.headers}, "meta": processed.meta | meta}
            more |= {"cookies": processed.cookies, "cb_kwargs": processed.cb_kwargs}
        return Request(callback=self.parse_page, errback=self.parse_failure, dont_filter=True, **more)

    async def parse_page(self, response: Response, **cb_kwargs: Any) -> AsyncIterator[Any]:
        assert response.request
        entry = response.meta[QUEUED_URL]
        if not (reading := await self._reader.read(response)):
            yield self.request_for(entry, needs_body=True)
            return
        visit, outcome = _visit(response.request, reading.facts), reading.facts.outcome
        visit.kept = reading.kept
        if entry.kind.is_support:
            self._submit_support_file(visit)
            return
        callback = self._callback_of(entry) if entry.kind == Kind.PAGE and outcome == "ok" else None
        visit.has_callback = bool(callback)
        if entry.kind == Kind.PAGE:
            visit.follow, visit.rule_failed = self._follower.links_to_follow(response, reading)
        yield ArrivingPage(visit, reading.references)
        if entry.kind == Kind.PAGE and outcome == "http_error":
            failure = Failure(HttpError(response, "Ignoring non-200 response"))  # type: ignore[no-untyped-call]
            failure.request = response.request  # type: ignore[attr-defined]
            for result in self._call_errback(entry, failure):
                yield result
        elif callback:
            rule = self._follower.rule_of(entry)
            async for result in self.parse_with_rules(response, callback, (rule.cb_kwargs if rule else {}) | cb_kwargs):
                yield result

    def parse_failure(self, failure: Failure) -> Iterator[Any]:
        request: Request = failure.request  # type: ignore[attr-defined]
        assert failure.value
        if isinstance(failure.value, Cancelled):
            return
        visit = _visit(request, facts_of_failure(failure.value))
        if visit.kind.is_support:
            self._submit_support_file(visit)
        else:
            yield ArrivingPage(visit, [])
            yield from self._call_errback(request.meta[QUEUED_URL], failure)

    def parse_with_rules(
        self, response: Response, callback: Any, cb_kwargs: dict[str, Any], follow: bool = True
    ) -> AsyncIterator[Any]:
        """Only run the callback, as `parse_page` has seen to the links."""
        return super().parse_with_rules(response, callback, cb_kwargs, follow=False)

    @cached_property
    def _context(self) -> CrawlContext:
        return CrawlContext.of(self.crawler)

    @cached_property
    def _follower(self) -> LinkFollower:
        return LinkFollower(self.rules, self, self._context.scope, self._context.recorder)

    @cached_property
    def _details(self) -> RequestDetails:
        return RequestDetails(self._context.file, self.settings.getint("DOWNLOAD_MAXSIZE"))

    @cached_property
    def _reader(self) -> ResponseReader:
        agent = product_token(self.settings["ROBOTSTXT_USER_AGENT"] or self.settings["USER_AGENT"])
        second_core = SecondCore(enabled=self.settings.getbool("SITEMAPPER_SECOND_CORE", True))
        self.crawler.signals.connect(second_core.close, signals.spider_idle)  # before the graph needs its memory
        self.crawler.signals.connect(second_core.close, signals.spider_closed)
        return ResponseReader(self._context, agent, second_core)

    def _is_own_argument(self, name: str) -> bool:
        """scrapyd's `_job`, or an attribute that a subclass declares, which wins over an option of its name."""
        is_declared = name in vars(self) or (hasattr(type(self), name) and not hasattr(SiteSpider, name))
        return name.startswith("_") or is_declared

    def _callback_of(self, entry: QueuedUrl) -> Any:
        if not entry.is_start:
            rule = self._follower.rule_of(entry)
            return rule and self._follower.method(rule.callback)
        hooks = ("parse_start_url", "process_results")
        is_overridden = any(getattr(type(self), name) is not getattr(CrawlSpider, name) for name in hooks)
        return self.parse_start_url if is_overridden else None

    def _call_errback(self, entry: QueuedUrl, failure: Failure) -> Iterable[Any]:
        rule = self._follower.rule_of(entry)
        errback = rule and self._follower.method(rule.errback)
        return iterate_spider_output(errback(failure) or ()) if errback else ()

    def _submit_support_file(self, visit: Visit) -> None:
        """robots.txt, sitemaps and probes are no records, so they pass no pipeline."""
        normalize_support_file(visit.facts, self._context.scope)
        visit.follow = self._follower.entries_to_follow(visit.facts.listed)
        self._context.recorder.submit(visit, [])


def _visit(request: Request, facts: Facts) -> Visit:
    entry, elapsed = request.meta[QUEUED_URL], request.meta.get(ELAPSED)
    elapsed_ms = None if elapsed is None else round(elapsed * 1000)
    return Visit(entry.url, entry.kind, facts, Targets(), elapsed_ms=elapsed_ms, repeated=entry.is_retry)
