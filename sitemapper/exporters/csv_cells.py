"""Cells as the csv module writes them by default, but quicker, and safe in a spreadsheet."""

import re
from collections.abc import Iterable

from sitemapper.model.text import spreadsheet_safe

LINE_END = "\r\n"

_NUMBERS = (int, float)
_NEEDS_QUOTES = re.compile(r'[",\r\n]')
_IS_PLAIN = re.compile(r'[\w/][^",\r\n]*+').fullmatch


def joined(cells: Iterable[object]) -> str:
    """Two or more cells, with no line end."""
    return ",".join(
        ["" if cell is None else str(cell) if isinstance(cell, _NUMBERS) else text_cell(str(cell)) for cell in cells]
    )


def text_cell(text: str) -> str:
    if _IS_PLAIN(text):
        return text
    text = spreadsheet_safe(text)
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
