"""Lists of URLs, as people save them. Nothing here imports Scrapy."""
