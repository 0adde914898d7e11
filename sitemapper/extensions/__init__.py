"""Scrapy extensions: the course of a crawl, and what is said about it."""
