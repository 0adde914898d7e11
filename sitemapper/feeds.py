"""Scrapy's feeds: checked before any request, and stored atomically."""

from pathlib import Path, PureWindowsPath
from typing import IO, Any, Self
from urllib.parse import urlparse

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.settings import BaseSettings
from w3lib.url import file_uri_to_path

from sitemapper import formats
from sitemapper.crawl import Crawl
from sitemapper.errors import UsageError
from sitemapper.output import OutputFile, check_writable


class AtomicFeedStorage:
    """For files and stdout. A crawl that failed leaves the earlier file as it was."""

    def __init__(self, crawl: Crawl, uri: str, feed_options: dict[str, Any]) -> None:
        self._crawl, self._append = crawl, not feed_options.get("overwrite")
        self._path = None if uri.startswith("stdout:") else _path_of(uri)

    @classmethod
    def from_crawler(cls, crawler: Crawler, uri: str, *, feed_options: dict[str, Any] | None = None) -> Self:
        return cls(Crawl.of(crawler), uri, feed_options or {})

    def open(self, spider: Spider) -> IO[bytes]:
        self._crawl.outputs.append(OutputFile(self._path, self._crawl.fail, append=self._append))
        return self._crawl.outputs[-1]

    def store(self, file: OutputFile) -> None:
        if self._crawl.failure:
            file.discard()
        else:
            file.publish()


def checked_feeds(settings: BaseSettings, db: str | None, *, is_scrapyd_job: bool) -> dict[str, dict[str, Any]]:
    """FEEDS, completed. Raises for a feed that could not be written."""
    known = [name for name, exporter in settings.getwithbase("FEED_EXPORTERS").items() if exporter]
    feeds = {}
    for key, given in settings.getdict("FEEDS").items():
        uri, feed = str(key), dict(given)
        feed["format"] = formats.split(f"{uri}:{feed['format']}" if "format" in feed else uri, known)[1]
        formats.check_tools(uri, feed["format"])
        scheme = "" if PureWindowsPath(uri).drive else urlparse(uri).scheme
        if scheme in ("", "file"):
            if is_scrapyd_job:  # a resumed job writes the whole map again, to the same file
                feed.setdefault("overwrite", True)
            _check_file(_path_of(uri), feed, db)
        elif not settings.getwithbase("FEED_STORAGES").get(scheme):
            raise UsageError(f"{scheme}: no such feed storage; for a file with a colon in its name, begin with ./")
        elif scheme != "stdout":
            feed.setdefault("store_empty", False)  # or a failed crawl would empty the earlier feed
        feeds[uri] = feed
    return feeds


def _check_file(path: Path, feed: dict[str, Any], db: str | None) -> None:
    if db and path.resolve() == Path(db).expanduser().resolve():
        raise UsageError(f"{path}: db and an output cannot be the same file")
    check_writable(path)
    appends = not feed.get("overwrite") and path.is_file() and path.stat().st_size
    if appends and feed["format"] in formats.NOT_APPENDABLE:
        raise UsageError(f"{path}: -o appends, which would corrupt it; use -O to replace it")


def _path_of(uri: str) -> Path:
    return Path(file_uri_to_path(uri) if uri.startswith("file:") else uri)
