"""How large a list may be. A few kilobytes of zip or xlsx can unpack to any size."""

import re
from dataclasses import dataclass
from typing import IO

MAX_ROWS = 5_000_000
MAX_CELLS = 50_000_000
MAX_BYTES = 1_000_000_000  # unpacked
MAX_LINE_LENGTH = 1_000_000

_CHUNK = MAX_LINE_LENGTH
_BLANK_LINES = re.compile(rb"[\r\n]{16,}")


class TooLarge(ValueError):
    def __init__(self, limit: int, unit: str) -> None:
        super().__init__(f"it is past the limit for a list, {limit:,} {unit}; split it")


@dataclass
class Size:
    """Of one file so far, over all its sheets. Each method raises TooLarge as soon as a limit is passed."""

    rows: int = 0
    cells: int = 0
    length: int = 0

    def add(self, rows: int = 0, cells: int = 0, length: int = 0) -> None:
        self.rows, self.cells, self.length = self.rows + rows, self.cells + cells, self.length + length
        if self.rows > MAX_ROWS:
            raise TooLarge(MAX_ROWS, "rows")
        if self.cells > MAX_CELLS:
            raise TooLarge(MAX_CELLS, "cells")
        if self.length > MAX_BYTES:
            raise TooLarge(MAX_BYTES, "bytes")

    def read_text(self, file: IO[bytes]) -> bytes:
        """Counts line ends and separators before anything is parsed. A long run of blank lines comes back as one."""
        chunks = []
        while chunk := file.read(_CHUNK):
            chunks.append(kept := _BLANK_LINES.sub(b"\n\n", chunk))
            if not (lines := max(map(kept.count, b"\r\n"))) and len(chunk) == _CHUNK:
                raise TooLarge(MAX_LINE_LENGTH, "bytes in a line")
            self.add(lines, sum(map(kept.count, b",;\t|")), len(chunk))
        return b"".join(chunks)

    def scan_xml(self, file: IO[bytes]) -> None:
        """Counts a workbook's rows and cells by their tags, hundreds of times as fast as they could be parsed."""
        while chunk := file.read(_CHUNK):
            self.add(chunk.count(b"<row"), chunk.count(b"<c") + chunk.count(b"<si"))
