"""What an audit needs to know of a page, beyond its links."""

from sitemapper.extract.content.reader import read_content

__all__ = ["read_content"]
