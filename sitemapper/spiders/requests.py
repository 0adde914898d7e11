"""From an entry of the frontier to what its request carries."""

import re
import sys
from typing import Any

from sitemapper.extract import sitemaps
from sitemapper.extract.page import VALIDATORS
from sitemapper.middlewares.download.body import BODY, BodyLimit
from sitemapper.middlewares.download.meta import EARLIER, QUEUED_URL, WANTS_ROBOTS_FILE
from sitemapper.model import urls
from sitemapper.model.facts import HTML_TYPES
from sitemapper.model.queued_url import Kind, QueuedUrl
from sitemapper.store.crawl_file import CrawlFile

# Hotlink protection guards these also where a link leads to them.
_MEDIA_FILE = re.compile(r"\.(?:a?png|jpe?g|gif|webp|avif|svg|ico|bmp|mp[34]|webm|ogg|pdf|zip)(?:\?|$)", re.IGNORECASE)


class RequestDetails:
    def __init__(self, file: CrawlFile, largest_page: int) -> None:
        self._file, self._largest_page = file, largest_page or sys.maxsize

    def of(self, entry: QueuedUrl, *, needs_body: bool) -> tuple[dict[str, bytes], dict[str, Any]]:
        """The headers and the meta. Unless it `needs_body`, the request is conditional where it can be."""
        headers: dict[str, bytes] = {}
        meta = {
            QUEUED_URL: entry,
            BODY: self._body_limit(entry),
            "verbatim_url": True,
            "dont_redirect": True,  # each hop is a record, and is checked against scope and robots.txt
            "handle_httpstatus_all": True,
        }
        if entry.is_retry:
            meta["max_retry_times"] = 0
        if entry.kind == Kind.ROBOTS:
            meta[WANTS_ROBOTS_FILE] = True
        elif not needs_body and (earlier := self._file.earlier_page(entry)):
            for source, name in VALIDATORS.items():
                if (value := earlier.visit.facts.headers.get(source, [""])[-1]) and value.isprintable():
                    headers[name], meta[EARLIER] = value.encode("latin-1"), earlier
        if self._may_be_guarded(entry) and self._file.run.scope.names(entry.url):
            headers["Referer"] = f"{self._site_origin(entry.url)}/".encode()
        return headers, meta

    def _may_be_guarded(self, entry: QueuedUrl) -> bool:
        """By hotlink protection. A URL that is also linked is requested as a page."""
        run = self._file.run
        is_also_asset = (
            "assets" in run.options.check and entry.kind == Kind.PAGE and run.queue.get(entry.url, Kind.ASSET)
        )
        return bool(entry.kind == Kind.ASSET or is_also_asset or _MEDIA_FILE.search(entry.url))

    def _site_origin(self, url: str) -> str:
        """The start's, unless the URL is on the same host under another scheme or as its www variant."""
        run = self._file.run
        return urls.origin(
            url if urls.authority(url) in (urls.authority(run.start), run.scope.www_variant) else run.start
        )

    def _body_limit(self, entry: QueuedUrl) -> BodyLimit:
        if entry.kind == Kind.SITEMAP:
            return BodyLimit(sitemaps.MAX_BYTES)
        run = self._file.run
        wanted = HTML_TYPES if entry.kind in (Kind.PAGE, Kind.PROBE, Kind.RECHECK) else frozenset()
        if entry.kind == Kind.ASSET:
            wanted = frozenset({"text/html"})  # only its body tells a catch-all page from a script that PHP wrote
        if "assets" in run.options.check and entry.url in run.scope:
            wanted |= {"text/css", "image/svg+xml"}
        return BodyLimit(self._largest_page, wanted)
