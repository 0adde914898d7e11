"""The app's folder: a crawl file for each site, and beside it what a crawl file does not hold."""

import re
import secrets
import shutil
import threading
from contextlib import closing, suppress
from hashlib import sha256
from pathlib import Path
from time import time
from typing import NamedTuple

import msgspec
from starlette.exceptions import HTTPException

from sitemapper.app.options import options_of
from sitemapper.model import urls
from sitemapper.model.errors import SitemapperError, UsageError
from sitemapper.model.version import __version__
from sitemapper.store.database import CrawlLock
from sitemapper.store.publisher import replacing
from sitemapper.store.reading import choose_run, read_runs
from sitemapper.store.stored_options import StoredOptions

OWN_FOLDER = ".sitemapper"
_SUFFIXES = (".db", ".sqlite")
_UNUSED_LIST_SECONDS = 86_400


class Launch(msgspec.Struct):
    """The last crawl that the app started in a file. It is stored, so it holds no secret."""

    options: dict[str, str]
    needs: dict[str, list[str]] = {}  # the secrets that must be given again
    identity: str = ""  # the options by which a crawl file tells one site from another
    ended_before: int | None = None  # the file's last ended crawl at the launch
    at: float = 0
    state: str = "queued"
    error: str | None = None
    done: int = 0
    queued: int = 0
    errors: int = 0
    warnings: list[str] = []


class Contents(NamedTuple):
    """What a look at a crawl file shows. `run` is the crawl whose results are served."""

    run: int
    began: str
    options: StoredOptions
    stamp: str  # it changes when the results do
    last_ended: int | None
    has_earlier: bool
    is_unfinished: bool
    is_paused: bool
    done: int
    queued: int


class SiteFile:
    def __init__(self, file: Path) -> None:
        self.id, self.file = file.name.removesuffix(".db"), file
        self.folder = file.parent / OWN_FOLDER / "sites" / file.name
        self.lock = threading.Lock()  # held by a process that needs the file to itself
        self.contents: Contents | None = None
        self.damage: str | None = None
        self.launch: Launch | None = None
        self._looked_at: object = None
        with suppress(OSError, msgspec.DecodeError):  # the crawl file alone will do
            self.launch = msgspec.json.decode((self.folder / "launch.json").read_bytes(), type=Launch)

    @property
    def options(self) -> dict[str, str]:
        return self.launch.options if self.launch else options_of(self.contents.options) if self.contents else {}

    @property
    def identity(self) -> str | None:
        if self.launch:
            return self.launch.identity
        return identity_of(self.contents.options, None) if self.contents else None

    def save(self) -> None:
        with replacing(self.folder / "launch.json") as file:
            file.write(msgspec.json.encode(self.launch))

    def look(self) -> Contents | None:
        """The file is opened only if it has changed."""
        if (signature := [_signature(Path(f"{self.file}{suffix}")) for suffix in ("", "-wal")]) != self._looked_at:
            try:
                self.contents, self.damage = self._read() if self.file.exists() else None, None
                self._looked_at = signature
            except SitemapperError as error:
                self.contents, self.damage = None, str(error)
        return self.contents

    def _read(self) -> Contents:
        with read_runs(self.file, quick=True) as runs:
            newest, ended = runs[-1], [run.id for run in runs if run.ended]
            run = newest if newest.is_paused else choose_run(runs)
            stamp = digest(__version__, run.id, run.began, run.seconds, run.ended)
            counts = (0, 0) if self.launch else (newest.visits.count_requested_pages(), newest.queue.count_waiting())
            has_earlier, last_ended = bool(set(ended) - {run.id}), ended[-1] if ended else None
            state = (last_ended, has_earlier, not newest.ended, newest.is_paused)
            return Contents(run.id, run.began, run.options, stamp, *state, *counts)


class Sites:
    def __init__(self, folder: Path) -> None:
        self.folder, self._own = folder, folder / OWN_FOLDER
        self._known: dict[str, SiteFile] = {}
        self._lock = threading.RLock()
        self._delete_unused_lists()

    def all(self) -> list[SiteFile]:
        """With files that were put there since the last call, and crawls that failed before they had one."""
        with self._lock:
            files = [file for file in self.folder.iterdir() if file.suffix in _SUFFIXES and file.is_file()]
            names = {file.name for file in files} | {own.parent.name for own in self._own.glob("sites/*/launch.json")}
            self._known = {name: self._known.get(name) or SiteFile(self.folder / name) for name in sorted(names)}
            return list(self._known.values())

    def get(self, name: str) -> SiteFile:
        if site := next((site for site in self.all() if site.id == name), None):
            return site
        raise HTTPException(404, "There is no such crawl. It may have been deleted.")

    def create(self, start: str, launch: Launch) -> SiteFile:
        with self._lock:
            stem = re.sub(r"[^a-z0-9.]+", "-", urls.authority(start))[:80].strip(".-") or "site"
            taken = {site.file.name.lower() for site in self.all()}
            names = (f"{stem}-{number}.db" if number > 1 else f"{stem}.db" for number in range(1, len(taken) + 2))
            site = SiteFile(self.folder / next(name for name in names if name not in taken))
            site.launch = launch
            site.save()
            self._known[site.file.name] = site
            return site

    def delete(self, site: SiteFile) -> None:
        with self._lock, closing(CrawlLock(site.file)):
            for suffix in ("", "-wal", "-shm", "-journal"):
                Path(f"{site.file}{suffix}").unlink(missing_ok=True)
            shutil.rmtree(site.folder, ignore_errors=True)
            self._delete_unused_lists(site.options.get("list"))

    def add_list(self, name: str, content: bytes) -> str:
        """Its id. The name is kept, since its extension tells how to read it."""
        plain = re.sub(r"[^A-Za-z0-9.-]+", "_", name)[-80:] or "list.txt"
        with replacing(self._own / "lists" / (key := f"{secrets.token_hex(4)}-{plain}")) as file:
            file.write(content)
        return key

    def list_file(self, key: str) -> Path:
        if file := next((file for file in self._own.glob("lists/*") if file.name == key), None):
            return file
        raise UsageError("list: there is no such upload; upload the file again")

    def shorten_paths(self, message: str) -> str:
        """An upload is known to its user by its name."""
        return re.sub(rf"{re.escape(str(self._own / 'lists'))}.[0-9a-f]+-", "", message)

    def _delete_unused_lists(self, released: str | None = None) -> None:
        used = {site.options.get("list") for site in self.all()}
        for file in self._own.glob("lists/*"):
            if file.name not in used and (
                file.name == released or time() - file.stat().st_mtime > _UNUSED_LIST_SECONDS
            ):
                file.unlink()


def identity_of(options: StoredOptions, replaces: str | None) -> str:
    scope = (options.hosts, options.include, options.exclude, options.drop_params)
    return digest(options.start, *scope, options.folder, options.is_listing, options.asked_old_paths, replaces)


def digest(*values: object) -> str:
    return sha256(msgspec.json.encode(values)).hexdigest()[:16]


def _signature(path: Path) -> tuple[int, int] | None:
    with suppress(OSError):
        return (stat := path.stat()).st_mtime_ns, stat.st_size
    return None
