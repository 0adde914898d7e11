"""The LinkExtractor of the spider's rules."""

from typing import Any

from scrapy.http import TextResponse
from scrapy.link import Link
from scrapy.linkextractors import LinkExtractor


class SiteLinkExtractor(LinkExtractor):
    """Every link within the crawl's scope, whatever its file extension.

    It takes the links that the spider has already read, so a page is parsed once. `allow`, `deny`,
    `allow_domains` and `deny_domains` narrow it as usual; for anything else use Scrapy's LinkExtractor.
    """

    def __init__(self, allow: Any = (), deny: Any = (), allow_domains: Any = (), deny_domains: Any = ()) -> None:
        super().__init__(allow, deny, allow_domains, deny_domains, deny_extensions=())
        self._narrowed = bool(allow or deny or allow_domains or deny_domains)

    def matches(self, url: str) -> bool:
        return not self._narrowed or super().matches(url)

    def extract_links(self, response: TextResponse) -> list[Link]:
        scope, visit = response.meta["scope"], response.meta["visit"]
        texts = {scope.normalize(url): text for url, text in visit.texts.items()}
        links = [Link(url, text) for url, text in texts.items() if url in scope]
        return [link for link in links if self.matches(link.url)] if self._narrowed else links
