"""The `sitemapper` command. Only what a subcommand needs is imported, so `--help` does not load Scrapy."""
