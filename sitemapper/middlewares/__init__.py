"""Downloader middlewares, one concern a file. extensions/addon/components.py has their order."""
