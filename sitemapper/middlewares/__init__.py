"""Downloader middlewares, one concern a file. sitemapper/addon.py has their order."""
