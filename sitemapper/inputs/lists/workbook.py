"""The sheets of an xlsx file as rows of text."""

import warnings
from collections.abc import Sequence
from datetime import datetime, time
from typing import IO
from xml.etree.ElementTree import iterparse

from openpyxl.cell.text import Text
from openpyxl.reader.excel import ExcelReader
from openpyxl.utils.escape import unescape
from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS

from sitemapper.inputs.lists.delimited import Rows, without_blank_runs
from sitemapper.inputs.lists.limits import Size
from sitemapper.inputs.lists.numbers import StoredNumber


class _Reader(ExcelReader):  # type: ignore[misc]
    def read_strings(self) -> None:
        """As they are stored. openpyxl undoes `_x005F_` alone, after which a text that it guarded looks escaped."""
        if part := self.package.find(SHARED_STRINGS):
            with self.archive.open(part.PartName[1:]) as file:
                for _, node in iterparse(file):
                    if node.tag == f"{{{SHEET_MAIN_NS}}}si":
                        self.shared_strings.append(Text.from_tree(node).content)
                        node.clear()


def read_sheets(file: IO[bytes]) -> dict[str, Rows]:
    tables: dict[str, Rows] = {}
    size = Size()  # again, as a sheet stores no empty cell and each text only once
    with warnings.catch_warnings(action="ignore"):  # about styles, which are not read
        reader = _Reader(file, read_only=True, data_only=True)
        reader.read()
        for sheet in reader.wb.worksheets:
            sheet.reset_dimensions()  # some writers claim A1:A1, which would hide the rest
            tables[sheet.title] = without_blank_runs(_row(values, size) for values in sheet.iter_rows(values_only=True))
    return tables


def _row(values: Sequence[object], size: Size) -> list[str]:
    row = ["" if value is None else _as_text(value) for value in values]
    size.add(1, len(row), sum(map(len, row)))
    return row


def _as_text(value: object) -> str:
    match value:
        case str() if "_x" in value:  # ECMA-376 escapes UTF-16 units, as in _x000D_
            return str(unescape(value)).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        case bool():
            return str(value).upper()
        case float():
            return StoredNumber(f"{value:.15g}")
        case datetime() if value.time() == time():
            return value.date().isoformat()
    return str(value)
