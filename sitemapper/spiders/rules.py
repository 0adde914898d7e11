"""Applying a CrawlSpider's rules, with no Request built for a link that is already known."""

from collections.abc import Callable, Sequence
from typing import Any

from scrapy import Request, Spider
from scrapy.http import HtmlResponse, Response
from scrapy.spiders import Rule

from sitemapper import urls
from sitemapper.crawl import Crawl
from sitemapper.extract.links import SiteLinkExtractor
from sitemapper.items import HTML_TYPES, Visit

_PLAIN_RULE = Rule()


class Rules:
    def __init__(self, rules: Sequence[Rule], spider: Spider, crawl: Crawl) -> None:
        self._rules, self._spider, self._crawl = list(rules), spider, crawl
        # What a rule's process_request made of a link. Requests cannot be stored, so a resumed
        # crawl requests those that were still waiting as they were linked.
        self.processed: dict[str, Request] = {}

    def get(self, index: int) -> Rule | None:
        return self._rules[index] if 0 <= index < len(self._rules) else None

    def method(self, method: Callable[..., Any] | str | None) -> Any:
        """Rules may name the spider's methods."""
        return getattr(self._spider, method) if isinstance(method, str) else method

    def links_to_follow(self, response: Response, visit: Visit) -> dict[str, int]:
        """Each URL with the first rule that takes it."""
        came_by = self.get(response.meta["entry"].rule)
        if (came_by and not came_by.follow) or visit.content_type not in HTML_TYPES or visit.redirect_to:
            return {}
        response.meta["scope"], response.meta["visit"] = self._crawl.scope, visit
        follow: dict[str, int] = {}
        for index, rule in enumerate(self._rules):
            ours = isinstance(rule.link_extractor, SiteLinkExtractor)
            if not ours and (visit.rendered or not isinstance(response, HtmlResponse)):
                response = response.replace(
                    cls=HtmlResponse, body=visit.body, encoding="utf-8" if visit.rendered else None
                )
            links = rule.link_extractor.extract_links(response)  # type: ignore[arg-type]
            if ours and rule.process_links is _PLAIN_RULE.process_links:
                found = [link.url for link in links]
            else:
                found = self._in_scope([link.url for link in self.method(rule.process_links)(links)], response)
            if rule.process_request is not _PLAIN_RULE.process_request:
                found = [url for url in found if url not in follow and self._process(rule, url, response)]
            follow = dict.fromkeys(found, index) | follow
        del response.meta["visit"]
        return follow

    def entries_to_follow(self, listed: list[str]) -> dict[str, int]:
        """The same for a sitemap, where there is only the URL to go by."""
        follow: dict[str, int] = {}
        for index, rule in enumerate(self._rules):
            follow = dict.fromkeys(filter(rule.link_extractor.matches, listed), index) | follow
        return follow

    def _in_scope(self, hrefs: list[str], response: Response) -> list[str]:
        scope = self._crawl.scope
        resolved = map(urls.Resolver(response.url).web_url, hrefs)
        normal = (scope.normalize(url) for url in resolved if url)
        return [url for url in normal if url in scope]

    def _process(self, rule: Rule, url: str, response: Response) -> bool:
        request = self.method(rule.process_request)(Request(url, meta={"verbatim_url": True}), response)
        if request is not None and self._crawl.frontier.awaits(url):
            self.processed.setdefault(url, request)
        return request is not None
