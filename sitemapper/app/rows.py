"""A cached answer: a zip file of long JSON lists, of which any stretch can be read without the rest."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import msgspec
from boltons.iterutils import chunked_iter

from sitemapper.store.publisher import replacing

_BLOCK = 200


@contextmanager
def writing(path: str) -> Iterator["RowWriter"]:
    with replacing(Path(path)) as file, ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        yield RowWriter(archive)


class RowWriter:
    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive

    def put(self, name: str, value: object) -> None:
        self.put_file(name, json.dumps(value).encode())

    def put_file(self, name: str, content: bytes) -> None:
        self._archive.writestr(name, content)

    def put_rows(self, name: str, rows: Iterable[object]) -> None:
        total = 0
        for block in chunked_iter(map(msgspec.json.encode, rows), _BLOCK):
            self._archive.writestr(f"{name}/{total // _BLOCK}", b"\n".join(block))
            total += len(block)
        self.put(f"{name}/total", total)


def read_file(path: Path, name: str) -> bytes:
    with ZipFile(path) as archive:
        return archive.read(name)


def read_rows(path: Path, name: str, offset: int, limit: int) -> bytes:
    """As the JSON `{"total", "items"}`. No row is parsed, since one may list every page of the site."""
    with ZipFile(path) as archive:
        total = int(archive.read(f"{name}/total"))
        blocks = range(offset // _BLOCK, -(-min(offset + limit, total) // _BLOCK))
        rows = [row for block in blocks for row in archive.read(f"{name}/{block}").split(b"\n")]
    return b'{"total":%d,"items":[%b]}' % (total, b",".join(rows[offset % _BLOCK :][:limit]))
