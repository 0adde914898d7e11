"""A crawl file that is being written: its lock, the crawl to resume or begin, and the earlier ones that it keeps."""

import logging
import os
import sqlite3
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from filelock import FileLock, Timeout

from sitemapper.model.errors import CrawlError, UsageError
from sitemapper.model.facts import Reading, Visit
from sitemapper.model.queued_url import QueuedUrl
from sitemapper.options import Options
from sitemapper.store import database, upgrade
from sitemapper.store.run import Run
from sitemapper.store.stored_options import StoredOptions
from sitemapper.store.url_ids import UrlIds

logger = logging.getLogger(__name__)


class CrawlFile:
    """`write_records` computes and stores a crawl's records, which an upgraded file needs for its views."""

    def __init__(self, options: Options, stored_options: StoredOptions, write_records: Callable[[Run], None]) -> None:
        self.is_temporary = options.db is None
        self.path = Path(options.db).expanduser() if options.db else _temporary_file()
        self.resumed = False
        self._keep, self._clock = options.keep, time.monotonic()
        self._is_new, self._is_written = not database.is_crawl_file(self.path), False
        self._lock = FileLock(f"{self.path.resolve()}.lock", thread_local=False)
        self._connection = self._connect()
        self._is_open, self._ids = True, UrlIds(self._connection)
        try:
            runs = self._prepare(stored_options, write_records)
            self.earlier = next((run for run in reversed(runs) if run.ended), None)
            self.run = self._resume(runs, stored_options, options) or self._begin(stored_options, options)
            self.commit()
        except BaseException as error:
            self.close(keep=not self._is_new)
            raise (
                database.explain(self.path, error, writing=True) if isinstance(error, sqlite3.Error) else error
            ) from None

    def earlier_visit(self, entry: QueuedUrl) -> Visit | None:
        """What the last crawl stored, if that is all that this crawl needs of the URL."""
        if not (
            self.earlier
            and self.run.options.reads_like(self.earlier.options)
            and self.run.www_variant == self.earlier.www_variant
        ):
            return None
        visit = self.earlier.visits.get(entry.url, entry.kind)
        if not visit or visit.facts.rendered or visit.facts.render_problem:
            return None
        if visit.edited or visit.dropped or visit.rule_failed:
            return None
        return visit if visit.facts.outcome == "ok" or visit.facts.reason == "meta_refresh" else None

    def earlier_reading(self, visit: Visit) -> Reading:
        assert self.earlier
        return Reading(visit.facts, self.earlier.visits.references(visit.url, visit.kind))

    def commit(self) -> None:
        now = time.monotonic()
        self.run.seconds += now - self._clock
        self._clock = now
        self.run.save()
        self._connection.execute("COMMIT")
        self._connection.execute("BEGIN")

    def end(self, write_records: Callable[[], None]) -> None:
        """Make this the file's last crawl. The oldest give way, and so do unfinished ones."""
        if self.is_temporary:
            return
        write_records()
        self.run.end()
        runs = Run.all(self._connection, self._ids)
        for run in [run for run in runs if run.ended][: -self._keep] + [run for run in runs if not run.ended]:
            run.delete()
        self.commit()

    def give_up(self) -> None:
        """For a crawl that never got going: leave the file as it was."""
        if self.resumed or not self._is_open:
            self.close(keep=True)
            return
        with suppress(sqlite3.Error):
            self._connection.rollback()
            self._connection.execute("BEGIN")
            self.run.delete()
            self._connection.execute("COMMIT")
        self.close(keep=not self._is_new)

    def close(self, *, keep: bool) -> None:
        """Drop what was not committed, and leave one file that opens even from a read-only folder."""
        if not self._is_open:
            return
        self._is_open = False
        with suppress(sqlite3.Error):  # a reader or a full disk; the write-ahead log then stays
            self._connection.rollback()
            if self._is_written and keep:
                self._connection.executescript("PRAGMA busy_timeout = 0; PRAGMA journal_mode = DELETE")
        self._connection.close()
        for suffix in () if keep else ("", "-wal", "-shm", "-journal"):
            Path(f"{self.path}{suffix}").unlink(missing_ok=True)
        self._unlock()

    def _connect(self) -> sqlite3.Connection:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self._lock.acquire(blocking=False)
            return sqlite3.connect(self.path, isolation_level=None)
        except Timeout:
            raise UsageError(f"{self.path}: in use by another crawl; wait for it, or choose another db") from None
        except (OSError, sqlite3.Error) as error:
            self._unlock()
            raise CrawlError(f"{self.path}: cannot write the crawl file: {error}") from None

    def _unlock(self) -> None:
        if self._lock.is_locked:
            with suppress(OSError):
                Path(self._lock.lock_file).unlink()
            self._lock.release()

    def _prepare(self, stored_options: StoredOptions, write_records: Callable[[Run], None]) -> list[Run]:
        """Refuse a file of another site before anything is written. Then upgrade it, in one transaction."""
        execute = self._connection.execute
        version = database.checked_version(self.path, self._connection)
        for (stored,) in execute("SELECT plan FROM runs").fetchall() if version else ():
            self._refuse_other_site(StoredOptions.from_json(stored), stored_options)
        self._is_written = True
        execute("BEGIN")
        upgrade.upgrade(self._connection, version)
        runs = Run.all(self._connection, self._ids)
        for run in runs if version < database.FORMAT_VERSION else ():
            if run.ended:
                write_records(run)
            else:  # version 1 did not note whether there were credentials, so the command that resumes it tells
                run.options = replace(run.options, skips_unsafe=stored_options.skips_unsafe)
        execute("COMMIT")
        # A power cut may lose the last commits, but cannot damage the file. A temporary one would not be resumed then.
        waits = "OFF" if self.is_temporary else "NORMAL"
        self._connection.executescript(
            f"PRAGMA journal_mode = WAL; PRAGMA synchronous = {waits}; {database.CACHE_SIZE};"
            "PRAGMA wal_autocheckpoint = 8000; BEGIN"
        )
        return runs

    def _refuse_other_site(self, stored: StoredOptions, stored_options: StoredOptions) -> None:
        if name := stored.other_site(stored_options):
            was = getattr(stored, name)
            if isinstance(was, bool):
                raise UsageError(f"{self.path}: holds {'a list of URLs' if was else 'a site'}; choose another db")
            shown = was if isinstance(was, str) else ",".join(was) or "(none)"
            raise UsageError(f"{self.path}: holds a crawl with {name}={shown}; repeat that, or choose another db")

    def _resume(self, runs: list[Run], stored_options: StoredOptions, options: Options) -> Run | None:
        # With workers it is Redis that holds the crawl, and refills the file.
        unfinished = [run for run in runs if not run.ended and not options.redis]
        if not (run := next((run for run in reversed(unfinished) if stored_options.reads_like(run.options)), None)):
            if unfinished:
                logger.warning(
                    "%s: the unfinished crawl read other facts than are now wanted, so it begins anew", self.path
                )
            return None
        self.resumed = True
        forgotten = run.visits.forget_what_to_repeat()
        if stored_options != run.options:
            run.visits.forget_skipped()
        if forgotten or stored_options != run.options:
            run.options = stored_options
            run.queue.clear()  # to be rebuilt from the visits
        return run

    def _begin(self, stored_options: StoredOptions, options: Options) -> Run:
        """An unfinished crawl stays until this one ends, since this one may not even get going."""
        if options.retry_failed and self.earlier and not stored_options.reads_like(self.earlier.options):
            raise UsageError("retry_failed: give the check, render and extract of the crawl that is to be mended")
        run = Run.create(self._connection, self._ids, stored_options)
        if options.retry_failed and self.earlier:
            run.start = self.earlier.start
            run.visits.copy_from(self.earlier.id)
            run.visits.forget_what_to_repeat()
            if stored_options != self.earlier.options:
                run.visits.forget_skipped()
        return run


def _temporary_file() -> Path:
    try:
        descriptor, name = tempfile.mkstemp(prefix="sitemapper-", suffix=".db")
    except OSError as error:
        raise CrawlError(f"cannot make a temporary crawl file ({error}); name one with db") from None
    os.close(descriptor)
    return Path(name)
