"""The tables of what each request showed."""

import sqlite3
from collections import deque
from collections.abc import Iterator
from typing import Any, NamedTuple

from sitemapper.model.content import Outline
from sitemapper.model.facts import Reference, Visit
from sitemapper.model.queued_url import Kind
from sitemapper.store import codec
from sitemapper.store.url_ids import UrlIds

_KINDS = tuple(Kind)
_NO_OUTLINE = Outline()
_WITH_READINGS = "visits v CROSS JOIN readings f ON f.id = v.reading"
_ENCODED = "v.elapsed_ms, f.digest, f.facts, f.targets"
_ROWS_AT_ONCE, _REF_COLUMNS = 32, 9  # few enough for sqlite3 to keep each length of statement prepared
_ADD_REFS = [
    f"INSERT INTO refs VALUES {', '.join(['(?, ?, ?, ?, ?, ?, ?, ?, ?)'] * n)}" for n in range(_ROWS_AT_ONCE + 1)
]
_EARLIER_READING = (
    f"SELECT f.id, digest, coalesce(link_set, f.id), link_digest FROM {_WITH_READINGS} "
    "WHERE run = ? AND url = ? AND kind = ?"
)


class VisitSummary(NamedTuple):
    """What the graph needs of a visit, without unpacking it."""

    url: str
    kind: Kind
    status: int | None
    outcome: str
    reason: str | None
    redirect_to: str | None
    reading: int
    elapsed_ms: int | None
    listed: bool


def check_readings(connection: sqlite3.Connection) -> None:
    """Raises where any is damaged."""
    for digest, facts, targets in connection.execute("SELECT digest, facts, targets FROM readings"):
        codec.decode("a page", Kind.PAGE, None, digest, facts, targets, with_follow=False)
    deque(connection.execute("SELECT href || text || rel || region || role FROM refs"), maxlen=0)


