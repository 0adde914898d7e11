"""The LinkExtractor of the spider's rules."""

from typing import Any

from scrapy.http import TextResponse
from scrapy.link import Link
from scrapy.linkextractors import LinkExtractor

from sitemapper.model.facts import Reference

LINKS_IN_SCOPE = "links_in_scope"  # the key in Response.meta: each URL, with its occurrences


class SiteLinkExtractor(LinkExtractor):
    """Every link within the crawl's scope, whatever its file extension.

    It takes the links that the spider has already read, so a page is parsed once. `allow`, `deny`,
    `allow_domains` and `deny_domains` narrow it as usual; for anything else use Scrapy's LinkExtractor.
    """

    def __init__(self, allow: Any = (), deny: Any = (), allow_domains: Any = (), deny_domains: Any = ()) -> None:
        super().__init__(allow, deny, allow_domains, deny_domains, deny_extensions=())
        self.is_narrowed = bool(allow or deny or allow_domains or deny_domains)

    def matches(self, url: str) -> bool:
        return not self.is_narrowed or super().matches(url)

    def extract_links(self, response: TextResponse) -> list[Link]:
        found: dict[str, list[Reference]] = response.meta[LINKS_IN_SCOPE]
        return [_link(url, occurrences) for url, occurrences in found.items() if self.matches(url)]


def _link(url: str, occurrences: list[Reference]) -> Link:
    text = next((each.text for each in occurrences if each.text), "")
    return Link(url, text, nofollow=all(each.is_nofollow for each in occurrences))
