"""Wires a crawl together: options become settings, and components get their order and their parts."""

from sitemapper.addon.addon import Order, SitemapperAddon

__all__ = ["Order", "SitemapperAddon"]