class Visits:
    def __init__(self, connection: sqlite3.Connection, ids: UrlIds, run: int) -> None:
        self._execute = connection.execute
        self._ids, self._run = ids, run
        self._one = f"v.run = {run:d} AND v.url = ? AND v.kind = ?"
        # After a change of limits, a stored visit may lie outside the map.
        self._in_map = (
            "visits v CROSS JOIN queue q ON q.run = v.run AND q.url = v.url AND q.kind = v.kind "
            "CROSS JOIN readings f ON f.id = v.reading CROSS JOIN urls u ON u.id = v.url "
            f"WHERE v.run = {run:d} AND q.state = 0"
        )
        sql = "SELECT id FROM runs WHERE ended AND id != ? ORDER BY ended DESC"
        self._earlier_run = next((number for (number,) in connection.execute(sql, (run,)).fetchall()), None)

    def put(self, visit: Visit, references: list[Reference]) -> None:
        """Where the last crawl saw the same facts, or only the same references, its rows serve."""
        key = self._ids[visit.url], int(visit.kind)
        encoded, link_digest = codec.encode(visit), codec.digest_of(references)
        earlier = self._execute(_EARLIER_READING, (self._earlier_run, *key)).fetchone() if self._earlier_run else None
        if not earlier or earlier[3] != link_digest:
            reading = self._add_reading(visit, encoded, None, link_digest)
            self._add_references(reading, references)
        elif earlier[1] != encoded.digest:
            reading = self._add_reading(visit, encoded, earlier[2], link_digest)
        else:
            reading = earlier[0]
        sql = f"INSERT OR REPLACE INTO visits VALUES ({self._run:d}, ?, ?, ?, ?, ?, ?)"
        self._execute(sql, (*key, reading, visit.elapsed_ms, int(visit.has_callback), int(visit.rule_failed)))

    def get(self, url: str, kind: Kind = Kind.PAGE) -> Visit | None:
        sql = f"SELECT {_ENCODED} FROM {_WITH_READINGS} WHERE {self._one}"
        row = self._execute(sql, (self._ids.find(url), int(kind))).fetchone()
        return codec.decode(url, kind, *row) if row else None

    def read(self, url: str, kind: Kind, reading: int, elapsed_ms: int | None) -> Visit:
        """As `get`, for the analysis, which has a Summary's `reading` and no use for `follow`."""
        row = self._execute("SELECT digest, facts, targets FROM readings WHERE id = ?", (reading,)).fetchone()
        return codec.decode(url, kind, elapsed_ms, *row, with_follow=False)

    def require(self, url: str, kind: Kind = Kind.PAGE) -> Visit:
        """For a URL that another table says was visited."""
        if visit := self.get(url, kind):
            return visit
        raise sqlite3.DatabaseError(f"the facts of {url} are missing")

    def references(self, url: str, kind: Kind = Kind.PAGE, *, to: str | None = None) -> list[Reference]:
        sql = (
            f"SELECT u.url, href, text, rel, region, role, ignored FROM {_WITH_READINGS} "
            "CROSS JOIN refs l ON l.link_set = coalesce(f.link_set, f.id) CROSS JOIN urls u ON u.id = l.target "
            f"WHERE {self._one} AND l.target = coalesce(?, l.target) ORDER BY position"
        )
        rows = self._execute(sql, (self._ids.find(url), int(kind), None if to is None else self._ids.find(to)))
        return [
            Reference(url, href, text, rel, region, role, ignored == 1)
            for url, href, text, rel, region, role, ignored in rows
        ]

    def links(self, reading: int) -> list[tuple[str, str, str, str, str, str]]:
        """For writing out all of a site's references: the target, href, text, rel, region and role of each."""
        sql = (
            "SELECT u.url, href, text, rel, region, role FROM refs l CROSS JOIN urls u ON u.id = l.target "
            "WHERE link_set = (SELECT coalesce(link_set, id) FROM readings WHERE id = ?) ORDER BY position"
        )
        return self._execute(sql, (reading,)).fetchall()

    def of_kind(self, kind: Kind) -> Iterator[Visit]:
        """Without `follow`."""
        rows = self._execute(f"SELECT u.url, {_ENCODED} FROM {self._in_map} AND v.kind = {kind:d}")
        return (
            codec.decode(url, kind, elapsed, digest, facts, blob, with_follow=False)
            for url, elapsed, digest, facts, blob in rows
        )

    def transient(self) -> list[Visit]:
        rows = self._execute(f"SELECT u.url, v.kind, {_ENCODED} FROM {self._in_map} AND is_transient")
        return [codec.decode(url, _KINDS[kind], *encoded) for url, kind, *encoded in rows]

    def summaries(self) -> Iterator[VisitSummary]:
        """Of the visits that are records."""
        sql = f"SELECT u.url, v.kind, {', '.join(VisitSummary._fields[2:])} FROM {self._in_map}"
        for url, kind, *facts, listed in self._execute(f"{sql} AND v.kind <= {Kind.EXTERNAL:d} ORDER BY v.url, v.kind"):
            yield VisitSummary._make((url, _KINDS[kind], *facts, bool(listed)))

    def shared_digests(self) -> Iterator[list[str]]:
        """Groups of pages that answered with the same body."""
        sql = (
            f"SELECT group_concat(u.url, ' ') FROM {self._in_map} AND v.kind = {Kind.PAGE:d} "
            "AND outcome = 'ok' AND body_digest IS NOT NULL GROUP BY body_digest HAVING count(*) > 1"
        )
        return (group.split(" ") for (group,) in self._execute(sql))

    def count_requested_pages(self) -> int:
        sql = f"SELECT count(*) FROM {self._in_map} AND v.kind = {Kind.PAGE:d} AND outcome != 'skipped'"
        return int(self._execute(sql).fetchone()[0])

    def working_page(self, origin: str | None = None) -> str | None:
        """The first page to be discovered of those that answered with content."""
        sql = f"SELECT u.url FROM {self._in_map} AND v.kind = {Kind.PAGE:d} AND outcome = 'ok'"
        row = self._execute(f"{sql} AND instr(u.url, ?) = 1 LIMIT 1", (f"{origin}/" if origin else "http",)).fetchone()
        return row[0] if row else None

    def forget(self, url: str, kind: Kind) -> None:
        self._execute(f"DELETE FROM visits AS v WHERE {self._one}", (self._ids.find(url), int(kind)))

    def forget_skipped(self) -> int:
        return self._forget_where("outcome = 'skipped'")

    def forget_what_to_repeat(self) -> int:
        """Transient failures, pages on which a user's rule raised, and pages whose callback's items were lost."""
        return self._forget_where("is_transient OR rule_failed OR owes_items")

    def note_items_written(self) -> None:
        self._execute("UPDATE visits SET owes_items = 0 WHERE run = ? AND owes_items", (self._run,))

    def pages_whose_rule_failed(self) -> list[str]:
        sql = "SELECT u.url FROM visits v CROSS JOIN urls u ON u.id = v.url WHERE run = ? AND rule_failed"
        return [url for (url,) in self._execute(sql, (self._run,))]

    def copy_from(self, run: int) -> None:
        columns = "url, kind, reading, elapsed_ms, owes_items, rule_failed"
        self._execute(f"INSERT INTO visits SELECT ?, {columns} FROM visits WHERE run = ?", (self._run, run))

    def _forget_where(self, condition: str) -> int:
        sql = f"DELETE FROM visits WHERE run = ? AND (SELECT {condition} FROM readings WHERE id = reading)"
        return self._execute(sql, (self._run,)).rowcount

    def _add_reading(self, visit: Visit, encoded: codec.Encoded, link_set: int | None, link_digest: int) -> int:
        facts, outline = visit.facts, visit.facts.outline or _NO_OUTLINE
        shown: tuple[Any, ...] = (
            facts.status, facts.outcome, facts.reason, facts.redirect_to, facts.digest, facts.content_type, facts.title,
            int(facts.noindex), facts.last_modified, facts.size, int(facts.rendered), outline.description, outline.h1,
            outline.lang, int(facts.is_transient),
        )  # fmt: skip
        row = (encoded.digest, link_set, link_digest, *shown, encoded.facts, encoded.targets)
        reading = self._execute(f"INSERT INTO readings VALUES (NULL{', ?' * len(row)})", row).lastrowid
        assert reading
        return reading

    def _add_references(self, reading: int, references: list[Reference]) -> None:
        """Many rows a statement, which takes half the time of `executemany`."""
        ids = self._ids
        values: list[int | str] = []
        for position, r in enumerate(references):
            values += reading, position, ids[r.target], r.href, r.text, r.rel, r.region, r.role, 1 if r.ignored else 0
        for start in range(0, len(values), _ROWS_AT_ONCE * _REF_COLUMNS):
            some = values[start : start + _ROWS_AT_ONCE * _REF_COLUMNS]
            self._execute(_ADD_REFS[len(some) // _REF_COLUMNS], some)
