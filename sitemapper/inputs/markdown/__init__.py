"""Markdown with no build: a static host that shows it as GitHub does."""
