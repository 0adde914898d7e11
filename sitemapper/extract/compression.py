"""Undoing a Content-Encoding. Unlike Scrapy's own helpers, this tells a stream that ends early from a whole one."""

import gzip
import sys
import zlib
from collections.abc import Iterator
from functools import partial
from io import BytesIO

_STEP = 1 << 16


def decompress(body: bytes, encoding: str, max_bytes: int) -> tuple[bytes, str | None]:
    """As much as could be read, and why that is not all: `too_large`, `truncated` or `decode`."""
    unpacked = bytearray()
    try:
        for chunk in READERS[encoding](body):
            unpacked += chunk
            if len(unpacked) > max_bytes:
                return bytes(unpacked[:max_bytes]), "too_large"
    except EOFError:
        return bytes(unpacked), "truncated" if unpacked else "decode"
    except Exception:  # each library has its own
        return bytes(unpacked), "decode"
    return bytes(unpacked), None


def _gzip(body: bytes) -> Iterator[bytes]:
    with gzip.GzipFile(fileobj=BytesIO(body)) as stream:
        try:
            yield from iter(partial(stream.read1, _STEP), b"")
        except gzip.BadGzipFile:
            if not stream.tell():  # browsers pass over a wrong checksum, and over bytes after the end
                raise


def _deflate(body: bytes) -> Iterator[bytes]:
    has_header = body[0] & 0x0F == zlib.DEFLATED and int.from_bytes(body[:2]) % 31 == 0  # some servers leave it out
    stream = zlib.decompressobj(wbits=15 if has_header else -15)
    while not stream.eof:
        chunk, body = stream.decompress(body, _STEP), stream.unconsumed_tail
        if not chunk and not stream.eof:
            raise EOFError
        yield chunk


def _brotli(body: bytes) -> Iterator[bytes]:
    import brotli

    stream = brotli.Decompressor()
    yield stream.process(body, output_buffer_limit=_STEP)
    while not stream.is_finished():
        if not (chunk := stream.process(b"", output_buffer_limit=_STEP)):
            raise EOFError
        yield chunk


def _zstd(body: bytes) -> Iterator[bytes]:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd

    with zstd.ZstdFile(BytesIO(body)) as stream:
        yield from iter(partial(stream.read1, _STEP), b"")


READERS = {"gzip": _gzip, "x-gzip": _gzip, "deflate": _deflate, "br": _brotli, "zstd": _zstd}
