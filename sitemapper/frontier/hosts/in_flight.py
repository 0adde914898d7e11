"""Cancelling what is in flight. Scrapy itself waits for every request before it closes."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from scrapy.exceptions import IgnoreRequest


class Cancelled(IgnoreRequest):
    """The crawl is stopping, and the URL stays in the frontier. Or the rendered page that asked has gone."""


class InFlight:
    def __init__(self) -> None:
        self.stopping = False
        self._tasks: set[asyncio.Task[Any]] = set()

    @contextmanager
    def cancellable(self) -> Iterator[None]:
        """What is awaited within raises Cancelled as soon as `cancel` is called."""
        task = asyncio.current_task()
        if self.stopping or task is None:
            raise Cancelled
        self._tasks.add(task)
        try:
            yield
        except asyncio.CancelledError:
            if not self.stopping:
                raise
            task.uncancel()
            raise Cancelled from None
        finally:
            self._tasks.discard(task)

    def cancel(self) -> None:
        self.stopping = True
        while self._tasks:
            self._tasks.pop().cancel()
