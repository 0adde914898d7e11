"""Scrapy's CloseSpider, for a spider whose items come at the end."""

from scrapy.crawler import Crawler
from scrapy.extensions.closespider import CloseSpider

from sitemapper.compat.scrapy import count_as_an_item
from sitemapper.frontier.context import CrawlContext


class CloseOnNoPages(CloseSpider):
    """To CLOSESPIDER_TIMEOUT_NO_ITEM and CLOSESPIDER_PAGECOUNT_NO_ITEM, a page that is stored counts as an item."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        CrawlContext.of(crawler).local.listen(lambda visit: count_as_an_item(self))
