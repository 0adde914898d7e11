"""The one spider, and how it turns requests and responses into items."""
