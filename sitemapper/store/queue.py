"""The table of discovered URLs."""

import sqlite3
from collections.abc import Iterable, Iterator
from enum import IntEnum
from typing import NamedTuple

# A rank is depth * LEVEL, plus the redirects followed at that depth. Lower ranks go first.
LEVEL = 1024
UNLINKED = 1 << 40
CHECKS = 1 << 50
NO_RULE = -1


class Kind(IntEnum):
    """Where one URL is wanted as several kinds of record, the lowest wins."""

    PAGE = 0
    ASSET = 1
    EXTERNAL = 2
    ROBOTS = 3
    SITEMAP = 4
    PROBE = 5

    @property
    def label(self) -> str:
        return self.name.lower()

    @classmethod
    def of(cls, label: str) -> "Kind":
        return cls[label.upper()]


class State(IntEnum):
    """Where a URL is discovered several times, the lowest wins."""

    DONE = 0
    READY = 1
    HELD = 2
    TRAP = 3
    EXCLUDED = 4
    TOO_LONG = 5


class Entry(NamedTuple):
    url: str
    kind: int
    lane: str
    state: int
    rank: int
    hops: int = 0  # redirects in a row
    chain: int = 0  # pages, each discovered on the one before
    rule: int = NO_RULE
    listed: bool = False
    again: bool = False


_COLUMNS = ", ".join(Entry._fields)
_BEST = ", ".join(
    f"{name} = iif(excluded.kind < kind, excluded.{name}, min({name}, excluded.{name}))"
    for name in ("state", "rank", "hops", "chain")
)


class Queue:
    def __init__(self, connection: sqlite3.Connection, run: int) -> None:
        self._execute, self._execute_many = connection.execute, connection.executemany
        self._run = run
        self._mine = f"run = {run:d}"

    def add(self, entries: Iterable[Entry]) -> None:
        """Insert, or keep the best of what each discovery says. A URL that is done stays done."""
        self._execute_many(
            f"INSERT INTO urls (run, support, {_COLUMNS}) "
            f"VALUES ({self._run:d}, ?2 > {Kind.EXTERNAL:d}, ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10) "
            f"ON CONFLICT DO UPDATE SET {_BEST}, kind = excluded.kind, listed = listed OR excluded.listed, "
            "rule = iif(rule < 0, excluded.rule, rule) "
            "WHERE (excluded.kind < kind AND state > 0) OR (excluded.kind = kind AND (excluded.listed > listed "
            "OR (state > 0 AND (excluded.state < state OR excluded.rank < rank OR excluded.hops < hops "
            "OR excluded.chain < chain))))",
            entries,
        )

    def get(self, url: str, kind: int = Kind.PAGE) -> Entry | None:
        sql = f"SELECT {_COLUMNS} FROM urls WHERE {self._mine} AND url = ? AND support = ?"
        row = self._execute(sql, (url, kind > Kind.EXTERNAL)).fetchone()
        return Entry(*row) if row else None

    def set_state(self, entry: Entry, state: State, *, again: bool = False) -> None:
        sql = f"UPDATE urls SET state = {state:d}, again = ? WHERE {self._mine} AND url = ? AND support = ?"
        self._execute(sql, (again, entry.url, entry.kind > Kind.EXTERNAL))

    def ready(self, lane: str, limit: int) -> list[Entry]:
        sql = f"SELECT {_COLUMNS} FROM urls WHERE {self._mine} AND state = 1 AND lane = ? ORDER BY rank LIMIT ?"
        return [Entry(*row) for row in self._execute(sql, (lane, limit))]

    def ready_lanes(self) -> list[str]:
        return [lane for (lane,) in self._execute(f"SELECT DISTINCT lane FROM {self._ready}")]

    def has_ready(self) -> bool:
        return self._execute(f"SELECT 1 FROM {self._ready} LIMIT 1").fetchone() is not None

    def has_traps(self) -> bool:
        sql = f"SELECT 1 FROM urls WHERE {self._mine} AND state = {State.TRAP:d} AND NOT support LIMIT 1"
        return self._execute(sql).fetchone() is not None

    def count_waiting(self) -> int:
        sql = f"SELECT (SELECT count(*) FROM {self._ready}) + (SELECT count(*) FROM {self._held})"
        return int(self._execute(sql).fetchone()[0])

    def count_variants(self, path: str) -> int:
        sql = f"SELECT count(*) FROM urls WHERE {self._mine} AND url >= ?1 || '?' AND url < ?1 || '@'"
        return int(self._execute(sql, (path,)).fetchone()[0])

    def lowest_held_rank(self) -> int | None:
        rank: int | None = self._execute(f"SELECT min(rank) FROM {self._held}").fetchone()[0]
        return rank

    def admit(self, lowest: int, highest: int, limit: int = -1) -> int:
        """Make held URLs of those ranks ready, nearest first and then by URL."""
        chosen = f"SELECT id FROM {self._held} AND rank BETWEEN ? AND ? ORDER BY rank, url LIMIT ?"
        return self._execute(f"UPDATE urls SET state = 1 WHERE id IN ({chosen})", (lowest, highest, limit)).rowcount

    def records(self) -> Iterator[Entry]:
        """Every URL that is or could be a record, by URL."""
        sql = f"SELECT {_COLUMNS} FROM urls WHERE {self._mine} AND NOT support ORDER BY url"
        return (Entry(*row) for row in self._execute(sql))

    def tally_unrequested(self) -> Iterator[tuple[Entry, int]]:
        """A sample and a count for each group of URLs that were not requested for one reason."""
        groups = f"kind, state, rank / {LEVEL}"
        sql = f"SELECT {_COLUMNS}, count(*) FROM urls WHERE {self._mine} AND state > 0 GROUP BY {groups}"
        return ((Entry(*row[:-1]), row[-1]) for row in self._execute(sql))

    def add_shape(self, shape: str, folder: str) -> None:
        self._execute("INSERT OR IGNORE INTO shapes VALUES (?, ?, ?)", (self._run, shape, folder))

    def count_shapes(self, shape: str, folders: list[str]) -> int:
        marks = ", ".join("?" * len(folders))
        sql = f"SELECT count(*) FROM shapes WHERE {self._mine} AND shape = ? AND folder IN ({marks})"
        return int(self._execute(sql, (shape, *folders)).fetchone()[0])

    def clear(self) -> None:
        self._execute(f"DELETE FROM urls WHERE {self._mine}")
        self._execute(f"DELETE FROM shapes WHERE {self._mine}")

    @property
    def _ready(self) -> str:
        return f"urls INDEXED BY ready_urls WHERE {self._mine} AND state = 1"

    @property
    def _held(self) -> str:
        return f"urls INDEXED BY held_urls WHERE {self._mine} AND state = 2"
