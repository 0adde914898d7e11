"""The tables in a file: one in a text file, and several in a workbook or a zip archive."""

import io
import zipfile
from pathlib import Path
from typing import IO

from sitemapper.inputs.lists.delimited import Rows, read_rows
from sitemapper.inputs.lists.limits import Size, TooLarge

_OLD_EXCEL, _ZIP = b"\xd0\xcf\x11\xe0", b"PK\x03\x04"


def read_tables(path: Path) -> dict[str, Rows]:
    """Rows by the name of their sheet. Raises OSError, or ValueError with the cause."""
    with path.open("rb") as file:
        start = file.peek()
        if start.startswith(_OLD_EXCEL):
            raise ValueError("it is an xls file, or has a password; save it as xlsx or CSV")
        if not start.startswith(_ZIP):
            Size().add(length=path.stat().st_size)
            return {"": read_rows(Size().read_text(file), is_plain_text=path.suffix.lower() == ".txt")}
        try:
            return _unpacked(file if file.seekable() else io.BytesIO(file.read()))
        except TooLarge:
            raise
        except Exception as error:  # zipfile, zlib, the XML parser and openpyxl each have their own
            raise ValueError(f"it is no readable xlsx file or zip of CSV files ({error})") from None


def is_plain_text(path: Path) -> bool:
    return path.suffix.lower() not in (".csv", ".tsv", ".xlsx", ".xlsm", ".zip")


def _unpacked(file: IO[bytes]) -> dict[str, Rows]:
    """Search Console's "Download CSV" is a zip of CSV files."""
    archive, size = zipfile.ZipFile(file), Size()
    Size().add(length=sum(member.file_size for member in archive.infolist()))  # zipfile unpacks no more than that
    if "[Content_Types].xml" in archive.namelist():
        from sitemapper.inputs.lists.workbook import read_sheets

        for name in archive.namelist():
            size.scan_xml(archive.open(name))
        return read_sheets(file)
    names = [name for name in archive.namelist() if name.lower().endswith(".csv") and "__MACOSX" not in name]
    if not names:
        raise ValueError("it holds neither")
    texts = {name[: -len(".csv")]: size.read_text(archive.open(name)) for name in names}
    return {name: read_rows(data, is_plain_text=False) for name, data in texts.items()}
