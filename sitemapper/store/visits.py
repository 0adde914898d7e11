"""The table of what each request showed."""

import sqlite3
from collections.abc import Iterator
from typing import NamedTuple

from sitemapper.items import Visit
from sitemapper.store import codec
from sitemapper.store.queue import Kind


class Outline(NamedTuple):
    """What the graph needs of a visit, without unpacking it."""

    url: str
    kind: int
    outcome: str
    reason: str | None
    redirect_to: str | None


class Visits:
    def __init__(self, connection: sqlite3.Connection, run: int) -> None:
        self._execute, self._run = connection.execute, run
        # After a change of limits, a stored visit may lie outside the map.
        self._in_map = (
            f"visits v CROSS JOIN urls u ON u.run = v.run AND u.url = v.url "
            f"AND u.support = (v.kind > {Kind.EXTERNAL:d}) "
            f"WHERE v.run = {run:d} AND u.kind = v.kind AND u.state = 0"
        )

    def put(self, visit: Visit, encoded: bytes | None = None) -> None:
        columns = (visit.url, int(Kind.of(visit.kind)), visit.outcome, visit.reason, visit.redirect_to, visit.digest)
        sql = "INSERT OR REPLACE INTO visits VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)"
        self._execute(sql, (self._run, *columns, encoded or codec.encode(visit)))

    def get(self, url: str, kind: int = Kind.PAGE) -> Visit | None:
        sql = "SELECT facts FROM visits WHERE run = ? AND url = ? AND kind = ?"
        row = self._execute(sql, (self._run, url, int(kind))).fetchone()
        return codec.decode(row[0]) if row else None

    def forget(self, url: str, kind: int) -> None:
        self._execute("DELETE FROM visits WHERE run = ? AND url = ? AND kind = ?", (self._run, url, kind))

    def forget_skipped(self) -> None:
        self._execute("DELETE FROM visits WHERE run = ? AND outcome = 'skipped'", (self._run,))

    def clear(self) -> None:
        self._execute("DELETE FROM visits WHERE run = ?", (self._run,))

    def outlines(self) -> Iterator[Outline]:
        columns = ", ".join(f"v.{name}" for name in Outline._fields)
        return (Outline(*row) for row in self._execute(f"SELECT {columns} FROM {self._in_map} AND NOT u.support"))

    def of_kind(self, kind: Kind) -> Iterator[Visit]:
        rows = self._execute(f"SELECT v.facts FROM {self._in_map} AND v.kind = {kind:d}")
        return (codec.decode(facts) for (facts,) in rows)

    def shared_digests(self) -> Iterator[list[str]]:
        """Groups of pages that answered with the same body."""
        sql = (
            f"SELECT group_concat(v.url, ' ') FROM {self._in_map} AND v.kind = {Kind.PAGE:d} "
            "AND v.outcome = 'ok' AND v.digest IS NOT NULL GROUP BY v.digest HAVING count(*) > 1"
        )
        return (group.split(" ") for (group,) in self._execute(sql))

    def count_requested_pages(self) -> int:
        sql = f"SELECT count(*) FROM {self._in_map} AND v.kind = {Kind.PAGE:d} AND v.outcome != 'skipped'"
        return int(self._execute(sql).fetchone()[0])
