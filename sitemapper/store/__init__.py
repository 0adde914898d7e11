"""The crawl file. All SQL lives here."""
