"""Noticing a cookie that switches the language or the view for the rest of a crawl."""

import logging
import re

from scrapy import Request
from scrapy.http import Response

from sitemapper.model.text import printable, shorten

logger = logging.getLogger(__name__)

_SESSION = re.compile(r"sess|auth|token|jwt|login|logged|[cx]srf|sid$", re.IGNORECASE)
_HOUSEKEEPING = re.compile(r"^_|^aws|test|consent|gdpr|visit|track|count|last|flash|message|route", re.IGNORECASE)
_CHOICE = re.compile(r"lang|locale|currency|country|region|view|theme|layout|mobile|pref", re.IGNORECASE)
_REMOVAL = re.compile(r"max-age=(?:0|-\d+)\b|expires=[^;]*\b19\d\d\b", re.IGNORECASE)
_WORD = re.compile(r"[\w-]{1,12}")


def is_session_name(name: str) -> bool:
    return _SESSION.search(name) is not None


class CookieHint:
    def __init__(self) -> None:
        self._is_given = False

    def notice(self, url: str, request: Request, response: Response, lines: list[str]) -> None:
        """`lines` are the Set-Cookie lines of a page other than the start."""
        if self._is_given:
            return
        sent = (request.headers.get(b"Cookie") or b"").decode("latin-1").split("; ")
        for line in lines:
            pair = line.partition(";")[0].strip()
            name, _, value = pair.partition("=")
            is_news = any(each.startswith(f"{name}=") for each in sent) if _REMOVAL.search(line) else pair not in sent
            if is_news and _is_a_choice(name, value, by_redirect=300 <= response.status < 400):
                self._is_given = True
                logger.warning(
                    "%s set the cookie %s, which may change the pages after it; "
                    "cookies=start (--cookies start) keeps only the start URL's and the login's",
                    printable(shorten(url, 200)),
                    printable(shorten(name, 60)),
                )
                return


def _is_a_choice(name: str, value: str, *, by_redirect: bool) -> bool:
    """A choice is a word or two, where an id or a time is long."""
    if is_session_name(name):
        return False
    if _CHOICE.search(name):
        return True
    is_word = _WORD.fullmatch(value) is not None and not re.search(r"\d{4}", value)
    return (is_word or by_redirect) and not _HOUSEKEEPING.search(name)
