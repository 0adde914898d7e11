"""Pages' main content without the site's template: its length, its fingerprint, and which pages are alike."""

import zlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sitemapper.extract.content.template import Template
from sitemapper.model.main_text import MainText

NEAR = 0.9

_SKETCH = 192  # phrases in a fingerprint
MIN_SAMPLED = 20  # fewer say too little about a text that has more
_NO_CEILING = 2**32 - 1
_HASHES = 120  # in a MinHash signature
_MULTIPLIERS = np.array([zlib.crc32(b"%d" % n) * 2654435761 % 2**32 | 1 for n in range(_HASHES)], np.uint32)


class Fingerprint(NamedTuple):
    words: int
    digest: int  # of the whole text
    sketch: bytes  # every phrase's hash up to the ceiling, as rising uint32
    ceiling: int

    @property
    def phrases(self) -> NDArray[np.uint32]:
        return np.frombuffer(self.sketch, "<u4")


def fingerprint_of(text: MainText, template: Template) -> Fingerprint:
    blocks, words = np.frombuffer(text.blocks, "<u4"), np.frombuffer(text.words, "<u4")
    is_own = np.array(template.content_of(text), bool) & (words > 0)
    sampled = np.frombuffer(text.phrases, "<u4")
    phrases = sampled[is_own[np.frombuffer(text.phrase_blocks, "<u2")]]
    phrases = np.concatenate([phrases[:1], phrases[1:][phrases[1:] != phrases[:-1]]])
    ceiling = int(sampled[-1]) if text.is_sample else _NO_CEILING
    if len(phrases) > _SKETCH:
        phrases, ceiling = phrases[:_SKETCH], int(phrases[_SKETCH - 1])
    return Fingerprint(int(words[is_own].sum()), zlib.crc32(blocks[is_own].tobytes()), phrases.tobytes(), ceiling)


def likeness(one: Fingerprint, other: Fingerprint) -> float:
    """The share of their three-word phrases that two texts have in common, from 0 to 1. Empty texts have none."""
    if not one.words or not other.words:
        return 0.0
    if (one.digest, one.words) == (other.digest, other.words):
        return 1.0
    ceiling = min(one.ceiling, other.ceiling)
    both = np.concatenate([one.phrases, other.phrases])
    both = np.sort(both[both <= ceiling])
    if ceiling != _NO_CEILING and len(both) < 2 * MIN_SAMPLED:
        return 0.0
    return 2 * int(np.count_nonzero(both[1:] == both[:-1])) / len(both)


def find_near_duplicates(fingerprints: Sequence[Fingerprint], least: float = NEAR) -> dict[int, int]:
    """For the position of each text that is like an earlier one, the position of the first such."""
    originals: dict[int, int] = {}
    for page, candidates in _earlier_candidates(fingerprints, least):
        ranked = sorted({*candidates, *(originals[other] for other in candidates if other in originals)})
        for other in ranked:
            if likeness(fingerprints[page], fingerprints[other]) >= least:
                originals[page] = other
                break
    return originals


def _earlier_candidates(fingerprints: Sequence[Fingerprint], least: float) -> Iterator[tuple[int, list[int]]]:
    """Locality-sensitive hashing: texts that agree on a whole band of MinHash values share a bucket.

    Each is paired only with the first of its bucket and the one before it, so a large bucket costs no more a page.
    """
    pages = np.array([page for page, fingerprint in enumerate(fingerprints) if fingerprint.words], int)
    signatures = np.empty((len(pages), _HASHES), np.uint8)
    for row, page in enumerate(pages.tolist()):
        signatures[row] = _signature(fingerprints[page])
    least_agreement = (least / (2 - least) - 0.2) * _HASHES  # Jaccard's measure, less room for chance
    width = 5 if least >= NEAR else 3 if least >= 0.7 else 2  # texts that are less alike agree on less at a time
    candidates = np.full((len(pages), 2 * _HASHES // width), -1, np.int32)
    for band in range(_HASHES // width):
        keys = signatures[:, band * width : (band + 1) * width] @ (256 ** np.arange(width, dtype=np.int64))
        order = np.argsort(keys, kind="stable")
        bucket_starts = np.searchsorted(keys[order], keys[order])
        followers = np.flatnonzero(bucket_starts < np.arange(len(order)))
        for column, earlier in enumerate((bucket_starts[followers], followers - 1), 2 * band):
            rows, others = order[followers], order[earlier]
            agree = (signatures[rows] == signatures[others]).sum(axis=1) >= least_agreement
            candidates[rows[agree], column] = pages[others[agree]]
    for row in np.flatnonzero((candidates >= 0).any(axis=1)).tolist():
        yield int(pages[row]), [other for other in set(candidates[row].tolist()) if other >= 0]


def _signature(fingerprint: Fingerprint) -> NDArray[np.uint8]:
    phrases = fingerprint.phrases if fingerprint.sketch else np.array([fingerprint.digest], np.uint32)
    lowest: NDArray[np.uint32] = (phrases[:, None] * _MULTIPLIERS).min(axis=0)
    return (lowest >> 8).astype(np.uint8)


class FingerprintIndex:
    """Finds the texts most like a given one, also where they are only half alike, without comparing with all."""

    _COMMON = 200  # a phrase in more texts than this singles none out

    def __init__(self, fingerprints: Sequence[Fingerprint]) -> None:
        self._fingerprints = fingerprints
        lowest = [fingerprint.phrases[:48] for fingerprint in fingerprints]
        phrases = np.concatenate([np.empty(0, np.uint32), *lowest])
        order = np.argsort(phrases, kind="stable")
        self._phrases = phrases[order]
        self._owners = np.repeat(np.arange(len(lowest), dtype=np.int32), [len(part) for part in lowest])[order]

    def nearest(self, fingerprint: Fingerprint, most: int = 5) -> list[tuple[int, float]]:
        """Positions with their likeness, the most alike first."""
        starts = np.searchsorted(self._phrases, fingerprint.phrases, "left").tolist()
        ends = np.searchsorted(self._phrases, fingerprint.phrases, "right").tolist()
        runs = [self._owners[a:b] for a, b in zip(starts, ends, strict=True) if 0 < b - a <= self._COMMON]
        if not runs:
            return []
        owners, shared = np.unique(np.concatenate(runs), return_counts=True)
        likely = owners[np.argsort(-shared, kind="stable")[: 2 * most]].tolist()
        scored = [(position, likeness(fingerprint, self._fingerprints[position])) for position in likely]
        return sorted((pair for pair in scored if pair[1]), key=lambda pair: (-pair[1], pair[0]))[:most]
