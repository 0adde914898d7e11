"""Robots meta tags and X-Robots-Tag, as Google reads them."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime

from sitemapper.extract import headers

GOOGLEBOT = "googlebot"

_EXPIRY = "unavailable_after:"
# A weekday's comma is part of the date.
_DIRECTIVE = re.compile(r"(?:[^,;:]*+:\s*+)+?(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*+,[^,;]*+|[^,;]++")
# `name:` is a crawler, and no unknown directive, where a directive follows it.
_CRAWLER = re.compile(
    r"\s*+(?!max-|unavailable_after)([\w*.-]++)\s*+:\s*+(?=no[a-z]|all\b|index|follow|[a-z][\w-]*+\s*+:)"
)
_ZONE_NAME = re.compile(r" ?[A-Z]{3,4}$")  # after an ISO date it counts as UTC, which is out by hours at most
_WITH_VALUE = re.compile(r"(?<![\w-])[\w-]++\s*+:\s*+\S*+")


def in_meta(name: str, content: str, agent: str) -> set[str]:
    """`noindex`, `nofollow` and `unavailable_after:` with an ISO date. Only the tag's name addresses a crawler."""
    crawler = "*" if name == "robots" else name
    if crawler not in ("*", GOOGLEBOT, agent):
        return set()
    return {found for written in _split(content) for found in _read(written, crawler, agent)}


def in_header(value: str, agent: str) -> set[str]:
    """The same. `name:` addresses the directives after it to one crawler."""
    found: set[str] = set()
    crawler = "*"
    for written in _split(value):
        if named := _CRAWLER.match(written):
            crawler, written = named[1], written[named.end() :]
        found |= _read(written, crawler, agent)
    return found


def forbid_indexing(directives: Iterable[str]) -> bool:
    return any(each == "noindex" or (each.startswith(_EXPIRY) and _is_past(each)) for each in directives)


def _split(value: str) -> list[str]:
    return _DIRECTIVE.findall(value.lower())


def _read(written: str, crawler: str, agent: str) -> set[str]:
    words = _WITH_VALUE.sub("", written).split()
    found = {known for known in ("noindex", "nofollow") if known in words or "none" in words}
    name, _, value = written.partition(":")
    if name.split()[-1:] == ["unavailable_after"] and (date := _date(value.strip().upper())):
        found.add(_EXPIRY + date.isoformat())
    if crawler in ("*", GOOGLEBOT):
        return found
    return found & {"nofollow"} if crawler == agent else set()  # this crawler follows links, and indexes nothing


def _date(value: str) -> datetime | None:
    """ISO 8601, RFC 822 or RFC 850, with or without a time."""
    try:
        date = datetime.fromisoformat(_ZONE_NAME.sub("", value))
    except ValueError:
        return headers.date(value) or headers.date(f"{value} 00:00 GMT")
    return date if date.tzinfo else date.replace(tzinfo=UTC)


def _is_past(expiry: str) -> bool:
    return datetime.fromisoformat(expiry.removeprefix(_EXPIRY)) < datetime.now(UTC)
