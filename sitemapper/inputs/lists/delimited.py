"""A text file as rows of cells, whatever its encoding and its separator."""

import codecs
import csv
import io
import re
from collections import Counter

from sitemapper.inputs.lists.cells import could_be_address, is_address

Rows = list[list[str]]

_SEPARATORS = "\t;|,"  # the earlier wins a tie, since a decimal comma may look as regular as a separator
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\n')
_SAMPLE_LINES = 500


def read_rows(data: bytes, *, is_plain_text: bool) -> Rows:
    """Raises ValueError where the bytes are no text."""
    text = re.sub(r"\r+\n?", "\n", _decode(data)).rstrip("\x1a\0")
    if "\0" in text:
        raise ValueError("it is no text, CSV or xlsx file")
    if hint := _EXCEL_HINT.match(text):
        return _split(text[hint.end() :], hint[1])
    sample = "\n".join(text.split("\n", _SAMPLE_LINES)[:_SAMPLE_LINES])
    fits = {separator: _fit(_split(sample, separator), separator, is_plain_text) for separator in _SEPARATORS}
    best = max(fits, key=fits.__getitem__)
    return _split(text, best) if fits[best] else [[_unquoted(line)] for line in text.split("\n")]


def _decode(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return data.decode(encoding)
    start = data[:1000]
    if start.count(0) > len(start) / 4:
        return data.decode("utf-16-le" if start[1::2].count(0) > start[::2].count(0) else "utf-16-be")
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode(_legacy_encoding(data), "replace")


def _legacy_encoding(data: bytes) -> str:
    """A guesser is unsure of a few accents, but good at whole words in another script."""
    if re.search(rb"[\x80-\xff]{4}", data):
        from charset_normalizer import from_bytes

        windows_pages = ["cp1251", "cp1253", "cp1255", "cp1256", "cp874", "cp932", "gb18030", "cp949", "cp950"]
        if guess := from_bytes(data, cp_isolation=["cp1252", *windows_pages]).best():
            return guess.encoding
    return "cp1252"


def _split(text: str, separator: str) -> Rows:
    try:
        return list(csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        # A quote that is never closed would swallow all the rows after it.
        return [_split_line(line, separator) for line in text.split("\n")]


def _split_line(line: str, separator: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True, strict=True), [])
    except csv.Error:
        return line.split(separator)


def _unquoted(line: str) -> str:
    cells = _split_line(line, ",") if line.startswith('"') else []
    return cells[0] if len(cells) == 1 else line


def _fit(rows: Rows, separator: str, is_plain_text: bool) -> float:
    """How well a separator explains the rows. 0 where it is only a character that some URLs hold."""
    with_url = [number for number, row in enumerate(rows) if any(map(could_be_address, row))]
    widths = Counter(len(rows[number]) for number in with_url if len(rows[number]) > 1)
    if not widths:
        return 0
    width, rows_of_that_width = widths.most_common(1)[0]
    regularity = rows_of_that_width / len(with_url)
    first_full_row = next(number for number in with_url if len(rows[number]) == width)
    above = [row for row in rows[:first_full_row] if row and not any(map(could_be_address, row))]
    if any(len(row) >= width for row in above) and (widths.total() >= len(with_url) / 2 or not is_plain_text):
        return 1 + regularity + any(len(row) == width for row in above)
    # With no header to go by, /map/@51.5,-0.1 reads as well as a URL and a number.
    url_comes_later = any(is_address(cell) for number in with_url for cell in rows[number][1:])
    if separator == "\t" or (url_comes_later and regularity > 0.5):
        return regularity
    return regularity if regularity > 0.9 and not is_plain_text and not above else 0
