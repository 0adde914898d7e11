"""Telling a server that has slowed down from one that is merely far away."""

from collections import deque
from statistics import median_low

_WINDOW = 15  # a few slow pages do not move the median
_FACTOR, _MARGIN = 3, 0.2
_DRIFT = 1.01  # what lasts although we back off becomes the new normal


class Slowdown:
    def __init__(self) -> None:
        self._latencies: deque[float] = deque(maxlen=_WINDOW)
        self._usual: float | None = None

    def is_slow_after(self, latency: float) -> bool:
        self._latencies.append(latency)
        if len(self._latencies) < 5:
            return False
        lately = median_low(self._latencies)
        self._usual = lately if self._usual is None else min(lately, self._usual * _DRIFT)
        return lately > max(_FACTOR * self._usual, self._usual + _MARGIN)
