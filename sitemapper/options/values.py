"""Readers for option values. Each raises ValueError with what it expected, and never echoes a secret."""

import math
import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from urllib.parse import unquote_to_bytes, urlsplit

import ada_url

from sitemapper.model import urls

_DURATION = re.compile(r"(\d+\.?\d*|\.\d+)\s*(ms|s|m|h|d|)", re.IGNORECASE)
_SECONDS = {"ms": 0.001, "": 1, "s": 1, "m": 60, "h": 3600, "d": 86400}
_HEADER = re.compile(r"([!#$%&'*+.^_`|~0-9A-Za-z-]+):[ \t]*([^\x00-\x08\x0a-\x1f\x7f]*)")
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:/|(?:https?|mailto|tel|javascript|data|about):", re.IGNORECASE)


@dataclass(frozen=True)
class Start:
    url: str
    scheme_guessed: bool = False
    login: bytes | None = field(default=None, repr=False)  # user:password


def start(text: str) -> Start:
    text = text.strip().strip("<>\"'\ufeff\u200b")
    guessed = not _SCHEME.match(text)
    expected = "expected an http or https URL, such as https://example.com/"
    if guessed and not text.startswith("//") and text.startswith(("/", ".", "~")):
        raise ValueError(f"{expected} (a folder must exist, and needs the `sitemapper` command)")
    try:
        url = ada_url.URL(f"https://{text.lstrip('/')}" if guessed else text)
    except ValueError:
        raise ValueError(expected) from None
    if not url.href.startswith(urls.WEB_SCHEMES):
        raise ValueError(expected)
    login = unquote_to_bytes(f"{url.username}:{url.password}") if url.username or url.password else None
    url.username = url.password = ""
    return Start(url.href, guessed, login)


def url_or_path(text: str) -> str:
    text = line(text)
    return text if text.startswith("/") else start(text).url


def from_environment(value: str) -> str:
    if not value.startswith("env:"):
        return value
    name = value.removeprefix("env:")
    if not os.environ.get(name):  # CI gives a secret that it lacks as an empty one
        raise ValueError(f"the environment variable {name} is not set")
    return os.environ[name]


def names(text: str) -> tuple[str, ...]:
    return tuple(sorted({name.strip() for name in text.split(",")} - {""}))


def hosts(text: str) -> tuple[str, ...]:
    return tuple(sorted({_host(name) for name in names(text)}))


def _host(name: str) -> str:
    if name == "*":
        return name
    wildcard = "*." if name.startswith("*.") else ""
    bare = name.removeprefix(wildcard)
    try:
        url = ada_url.URL(bare if bare.startswith(urls.WEB_SCHEMES) else f"http://{bare}")
    except ValueError:
        url = None
    if url is None or url.pathname != "/" or url.username or "*" in url.host:
        raise ValueError("expected hosts such as blog.example.com, *.example.com or *")
    return wildcard + url.host


def patterns(text: str) -> tuple[str, ...]:
    lines = tuple(sorted(set(text.splitlines()) - {""}))
    for line in lines:
        try:
            re.compile(line)
        except (re.error, OverflowError) as error:
            raise ValueError(f"{line!r} is no regular expression: {error}") from None
    return lines


def headers(text: str) -> tuple[tuple[str, str], ...]:
    matches = [_HEADER.fullmatch(line.strip()) for line in text.splitlines() if line.strip()]
    if not all(matches):
        raise ValueError("expected 'Name: value'")
    return tuple((match[1], match[2]) for match in matches if match)


def pairs(text: str) -> tuple[tuple[str, str], ...]:
    parts = [line.partition("=") for line in text.splitlines() if line.strip()]
    if not all(name.strip() and equals for name, equals, _ in parts):
        raise ValueError("expected NAME=VALUE")
    return tuple((name.strip(), value) for name, _, value in parts)


def web_url(text: str) -> str:
    return start(text).url


def line(text: str) -> str:
    if not text.strip() or not text.isprintable():
        raise ValueError("expected one line of text")
    return text.strip()


def whole_number(least: int) -> Callable[[str], int]:
    def read(text: str) -> int:
        if not re.fullmatch(r"[0-9]{1,12}", text.strip()) or int(text) < least:
            raise ValueError(f"expected a whole number from {least} up, got {text!r}")
        return int(text)

    return read


def factor(text: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not 1 <= value < math.inf:
        raise ValueError(f"expected a number from 1 up, got {text!r}")
    return value


def duration(text: str) -> float:
    if not (match := _DURATION.fullmatch(text.strip())):
        raise ValueError(f"expected seconds, or a duration such as 500ms, 5s, 10m or 2h, got {text!r}")
    return float(match[1]) * _SECONDS[match[2].lower()]


def positive_duration(text: str) -> float:
    if not (seconds := duration(text)):
        raise ValueError("expected more than 0")
    return seconds


def boolean(text: str) -> bool:
    return one_of("true", "yes", "1", "false", "no", "0")(text) in ("true", "yes", "1")


def one_of(*choices: str) -> Callable[[str], str]:
    def read(text: str) -> str:
        if (choice := text.strip().lower()) not in choices:
            raise ValueError(f"expected one of {', '.join(choices)}, got {text!r}")
        return choice

    return read


def some_of(*choices: str) -> Callable[[str], tuple[str, ...]]:
    def read(text: str) -> tuple[str, ...]:
        chosen = () if text.strip().lower() == "none" else names(text.lower())
        return tuple(map(one_of(*choices), chosen))

    return read


def sitemaps(text: str) -> str:
    text = text.strip()
    if text.lower() in ("auto", "off"):
        return text.lower()
    if not text.lower().startswith(("/", *urls.WEB_SCHEMES)):
        raise ValueError("expected auto, off, or a sitemap's URL or path")
    return text


def redis_url(text: str) -> str:
    try:
        parts = urlsplit(text.strip())
        usable = parts.scheme in ("redis", "rediss", "unix") and parts.port != 0
    except ValueError:
        usable = False
    if not usable:
        raise ValueError("expected a URL such as redis://localhost:6379/0")
    return text.strip()
