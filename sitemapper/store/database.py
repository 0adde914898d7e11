"""Opening a crawl file, without touching one that is not ours."""

import sqlite3
from contextlib import suppress
from importlib import resources
from pathlib import Path

from filelock import FileLock, Timeout

from sitemapper.errors import CrawlError, UsageError

FORMAT_VERSION = 1
_APPLICATION_ID = b"SMAP"


def open_to_read(path: Path) -> sqlite3.Connection:
    """A snapshot, which a crawl that is still running does not change."""
    if not _is_crawl_file(path):
        raise UsageError(f"{path}: {'holds no crawl' if path.exists() else 'no such file'}")
    # Writable where allowed, so that SQLite can recover from a crash and tidy up after it.
    connection = sqlite3.connect(f"{path.resolve().as_uri()}?mode=rw", uri=True, isolation_level=None)
    connection.execute("BEGIN")
    return connection


class WritableDatabase:
    """Holds the file's lock. Nothing is written before `begin`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.is_new = not _is_crawl_file(path)
        self._lock = FileLock(f"{path.resolve()}.lock", thread_local=False)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            self._lock.acquire(blocking=False)
            self.connection = sqlite3.connect(path, isolation_level=None)
        except Timeout:
            raise UsageError(f"{path}: in use by another crawl; wait for it, or choose another db") from None
        except (OSError, sqlite3.Error) as error:
            self._unlock()
            raise CrawlError(f"{path}: cannot write the crawl file: {error}") from None
        self._begun = False

    def has_tables(self) -> bool:
        return self.connection.execute("SELECT 1 FROM sqlite_master").fetchone() is not None

    def begin(self) -> None:
        self._begun = True
        if not self.has_tables():
            schema = resources.files(__package__).joinpath("schema.sql").read_text("utf-8")
            marks = (
                f"PRAGMA application_id = {int.from_bytes(_APPLICATION_ID)}; PRAGMA user_version = {FORMAT_VERSION};"
            )
            self.connection.executescript(f"BEGIN; {marks} {schema} COMMIT;")
        # A power cut may lose the last commits, but cannot damage the file.
        self.connection.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA cache_size = -12000;"
            "PRAGMA wal_autocheckpoint = 8000; BEGIN"
        )

    def commit(self) -> None:
        self.connection.execute("COMMIT")
        self.connection.execute("BEGIN")

    def close(self) -> None:
        """Drop what was not committed, and leave one file that opens even from a read-only folder."""
        with suppress(sqlite3.Error):  # a reader or a full disk; the write-ahead log then stays
            self.connection.rollback()
            if self._begun:
                self.connection.executescript("PRAGMA busy_timeout = 0; PRAGMA journal_mode = DELETE")
        self.connection.close()
        self._unlock()

    def _unlock(self) -> None:
        if self._lock.is_locked:
            with suppress(OSError):
                Path(self._lock.lock_file).unlink()
            self._lock.release()


def _is_crawl_file(path: Path) -> bool:
    """False where there is nothing yet. Reads the header by hand, since SQLite may write when it opens."""
    try:
        with path.open("rb") as file:
            header = file.read(100)
    except (FileNotFoundError, NotADirectoryError):
        return False
    except OSError as error:
        raise UsageError(f"{path}: not a crawl file ({error.strerror})") from None
    if header and not (header.startswith(b"SQLite format 3\0") and header[68:72] == _APPLICATION_ID):
        raise UsageError(f"{path}: not a sitemapper crawl file; it was left as it is")
    if (version := int.from_bytes(header[60:64])) > FORMAT_VERSION:
        raise UsageError(f"{path}: has the newer format {version}; upgrade sitemapper to open it")
    return bool(header)
