"""When two of a page's requests ask the same thing."""

import re
from time import time
from typing import NamedTuple

from playwright.async_api import Request

_MILLISECONDS = re.compile(r"(?<!\d)\d{13}(?!\d)")


class Question(NamedTuple):
    url: str
    type: str
    body: str

    @classmethod
    def of(cls, asked: Request) -> "Question":
        return cls(asked.url, asked.resource_type, (asked.post_data_buffer or b"").decode("latin-1"))


class Questions:
    def __init__(self) -> None:
        self._began = time()

    def timeless(self, asked: Request) -> Question:
        """Less the time of day, which scripts add to defeat caches. An earlier time is a cursor, and stays."""
        return Question(*(_MILLISECONDS.sub(self._unless_now, part) for part in Question.of(asked)))

    def _unless_now(self, found: re.Match[str]) -> str:
        return "" if self._began <= int(found[0]) / 1000 <= time() + 1 else found[0]
