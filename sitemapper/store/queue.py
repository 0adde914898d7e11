"""The table of discovered URLs."""

import sqlite3
from collections.abc import Iterable, Iterator
from typing import Any

from sitemapper.model.queued_url import PRIORITIES_PER_LEVEL, Kind, QueuedUrl, State
from sitemapper.store.url_ids import UrlIds

_KINDS, _STATES = tuple(Kind), tuple(State)
_FIELDS = "kind, lane, state, rank, hops, chain, rule, listed, again"  # those of QueuedUrl, by their stored names
_COLUMNS = f"u.url, {_FIELDS}"
_WITH_URLS = "CROSS JOIN urls u ON u.id = q.url"
_IS_RECORD = f"kind <= {Kind.EXTERNAL:d}"
_BEST = ", ".join(f"{name} = min({name}, excluded.{name})" for name in ("rank", "hops", "chain"))
_BEST_STATE = f"state = iif(state = {State.UNSAFE:d}, state, min(state, excluded.state))"


def _entry(row: Any) -> QueuedUrl:
    return QueuedUrl._make((row[0], _KINDS[row[1]], row[2], _STATES[row[3]], *row[4:8], bool(row[8]), bool(row[9])))


class Queue:
    def __init__(self, connection: sqlite3.Connection, ids: UrlIds, run: int) -> None:
        self._execute, self._execute_many = connection.execute, connection.executemany
        self._ids, self._run = ids, run
        self._mine = f"run = {run:d}"
        self._ready = f"{self._mine} AND state = {State.READY:d}"
        self._deferred = f"{self._mine} AND state = {State.DEFERRED:d}"

    def add(self, entries: Iterable[QueuedUrl]) -> None:
        """Insert, or keep the best of what each discovery says. A URL that is done, or unsafe, stays so."""
        ids = self._ids
        # Plain integers, which sqlite3 binds several times faster than enums and booleans.
        rows = [
            (ids[e.url], int(e.kind), e.host_queue, int(e.state), *e[4:8], int(e.listed), int(e.is_retry))
            for e in entries
        ]
        self._execute_many(
            f"INSERT INTO queue VALUES ({self._run:d}, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) "
            f"ON CONFLICT (run, url, kind) DO UPDATE SET {_BEST_STATE}, {_BEST}, "
            "listed = listed OR excluded.listed, rule = iif(rule < 0, excluded.rule, rule) "
            "WHERE excluded.listed > listed OR (state > 0 AND (excluded.state < state OR excluded.rank < rank "
            "OR excluded.hops < hops OR excluded.chain < chain))",
            rows,
        )

    def get(self, url: str, kind: Kind = Kind.PAGE) -> QueuedUrl | None:
        sql = f"SELECT ?1, {_FIELDS} FROM queue WHERE {self._mine} AND url = ?2 AND kind = ?3"
        row = self._execute(sql, (url, self._ids.find(url), int(kind))).fetchone()
        return _entry(row) if row else None

    def get_record(self, url: str) -> QueuedUrl | None:
        """Its entry as the first kind of record that it is wanted as."""
        sql = f"SELECT {_COLUMNS} FROM queue q {_WITH_URLS} WHERE {self._mine} AND q.url = ? AND {_IS_RECORD}"
        row = self._execute(f"{sql} ORDER BY kind", (self._ids.find(url),)).fetchone()
        return _entry(row) if row else None

    def set_state(self, entry: QueuedUrl, state: State, *, is_retry: bool = False) -> None:
        sql = f"UPDATE queue SET state = ?, again = ? WHERE {self._mine} AND url = ? AND kind = ?"
        self._execute(sql, (int(state), int(is_retry), self._ids[entry.url], int(entry.kind)))

    def ready(self, host_queue: str, limit: int) -> list[QueuedUrl]:
        sql = f"SELECT {_COLUMNS} FROM queue q INDEXED BY ready_entries {_WITH_URLS} WHERE {self._ready} AND lane = ?"
        return list(map(_entry, self._execute(f"{sql} ORDER BY rank LIMIT ?", (host_queue, limit))))

    def ready_host_queues(self) -> list[str]:
        sql = f"SELECT DISTINCT lane FROM queue INDEXED BY ready_entries WHERE {self._ready}"
        return [host_queue for (host_queue,) in self._execute(sql)]

    def has_ready(self) -> bool:
        sql = f"SELECT 1 FROM queue INDEXED BY ready_entries WHERE {self._ready} LIMIT 1"
        return self._execute(sql).fetchone() is not None

    def has_trapped_pages(self) -> bool:
        sql = f"SELECT 1 FROM queue WHERE {self._mine} AND state = {State.TRAP:d} AND kind = {Kind.PAGE:d} LIMIT 1"
        return self._execute(sql).fetchone() is not None

    def count_waiting(self) -> int:
        ready = f"SELECT count(*) FROM queue INDEXED BY ready_entries WHERE {self._ready}"
        deferred = f"SELECT count(*) FROM queue INDEXED BY deferred_entries WHERE {self._deferred}"
        return int(self._execute(f"SELECT ({ready}) + ({deferred})").fetchone()[0])

    def waiting_pages(self, limit: int = -1) -> list[str]:
        """Up to `limit` of the ready, and as many of the deferred."""
        waiting = ("ready_entries", self._ready), ("deferred_entries", self._deferred)
        sql = f"SELECT u.url FROM queue q INDEXED BY {{}} {_WITH_URLS} WHERE {{}} AND kind = {Kind.PAGE:d} LIMIT ?"
        return [url for each in waiting for (url,) in self._execute(sql.format(*each), (limit,))]

    def lowest_deferred_priority(self) -> int | None:
        sql = f"SELECT min(rank) FROM queue INDEXED BY deferred_entries WHERE {self._deferred}"
        priority: int | None = self._execute(sql).fetchone()[0]
        return priority

    def admit(self, lowest: int, highest: int, limit: int | None = None) -> int:
        """Make deferred URLs of those priorities ready, nearest first and then by URL."""
        wanted = f"{self._deferred} AND rank BETWEEN {lowest:d} AND {highest:d}"
        if limit is None:
            return self._execute(f"UPDATE queue INDEXED BY deferred_entries SET state = 1 WHERE {wanted}").rowcount
        chosen = f"SELECT q.url, kind FROM queue q INDEXED BY deferred_entries {_WITH_URLS} WHERE {wanted}"
        rows = self._execute(f"{chosen} ORDER BY rank, u.url LIMIT ?", (limit,)).fetchall()
        self._execute_many(f"UPDATE queue SET state = 1 WHERE {self._mine} AND url = ? AND kind = ?", rows)
        return len(rows)

    def entries(self, *, kind: Kind | None = None, state: State | None = None) -> Iterator[QueuedUrl]:
        """By URL, then kind."""
        given = {"kind": kind, "state": state}
        wanted = "".join(f" AND {name} = {value:d}" for name, value in given.items() if value is not None)
        sql = f"SELECT {_COLUMNS} FROM queue q {_WITH_URLS} WHERE {self._mine}{wanted} ORDER BY u.url, kind"
        return map(_entry, self._execute(sql))

    def tally_unrequested(self) -> Iterator[tuple[QueuedUrl, int]]:
        """For each group of entries that wait or were refused for one reason: a sample, and how many are records.

        The count leaves out a URL that was requested as another kind, or that also waits as an earlier one.
        """
        other = f"queue o WHERE o.run = q.run AND o.url = q.url AND o.{_IS_RECORD} AND o.kind != q.kind"
        stands_alone = f"q.{_IS_RECORD} AND NOT EXISTS (SELECT 1 FROM {other} AND (o.state = 0 OR o.kind < q.kind))"
        sql = f"SELECT {_COLUMNS}, sum({stands_alone}) FROM queue q {_WITH_URLS} WHERE {self._mine} AND state > 0"
        rows = self._execute(f"{sql} GROUP BY kind, state, rank / {PRIORITIES_PER_LEVEL}")
        return ((_entry(row), row[-1]) for row in rows)

    def add_links_hash(self, shape: str, folder: str) -> None:
        self._execute("INSERT OR IGNORE INTO shapes VALUES (?, ?, ?)", (self._run, shape, folder))

    def count_links_hashes(self, shape: str, folders: list[str]) -> int:
        marks = ", ".join("?" * len(folders))
        sql = f"SELECT count(*) FROM shapes WHERE {self._mine} AND shape = ? AND folder IN ({marks})"
        return int(self._execute(sql, (shape, *folders)).fetchone()[0])

    def clear(self) -> None:
        self._execute(f"DELETE FROM queue WHERE {self._mine}")
        self._execute(f"DELETE FROM shapes WHERE {self._mine}")
