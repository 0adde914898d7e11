"""Handing out ready URLs host by host, so that a slow host holds up no other."""

from collections import deque
from dataclasses import dataclass, field

from sitemapper.entries import Entry, Kind
from sitemapper.store.queue import Queue

SUPPORT_LANE = ""
_SUPPORT_WINDOW = 2  # a sitemap may weigh 50 MB
_READ_AHEAD = 64

Key = tuple[str, Kind]


@dataclass(slots=True)
class _Lane:
    waiting: dict[Key, Entry] = field(default_factory=dict)
    taken: dict[Key, Entry] = field(default_factory=dict)
    awake: bool = False  # the queue may hold more for it


class Lanes:
    """Holds only a few URLs of each host in memory. `window` is how many may be out at once."""

    def __init__(self, queue: Queue, window: int) -> None:
        self._queue, self._window = queue, window
        self._lanes: dict[str, _Lane] = {}
        self._turns: deque[str] = deque()

    def wake(self, name: str) -> None:
        lane = self._lanes.get(name) or self._lanes.setdefault(name, _Lane())
        if not lane.awake:
            lane.awake = True
            self._turns.append(name)

    def take(self) -> Entry | None:
        for _ in range(len(self._turns)):
            name = self._turns[0]
            lane = self._lanes[name]
            self._turns.rotate(-1)
            if len(lane.taken) >= (_SUPPORT_WINDOW if name == SUPPORT_LANE else self._window):
                continue
            if not lane.waiting:
                ready = self._queue.ready(name, len(lane.taken) + max(_READ_AHEAD, self._window))
                lane.waiting = {entry.key: entry for entry in ready if entry.key not in lane.taken}
            if lane.waiting:
                key = next(iter(lane.waiting))
                lane.taken[key] = lane.waiting.pop(key)
                return lane.taken[key]
            lane.awake = False
            self._turns.pop()
            self._forget_if_idle(name)
        return None

    def taken(self) -> list[Entry]:
        return [entry for lane in self._lanes.values() for entry in lane.taken.values()]

    def finish(self, entry: Entry) -> None:
        if lane := self._lanes.get(entry.lane):
            lane.taken.pop(entry.key, None)
            lane.waiting.pop(entry.key, None)  # another worker had it
            self._forget_if_idle(entry.lane)

    def _forget_if_idle(self, name: str) -> None:
        if not self._lanes[name].awake and not self._lanes[name].taken:
            del self._lanes[name]
