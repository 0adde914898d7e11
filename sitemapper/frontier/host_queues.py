"""Handing out ready URLs host by host, so that a slow host holds up no other."""

from collections import deque
from dataclasses import dataclass, field

from sitemapper.model.queued_url import Kind, QueuedUrl
from sitemapper.store.queue import Queue

SUPPORT_QUEUE = ""
_SUPPORT_WINDOW = 2  # a sitemap may weigh 50 MB
_READ_AHEAD = 64

Key = tuple[str, Kind]


@dataclass(slots=True)
class _HostQueue:
    waiting: dict[Key, QueuedUrl] = field(default_factory=dict)
    taken: dict[Key, QueuedUrl] = field(default_factory=dict)
    awake: bool = False  # the queue may hold more for it


class HostQueues:
    """Holds only a few URLs of each host in memory. `window` is how many may be out at once."""

    def __init__(self, queue: Queue, window: int) -> None:
        self._queue, self._window = queue, window
        self._host_queues: dict[str, _HostQueue] = {}
        self._turns: deque[str] = deque()

    def wake(self, name: str) -> None:
        host_queue = self._host_queues.get(name) or self._host_queues.setdefault(name, _HostQueue())
        if not host_queue.awake:
            host_queue.awake = True
            self._turns.append(name)

    def take(self) -> QueuedUrl | None:
        for _ in range(len(self._turns)):
            name = self._turns[0]
            host_queue = self._host_queues[name]
            self._turns.rotate(-1)
            if len(host_queue.taken) >= (_SUPPORT_WINDOW if name == SUPPORT_QUEUE else self._window):
                continue
            if not host_queue.waiting:
                ready = self._queue.ready(name, len(host_queue.taken) + max(_READ_AHEAD, self._window))
                host_queue.waiting = {entry.key: entry for entry in ready if entry.key not in host_queue.taken}
            if host_queue.waiting:
                key = next(iter(host_queue.waiting))
                host_queue.taken[key] = host_queue.waiting.pop(key)
                return host_queue.taken[key]
            host_queue.awake = False
            self._turns.pop()
            self._forget_if_idle(name)
        return None

    def taken(self) -> list[QueuedUrl]:
        return [entry for host_queue in self._host_queues.values() for entry in host_queue.taken.values()]

    def finish(self, entry: QueuedUrl) -> None:
        if host_queue := self._host_queues.get(entry.host_queue):
            host_queue.taken.pop(entry.key, None)
            host_queue.waiting.pop(entry.key, None)  # another worker had it
            self._forget_if_idle(entry.host_queue)

    def _forget_if_idle(self, name: str) -> None:
        if not self._host_queues[name].awake and not self._host_queues[name].taken:
            del self._host_queues[name]
