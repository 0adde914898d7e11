"""The spider: a response or a failure becomes a PageItem."""

import sys
from collections.abc import AsyncIterator, Iterable, Iterator
from functools import cached_property
from typing import Any, Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.spidermiddlewares.httperror import HttpError
from scrapy.spiders import CrawlSpider, Rule
from scrapy.utils.spider import iterate_spider_output
from twisted.python.failure import Failure

from sitemapper import urls
from sitemapper.addon import SitemapperAddon
from sitemapper.crawl import Crawl
from sitemapper.download.body import BODY, BodyLimit
from sitemapper.download.in_flight import Cancelled
from sitemapper.extract import sitemaps
from sitemapper.extract.links import SiteLinkExtractor
from sitemapper.extract.robots import product_token
from sitemapper.items import HTML_TYPES, Visit
from sitemapper.middlewares.robots import WANTS_ROBOTS_FILE
from sitemapper.options import SPECS, Options
from sitemapper.spiders.reading import Reader
from sitemapper.spiders.rules import Rules
from sitemapper.store.queue import LEVEL, Entry, Kind


class SiteSpider(CrawlSpider):
    """Maps one site. Its arguments are the options of docs/options.md.

    The rules decide which links are followed, and each item carries that decision to the frontier,
    where it is stored in one transaction with the page. The scheduler asks `request_for` for each
    request when its turn comes, so the backlog is on disk and not in memory.
    """

    name = "site"
    rules = (Rule(SiteLinkExtractor(), follow=True),)

    crawl: Crawl  # opened by the add-on

    def __init__(self, name: str | None = None, **arguments: Any) -> None:
        own = {key: arguments.pop(key) for key in list(arguments) if self._is_own_argument(key)}
        super().__init__(name, **own)
        if self.start_urls:
            arguments.setdefault("start", self.start_urls[0])
        self.options = Options.parse(arguments)
        self.given_options = frozenset(key for key, value in arguments.items() if value is not None)

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        # Not in update_settings, whose changes `scrapy crawl` overwrites. Last, to see other add-ons' settings.
        crawler.settings.setdefault_in_component_priority_dict("ADDONS", SitemapperAddon, 1000)
        return super().from_crawler(crawler, *args, **kwargs)

    async def start(self) -> AsyncIterator[Any]:
        """Nothing: the frontier holds the start URL, and knows whether a resumed crawl still needs it."""
        return
        yield

    def also_visit(self) -> Iterable[str]:
        """URLs or paths to visit like sitemap entries, though nothing may link to them."""
        return self.start_urls[1:]

    def request_for(self, entry: Entry) -> Request:
        meta = {
            "entry": entry,
            "verbatim_url": True,
            "dont_redirect": True,  # each hop is a record, and is checked against scope and robots.txt
            "handle_httpstatus_all": True,
            BODY: self._body_limit(entry),
        }
        conditions = None
        if entry.kind == Kind.ROBOTS:
            meta[WANTS_ROBOTS_FILE] = True
        elif earlier := self.crawl.earlier_visit(entry):
            meta["earlier"] = earlier
            conditions = {name: value.encode("latin-1") for name, value in earlier.validators.items()}
        request = Request(
            entry.url, self.parse_page, headers=conditions, meta=meta, errback=self.parse_failure, dont_filter=True
        )
        if processed := self._following.processed.pop(entry.url, None):
            request.headers.update(processed.headers)
            request = request.replace(
                meta=processed.meta | meta, cookies=processed.cookies, cb_kwargs=processed.cb_kwargs
            )
        return request

    async def parse_page(self, response: Response, **cb_kwargs: Any) -> AsyncIterator[Any]:
        entry, visit = response.meta["entry"], self._reader.response(response)
        is_fresh = visit is not response.meta.get("earlier")
        if entry.kind > Kind.EXTERNAL:
            self._submit_support_file(visit)
            return
        if entry.kind == Kind.PAGE and is_fresh:
            visit.follow = self._following.links_to_follow(response, visit)
        outcome = visit.outcome
        yield visit
        if entry.kind != Kind.PAGE or not is_fresh:
            return
        if outcome == "http_error":
            failure = Failure(HttpError(response, "Ignoring non-200 response"))  # type: ignore[no-untyped-call]
            failure.request = response.request  # type: ignore[attr-defined]
            for result in self._call_errback(entry, failure):
                yield result
        elif outcome == "ok":
            rule = self._following.get(entry.rule)
            callback = self.parse_start_url if entry.rank < LEVEL else rule and self._following.method(rule.callback)
            if callback:
                cb_kwargs = (rule.cb_kwargs if rule else {}) | cb_kwargs
                async for result in self.parse_with_rules(response, callback, cb_kwargs):
                    yield result

    def parse_failure(self, failure: Failure) -> Iterator[Any]:
        request: Request = failure.request  # type: ignore[attr-defined]
        assert failure.value
        if isinstance(failure.value, Cancelled):
            return
        visit = self._reader.failure(request, failure.value)
        if request.meta["entry"].kind > Kind.EXTERNAL:
            self._submit_support_file(visit)
        else:
            yield visit
            yield from self._call_errback(request.meta["entry"], failure)

    def parse_with_rules(
        self, response: Response, callback: Any, cb_kwargs: dict[str, Any], follow: bool = True
    ) -> AsyncIterator[Any]:
        """Only run the callback, as `parse_page` has seen to the links."""
        return super().parse_with_rules(response, callback, cb_kwargs, follow=False)

    @cached_property
    def _following(self) -> Rules:
        return Rules(self.rules, self, self.crawl)

    @cached_property
    def _reader(self) -> Reader:
        return Reader(self.crawl, product_token(self.settings["ROBOTSTXT_USER_AGENT"] or self.settings["USER_AGENT"]))

    def _is_own_argument(self, name: str) -> bool:
        """scrapyd's `_job`, or an attribute that a subclass declares."""
        return name.startswith("_") or (
            name not in SPECS and hasattr(type(self), name) and not hasattr(SiteSpider, name)
        )

    def _body_limit(self, entry: Entry) -> BodyLimit:
        if entry.kind == Kind.SITEMAP:
            return BodyLimit(sitemaps.MOST_BYTES)
        wanted = HTML_TYPES if entry.kind in (Kind.PAGE, Kind.PROBE) else frozenset()
        if "assets" in self.options.check and entry.url in self.crawl.scope:
            wanted |= {"text/css"}
        return BodyLimit(self.settings.getint("DOWNLOAD_MAXSIZE") or sys.maxsize, wanted)

    def _call_errback(self, entry: Entry, failure: Failure) -> Iterable[Any]:
        rule = self._following.get(entry.rule)
        errback = rule and self._following.method(rule.errback)
        return iterate_spider_output(errback(failure) or ()) if errback else ()

    def _submit_support_file(self, visit: Visit) -> None:
        """robots.txt, sitemaps and probes are no records, so they pass no pipeline."""
        scope = self.crawl.scope
        listed = dict.fromkeys(map(scope.normalize, visit.links)) if visit.kind == "sitemap" else {}
        visit.links = [url for url in listed if url in scope]
        visit.follow = self._following.entries_to_follow(visit.links)
        # A sitemap's parameters choose its part, so drop_params does not apply.
        visit.sitemaps = list(dict.fromkeys(map(urls.normalize, visit.sitemaps)))
        if visit.redirect_to and visit.redirect_to.startswith(urls.WEB_SCHEMES):
            visit.redirect_to = urls.normalize(visit.redirect_to)
        self.crawl.submit(visit)
