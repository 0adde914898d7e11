"""The sheets of an xlsx file as rows of text."""

import warnings
from collections.abc import Sequence
from datetime import datetime, time
from typing import IO

from openpyxl.utils.escape import unescape

from sitemapper.compat.openpyxl import RawStringsReader
from sitemapper.inputs.lists.delimited import Rows, without_blank_runs
from sitemapper.inputs.lists.limits import Size
from sitemapper.inputs.lists.numbers import StoredNumber


def read_sheets(file: IO[bytes]) -> dict[str, Rows]:
    tables: dict[str, Rows] = {}
    size = Size()  # again, as a sheet stores no empty cell and each text only once
    with warnings.catch_warnings(action="ignore"):  # about styles, which are not read
        reader = RawStringsReader(file, read_only=True, data_only=True)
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
