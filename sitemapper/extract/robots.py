"""robots.txt, by RFC 9309."""

import re
from typing import Self

from protego import Protego

from sitemapper.compat.protego import count_octets_as_written

MAX_BYTES = 512 * 1024  # the RFC asks for at least 500 KiB

_USER_AGENT_LINE = re.compile(r"^[ \t]*user[- ]?agent[ \t]*[: \t][ \t]*([\w-]*|\*)(?![\w*-]).*$", re.I | re.M | re.A)
_RULE_LINE = re.compile(r"\s*(?:user[- ]?agent|allow|dis+al+[ao]w|diasllow)\b", re.IGNORECASE)  # with common typos
_DELAY_LINE = re.compile(rf"{_RULE_LINE.pattern}|\s*crawl[- ]?delay", re.IGNORECASE)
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

    @classmethod
    def from_crawler(cls, crawler: object, robotstxt_body: bytes) -> Self:
        return cls(robotstxt_body)

    def allowed(self, url: str | bytes, user_agent: str | bytes) -> bool:
        return self._parse(user_agent, _RULE_LINE).can_fetch(_text(url), "us")

    def crawl_delay(self, user_agent: str | bytes) -> float | None:
        return self._parse(user_agent, _DELAY_LINE).crawl_delay("us")

    def sitemaps(self) -> list[str]:
        return list(Protego.parse(self.text).sitemaps)

    def _parse(self, user_agent: str | bytes, wanted: re.Pattern[str]) -> Protego:
        """Only the `wanted` lines, since to Protego any other line would end a run of User-agent lines."""
        if (user_agent, wanted) not in self._parsed:
            names = {product_token(_text(user_agent)): "us", "": "other", "*": "*"}
            text = _USER_AGENT_LINE.sub(lambda line: f"user-agent: {names.get(line[1].lower(), 'other')}", self.text)
            parser = self._parsed[user_agent, wanted] = Protego.parse("\n".join(filter(wanted.match, text.split("\n"))))
            count_octets_as_written(parser)
        return self._parsed[user_agent, wanted]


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
