"""robots.txt, by RFC 9309."""

import re
from functools import lru_cache
from itertools import groupby
from typing import Self

from protego import Protego

from sitemapper.compat.protego import count_octets_as_written
from sitemapper.model import urls

MAX_BYTES = 512 * 1024  # the RFC asks for at least 500 KiB

_USER_AGENT_LINE = re.compile(r"^[ \t]*user[- ]?agent[ \t]*[: \t][ \t]*([\w-]*|\*)(?![\w*-]).*$", re.I | re.M | re.A)
_RULE_LINE = re.compile(r"\s*(?:user[- ]?agent|allow|dis+al+[ao]w|diasllow)\b", re.IGNORECASE)  # with common typos
_DELAY_LINE = re.compile(rf"{_RULE_LINE.pattern}|\s*crawl[- ]?delay", re.IGNORECASE)
_DISALLOW_LINE = re.compile(r"\s*d\w+[\s:]+([^\s#]+)", re.IGNORECASE)  # of the rule lines
_PLAIN_START = re.compile(r"(?:/[\w/.-]*)?", re.ASCII)
_PARTIAL_BOM = re.compile(rb"\A\xef(?:\xbb\xbf?)?")


def product_token(user_agent: str) -> str:
    return re.split(r"[^\w-]", user_agent.strip(), maxsplit=1)[0].lower()


class RobotsFile:
    """Protego, with groups matched by the whole product token: one for `site` must not bind `sitemapper`.

    It has the methods of Scrapy's RobotParser without deriving from it, so that it imports no Scrapy.
    """

    def __init__(self, body: bytes) -> None:
        self.text = _decode(body)
        self._parsed: dict[tuple[str | bytes, re.Pattern[str]], Protego] = {}
        self._disallowed: dict[str, list[tuple[str, str]]] = {}  # by user agent

    @classmethod
    def from_crawler(cls, crawler: object, robotstxt_body: bytes) -> Self:
        return cls(robotstxt_body)

    def allowed(self, url: str | bytes, user_agent: str | bytes) -> bool:
        return self._parse(user_agent, _RULE_LINE).can_fetch(_text(url), "us")

    def rules_against(self, url: str, user_agent: str) -> list[str]:
        """The patterns of this crawler's Disallow lines that match, as they are written. Protego does not tell."""
        if user_agent not in self._disallowed:
            patterns = _disallowed_patterns(self._lines(user_agent, _RULE_LINE))
            self._disallowed[user_agent] = [(_plain_start(pattern), pattern) for pattern in patterns]
        path = urls.local_part(url)
        likely = (pattern for start, pattern in self._disallowed[user_agent] if path.startswith(start))
        return [pattern for pattern in likely if not _only_disallowing(pattern).can_fetch(url, "us")]

    def crawl_delay(self, user_agent: str | bytes) -> float | None:
        return self._parse(user_agent, _DELAY_LINE).crawl_delay("us")

    def sitemaps(self) -> list[str]:
        return list(Protego.parse(self.text).sitemaps)

    def _parse(self, user_agent: str | bytes, wanted: re.Pattern[str]) -> Protego:
        if (user_agent, wanted) not in self._parsed:
            parser = self._parsed[user_agent, wanted] = Protego.parse("\n".join(self._lines(user_agent, wanted)))
            count_octets_as_written(parser)
        return self._parsed[user_agent, wanted]

    def _lines(self, user_agent: str | bytes, wanted: re.Pattern[str]) -> list[str]:
        """Only the `wanted` lines, since to Protego any other line would end a run of User-agent lines."""
        names = {product_token(_text(user_agent)): "us", "": "other", "*": "*"}
        text = _USER_AGENT_LINE.sub(lambda line: f"user-agent: {names.get(line[1].lower(), 'other')}", self.text)
        return list(filter(wanted.match, text.split("\n")))


def _disallowed_patterns(lines: list[str]) -> list[str]:
    """Those of the groups for "us" or, if there is none, for everyone."""
    ours = "user-agent: us" if "user-agent: us" in lines else "user-agent: *"
    patterns, is_ours = [], False
    for is_heading, run in groupby(lines, lambda line: line.startswith("user-agent: ")):
        if is_heading:
            is_ours = ours in run
        elif is_ours:
            patterns += [found[1] for found in map(_DISALLOW_LINE.match, run) if found]
    return list(dict.fromkeys(patterns))


def _plain_start(pattern: str) -> str:
    return found[0] if (found := _PLAIN_START.match(pattern)) else ""


@lru_cache(maxsize=4096)
def _only_disallowing(pattern: str) -> Protego:
    return Protego.parse(f"user-agent: *\ndisallow: {pattern}")


def _text(value: str | bytes) -> str:
    return value if isinstance(value, str) else value.decode()


def _decode(body: bytes) -> str:
    cut = body[:MAX_BYTES]
    if cut.startswith((b"\xff\xfe", b"\xfe\xff")):
        text = cut.decode("utf-16", "replace")
    else:
        # A byte that is not UTF-8 stands for itself, as its escape does in a URL.
        text = _PARTIAL_BOM.sub(b"", cut).decode("utf-8", "surrogateescape")
        text = re.sub("[\udc80-\udcff]", lambda byte: f"%{ord(byte[0]) & 0xFF:02X}", text)
    lines = text.splitlines()
    # Half a rule can forbid more than the whole one.
    return "\n".join(lines[:-1] if len(body) >= MAX_BYTES else lines)
