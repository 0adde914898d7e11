"""Telling a page that is loading from one that polls, and so will never have all its answers."""

import asyncio
import re
from collections import Counter
from time import monotonic, time
from typing import NamedTuple

from playwright.async_api import Request

from sitemapper import urls

_MOST_REPEATS = 2  # a page may ask again once it has a token
_MOST_QUERIES = 100
_LONGEST_WAIT_FOR_POLLS = 1.5  # in one round; a page that waits longer has had little time to act
_MILLISECONDS = re.compile(r"(?<!\d)\d{13}(?!\d)")
_CLOCK_AGE = 600


class Question(NamedTuple):
    """The same for requests that differ only in the time of day, which scripts add to defeat caches."""

    url: str
    type: str
    body: str

    @classmethod
    def of(cls, asked: Request) -> "Question":
        body = (asked.post_data_buffer or b"").decode("latin-1")
        return cls(_without_clock(asked.url), asked.resource_type, _without_clock(body))


class Awaited:
    """The requests that a page is given time for. A round is one wait for the page to be quiet."""

    def __init__(self) -> None:
        self.all_answered = asyncio.Event()
        self.all_answered.set()
        self.last_answer = self._waiting_since = monotonic()
        self._open: set[Request] = set()
        self._times_asked: Counter[Question] = Counter()
        self._paths: set[str] = set()
        self.begin_round()

    def add(self, asked: Request) -> bool:
        """False for a poll."""
        question, path = Question.of(asked), urls.without_query(asked.url)
        if len(self._times_asked) > _MOST_QUERIES:
            question = question._replace(url=path)
        self._times_asked[question] += 1
        if self._times_asked[question] > _MOST_REPEATS:
            return False
        self._has_news |= path not in self._paths or asked.resource_type not in ("xhr", "fetch")
        self._paths.add(path)
        if not self._open:
            self._waiting_since = monotonic()
        self._open.add(asked)
        self.all_answered.clear()
        return True

    def finished(self, asked: Request) -> None:
        """The page has all of the answer, or knows that none will come."""
        if asked in self._open:
            self._open.remove(asked)
            self.last_answer = monotonic()
            if not self._open:
                self._waited += self.last_answer - self._waiting_since
                self.all_answered.set()

    def forget_questions(self) -> None:
        self._times_asked.clear()
        self._paths.clear()

    def begin_round(self) -> None:
        self._answer_before_round = self.last_answer
        self._has_news = False
        self._waited = 0.0

    def call_for_another_round(self, *, is_restless: bool) -> bool:
        """A restless page that got only quick answers from addresses it had asked before is polling them."""
        if self._open:
            return True
        is_polling = is_restless and not self._has_news and self._waited < _LONGEST_WAIT_FOR_POLLS
        return self.last_answer != self._answer_before_round and not is_polling


def _without_clock(text: str) -> str:
    return _MILLISECONDS.sub(lambda found: "" if abs(time() - int(found[0]) / 1000) < _CLOCK_AGE else found[0], text)
