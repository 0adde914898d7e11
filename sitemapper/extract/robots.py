"""robots.txt, by RFC 9309."""

import re
from typing import Self

from protego import Protego
from scrapy.crawler import Crawler
from scrapy.robotstxt import RobotParser
from scrapy.utils.python import to_unicode

MOST_BYTES = 512 * 1024  # the RFC asks for at least 500 KiB

_USER_AGENT_LINE = re.compile(r"^[ \t]*user[- ]?agent[ \t]*[: \t][ \t]*([\w-]*|\*)(?![\w*-]).*$", re.I | re.M | re.A)
_PARTIAL_BOM = re.compile(rb"\A\xef(?:\xbb\xbf?)?")


def product_token(user_agent: str) -> str:
    return re.split(r"[^\w-]", user_agent.strip(), maxsplit=1)[0].lower()


class RobotsFile(RobotParser):
    """Protego, with groups matched by the whole product token: one for `site` must not bind `sitemapper`."""

    def __init__(self, body: bytes) -> None:
        self._text = _decode(body)
        self._rules: dict[str, Protego] = {}

    @classmethod
    def from_crawler(cls, crawler: Crawler, robotstxt_body: bytes) -> Self:
        return cls(robotstxt_body)

    def allowed(self, url: str | bytes, user_agent: str | bytes) -> bool:
        return self._rules_for(user_agent).can_fetch(to_unicode(url), "us")

    def crawl_delay(self, user_agent: str | bytes) -> float | None:
        return self._rules_for(user_agent).crawl_delay("us")

    def sitemaps(self) -> list[str]:
        return list(self._rules_for("").sitemaps)

    def _rules_for(self, user_agent: str | bytes) -> Protego:
        user_agent = to_unicode(user_agent)
        if user_agent not in self._rules:
            names = {product_token(user_agent): "us", "": "other", "*": "*"}
            text = _USER_AGENT_LINE.sub(lambda line: f"user-agent: {names.get(line[1].lower(), 'other')}", self._text)
            self._rules[user_agent] = Protego.parse(text)
        return self._rules[user_agent]


def _decode(body: bytes) -> str:
    cut = body[:MOST_BYTES]
    if cut.startswith((b"\xff\xfe", b"\xfe\xff")):
        text = cut.decode("utf-16", "replace")
    else:
        # A byte that is not UTF-8 stands for itself, as its escape does in a URL.
        text = _PARTIAL_BOM.sub(b"", cut).decode("utf-8", "surrogateescape")
        text = re.sub("[\udc80-\udcff]", lambda byte: f"%{ord(byte[0]) & 0xFF:02X}", text)
    lines = text.splitlines()
    # Half a rule can forbid more than the whole one.
    return "\n".join(lines[:-1] if len(body) >= MOST_BYTES else lines)
