import sqlite3
import weakref
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from sitemapper.analysis.result import CrawlResult
from sitemapper.analysis.search import search
from sitemapper.api.exporting import export_map
from sitemapper.audit.result import run_audit
from sitemapper.exporters.findings.json import as_dict
from sitemapper.extract.kept import document_of
from sitemapper.items import RECORD_FIELDS, record_values
from sitemapper.model.errors import CrawlError
from sitemapper.model.kept_page import KeptPage
from sitemapper.options import formats
from sitemapper.store.database import explain
from sitemapper.store.publisher import Publisher
from sitemapper.store.reading import choose_run, read_runs


def load(path: str | PathLike[str], crawl: int | None = None) -> "Site":
    """The last crawl that ended in a crawl file, or the one with that id."""
    return Site(Path(path).expanduser(), crawl)


class Site:
    """One crawl. It works on a private copy, so the file is free to be crawled into again, or deleted."""

    def __init__(self, path: Path, crawl: int | None = None, source_dir: str | None = None) -> None:
        self._path, self._source_dirs = path, [Path(source_dir).expanduser().absolute()] if source_dir else []
        with ExitStack() as stack:
            self._result = CrawlResult(choose_run(stack.enter_context(read_runs(path, copy=True)), crawl))
            weakref.finalize(self, stack.pop_all().close)

    def __repr__(self) -> str:
        return f"<Site {self._result.run.start}: {self._result.totals.describe_outcomes()}>"

    @property
    def complete(self) -> bool:
        """False where `max_pages`, `max_time` or an interruption left URLs out."""
        return self._result.totals.complete

    def pages(self, *, skipped: bool = False) -> Iterator[dict[str, Any]]:
        """The records. With `skipped`, those of URLs that were not requested too."""
        with self._reading():
            for record in self._result.records(skipped=skipped):
                yield dict(zip(RECORD_FIELDS, record_values(record), strict=True))

    def links(self) -> Iterator[dict[str, Any]]:
        """Each reference, repeats included, as in the format `links`."""
        with self._reading():
            for record in self._result.records():
                yield from self._result.links_of(record.url)

    def findings(self) -> Iterator[dict[str, Any]]:
        """As in the JSON of `check`, or of `audit` where the crawl's checks include `content`."""
        with self._reading():
            yield from map(as_dict, run_audit(self._result, source_dirs=self._source_dirs).findings)

    def html(self, url: str) -> str:
        """A kept page as it was received, by its URL or its path."""
        with self._reading():
            url, page = self._result.kept_page(url)
            return document_of(url, KeptPage(page.headers, page.body)).markup

    def markdown(self, url: str) -> str:
        """A kept page's main content."""
        with self._reading():
            return self._result.content.markdown(self._result.kept_page(url)[0]) or ""

    def search(self, words: str) -> list[dict[str, Any]]:
        """As in the JSON of `sitemapper search`, best first."""
        with self._reading():
            return [hit._asdict() for hit in search(self._result, words)]

    def export(self, *outputs: str | PathLike[str], skipped: bool = False, force: bool = False) -> None:
        """Each is `FILE` or `FILE:format`."""
        publisher = Publisher([formats.parse_output(fspath(output)) for output in outputs], force=force)
        publisher.protect(self._path)
        with self._reading():
            export_map(self._result, publisher, skipped=skipped)
        publisher.publish()
        for name, why in publisher.held.items():
            raise CrawlError(f"{name} was not written: {why}")

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise explain(self._path, error, writing=False) from None
