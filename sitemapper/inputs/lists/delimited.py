"""A text file as rows of cells, whatever its encoding and its separator."""

import csv
import re
from collections.abc import Iterable
from contextlib import suppress
from io import StringIO
from itertools import groupby, islice, pairwise

from charset_normalizer import from_bytes

from sitemapper.inputs.lists.cells import could_be_address, is_address

Rows = list[list[str]]

SEPARATORS = "\t;|,"  # the earlier wins a tie, since a decimal comma may look as regular as a separator
_UNICODE_OR_WESTERN = ["utf_8", "utf_16", "utf_32", "utf_16_le", "utf_16_be", "cp1252", "latin_1"]
_OTHER_SCRIPTS = ["cp1251", "cp1253", "cp1255", "cp1256", "cp874", "cp932", "gb18030", "cp949", "cp950"]
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\n')
MAX_SAMPLE_LINES, MAX_SAMPLE_LENGTH = 200, 50_000


def read_rows(data: bytes, *, is_plain_text: bool) -> Rows:
    """Only tabs divide a line of plain text, as a URL may hold the others. Raises ValueError for what is no text."""
    text = _decode(data).replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a\0")
    if hint := _EXCEL_HINT.match(text):
        return _split(text[hint.end() :], hint[1])
    return _split(text, "\t" if is_plain_text else _separator(text))


def _decode(data: bytes) -> str:
    # Without a whole word in another script, "für" is as likely to be Chinese.
    encodings = _UNICODE_OR_WESTERN + (_OTHER_SCRIPTS if re.search(rb"[\x80-\xff]{4}", data) else [])
    readings = from_bytes(data, cp_isolation=encodings, threshold=1, preemptive_behaviour=False)
    # Valid UTF-8 wins: URLs look so little like prose that a code page can score better.
    best = min(readings, key=lambda each: "utf_8" not in each.could_be_from_charset or 0 in data[:99], default=None)
    if best is None or "\0" in str(best).rstrip("\0"):
        raise ValueError("it is no text, CSV or xlsx file")
    return str(best)


def _separator(text: str) -> str:
    """A tab for a single column. Left to itself, CleverCSV would divide URLs that hold commas."""
    sample = "".join(islice(StringIO(text[:MAX_SAMPLE_LENGTH]), MAX_SAMPLE_LINES))
    divided = {separator: _divided_rows(_split(sample, separator)) for separator in SEPARATORS}
    if divided["\t"] or not any(divided.values()):  # no URL holds a tab
        return "\t"
    possible = [separator for separator, count in divided.items() if count >= 0.9 * max(divided.values())]
    if len(possible) == 1:
        return possible[0]
    from clevercsv import Detector

    dialect = Detector().detect(sample, delimiters=possible)
    return str((dialect and dialect.delimiter) or possible[0])


def _divided_rows(rows: Rows) -> int:
    """How many have a URL and other cells. 0 where the separator is only a character that URLs hold."""
    with_url = [row for row in rows if _has_url(row)]
    divided = [row for row in with_url if len(row) > 1]
    if not divided or 2 * sum(any(map(is_address, row[1:])) for row in divided) > len(with_url):
        return len(divided)
    # With no header to go by, /map/@51.5,-0.1 reads as well as a URL and a number.
    pairs = pairwise(rows[: rows.index(divided[-1]) + 1])
    above = [row for row, below in pairs if _has_url(below) and _may_be_header(row)]
    is_table = any(len(row) > 1 for row in above) if above else len(divided) > 0.9 * len(with_url)
    return len(divided) if is_table else 0


def _has_url(row: list[str]) -> bool:
    return any(map(could_be_address, row))


def _may_be_header(row: list[str]) -> bool:
    """One cell with a separator in it is a title, or was divided by the wrong one."""
    is_title = len(row) == 1 and any(separator in row[0] for separator in SEPARATORS)
    return bool(row) and not is_title and not _has_url(row)


def _split(text: str, separator: str) -> Rows:
    with suppress(csv.Error):
        return without_blank_runs(csv.reader(StringIO(text), delimiter=separator, skipinitialspace=True, strict=True))
    # A quote that is never closed would swallow all the rows after it.
    return without_blank_runs(_split_line(line, separator) for line in text.split("\n"))


def without_blank_runs(rows: Iterable[list[str]]) -> Rows:
    """One empty row stands for each run of them. It tells a title from the table below."""
    return [row for is_filled, run in groupby(rows, any) for row in (run if is_filled else [[]])]


def _split_line(line: str, separator: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True, strict=True), [])
    except csv.Error:
        return line.split(separator)
