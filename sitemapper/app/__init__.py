"""`sitemapper serve`: an HTTP API over the crawl files of one folder, and a page that uses it."""
