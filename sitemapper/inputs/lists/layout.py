"""Finding a table's column of URLs, and its header below any title."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from sitemapper.inputs.lists.cells import could_be_address, is_address
from sitemapper.inputs.lists.delimited import SEPARATORS, Rows
from sitemapper.inputs.lists.numbers import is_number, traffic_headings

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
    table: Rows
    count: int  # of its URLs
    is_plain_text: bool

    @cached_property
    def _header_position(self) -> int | None:
        position = _named_header(self.table, self.index)
        return _unnamed_header(self.table, self.index, self.is_plain_text) if position is None else position

    @property
    def header(self) -> list[str]:
        """Empty where the table has none."""
        return [] if self._header_position is None else self.table[self._header_position]

    def rows(self) -> Rows:
        start = 0 if self._header_position is None else self._header_position + 1
        return [row for row in self.table[start:] if filled(row)]

    def only_accompanies(self, other: "UrlColumn") -> bool:
        """Search Console's pages come with its filters, and with the same figures by query. Both may hold URLs."""
        if self.sheet == other.sheet or self.name == other.name or self.share_of_urls >= other.share_of_urls:
            return False
        if self.other_headings() == other.other_headings():
            return bool(self.other_headings())
        return self.share_of_urls[0] <= 0.5 and other.has_traffic() and not self.has_traffic()

    def has_traffic(self) -> bool:
        return bool(traffic_headings(heading.lower() for heading in self.header))

    def other_headings(self) -> list[str]:
        return [heading for index, heading in enumerate(self.header) if index != self.index]

    @cached_property
    def share_of_urls(self) -> tuple[float, bool, float]:
        """A usual heading breaks a tie, and then the share of those with a scheme."""
        cells = [cell_at(row, self.index) for row in self.rows()]
        is_usual, count = bool(_URL_HEADING.fullmatch(self.name.lower())), max(len(cells), 1)
        return sum(map(is_address, cells)) / count, is_usual, sum("://" in cell for cell in cells) / count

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


def url_columns(tables: dict[str, Rows], is_plain_text: bool) -> list[UrlColumn]:
    """Each column that holds URLs. Bare host names count only where nothing else does."""
    for test in (is_address, could_be_address):
        found = [
            UrlColumn(sheet, index, rows, count, is_plain_text)
            for sheet, rows in tables.items()
            for index, count in sorted(_count_by_column(rows, test).items())
        ]
        if found:
            return found
    return []


def is_undivided_header(row: list[str]) -> bool:
    """Such as `URL,Clicks` in one cell."""
    headings = re.split(f"[{SEPARATORS}]", row[0]) if len(row) == 1 and not could_be_address(row[0]) else []
    return len(headings) > 1 and any(_URL_HEADING.fullmatch(heading.strip('" ').lower()) for heading in headings)


def _count_by_column(rows: Rows, test: Callable[[str], bool]) -> Counter[int]:
    return Counter(index for row in rows for index, cell in enumerate(row) if cell and test(cell))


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
        elif cell_at(row, index).strip() and not any(map(is_number, row[:2])):
            ranks[position] = (filled(row), paragraph, -position)
    return max(ranks, key=ranks.__getitem__, default=None)
