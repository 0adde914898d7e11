"""The tables in a file: one in a text file, and several in a workbook or a zip archive."""

import io
import warnings
import zipfile
from datetime import datetime, time
from pathlib import Path

from sitemapper.inputs.lists.delimited import Rows, read_rows

_OLD_EXCEL = b"\xd0\xcf\x11\xe0"


def read_tables(path: Path) -> dict[str, Rows]:
    """Rows by the name of their sheet. Raises OSError, or ValueError with the cause."""
    data = path.read_bytes()
    if data.startswith(_OLD_EXCEL):
        raise ValueError("it is an xls file, or has a password; save it as xlsx or CSV")
    if not data.startswith(b"PK\x03\x04"):
        return {"": read_rows(data, is_plain_text=is_plain_text(path))}
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if "[Content_Types].xml" in archive.namelist():
                return _sheets(data)
            return _csv_files(archive)
    except Exception as error:  # zipfile, zlib, the XML parser and openpyxl each have their own
        raise ValueError(f"it is no readable xlsx file or zip of CSV files ({error})") from None


def is_plain_text(path: Path) -> bool:
    return path.suffix.lower() not in (".csv", ".tsv", ".xlsx", ".xlsm", ".zip")


def _csv_files(archive: zipfile.ZipFile) -> dict[str, Rows]:
    """Search Console's "Download CSV" is such an archive."""
    names = [name for name in archive.namelist() if name.lower().endswith(".csv") and "__MACOSX" not in name]
    if not names:
        raise ValueError("it holds neither")
    return {name[: -len(".csv")]: read_rows(archive.read(name), is_plain_text=False) for name in names}


def _sheets(data: bytes) -> dict[str, Rows]:
    from openpyxl import load_workbook

    tables = {}
    with warnings.catch_warnings(action="ignore"):  # about styles, which are not read
        workbook = load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        for sheet in workbook.worksheets:
            sheet.reset_dimensions()  # some writers claim A1:A1, which would hide the rest
            tables[sheet.title] = [list(map(_as_text, row)) for row in sheet.iter_rows(values_only=True)]
    return tables


def _as_text(value: object) -> str:
    match value:
        case None:
            return ""
        case bool():
            return str(value).upper()
        case float():
            return f"{value:.15g}"
        case datetime() if value.time() == time():
            return value.date().isoformat()
    return str(value)
