"""A Visit as bytes, for the crawl file and for Redis."""

import json
import zlib
from dataclasses import fields

from sitemapper.items import Visit

_BLANK = Visit("")
_DEFAULTS = {
    field.name: getattr(_BLANK, field.name) for field in fields(Visit) if field.name not in ("body", "follow", "texts")
}
_to_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


def encode(visit: Visit) -> bytes:
    facts = {name: value for name, default in _DEFAULTS.items() if (value := getattr(visit, name)) != default}
    # These two would spell out every URL again.
    if visit.texts:
        facts["texts"] = [visit.texts.get(url, "") for url in visit.links + visit.external_links]
    if visit.follow != dict.fromkeys(visit.links, 0):
        facts["follow"] = visit.follow
    return zlib.compress(_to_json(facts).encode(), 1)


def decode(blob: bytes) -> Visit:
    facts = json.loads(zlib.decompress(blob))
    texts = facts.pop("texts", ())
    visit = Visit(**facts)
    visit.texts = dict(zip(visit.links + visit.external_links, texts, strict=False))
    if "follow" not in facts:
        visit.follow = dict.fromkeys(visit.links, 0)
    return visit
