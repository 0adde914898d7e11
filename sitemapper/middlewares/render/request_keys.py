"""When two of a page's requests ask the same thing."""

import re
from time import time
from typing import NamedTuple

from playwright.async_api import Request

_TIME = re.compile(r"(?<!\d)\d{10}(\d{3})?(?!\d)")  # in seconds or milliseconds
_RANDOM = re.compile(r"(?<![\d.-])0\.\d{14,}")  # as from Math.random()


class RequestKey(NamedTuple):
    method: str
    url: str
    type: str
    range: str
    body: str

    @classmethod
    def of(cls, asked: Request) -> "RequestKey":
        body = (asked.post_data_buffer or b"").decode("latin-1")
        return cls(asked.method, asked.url, asked.resource_type, asked.headers.get("range", ""), body)


class RequestKeys:
    def __init__(self) -> None:
        self._began = time()

    def timeless(self, asked: Request) -> RequestKey:
        """Less the time of day and random numbers, which scripts add to defeat caches.

        An earlier time is a cursor, and stays.
        """
        return RequestKey(*(_TIME.sub(self._unless_now, _RANDOM.sub("", part)) for part in RequestKey.of(asked)))

    def _unless_now(self, found: re.Match[str]) -> str:
        when, began = (int(found[0]) / 1000, self._began) if found[1] else (int(found[0]), int(self._began))
        return "" if began <= when <= time() + 1 else found[0]
