"""Answers from a crawl file. What takes long is made once by a worker, and kept until the crawl file changes."""

import json
import shutil
import threading
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from starlette.exceptions import HTTPException

from sitemapper.analysis.content import SiteContent
from sitemapper.analysis.search import search
from sitemapper.api.stored import open_result
from sitemapper.app import rows
from sitemapper.app.processes import TaskProcess
from sitemapper.app.sites import Contents, SiteFile, digest
from sitemapper.extract.content.template import Template
from sitemapper.extract.kept import document_of
from sitemapper.model.errors import CrawlError, Exit, SitemapperError, UsageError

MAX_WORKERS = 3
MAX_CACHED_FILES = 20  # of one site, besides its summary
_SUMMARIZE = {"task": "summarize"}


class Results:
    def __init__(self) -> None:
        self._slots = threading.Semaphore(MAX_WORKERS)
        self._workers: dict[SiteFile, TaskProcess] = {}
        self._preparing = threading.Lock()
        self._failures: dict[Path, str] = {}  # so that a list does not set off the same failing audit for ever

    def lists(self, site: SiteFile) -> Path:
        return self.make(site, _SUMMARIZE)

    def summary_if_ready(self, site: SiteFile) -> dict[str, Any] | None:
        with suppress(FileNotFoundError):
            return _summary(_path(site, site.contents, _SUMMARIZE)) if site.contents else None
        return None

    def prepare_soon(self, site: SiteFile) -> str | None:
        """In the background, one site at a time. Returns why it could not be done, where that is known."""
        assert site.contents
        path = _path(site, site.contents, _SUMMARIZE)

        def prepare() -> None:
            try:
                self.lists(site)
            except (SitemapperError, HTTPException) as error:
                self._failures[path] = str(error)
            finally:
                self._preparing.release()

        if path not in self._failures and self._preparing.acquire(blocking=False):
            threading.Thread(target=prepare, daemon=True).start()
        return self._failures.get(path)

    def make(self, site: SiteFile, task: dict[str, Any], *also_depends_on: str) -> Path:
        """The file that the task writes."""
        if (path := _path(site, contents_of(site), task, *also_depends_on)).exists():
            return path
        with site.lock, self._slots:
            site.look()
            if (path := _path(site, contents := contents_of(site), task, *also_depends_on)).exists():
                return path
            _make_room(path.parent, _path(site, contents, _SUMMARIZE))
            self._workers[site] = worker = TaskProcess(
                task | {"file": str(site.file), "run": contents.run, "out": str(path)}
            )
            try:
                *_, end = worker.events()
            finally:
                is_cancelled = self._workers.pop(site, None) is None
        if end["status"] != Exit.DONE:
            words = "It was stopped." if is_cancelled else end["error"].removeprefix("--")
            raise UsageError(words) if end["status"] == Exit.USAGE else CrawlError(words)
        return path

    def cancel(self, site: SiteFile) -> None:
        if worker := self._workers.pop(site, None):
            worker.stop()

    def search(self, site: SiteFile, words: str, way: str, without: bool, offset: int, limit: int) -> bytes:
        if way == "words":
            self.lists(site)  # which also makes the index
            with open_result(site.file, contents_of(site).run, quick=True) as result:
                if result.run.index.is_built():
                    hits = search(result, words, without=without)
                    items = [hit._asdict() for hit in hits[offset : offset + limit]]
                    return json.dumps({"total": len(hits), "items": items}).encode()
        found = self.make(site, {"task": "find", "words": words, "way": way, "without": without})
        return rows.read_rows(found, "hits", offset, limit)

    def markdown(self, site: SiteFile, address: str) -> dict[str, str]:
        self.lists(site)  # the file cannot be read while its index is being written
        contents = contents_of(site)
        with open_result(site.file, contents.run, quick=True) as result:
            url, page = result.kept_page(address)
        content = SiteContent(lambda url: document_of(url, page), ())
        content.template = _template(site.file, contents.run, contents.stamp)
        return {"url": url, "markdown": content.markdown(url) or ""}


def contents_of(site: SiteFile) -> Contents:
    if contents := site.contents if site.lock.locked() and site.contents else site.look():
        return contents
    raise HTTPException(409, site.damage or "This crawl has no result yet.")


def _path(site: SiteFile, contents: Contents, *key: object) -> Path:
    return site.folder / "cache" / contents.stamp / digest(*key)


def _make_room(folder: Path, kept: Path) -> None:
    for outdated in set(folder.parent.glob("*")) - {folder}:
        shutil.rmtree(outdated, ignore_errors=True)
    for file in sorted(set(folder.glob("*")) - {kept}, key=lambda file: file.stat().st_mtime)[:-MAX_CACHED_FILES]:
        file.unlink()


@lru_cache(maxsize=1024)
def _summary(path: Path) -> dict[str, Any]:
    return dict(json.loads(rows.read_file(path, "summary")))


@lru_cache(maxsize=8)
def _template(file: Path, run: int, stamp: str) -> Template:
    with open_result(file, run, quick=True) as result:
        return result.content.template
