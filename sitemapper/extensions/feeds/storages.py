"""Feed storages that leave the earlier output as it was when the crawl has failed."""

import inspect
from pathlib import Path, PureWindowsPath
from typing import IO, Any, Self
from urllib.parse import urlsplit

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.utils.defer import maybe_deferred_to_future
from scrapy.utils.misc import build_from_crawler, load_object
from twisted.internet.defer import Deferred
from w3lib.url import file_uri_to_path

from sitemapper.frontier.context import CrawlContext
from sitemapper.frontier.outcome import CrawlOutcome
from sitemapper.model.errors import UsageError
from sitemapper.store.publisher import OutputFile

LOGIN = "sitemapper_login"  # among a feed's options: the `user:password` that was taken out of its URI
WRAPPED_STORAGES = "SITEMAPPER_WRAPPED_STORAGES"  # the setting: by scheme, the storage behind RemoteFeedStorage


def scheme_of(uri: str) -> str:
    return "" if PureWindowsPath(uri).drive and "://" not in uri else urlsplit(uri).scheme


def path_of(uri: str) -> Path:
    return Path(file_uri_to_path(uri) if uri.startswith("file:") else uri)


class AtomicFeedStorage:
    """For files and stdout."""

    def __init__(self, outcome: CrawlOutcome, uri: str, feed_options: dict[str, Any]) -> None:
        self._outcome, self._append = outcome, not feed_options.get("overwrite")
        self._path = None if uri.startswith("stdout:") else path_of(uri)

    @classmethod
    def from_crawler(cls, crawler: Crawler, uri: str, *, feed_options: dict[str, Any] | None = None) -> Self:
        return cls(CrawlContext.of(crawler).outcome, uri, feed_options or {})

    def open(self, spider: Spider) -> IO[bytes]:
        file = OutputFile(self._path, self._outcome.fail, append=self._append)
        self._outcome.expect(file)
        return file

    def store(self, file: OutputFile) -> None:
        if self._outcome.flaw and file.path and file.path.is_file() and not self._append:
            self._outcome.fail(f"{file.name} was left as it is: the map is cut short by {self._outcome.flaw}")
        if self._outcome.failure:
            file.discard()
        else:
            file.publish()


class RemoteFeedStorage:
    """Around any other storage, whose failure Scrapy would only log."""

    def __init__(self, outcome: CrawlOutcome, name: str, storage: Any) -> None:
        self._outcome, self._storage = outcome, storage
        self.name, self.published = name, False

    @classmethod
    def from_crawler(cls, crawler: Crawler, uri: str, *, feed_options: dict[str, Any]) -> Self:
        whole = uri.replace("://", f"://{feed_options[LOGIN]}@", 1) if LOGIN in feed_options else uri
        try:
            wrapped = load_object(crawler.settings[WRAPPED_STORAGES][scheme_of(uri)])
            storage = build_from_crawler(wrapped, crawler, whole, feed_options=feed_options)
        except (NotConfigured, ImportError, ValueError) as error:
            raise UsageError(f"{uri}: cannot be used: {str(error).replace(whole, uri)}") from None
        return cls(CrawlContext.of(crawler).outcome, uri, storage)

    def open(self, spider: Spider) -> Any:
        self._outcome.expect(self)
        return self._storage.open(spider)

    async def store(self, file: IO[bytes]) -> None:
        if self._outcome.failure:
            return
        try:
            result = self._storage.store(file)
            if inspect.isawaitable(result):
                await (maybe_deferred_to_future(result) if isinstance(result, Deferred) else result)
        except Exception as error:
            self._outcome.fail(f"{self.name}: cannot write it: {error}")
        else:
            self.published = True
