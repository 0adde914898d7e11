"""What workers say to each other through Redis."""

import zlib
from collections.abc import Callable
from hashlib import blake2b
from typing import NamedTuple

import msgspec

from sitemapper.model.facts import Reference, Visit
from sitemapper.model.queued_url import Kind, QueuedUrl


def identity(url: str, kind: Kind) -> str:
    """A task's short name in Redis."""
    return blake2b(f"{kind:d} {url}".encode(), digest_size=12).hexdigest()


class Task(msgspec.Struct, array_like=True):
    """An entry, with what a worker that reads no log must know of the crawl so far."""

    entry: QueuedUrl
    start: str  # after any fall back to http
    www_variant: bool
    working_page: str | None  # of the entry's origin, to probe in an outage
    wants_page: bool  # some worker keeps the pages

    def offer(self) -> tuple[str, str]:
        return identity(*self.entry.key), msgspec.json.encode(self).decode()


class LogEntry(NamedTuple):
    task_id: str  # empty where it answers no task
    identity: str
    packed: bytes


class LogMessage(msgspec.Struct, array_like=True, tag=True):
    def pack(self) -> bytes:
        return zlib.compress(msgspec.msgpack.encode(self), 1)


class Visited(LogMessage):
    visit: Visit
    references: list[Reference]


class Withdrawn(LogMessage):
    """The page's answer has proved to be an outage's."""

    url: str


read_task = msgspec.json.Decoder(Task).decode
_decode_message: Callable[[bytes], Visited | Withdrawn] = msgspec.msgpack.Decoder(Visited | Withdrawn).decode


def read_message(packed: bytes) -> Visited | Withdrawn:
    return _decode_message(zlib.decompress(packed))
