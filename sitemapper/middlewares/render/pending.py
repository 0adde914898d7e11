"""Telling a page that is loading from one that polls, and so will never have all its answers.

A doubt is settled for loading. That mistake costs time, and the other would lose links.
"""

import asyncio
from collections import Counter
from collections.abc import Callable
from time import monotonic

from playwright.async_api import Request

from sitemapper.middlewares.render.deadline import Deadline
from sitemapper.middlewares.render.request_keys import RequestKey, RequestKeys
from sitemapper.middlewares.render.subresources import BrowserResponse
from sitemapper.model import urls

MAX_TIMES_ASKED = 2  # two parts of a page often load the same data
MAX_TIMES_ASKED_PAST_CACHES = 5
_SHARE_OF_TIME_FOR_A_REPEAT = 1 / 4  # it may be a long poll
_DULL_ROUNDS_OF_A_POLL = 2
MAX_WAIT_IN_A_DULL_ROUND = 1.5  # a page that waits longer has had little time to act


class PendingRequests:
    """The requests that a page is given time for. A round is one wait for the page to be quiet."""

    def __init__(self, questions: RequestKeys, deadline: Deadline) -> None:
        self.all_answered = asyncio.Event()
        self.all_answered.set()
        self.last_answer = self._waiting_since = monotonic()
        self._questions, self._deadline = questions, deadline
        self._open: set[Request] = set()
        self.forget_history()
        self.begin_round()

    def forget_history(self) -> None:
        self._exact: Counter[RequestKey] = Counter()
        self._timeless: Counter[RequestKey] = Counter()
        self._answers: set[tuple[str, int]] = set()
        self._has_news = False
        self._dull_rounds = 0

    def add(self, asked: Request) -> bool:
        """False for a poll."""
        exact, timeless = RequestKey.of(asked), self._questions.timeless(asked)
        if self._exact[exact] >= MAX_TIMES_ASKED or self._timeless[timeless] >= MAX_TIMES_ASKED_PAST_CACHES:
            return False
        self._exact[exact] += 1
        self._timeless[timeless] += 1
        if not self._open:
            self._waiting_since = monotonic()
        self._open.add(asked)
        self.all_answered.clear()
        if self._exact[exact] > 1 and not asked.is_navigation_request():
            self._wait_no_longer_than(self._deadline.countdown(_SHARE_OF_TIME_FOR_A_REPEAT), asked)
        return True

    def _wait_no_longer_than(self, time_left: Callable[[], float], asked: Request) -> None:
        if asked in self._open and (left := time_left()) > 0:
            asyncio.get_running_loop().call_later(left, self._wait_no_longer_than, time_left, asked)
        else:
            self.finished(asked)

    def answered(self, asked: Request, answer: BrowserResponse | None) -> None:
        if asked not in self._open:
            return
        heard = urls.without_query(asked.url), hash(answer and answer.body)
        self._has_news |= heard not in self._answers
        self._answers.add(heard)
        if answer and 400 <= answer.status < 500:
            del self._exact[RequestKey.of(asked)]  # it may ask again once it has a token

    def finished(self, asked: Request) -> None:
        """The page has all of the answer, or is given no more time for it."""
        if asked in self._open:
            self._open.remove(asked)
            self.last_answer = monotonic()
            if not self._open:
                self._waited += self.last_answer - self._waiting_since
                self.all_answered.set()

    def begin_round(self) -> None:
        self._answer_before_round = self.last_answer
        self._waited = 0.0

    def needs_another_round(self, *, is_restless: bool) -> bool:
        """In a dull round a restless page gets only quick answers that it has had before."""
        is_dull = is_restless and not (self._open or self._has_news) and self._waited < MAX_WAIT_IN_A_DULL_ROUND
        self._dull_rounds = self._dull_rounds + 1 if is_dull else 0
        self._has_news = False
        if self._dull_rounds >= _DULL_ROUNDS_OF_A_POLL:
            return False
        return bool(self._open) or self.last_answer != self._answer_before_round
