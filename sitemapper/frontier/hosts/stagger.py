"""Keeping a host's requests out of step with each other."""

import math

_STEP = 0.0022  # about what a page costs the reactor
MIN_ROOM = 1.25 * _STEP
_TIMER_ERROR = 0.0007


class Stagger:
    """Requests that start together are answered together, and then each connection idles until all have been read.

    So they start a step apart, but only where the host's answers come further apart than that anyway. With a quicker
    host the CPU is the limit, and it does more in bursts.
    """

    def __init__(self, concurrency: int) -> None:
        self._concurrency = concurrency
        self._quickest: float | None = None  # slower answers may only show that the reactor was busy
        self._last_turn = -math.inf

    def note_answer(self, seconds: float) -> None:
        self._quickest = seconds if self._quickest is None else min(self._quickest, seconds)

    def take_turn(self, now: float) -> float:
        """The seconds to wait. A late timer puts off no later turn."""
        if self._quickest is None or self._quickest / self._concurrency < MIN_ROOM:
            return 0
        self._last_turn = max(self._last_turn + _STEP, now)
        return max(self._last_turn - now - _TIMER_ERROR, 0)
