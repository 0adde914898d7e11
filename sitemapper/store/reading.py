"""Opening a crawl file to read it. It stays as it is, but for its search index."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from sitemapper.model.errors import UsageError
from sitemapper.store import database, upgrade
from sitemapper.store.run import Run
from sitemapper.store.url_ids import UrlIds


@contextmanager
def read_runs(path: Path, *, copy: bool = False, quick: bool = False, writable: bool = False) -> Iterator[list[Run]]:
    """A snapshot of the file's crawls, in the order of `Run.all`. A `copy` leaves the file free for a new crawl."""
    if not database.is_crawl_file(path):
        raise UsageError(f"{path}: {'holds no crawl; it may be damaged' if path.exists() else 'no such file'}")
    try:
        with closing(_snapshot(path, copy, quick, writable)) as connection:
            if not (runs := Run.all(connection, UrlIds(connection))):
                raise UsageError(f"{path}: holds no crawl")
            yield runs
    except sqlite3.Error as error:
        raise database.explain(path, error, writing=False) from None


def choose_run(runs: list[Run], number: int | None = None) -> Run:
    """By default the last crawl that ended, else the newest."""
    if number is None:
        return next((run for run in reversed(runs) if run.ended), runs[-1])
    if chosen := next((run for run in runs if run.id == number), None):
        return chosen
    raise UsageError(f"--crawl: the file has no crawl {number}, only {', '.join(str(run.id) for run in runs)}")


def _snapshot(path: Path, copy: bool, quick: bool, writable: bool) -> sqlite3.Connection:
    # Only a crash in the midst of a write leaves a journal, and SQLite must then undo that write.
    mode = "rw" if writable or Path(f"{path.resolve()}-journal").exists() else "ro"
    uri = f"{path.resolve().as_uri()}?mode={mode}"
    connection = sqlite3.connect(uri, uri=True, isolation_level=None, check_same_thread=False)
    try:
        connection.execute(database.CACHE_SIZE)
        connection.execute("BEGIN")
        version = database.checked_version(path, connection, quick=quick)
        if copy or version < database.FORMAT_VERSION:
            with closing(connection) as original:
                connection = sqlite3.connect("", isolation_level=None, check_same_thread=False)  # a nameless file
                original.backup(connection)
            connection.execute("BEGIN")
            upgrade.upgrade(connection, version)
    except BaseException:
        connection.close()
        raise
    return connection
