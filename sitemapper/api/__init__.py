"""`crawl()` and `load()`, and running a crawl or an export for Python, the commands and the app alike."""
