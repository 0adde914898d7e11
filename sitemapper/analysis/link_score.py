"""PageRank, and the score from 0 to 100 that records show."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from array import array

DAMPING = 0.85

_TOLERANCE = 1e-6  # of the total rank
_CHUNK = 1 << 18  # edges worked on at once, which bounds the temporary arrays


def page_rank(edges: Sequence["array[int]"]) -> NDArray[np.float64]:
    """`edges[n]` is an `array('I')` of the nodes that node n links to. One without links shares its rank among all."""
    count = len(edges)
    if not count:
        return np.empty(0)
    degrees = np.fromiter(map(len, edges), np.int64, count)
    chunks = list(_chunks(degrees))
    ranks = np.full(count, 1 / count)
    while True:
        shares = ranks / np.maximum(degrees, 1)
        received = np.full(count, ranks[degrees == 0].sum() / count)
        for nodes in chunks:
            targets = np.frombuffer(b"".join(edges[nodes]), np.uintc)  # anew each round, to keep no second copy
            received += np.bincount(targets, np.repeat(shares[nodes], degrees[nodes]), count)
        ranks, previous = DAMPING * received + (1 - DAMPING) / count, ranks
        if np.abs(ranks - previous).sum() < _TOLERANCE:
            return np.asarray(ranks)


def link_scores(ranks: NDArray[np.float64]) -> list[int]:
    """The highest rank is 100 and the lowest 0, on a log scale. Where all are equal, all are 100."""
    logs = np.log(ranks)
    if not len(logs) or (spread := np.ptp(logs)) < 1e-4:
        return [100] * len(logs)
    scores: list[int] = np.rint(100 * (logs - logs.min()) / spread).astype(int).tolist()
    return scores


def _chunks(degrees: NDArray[np.int64]) -> Iterator[slice]:
    size = max(_CHUNK, len(degrees))  # each chunk also costs a pass over the nodes
    totals = np.cumsum(degrees)
    ends = np.searchsorted(totals, np.arange(size, totals[-1], size)).tolist()
    return map(slice, [0, *ends], [*ends, len(degrees)])
