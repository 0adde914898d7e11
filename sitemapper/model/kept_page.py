"""A page as it was received, from which any later question can be answered."""

import sys

from msgspec import Struct

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

__all__ = ["KeptPage", "compress", "decompress", "zstd"]

_LEVEL = 5  # a tenth smaller than the default, in a third of the time that parsing takes


class KeptPage(Struct, array_like=True):
    """`body` and `dom` are compressed."""

    headers: dict[str, list[str]]
    body: bytes
    dom: bytes | None = None

    @classmethod
    def of(cls, headers: dict[str, list[str]], body: bytes, dom: str | None) -> "KeptPage":
        public = {name: values for name, values in headers.items() if name != "set-cookie"}
        return cls(public, compress(body), None if dom is None else compress(dom.encode(errors="replace")))

    def html(self) -> bytes:
        return decompress(self.body)

    def rendered(self) -> str | None:
        return None if self.dom is None else decompress(self.dom).decode()


def compress(data: bytes, like: bytes = b"") -> bytes:
    """`like` holds much of the same, and is needed to decompress it."""
    return zstd.compress(data, _LEVEL, zstd_dict=_prefix(like))


def decompress(data: bytes, like: bytes = b"") -> bytes:
    return zstd.decompress(data, _prefix(like))


def _prefix(like: bytes) -> "tuple[zstd.ZstdDict, int] | None":
    return zstd.ZstdDict(like, is_raw=True).as_prefix if len(like) >= 8 else None  # zstd takes no shorter one
