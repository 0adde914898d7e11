"""A set of edits, as new contents and as a unified diff."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from sitemapper.audit.findings import Replacement
from sitemapper.model.errors import CrawlError

CONTEXT = 3  # lines


class Change(NamedTuple):
    file: str
    old: bytes
    new: bytes

    def diff(self) -> bytes:
        """No edit adds or removes a line, so the lines pair up and nothing has to be searched for."""
        pairs = list(zip(_lines(self.old), _lines(self.new), strict=True))
        hunks: list[list[int]] = []
        for number in (number for number, (old, new) in enumerate(pairs) if old != new):
            if not hunks or number - CONTEXT > hunks[-1][1]:
                hunks.append([max(number - CONTEXT, 0), 0])
            hunks[-1][1] = min(number + CONTEXT + 1, len(pairs))
        text = [b"--- %s\n+++ %s\n" % (_header_name(f"a/{self.file}"), _header_name(f"b/{self.file}"))]
        for start, end in hunks:
            text.append(b"@@ -%d,%d +%d,%d @@\n" % ((start + 1, end - start) * 2))
            for old, new in pairs[start:end]:
                text += [_marked(b" ", old)] if old == new else [_marked(b"-", old), _marked(b"+", new)]
        return b"".join(text)


def changes(edits: Iterable[Replacement]) -> Iterator[Change]:
    by_file = defaultdict(list)
    for edit in sorted(edits):
        if edit.old != edit.new:
            by_file[edit.file].append(edit)
    for file, found in by_file.items():
        try:
            old = Path(file).read_bytes()
        except OSError as error:
            raise CrawlError(f"{file}: cannot read it: {error.strerror}") from None
        pieces: list[bytes] = []
        done = 0
        for edit in found:
            if edit.offset < done or not old.startswith(edit.old, edit.offset):
                raise CrawlError(f"{file}: it changed while it was being checked; run the command again")
            pieces += old[done : edit.offset], edit.new
            done = edit.offset + len(edit.old)
        yield Change(file, old, b"".join([*pieces, old[done:]]))


def _lines(data: bytes) -> list[bytes]:
    """As git has them: only a line feed ends one."""
    *whole, last = data.split(b"\n")
    return [line + b"\n" for line in whole] + [last] * bool(last)


def _marked(mark: bytes, line: bytes) -> bytes:
    return mark + line + (b"" if line.endswith(b"\n") else b"\n\\ No newline at end of file\n")


def _header_name(name: str) -> bytes:
    raw = os.fsencode(name)
    if any(byte < 32 or byte in b'"\\' for byte in raw):
        return b'"%s"' % b"".join(b"\\%03o" % byte if byte < 32 or byte in b'"\\' else bytes([byte]) for byte in raw)
    return raw + b"\t" * (b" " in raw)
