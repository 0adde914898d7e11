"""Rows that are no records, such as those of `sitemapper list`, in the formats of spreadsheets and scripts."""

import csv
import io
import json
import re
from collections.abc import Iterable, Sequence
from typing import IO

from sitemapper.exporters.workbook import Workbook
from sitemapper.model.text import spreadsheet_safe

Rows = Iterable[Sequence[str | int | None]]

_SIGNED_NUMBER = re.compile(r"[+-][\d.,]*\s?%?")
_CONTROLS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")


def write_csv(file: IO[bytes], header: list[str], rows: Rows) -> None:
    text = io.TextIOWrapper(file, "utf-8", "replace", newline="")
    writer = csv.writer(text)
    writer.writerow(map(_as_text, header))
    writer.writerows([_as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    text.detach()


def _as_text(cell: str) -> str:
    """It may go to a terminal or a spreadsheet. -3.5% is no formula, and stays as the user wrote it."""
    cell = _CONTROLS.sub("\ufffd", cell)
    return cell if _SIGNED_NUMBER.fullmatch(cell) else spreadsheet_safe(cell)


def _write_xlsx(file: IO[bytes], header: list[str], rows: Rows) -> None:
    with Workbook(file) as book:
        book.add_sheet("URLs", header, rows)


def _write_jsonl(file: IO[bytes], header: list[str], rows: Rows) -> None:
    file.writelines(_as_json(header, row) + b"\n" for row in rows)


def _write_json(file: IO[bytes], header: list[str], rows: Rows) -> None:
    file.write(b"[")
    file.writelines((b",\n" if number else b"\n") + _as_json(header, row) for number, row in enumerate(rows))
    file.write(b"\n]\n")


def _as_json(header: list[str], row: Sequence[str | int | None]) -> bytes:
    return json.dumps(dict(zip(header, row, strict=True)), ensure_ascii=False).encode(errors="replace")


WRITERS = {"csv": write_csv, "xlsx": _write_xlsx, "json": _write_json, "jsonl": _write_jsonl}
