"""Applying a CrawlSpider's rules, with no Request built for a link that is already known."""

import logging
from collections.abc import Callable, Sequence
from typing import Any

from scrapy import Request, Spider
from scrapy.http import HtmlResponse, Response
from scrapy.spiders import Rule

from sitemapper.extract.links import LINKS_IN_SCOPE, SiteLinkExtractor
from sitemapper.frontier.recorder import Recorder
from sitemapper.middlewares.download.meta import QUEUED_URL, RENDERING
from sitemapper.model import urls
from sitemapper.model.facts import Reading, Reference
from sitemapper.model.queued_url import QueuedUrl
from sitemapper.model.scope import Scope

logger = logging.getLogger(__name__)

_PLAIN_RULE = Rule()


class LinkFollower:
    def __init__(self, rules: Sequence[Rule], spider: Spider, scope: Scope, recorder: Recorder) -> None:
        self._rules, self._spider, self._scope, self._recorder = list(rules), spider, scope, recorder
        # What a rule's process_request made of a link. Requests cannot be stored, so a resumed
        # crawl requests those that were still waiting as they were linked.
        self._processed: dict[str, Request] = {}
        self.needs_responses = any(
            not isinstance(rule.link_extractor, SiteLinkExtractor)
            or rule.process_request is not _PLAIN_RULE.process_request
            for rule in self._rules
        )

    def rule_of(self, entry: QueuedUrl) -> Rule | None:
        return self._rules[entry.rule] if 0 <= entry.rule < len(self._rules) else None

    def method(self, method: Callable[..., Any] | str | None) -> Any:
        """Rules may name the spider's methods."""
        return getattr(self._spider, method) if isinstance(method, str) else method

    def take_processed(self, url: str) -> Request | None:
        return self._processed.pop(url, None)

    def links_to_follow(self, response: Response, reading: Reading) -> tuple[dict[str, int], bool]:
        """Each URL with the first rule that takes it, and whether a rule raised."""
        came_by, facts = self.rule_of(response.meta[QUEUED_URL]), reading.facts
        if (came_by and not came_by.follow) or not facts.is_html or facts.redirect_to or facts.outcome == "http_error":
            return {}, False
        follow: dict[str, int] = {}
        raised = False
        for index, rule in enumerate(self._rules):
            try:
                follow = dict.fromkeys(self._taken_by(rule, response, reading.references, follow), index) | follow
            except Exception:
                logger.exception("A rule of the spider raised on %s", response.url)
                raised = True
        return follow, raised

    def entries_to_follow(self, listed: list[str]) -> dict[str, int]:
        """The same for a sitemap, where there is only the URL to go by."""
        follow: dict[str, int] = {}
        for index, rule in enumerate(self._rules):
            follow = dict.fromkeys(filter(rule.link_extractor.matches, listed), index) | follow
        return follow

    def _taken_by(
        self, rule: Rule, response: Response, references: list[Reference], taken: dict[str, int]
    ) -> list[str]:
        extractor = rule.link_extractor
        if type(extractor) is SiteLinkExtractor and rule.process_links is _PLAIN_RULE.process_links:
            written = dict.fromkeys([each.target for each in references if each.role == "link"])
            found = self._scope.select(map(self._scope.normalize, written))
            found = list(filter(extractor.matches, found)) if extractor.is_narrowed else found
        else:
            response = self._for_extractor(response, references)
            links = self.method(rule.process_links)(extractor.extract_links(response))
            found = self._in_scope([link.url for link in links], response)
        if rule.process_request is _PLAIN_RULE.process_request:
            return found
        return [new for url in dict.fromkeys(found) if url not in taken for new in self._process(rule, url, response)]

    def _for_extractor(self, response: Response, references: list[Reference]) -> HtmlResponse:
        found: dict[str, list[Reference]] = {}
        for reference in references:
            if reference.role == "link" and (url := self._scope.normalize(reference.target)) in self._scope:
                found.setdefault(url, []).append(reference)
        response.meta[LINKS_IN_SCOPE] = found
        if (rendering := response.meta.get(RENDERING)) and rendering.document:
            return response.replace(cls=HtmlResponse, body=rendering.document.markup, encoding="utf-8")
        return response if isinstance(response, HtmlResponse) else response.replace(cls=HtmlResponse)

    def _in_scope(self, hrefs: list[str], response: Response) -> list[str]:
        resolved = map(urls.Resolver(response.url).web_url, hrefs)
        return self._scope.select(self._scope.normalize(url) for url in resolved if url)

    def _process(self, rule: Rule, url: str, response: Response) -> list[str]:
        """The URL to follow in its place, if any."""
        request = self.method(rule.process_request)(Request(url, meta={"verbatim_url": True}), response)
        found = self._in_scope([request.url], response) if request is not None else []
        if found and self._recorder.awaits(found[0]):
            self._processed.setdefault(found[0], request)
        return found
