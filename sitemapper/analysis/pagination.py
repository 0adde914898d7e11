"""Recognising the later pages of a listing by their URLs."""

import re

from sitemapper.model import urls

_PAGE_NUMBER = re.compile(
    r"/(?:page|comment-page)[/-]\d+(?=/?(?:index\.html)?(?:\?|$))|(?<=[?&])(?:[\w-]*-)?(?:page|paged|pg|offset)=\d+(?:&|$)"
)


def is_later_page(url: str) -> bool:
    return _PAGE_NUMBER.search(url) is not None


def first_page(url: str) -> str:
    """Equal for all the pages of one listing."""
    first = _PAGE_NUMBER.sub("", url).rstrip("?&")
    return urls.lookalike_key(first)
