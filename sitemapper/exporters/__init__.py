"""Scrapy feed exporters, one format a file. sitemapper/formats.py names them."""
