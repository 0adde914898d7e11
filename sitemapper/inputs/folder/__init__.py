"""A built site, read from disk as a static host would serve it. Nothing here imports Scrapy."""
