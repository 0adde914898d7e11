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
from typing import NamedTuple

from sitemapper.model.errors import CrawlError, UsageError
from sitemapper.model.facts import Visit
from sitemapper.model.queued_url import Kind, QueuedUrl
from sitemapper.options import Options
from sitemapper.store import database, upgrade
from sitemapper.store.run import Run
from sitemapper.store.stored_options import READER_VERSION, CrawlMode, StoredOptions
from sitemapper.store.url_ids import UrlIds
from sitemapper.store.visits import check_readings

logger = logging.getLogger(__name__)


class EarlierPage(NamedTuple):
    """What a 304 would leave this crawl to go by."""

    run: Run
    visit: Visit
    has_facts: bool  # its stored facts are just what this crawl would read
    is_kept: bool


class CrawlFile:
    """`write_records` computes and stores a crawl's records, which an upgraded file needs for its views."""

    def __init__(self, options: Options, mode: CrawlMode, write_records: Callable[[Run], None]) -> None:
        stored = StoredOptions.of(options, mode)
        self.is_temporary = options.db is None
        self.path = Path(options.db).expanduser() if options.db else _temporary_file()
        self.resumed = False
        self._keep, self._clock = options.keep, time.monotonic()
        self._is_new, self._is_written = not database.is_crawl_file(self.path), False
        self._lock = database.CrawlLock(self.path)
        self._connection = self._connect(is_private=options.has_credentials)
        self._is_open, self._ids = True, UrlIds(self._connection)
        try:
            runs = self._prepare(stored, write_records)
            self.earlier = next((run for run in reversed(runs) if run.ended), None)
            # With workers it is Redis that holds the crawl, and refills the file.
            unfinished = [run for run in reversed(runs) if not run.ended and not options.redis]
            resumable = [run for run in unfinished if (run.is_paused or not mode.is_check) and not mode.never_resumes]
            self.run = self._resume(resumable, stored, mode.needs_pages or options.bodies == "always") or self._begin(
                stored, options
            )
            if mode.needs_pages and options.has_credentials and options.bodies == "auto":
                self.run.pages.use_a_temporary_file()
            self._read_before = [run for run in (*unfinished[:1], self.earlier) if run and run is not self.run]
            self.commit()
        except BaseException as error:
            self.close(keep=not self._is_new)
            raise (
                database.explain(self.path, error, writing=True) if isinstance(error, sqlite3.Error) else error
            ) from None

    def earlier_page(self, entry: QueuedUrl) -> EarlierPage | None:
        """None where the page must be fetched whole."""
        now = self.run
        for run in self._read_before:
            if not (visit := run.visits.get(entry.url, entry.kind)):
                continue
            facts, is_kept = visit.facts, entry.kind == Kind.PAGE and run.pages.has(entry.url)
            if facts.rendered or facts.render_problem or not (facts.outcome == "ok" or facts.reason == "meta_refresh"):
                return None
            is_alike = now.options.reads_like(run.options) and now.www_variant == run.www_variant
            is_as_read = run.options.reader == READER_VERSION and not (
                visit.edited or visit.dropped or visit.rule_failed
            )
            lacks_page = now.options.keeps_pages and not is_kept and entry.kind == Kind.PAGE and facts.is_html
            has_facts = is_alike and is_as_read and not lacks_page
            # Only a response can be rendered.
            is_usable = has_facts or (is_kept and now.options.render == "never")
            return EarlierPage(run, visit, has_facts, is_kept) if is_usable else None
        return None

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
        self.run.index.drop()
        runs = Run.all(self._connection, self._ids)
        for run in [run for run in runs if run.ended][: -self._keep] + [run for run in runs if not run.ended]:
            run.delete()
        self.commit()

    def give_up(self, *, even_if_resumed: bool = False) -> None:
        """For a crawl that never got going: leave the file as it was."""
        if (self.resumed and not even_if_resumed) or not self._is_open:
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
        self._lock.close()

    def _connect(self, *, is_private: bool) -> sqlite3.Connection:
        try:
            if is_private:  # SQLite gives its journals the file's mode
                self.path.touch(0o600)
                self.path.chmod(0o600)
            return sqlite3.connect(self.path, isolation_level=None)
        except (OSError, sqlite3.Error) as error:
            self._lock.close()
            raise CrawlError(f"{self.path}: cannot write the crawl file: {error}") from None

    def _prepare(self, stored_options: StoredOptions, write_records: Callable[[Run], None]) -> list[Run]:
        """Refuse a file of another site before anything is written. Then upgrade it, in one transaction."""
        execute = self._connection.execute
        version = database.checked_version(self.path, self._connection)
        for (stored,) in execute("SELECT plan FROM runs").fetchall() if version else ():
            self._refuse_other_site(StoredOptions.from_json(stored), stored_options)
        if version > 1:
            check_readings(self._connection)  # now, or the damage would show in the midst of the crawl
        self._is_written = True
        execute("BEGIN")
        upgrade.upgrade(self._connection, version)
        runs = Run.all(self._connection, self._ids)
        for run in runs if version == 1 else ():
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

    def _resume(self, unfinished: list[Run], stored: StoredOptions, needs_pages: bool) -> Run | None:
        if not (run := next((run for run in unfinished if stored.reads_like(run.options)), None)):
            if unfinished:
                logger.warning("%s: the unfinished crawl had other options, so it begins anew", self.path)
            return None
        self.resumed, run.is_paused, stored = True, False, _going_on_from(run, stored, needs_pages)
        forgotten = run.visits.forget_what_to_repeat()
        if stored != run.options:
            run.visits.forget_skipped()
        if forgotten or stored != run.options:
            run.options = stored
            run.queue.clear()  # to be rebuilt from the visits
        return run

    def _begin(self, stored: StoredOptions, options: Options) -> Run:
        """An unfinished crawl stays until this one ends, since this one may not even get going."""
        if not (options.retry_failed and self.earlier):
            return Run.create(self._connection, self._ids, stored)
        if not stored.reads_like(self.earlier.options):
            raise UsageError("retry_failed: give the check, render and extract of the crawl that is to be repeated")
        run = Run.create(self._connection, self._ids, _going_on_from(self.earlier, stored, options.bodies == "always"))
        run.start = self.earlier.start
        run.visits.copy_from(self.earlier.id)
        if run.options.keeps_pages:
            run.pages.copy_from(self.earlier.id)
        run.visits.forget_what_to_repeat()
        if run.options != self.earlier.options:
            run.visits.forget_skipped()
        return run


def _going_on_from(run: Run, stored: StoredOptions, needs_pages: bool) -> StoredOptions:
    """Pages that were not kept are asked for again only where they are needed."""
    keeps_pages = stored.keeps_pages and (needs_pages or run.options.keeps_pages)
    return replace(stored, reader=run.options.reader, keeps_pages=keeps_pages)


def _temporary_file() -> Path:
    try:
        descriptor, name = tempfile.mkstemp(prefix="sitemapper-", suffix=".db")
    except OSError as error:
        raise CrawlError(f"cannot make a temporary crawl file ({error}); name one with db") from None
    os.close(descriptor)
    return Path(name)
