"""Around Scrapy's HTTP handler: politeness, size limits, cancellation and the reasons for failures."""
