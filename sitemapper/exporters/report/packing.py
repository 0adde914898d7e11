"""JSON that is gzipped and put in base64 as it is written. It is small, and nothing in it can be read as markup."""

import json
import zlib
from base64 import b64encode
from collections.abc import Iterable
from typing import IO

_to_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
_GZIP = 31  # zlib's name for that wrapping
_LEVEL = 4  # the default takes three times as long to save a tenth


class PackedObject:
    """One JSON object. A long list in it is written item by item."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._compressor = zlib.compressobj(_LEVEL, wbits=_GZIP)
        self._unwritten = b""
        self._before_member, self._before_item = "{", ""

    def put(self, name: str, value: object) -> None:
        self._begin_member(name, _to_json(value))

    def put_list(self, name: str, items: Iterable[object]) -> None:
        self.begin_list(name)
        for item in items:
            self.append(item)
        self.end_list()

    def begin_list(self, name: str) -> None:
        self._begin_member(name, "[")
        self._before_item = ""

    def append(self, item: object) -> None:
        self._write(self._before_item + _to_json(item))
        self._before_item = ","

    def end_list(self) -> None:
        self._write("]")

    def close(self) -> None:
        self._write("}")
        self._file.write(b64encode(self._unwritten + self._compressor.flush()))

    def _begin_member(self, name: str, text: str) -> None:
        self._write(f"{self._before_member}{_to_json(name)}:{text}")
        self._before_member = ","

    def _write(self, text: str) -> None:
        if packed := self._compressor.compress(text.encode()):
            packed = self._unwritten + packed
            whole = len(packed) - len(packed) % 3  # base64 goes three bytes at a time
            self._file.write(b64encode(packed[:whole]))
            self._unwritten = packed[whole:]
