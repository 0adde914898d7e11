"""A worker process as the app sees it: one task goes in, and events come out as JSON Lines."""

import json
import subprocess
import threading
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from sitemapper.api.crawling import start_child

_TIME_TO_STOP = 10


class TaskProcess:
    """Its stdin stays open. When that closes, as it does however the app ends, the worker ends too."""

    def __init__(self, task: dict[str, Any]) -> None:
        # In a session of its own, so that it can end all that it started, and nothing else.
        self._process = start_child("sitemapper.app.worker", stdout=subprocess.PIPE, start_new_session=True)
        assert self._process.stdin
        with suppress(BrokenPipeError):  # `events` will tell
            print(json.dumps(task), file=self._process.stdin, flush=True)

    def events(self) -> Iterator[dict[str, Any]]:
        """The last has `status`, and `error` where the task failed."""
        process, event = self._process, {}
        assert process.stdout and process.stdin
        try:
            for line in process.stdout:
                if line.endswith("\n"):
                    yield (event := json.loads(line))
            if "status" not in event:
                words = f"Its process ended unexpectedly (status {process.wait()}). Is memory short?"
                yield {"status": 3, "error": words}
        finally:
            with suppress(BrokenPipeError):
                process.stdin.close()
            process.stdout.close()
            process.wait()

    def stop(self) -> None:
        """Ask, and soon insist. A crawl file survives either."""
        self._process.terminate()
        timer = threading.Timer(_TIME_TO_STOP, self._process.kill)
        timer.daemon = True
        timer.start()
