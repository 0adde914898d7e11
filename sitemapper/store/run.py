"""One crawl in a crawl file."""

import sqlite3
from collections.abc import Callable
from datetime import UTC, datetime
from functools import cached_property
from typing import Literal, Self, TypeVar

import msgspec

from sitemapper.model.facts import Visit
from sitemapper.model.traffic import Traffic
from sitemapper.store.kept_pages import KeptPages
from sitemapper.store.queue import Queue
from sitemapper.store.records import Records
from sitemapper.store.search_index import SearchIndex
from sitemapper.store.stored_options import Segments, StoredOptions
from sitemapper.store.url_ids import UrlIds
from sitemapper.store.visits import Visits

_OWN_TABLES = ("visits", "queue", "shapes", "annotations", "strays")

T = TypeVar("T")


class Run:
    def __init__(self, connection: sqlite3.Connection, ids: UrlIds, number: int) -> None:
        self._connection, self._ids, self.id = connection, ids, number
        sql = "SELECT plan, start, twin, by_level, began, seconds, ended, paused FROM runs WHERE id = ?"
        options, start, www_variant, by_level, began, seconds, ended, paused = connection.execute(
            sql, (number,)
        ).fetchone()
        self.options = StoredOptions.from_json(options)
        self.start: str = start
        self.began: str = began
        self.seconds: float = seconds
        self.is_paused = bool(paused)
        self.www_variant, self.by_level, self.ended = bool(www_variant), bool(by_level), bool(ended)
        self._outside_base_urls = {
            url for (url,) in connection.execute("SELECT url FROM strays WHERE run = ?", (number,))
        }
        self._forgot_base: Callable[[str], bool] | None = None
        self.scope = self.options.scope(self._is_outside_base)
        if self.www_variant:
            self.scope.admit_www_variant()
        self.queue, self.visits = Queue(connection, ids, number), Visits(connection, ids, number)
        self.records = Records(connection, ids, number, self.visits)
        self.pages, self.index = KeptPages(connection, ids, number), SearchIndex(connection, number)

    @classmethod
    def all(cls, connection: sqlite3.Connection, ids: UrlIds) -> list[Self]:
        """Those that ended, in that order, and then the unfinished ones."""
        numbers = connection.execute("SELECT id FROM runs ORDER BY ended = 0, ended, id").fetchall()
        return [cls(connection, ids, number) for (number,) in numbers]

    @classmethod
    def create(cls, connection: sqlite3.Connection, ids: UrlIds, options: StoredOptions) -> Self:
        began = datetime.now(UTC).isoformat(timespec="seconds")
        sql = "INSERT INTO runs (plan, start, began) VALUES (?, ?, ?)"
        return cls(connection, ids, connection.execute(sql, (options.to_json(), options.start, began)).lastrowid or 0)

    def earlier_runs(self) -> list["Run"]:
        """The file's crawls that ended before this one, oldest first."""
        runs = Run.all(self._connection, self._ids)
        return [run for run in runs[: [run.id for run in runs].index(self.id)] if run.ended]

    def admit_www_variant(self) -> None:
        self.www_variant = True
        self.scope.admit_www_variant()

    def admit_outside_base(self, forgot_base: Callable[[str], bool]) -> None:
        """While a folder is crawled. Its answers are kept, so that the map does not need the folder later."""
        self._forgot_base = forgot_base

    def _is_outside_base(self, url: str) -> bool:
        if url not in self._outside_base_urls and self._forgot_base and self._forgot_base(url):
            self._outside_base_urls.add(url)
            self._connection.execute("INSERT OR IGNORE INTO strays VALUES (?, ?)", (self.id, url))
        return url in self._outside_base_urls

    def start_hops(self) -> list[Visit]:
        """The start URL's visit, and those of the redirects that it led through, as far as they are known."""
        hops: dict[str, Visit] = {}
        url: str | None = self.start
        while url and url not in hops and (visit := self.visits.get(url)):
            hops[url], url = visit, visit.facts.redirect_to
        return list(hops.values())

    @cached_property
    def traffic(self) -> Traffic:
        """From the option `urls`. Assign another to use that one, and leave the file as it is."""
        return self._annotation("traffic", Traffic) or Traffic()

    @cached_property
    def segments(self) -> Segments:
        return self._annotation("segments", list[tuple[str, str]]) or []

    def weights(self) -> dict[str, float]:
        """The clicks or visits of each URL that the option `urls` gave a figure for, whatever its host."""
        return self.traffic.visits_by_url()

    def annotate(self, name: Literal["traffic", "segments"], value: Traffic | Segments) -> None:
        vars(self).pop(name, None)
        sql = "INSERT OR REPLACE INTO annotations VALUES (?, ?, ?)"
        self._connection.execute(sql, (self.id, name, msgspec.json.encode(value)))

    def _annotation(self, name: str, kind: type[T]) -> T | None:
        sql = "SELECT json FROM annotations WHERE run = ? AND name = ?"
        row = self._connection.execute(sql, (self.id, name)).fetchone()
        try:
            return msgspec.json.decode(row[0], type=kind) if row else None
        except (msgspec.DecodeError, UnicodeError, TypeError) as error:
            raise sqlite3.DatabaseError(f"its {name} cannot be read: {error}") from None

    def visits_saying_not_found(self) -> list[str]:
        sql = (
            "SELECT u.url FROM visits v CROSS JOIN readings f ON f.id = v.reading CROSS JOIN urls u ON u.id = v.url "
            """WHERE v.run = ? AND instr(f.facts, '"says_not_found":true')"""
        )
        return [url for (url,) in self._connection.execute(sql, (self.id,))]

    def count_outcomes(self) -> dict[str, int]:
        """Of the records that were written when it ended."""
        sql = "SELECT outcome, count(*) FROM history WHERE crawl = ? GROUP BY outcome"
        return dict(self._connection.execute(sql, (self.id,)))

    def save(self) -> None:
        values = (
            self.options.to_json(),
            self.start,
            self.www_variant,
            self.by_level,
            self.seconds,
            self.is_paused,
            self.id,
        )
        sql = "UPDATE runs SET plan = ?, start = ?, twin = ?, by_level = ?, seconds = ?, paused = ? WHERE id = ?"
        self._connection.execute(sql, values)

    def end(self) -> None:
        self.ended = True
        self._connection.execute("UPDATE runs SET ended = (SELECT max(ended) + 1 FROM runs) WHERE id = ?", (self.id,))

    def delete(self) -> None:
        """With the rows that no other crawl shares."""
        execute = self._connection.execute
        for table in _OWN_TABLES:
            execute(f"DELETE FROM {table} WHERE run = ?", (self.id,))
        self.records.clear()
        self.pages.delete()
        execute("DELETE FROM runs WHERE id = ?", (self.id,))
        unused = "FROM readings WHERE id NOT IN (SELECT reading FROM visits)"
        kept = "SELECT coalesce(link_set, id) FROM readings WHERE id IN (SELECT reading FROM visits)"
        execute(f"DELETE FROM refs WHERE link_set IN (SELECT coalesce(link_set, id) {unused} EXCEPT {kept})")
        if execute(f"DELETE {unused}").rowcount:
            self._ids.delete_unused()
