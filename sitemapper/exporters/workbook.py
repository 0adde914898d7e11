"""Writing sheets that Excel opens whole: text stays text, and what passes a limit continues rather than being cut."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from itertools import chain, islice
from tempfile import TemporaryDirectory
from textwrap import wrap
from types import TracebackType
from typing import IO, Any, NamedTuple, Self

from sitemapper.model.text import xml_safe

MAX_ROWS = 1_048_576
MAX_CHARACTERS = 32_767  # in UTF-16 units
MAX_ROW_HEIGHT = 409

_LONG_TEXT = "Long text"
_ROWS_TO_MEASURE = 200
_NOT_IN_A_NAME = re.compile(r"[\[\]:*?/\\']")

Cell = str | int | float | bool | datetime | None


class Column(NamedTuple):
    title: str
    width: int | None = None  # in characters; by default, what the first rows need
    wrap: bool = False


class Heading(str):
    """A cell that heads a column of a cover sheet."""


class Line(NamedTuple):
    """Text across the whole width of a cover sheet."""

    text: str
    style: str = "plain"


CoverRow = Line | Sequence[str | int]

_NAVY = "#1F3864"
_HEADER = {"bold": True, "font_color": "white", "bg_color": _NAVY}
_LINE_STYLES: dict[str, tuple[dict[str, Any], int | None]] = {  # with the height of the row
    "title": ({"bold": True, "font_size": 20, "font_color": _NAVY, "valign": "vcenter"}, 36),
    "section": ({"bold": True, "font_size": 14, "font_color": _NAVY}, 36),
    "plain": ({"font_color": "#404040", "text_wrap": True, "valign": "top"}, None),
}


class Workbook:
    """Rows go to temporary files as they come, so memory does not grow with them.

    with Workbook(file) as book:
        book.add_sheet("Pages", ["url", Column("title", 60)], rows)
    """

    def __init__(self, file: IO[bytes]) -> None:
        import xlsxwriter

        self._scratch = TemporaryDirectory(prefix="sitemapper-")
        self._book = xlsxwriter.Workbook(
            file, {"constant_memory": True, "tmpdir": self._scratch.name, "use_zip64": True}
        )
        self._header = self._book.add_format(_HEADER)
        self._date = self._book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss", "align": "left"})
        self._number = self._book.add_format({"align": "right", "indent": 1, "valign": "top"})
        self._wrapped = self._book.add_format({"text_wrap": True, "valign": "top"})
        self._top = self._book.add_format({"valign": "top"})
        self._long_texts: list[tuple[Cell, ...]] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, traceback: TracebackType | None) -> None:
        with self._scratch:
            if error is None:
                self._close()

    def add_cover(self, name: str, widths: Sequence[int], rows: Iterable[CoverRow]) -> None:
        """A sheet to read, and to print on one page: lines of text, and small tables whose first column is a figure."""
        sheet, style = self._add_worksheet(name), self._book.add_format
        sheet.hide_gridlines(2)
        sheet.set_portrait()
        sheet.fit_to_pages(1, 1)
        for at, width in enumerate(widths):
            sheet.set_column(at, at, width)
        ruled = {"valign": "top", "bottom": 1, "bottom_color": "#D0D5DD"}
        left, right = ({"align": side, "indent": 1} for side in ("left", "right"))
        text = style({**ruled, **left, "text_wrap": True})
        figure = style({**ruled, **right, "num_format": "#,##0", "bold": True})
        headings = [style({**_HEADER, **(left if at else right)}) for at in range(len(widths))]
        for number, row in enumerate(rows):
            if isinstance(row, Line):
                looks, height = _LINE_STYLES[row.style]
                sheet.set_row(number, height or 15 * len(wrap(row.text, sum(widths))) + 2)
                sheet.merge_range(number, 0, number, len(widths) - 1, "", across := style(looks))
                self._write_text(sheet, number, 0, row.text, across)
                continue
            _fit_row(sheet, number, zip(row, (width - 2 for width in widths), strict=True))  # less the indent
            for at, value in enumerate(row):
                if isinstance(value, str):
                    self._write_text(sheet, number, at, value, headings[at] if isinstance(value, Heading) else text)
                else:
                    sheet.write_number(number, at, value, figure)

    def add_sheet(
        self, name: str, columns: Sequence[str | Column], rows: Iterable[Sequence[Cell]], *, filters: bool = True
    ) -> None:
        """Rows past Excel's last go on in "NAME 2", and text too long for its cell is whole in "Long text"."""
        rest = iter(rows)
        first = list(islice(rest, _ROWS_TO_MEASURE))
        declared = [Column(column) if isinstance(column, str) else column for column in columns]
        sized = [
            column._replace(width=column.width or _width(column.title, (row[at] for row in first if at < len(row))))
            for at, column in enumerate(declared)
        ]
        name, rest, part = _NOT_IN_A_NAME.sub(" ", name)[:27], chain(first, rest), 1
        while True:
            self._fill(name if part == 1 else f"{name} {part}", sized, islice(rest, MAX_ROWS - 1), filters)
            if (following := next(rest, None)) is None:
                return
            rest, part = chain([following], rest), part + 1

    def _add_worksheet(self, name: str) -> Any:
        sheet = self._book.add_worksheet(name)
        sheet.set_landscape()
        sheet.set_margins(0.5, 0.5, 0.5, 0.5)
        sheet.fit_to_pages(1, 0)
        return sheet

    def _fill(self, name: str, columns: list[Column], rows: Iterable[Sequence[Cell]], filters: bool) -> None:
        sheet = self._add_worksheet(name)
        sheet.freeze_panes(1, 0)
        plain = self._top if any(column.wrap for column in columns) else None
        for at, column in enumerate(columns):
            sheet.set_column(at, at, column.width, self._wrapped if column.wrap else plain)
            self._write_text(sheet, 0, at, column.title, self._header)
        number = 0
        wrapped = [(at, column.width or 1) for at, column in enumerate(columns) if column.wrap]
        for number, row in enumerate(rows, 1):
            if wrapped:
                _fit_row(sheet, number, [(row[at], width) for at, width in wrapped if at < len(row)])
            for at, value in enumerate(row):
                if type(value) is str and _is_ordinary(value):  # most cells, and they need none of the care below
                    sheet.write_string(number, at, value)
                elif value is not None and value != "":
                    self._write(sheet, number, at, value)
        if filters and columns:
            sheet.autofilter(0, 0, number, len(columns) - 1)

    def _write(self, sheet: Any, row: int, column: int, value: str | float | datetime) -> None:
        if isinstance(value, str):
            self._write_text(sheet, row, column, value)
        elif isinstance(value, bool):
            sheet.write_boolean(row, column, value)
        elif isinstance(value, datetime):
            naive = value.astimezone(UTC).replace(tzinfo=None) if value.tzinfo else value
            if naive.year < 1900:  # before Excel's calendar
                self._write_text(sheet, row, column, naive.isoformat(" "))
            else:
                sheet.write_datetime(row, column, naive, self._date)
        elif abs(value) < 10**15:
            sheet.write_number(row, column, value, self._number)
        else:  # Excel keeps 15 digits, and has no NaN
            self._write_text(sheet, row, column, str(value))

    def _write_text(self, sheet: Any, row: int, column: int, text: str, style: Any = None) -> None:
        text = xml_safe(text)
        if len(text) > MAX_CHARACTERS // 2 and len(text.encode("utf-16-le")) // 2 > MAX_CHARACTERS:
            from xlsxwriter.utility import xl_rowcol_to_cell

            cell = xl_rowcol_to_cell(row, column)
            self._long_texts += [(sheet.name, cell, *part) for part in enumerate(_pieces(text), 1)]
            text = f'{text[:1000]}… [all {len(text):,} characters are in the sheet "{_LONG_TEXT}"]'
        if text.startswith("<r>") and text.endswith("</r>"):
            # XlsxWriter would take this for its own markup, and write it unescaped.
            sheet.write_rich_string(row, column, text[0], text[1], text[2:], *filter(None, [style]))
        else:
            sheet.write_string(row, column, text, style)

    def _close(self) -> None:
        from xlsxwriter.exceptions import FileCreateError

        if self._long_texts:
            self.add_sheet(_LONG_TEXT, ["sheet", "cell", "part", "text"], self._long_texts)
        try:
            self._book.close()
        except FileCreateError as error:
            raise error.args[0] from None  # the OSError, which callers know how to report


def _fit_row(sheet: Any, number: int, cells: Iterable[tuple[Cell, int]]) -> None:
    """To its text, given each cell's width. LibreOffice would print the lines over each other."""
    lines = (sum(len(wrap(line, width)) for line in str(cell)[:2000].splitlines()) for cell, width in cells)
    sheet.set_row(number, min(15 * max([1, *lines]) + 4, MAX_ROW_HEIGHT))


def _is_ordinary(text: str) -> bool:
    return 0 < len(text) <= MAX_CHARACTERS // 2 and text.isprintable() and text[0] != "<"


def _pieces(text: str) -> Iterator[str]:
    size = MAX_CHARACTERS // 2  # fits even if every character takes two units
    return (text[start : start + size] for start in range(0, len(text), size))


def _width(title: str, values: Iterable[Cell]) -> int:
    lengths = (19 if isinstance(value, datetime) else len(str(value)) for value in values if value is not None)
    return min(max(max(lengths, default=0) + 2, len(title) + 5, 8), 70)  # the filter has a button in the header
