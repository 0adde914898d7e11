"""A page's content as Markdown."""
