"""Finding a table's column of URLs, and its header below any title."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from sitemapper.inputs.lists.cells import could_be_address, is_address, read_count
from sitemapper.inputs.lists.delimited import Rows

_URL_HEADING = re.compile(
    r"(?:(?:top|landing|old|new|full|source|target|original|final|page|web|die häufigsten|häufigste)[ _-]?)*"
    r"(?:ur[li]s?|pages?|address(?:es)?|links?|loc|location|paths?|seiten?|adressen?|páginas?|(?:web)?sites?|domains?)"
)
MAX_TITLE_ROWS = 50


@dataclass(frozen=True)
class UrlColumn:
    """A column of one table, and where that table's data begins."""

    sheet: str
    index: int
    header: list[str]  # empty where the table has none
    rows: Rows

    @property
    def name(self) -> str:
        return cell_at(self.header, self.index).strip() or str(self.index + 1)

    @property
    def full_name(self) -> str:
        return f"{self.sheet}!{self.name}" if self.sheet else self.name

    def answers_to(self, wanted: str) -> bool:
        names = (self.name, str(self.index + 1))
        spellings = (*names, *(f"{self.sheet}!{name}" for name in names))
        return wanted.strip().casefold() in map(str.casefold, spellings)


def cell_at(row: list[str], index: int) -> str:
    return row[index] if index < len(row) else ""


def filled(row: list[str]) -> int:
    return sum(1 for cell in row if cell.strip())


def url_columns(tables: dict[str, Rows], is_plain_text: bool) -> list[tuple[UrlColumn, int]]:
    """Each column that holds URLs, with how many. Bare host names count only where nothing else does."""
    for test in (is_address, could_be_address):
        found = [
            (UrlColumn(sheet, index, *_split_at_header(rows, index, is_plain_text)), count)
            for sheet, rows in tables.items()
            for index, count in sorted(_count_by_column(rows, test).items())
        ]
        if found:
            return found
    return []


def _count_by_column(rows: Rows, test: Callable[[str], bool]) -> Counter[int]:
    return Counter(index for row in rows for index, cell in enumerate(row) if test(cell))


def _split_at_header(rows: Rows, index: int, is_plain_text: bool) -> tuple[list[str], Rows]:
    position = _named_header(rows, index)
    if position is None:
        position = _unnamed_header(rows, index, is_plain_text)
    return ([], rows) if position is None else (rows[position], rows[position + 1 :])


def _named_header(rows: Rows, index: int) -> int | None:
    """The row that calls the column by a usual name. A title above it may hold the site's URL."""
    found = None
    urls_above: Rows = []
    for position, row in enumerate(rows[:MAX_TITLE_ROWS]):
        cell = cell_at(row, index).strip()
        if could_be_address(cell):
            urls_above.append(row)
            if found is not None or len(urls_above) > 2:
                break
        elif _URL_HEADING.fullmatch(cell.lower()):
            below_a_title = not filled(rows[position - 1]) or all(filled(each) < filled(row) for each in urls_above)
            if below_a_title and (found is None or filled(row) >= filled(rows[found])):
                found = position
    return found


def _unnamed_header(rows: Rows, index: int, is_plain_text: bool) -> int | None:
    """Of the rows of words above the first URL: the widest, the first such in the last paragraph."""
    first_url = next(position for position, row in enumerate(rows) if could_be_address(cell_at(row, index)))
    if is_plain_text and len(rows[first_url]) == 1:
        return None  # a line that is no URL is a row, and stays in the output
    ranks = {}
    paragraph = 0
    for position, row in enumerate(rows[:first_url]):
        if not filled(row):
            paragraph += 1
        elif cell_at(row, index).strip() and all(read_count(cell) is None for cell in row[:2]):
            ranks[position] = (filled(row), paragraph, -position)
    return max(ranks, key=ranks.__getitem__, default=None)
