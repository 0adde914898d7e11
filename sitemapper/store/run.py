"""One crawl in a crawl file."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Self

from sitemapper.errors import UsageError
from sitemapper.items import Visit
from sitemapper.store import database
from sitemapper.store.plan import Plan
from sitemapper.store.queue import Queue
from sitemapper.store.visits import Visits


class Run:
    def __init__(self, connection: sqlite3.Connection, number: int) -> None:
        self._connection, self._number = connection, number
        sql = "SELECT plan, start, twin, by_level, began, seconds, ended FROM runs WHERE id = ?"
        plan, start, twin, by_level, began, seconds, ended = connection.execute(sql, (number,)).fetchone()
        self.plan = Plan.from_json(plan)
        self.start: str = start
        self.began: str = began
        self.seconds: float = seconds
        self.twin, self.by_level, self.ended = bool(twin), bool(by_level), bool(ended)
        self.scope = self.plan.scope()
        if self.twin:
            self.scope.admit_twin()
        self.queue, self.visits = Queue(connection, number), Visits(connection, number)

    @classmethod
    def all(cls, connection: sqlite3.Connection) -> list[Self]:
        """The crawl that ended comes first."""
        return [cls(connection, number) for (number,) in connection.execute("SELECT id FROM runs ORDER BY id")]

    @classmethod
    def create(cls, connection: sqlite3.Connection, plan: Plan) -> Self:
        began = datetime.now(UTC).isoformat(timespec="seconds")
        sql = "INSERT INTO runs (plan, start, began) VALUES (?, ?, ?) RETURNING id"
        [(number,)] = connection.execute(sql, (plan.to_json(), plan.start, began))
        return cls(connection, number)

    def save(self) -> None:
        values = (self.plan.to_json(), self.start, self.twin, self.by_level, self.seconds, self.ended, self._number)
        sql = "UPDATE runs SET plan = ?, start = ?, twin = ?, by_level = ?, seconds = ?, ended = ? WHERE id = ?"
        self._connection.execute(sql, values)

    def delete(self) -> None:
        self.queue.clear()
        self.visits.clear()
        self._connection.execute("DELETE FROM runs WHERE id = ?", (self._number,))

    def start_hops(self) -> list[Visit]:
        """The start URL's visit, and those of the redirects that it led through, as far as they are known."""
        hops: dict[str, Visit] = {}
        url: str | None = self.start
        while url and url not in hops and (visit := self.visits.get(url)):
            hops[url], url = visit, visit.redirect_to
        return list(hops.values())


@contextmanager
def read_runs(path: Path) -> Iterator[list[Run]]:
    """The crawls in a file, for reading."""
    try:
        with closing(database.open_to_read(path)) as connection:
            if not (runs := Run.all(connection)):
                raise UsageError(f"{path}: holds no crawl")
            yield runs
    except sqlite3.Error as error:
        raise UsageError(f"{path}: cannot read the crawl file: {error}") from None
