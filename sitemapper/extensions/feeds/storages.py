"""Scrapy's feeds write drafts of the publisher. A remote one is uploaded by its own storage, once its fate is known."""

import logging
import shutil
from pathlib import PureWindowsPath
from typing import Any, Self
from urllib.parse import urlsplit

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.utils.defer import ensure_awaitable
from scrapy.utils.misc import build_from_crawler, load_object
from w3lib.url import file_uri_to_path

from sitemapper.frontier.context import CrawlContext
from sitemapper.model.errors import CrawlError, Exit, UsageError
from sitemapper.options.formats import Output
from sitemapper.store.publisher import OutputFile, partial_name

logger = logging.getLogger(__name__)

LOGIN = "sitemapper_login"  # among a feed's options: the `user:password` that was taken out of its URI
REMOTE_STORAGES = "SITEMAPPER_REMOTE_STORAGES"  # the setting: by scheme, the storage that DraftStorage stands in for


def scheme_of(uri: str) -> str:
    return "" if PureWindowsPath(uri).drive and "://" not in uri else urlsplit(uri).scheme


def output_of(uri: str, chosen: str) -> Output:
    names = {"stdout": "-", "file": file_uri_to_path(uri), "": uri}
    return Output(names.get(scheme_of(uri), uri if "://" in uri else uri.replace(":", "://", 1)), chosen)


class DraftStorage:
    def __init__(self, crawler: Crawler, uri: str, options: dict[str, Any]) -> None:
        self._crawler, self._uri, self._options = crawler, uri, options
        self._output = output_of(uri, options["format"])
        self.file: OutputFile | None = None
        if self._output.is_remote:
            self._remote(uri)  # so that one which cannot work is refused before any request

    @classmethod
    def from_crawler(cls, crawler: Crawler, uri: str, *, feed_options: dict[str, Any]) -> Self:
        return cls(crawler, uri, feed_options)

    def open(self, spider: Spider) -> OutputFile:
        publisher = CrawlContext.of(self._crawler).crawl.publisher
        self.file = publisher.open(self._output, append=not self._options.get("overwrite"))
        return self.file

    def store(self, file: OutputFile) -> None:
        file.close()

    async def upload(self, status: Exit) -> None:
        assert self.file and self._crawler.spider
        if not self._output.is_remote:
            return
        # Whether it would replace anything is unknown, so a partial result always has its own name.
        uri = self._uri if status == Exit.DONE else partial_name(self._uri)
        try:
            target = (storage := self._remote(uri)).open(self._crawler.spider)
            with self.file.draft.open("rb") as draft:
                shutil.copyfileobj(draft, target)
            await ensure_awaitable(storage.store(target))
        except Exception as error:
            raise CrawlError(f"{uri}: cannot write it: {error}") from None
        logger.info("Wrote %s", uri)

    def _remote(self, uri: str) -> Any:
        whole = uri.replace("://", f"://{self._options[LOGIN]}@", 1) if LOGIN in self._options else uri
        try:
            storage = load_object(self._crawler.settings[REMOTE_STORAGES][scheme_of(uri)])
            return build_from_crawler(storage, self._crawler, whole, feed_options=self._options)
        except (NotConfigured, ImportError, ValueError) as error:
            raise UsageError(f"{uri}: cannot be used: {str(error).replace(whole, uri)}") from None
