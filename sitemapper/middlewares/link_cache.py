"""Remembering which external links worked, so that a scheduled check need not ask again each day."""

import json
import time
from pathlib import Path

import msgspec

from sitemapper.errors import UsageError

FORMAT_VERSION = 1


class Remembered(msgspec.Struct, omit_defaults=True):
    time: int
    status: int
    headers: dict[str, str] = {}


class _File(msgspec.Struct):
    version: int
    answers: dict[str, Remembered]


class LinkCache:
    """Holds successes and redirects only: a failure is asked for again every time."""

    def __init__(self, path: Path, most_seconds: float) -> None:
        now = time.time()
        self._answers = {url: kept for url, kept in _load(path).items() if 0 <= now - kept.time < most_seconds}

    def get(self, url: str) -> Remembered | None:
        return self._answers.get(url)

    def put(self, url: str, status: int, headers: dict[str, str]) -> None:
        if 200 <= status < 300 or (300 <= status < 400 and "Location" in headers):
            self._answers[url] = Remembered(int(time.time()), status, headers)

    def dumps(self) -> bytes:
        return json.dumps(msgspec.to_builtins(_File(FORMAT_VERSION, self._answers)), sort_keys=True).encode()


def _load(path: Path) -> dict[str, Remembered]:
    try:
        content = path.read_bytes()
        stored = msgspec.json.decode(content, type=_File) if content else _File(FORMAT_VERSION, {})
    except FileNotFoundError:
        return {}
    except OSError as error:
        raise UsageError(f"{path}: cannot read the cache: {error.strerror}") from None
    except msgspec.DecodeError:
        raise UsageError(f"{path}: not a cache of external links; remove it, or name another file") from None
    if stored.version > FORMAT_VERSION:
        raise UsageError(f"{path}: has the newer cache format {stored.version}; upgrade sitemapper")
    return stored.answers
