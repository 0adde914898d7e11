"""The site's name, which most titles repeat before or after their own words."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from sitemapper.exporters.base import Record

_SAMPLE = 5000  # titles are enough to tell
MIN_REPEATS = 3
MAX_TITLE_LENGTH = 300
_SEPARATOR = re.compile(r"(?:\s[-\u2013\u2014|·•»«/:]+|:)\s")


class SiteName(NamedTuple):
    """What more than half of the titles begin or end with, its separator included. The longest comes first."""

    beginnings: list[str]
    endings: list[str]

    def drop_from(self, title: str) -> str:
        own = title.removesuffix(next(filter(title.endswith, self.endings), ""))
        return own.removeprefix(next(filter(own.startswith, self.beginnings), "")) or title


class TitleSample:
    def __init__(self) -> None:
        self._titles: set[str] = set()

    def add(self, record: Record) -> None:
        if record["title"] and record["kind"] == "page" and record["outcome"] == "ok" and len(self._titles) < _SAMPLE:
            self._titles.add(record["title"])

    def site_name(self) -> SiteName:
        separators = [found for title in self._titles for found in _SEPARATOR.finditer(title, 0, MAX_TITLE_LENGTH)]
        return SiteName(
            beginnings=self._repeated(found.string[: found.end()] for found in separators),
            endings=self._repeated(found.string[found.start() :] for found in separators),
        )

    def _repeated(self, parts: Iterable[str]) -> list[str]:
        enough = max(MIN_REPEATS, len(self._titles) // 2 + 1)
        return sorted((part for part, count in Counter(parts).items() if count >= enough), key=len, reverse=True)
