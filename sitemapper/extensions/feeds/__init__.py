"""Scrapy's feeds: checked before any request, stored only when whole, and never failing in silence."""
