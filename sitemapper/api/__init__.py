"""sitemapper from Python."""

from sitemapper.api.crawling import crawl
from sitemapper.api.site import Site, load

__all__ = ["Site", "crawl", "load"]
