"""Scrapy feed exporters, one format a file. options/formats.py names them."""
