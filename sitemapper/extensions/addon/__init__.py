"""Wires a crawl together: options become settings, and components get their order and their parts."""

from sitemapper.extensions.addon.addon import CrawlConfig, SitemapperAddon

__all__ = ["CrawlConfig", "SitemapperAddon"]
