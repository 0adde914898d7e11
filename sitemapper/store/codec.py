"""A Visit as the crawl file holds it."""

import sqlite3
import zlib
from hashlib import sha256
from typing import NamedTuple

import msgspec

from sitemapper.model.facts import Facts, Reference, Targets, Visit
from sitemapper.model.queued_url import Kind


class _Packed(msgspec.Struct, omit_defaults=True):
    targets: Targets
    follow: dict[str, int] | None = None  # None where the first rule took every link, as it mostly does
    repeated: bool = False
    edited: bool = False
    dropped: bool = False
    rule_failed: bool = False


class Encoded(NamedTuple):
    digest: int
    facts: str
    targets: bytes


_to_json, _to_msgpack = msgspec.json.Encoder().encode, msgspec.msgpack.Encoder().encode
_read_facts, _read_packed = msgspec.json.Decoder(Facts).decode, msgspec.msgpack.Decoder(_Packed).decode


def encode(visit: Visit) -> Encoded:
    follow = None if visit.follow == _all_by_the_first_rule(visit.facts, visit.targets) else visit.follow
    packed = _Packed(visit.targets, follow, visit.repeated, visit.edited, visit.dropped, visit.rule_failed)
    facts, targets = _to_json(visit.facts), _to_msgpack(packed)
    # A small window and little memory: setting up the defaults takes longer than packing a page.
    packer = zlib.compressobj(1, zlib.DEFLATED, 12, 4)
    return Encoded(_digest(facts, targets), facts.decode(), packer.compress(targets) + packer.flush())


def decode(
    url: str, kind: Kind, elapsed_ms: int | None, digest: int, facts_text: str, blob: bytes, *, with_follow: bool = True
) -> Visit:
    try:
        written, targets = facts_text.encode(), zlib.decompress(blob)
        if _digest(written, targets) != digest:
            raise ValueError("its checksum is wrong")
        facts, packed = _read_facts(written), _read_packed(targets)
    except (zlib.error, msgspec.DecodeError, ValueError, TypeError, AttributeError) as error:
        raise sqlite3.DatabaseError(f"the facts of {url} cannot be read: {error}") from None
    follow = packed.follow or {}
    if with_follow and packed.follow is None:
        follow = _all_by_the_first_rule(facts, packed.targets)
    flags = packed.repeated, packed.edited, packed.dropped
    return Visit(url, kind, facts, packed.targets, follow, elapsed_ms, *flags, rule_failed=packed.rule_failed)


def digest_of(references: list[Reference]) -> int:
    return _digest(_to_msgpack(references), b"")


def _all_by_the_first_rule(facts: Facts, targets: Targets) -> dict[str, int]:
    return dict.fromkeys(facts.listed or targets.links, 0)


def _digest(first: bytes, second: bytes) -> int:
    digest = sha256(first)
    digest.update(second)
    return int.from_bytes(digest.digest()[:8], signed=True)
