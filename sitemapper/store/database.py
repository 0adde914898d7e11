"""Opening a crawl file, without touching one that is not ours."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from importlib import resources
from pathlib import Path

from filelock import FileLock, Timeout

from sitemapper.model.errors import CrawlError, SitemapperError, UsageError

FORMAT_VERSION = 3
CACHE_SIZE = "PRAGMA cache_size = -12000"  # in kB: the URLs of 100,000 pages, with their index
_APPLICATION_ID = b"SMAP"
_SQLITE_MARK = b"SQLite format 3\0"
_HEADER_BYTES = 100
_CHECKED_AS_READ = ("readings", "refs", "blobs", "search_")  # most of a file; readings and blobs have checksums


class CrawlLock:
    """Held by whoever writes the file. It ends with its process."""

    def __init__(self, path: Path) -> None:
        real = path.resolve()
        self._lock = FileLock(real.with_name(f".{real.name}.sitemapper-lock"), thread_local=False)
        try:
            real.parent.mkdir(parents=True, exist_ok=True)
            self._lock.acquire(blocking=False)
        except Timeout:
            raise UsageError(f"{path}: in use by another crawl; wait for it, or choose another db") from None
        except OSError as error:
            raise CrawlError(f"{path}: cannot write the crawl file: {error}") from None

    def close(self) -> None:
        with suppress(OSError):
            Path(self._lock.lock_file).unlink()
        self._lock.release()


def is_sqlite(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:
        return file.read(len(_SQLITE_MARK)) == _SQLITE_MARK
    return False


def is_crawl_file(path: Path) -> bool:
    """False where there is nothing yet. Reads the header by hand, since SQLite may write when it opens."""
    try:
        with path.open("rb") as file:
            header, size = file.read(_HEADER_BYTES), file.seek(0, 2)
    except (FileNotFoundError, NotADirectoryError):
        return False
    except OSError as error:
        raise UsageError(f"{path}: not a crawl file ({error.strerror})") from None
    if not header:
        return False
    if len(header) < _HEADER_BYTES and _SQLITE_MARK.startswith(header[: len(_SQLITE_MARK)]):
        raise _damaged(path, "it is cut short")
    if not (header.startswith(_SQLITE_MARK) and header[68:72] == _APPLICATION_ID):
        raise UsageError(f"{path}: not a sitemapper crawl file, or a damaged one; it was left as it is")
    _refuse_newer(path, int.from_bytes(header[60:64]))
    # SQLite reads missing bytes as zeros. After a crash, though, the rest may be in a log.
    has_log = any(Path(f"{path.resolve()}{suffix}").exists() for suffix in ("-wal", "-journal"))
    if not has_log and size < int.from_bytes(header[16:18]) * int.from_bytes(header[28:32]):
        raise _damaged(path, "it is cut short")
    return True


def checked_version(path: Path, connection: sqlite3.Connection, *, quick: bool = False) -> int:
    """0 for a file that has no tables yet."""
    try:
        version: int = connection.execute("PRAGMA user_version").fetchone()[0]
        _refuse_newer(path, version)
        tables = connection.execute(
            "SELECT name FROM sqlite_master WHERE type = 'table' AND NOT ?", (quick,)
        ).fetchall()
        checks = (f'PRAGMA integrity_check("{name}")' for (name,) in tables if not name.startswith(_CHECKED_AS_READ))
        verdict = next((found for check in checks for (found,) in connection.execute(check) if found != "ok"), "ok")
    except UnicodeDecodeError:  # in SQLite's own message
        verdict = "its tables cannot be read"
    if verdict != "ok":
        raise _damaged(path, verdict.splitlines()[-1])
    return version


def create_tables(connection: sqlite3.Connection) -> None:
    """Those that it lacks, and the views anew. One at a time, since `executescript` would commit the transaction."""
    schema = resources.files(__package__).joinpath("schema.sql").read_text("utf-8")
    for view in re.findall(r"CREATE VIEW (\w+)", schema):
        connection.execute(f"DROP VIEW IF EXISTS {view}")
    for statement in _statements(schema):
        connection.execute(re.sub(r"^CREATE \w+", r"\g<0> IF NOT EXISTS", statement, flags=re.MULTILINE))
    connection.execute(f"PRAGMA application_id = {int.from_bytes(_APPLICATION_ID)}")
    connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")


def explain(path: Path | str, error: sqlite3.Error, *, writing: bool) -> SitemapperError:
    wrong_content = ("no such table", "no such column", "no such index", "decode to UTF-8", "unsupported file format")
    if not isinstance(error, sqlite3.OperationalError) or any(words in str(error) for words in wrong_content):
        return _damaged(path, str(error))
    if writing:
        return CrawlError(f"{path}: cannot write the crawl file: {error}. Is the disk full, or the file being read?")
    return UsageError(f"{path}: cannot read the crawl file: {error}")


def _damaged(path: Path | str, how: str) -> UsageError:
    return UsageError(f"{path}: the crawl file is damaged ({how[:200]}); restore it, or crawl into another")


def _refuse_newer(path: Path, version: int) -> None:
    if version > FORMAT_VERSION:
        raise UsageError(f"{path}: has the newer format {version}; upgrade sitemapper to open it")


def _statements(script: str) -> Iterator[str]:
    statement = ""
    for line in script.splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
