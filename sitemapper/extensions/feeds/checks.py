"""What can be known of a feed before any request."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from scrapy.settings import BaseSettings

from sitemapper.extensions.feeds.storages import LOGIN, output_of, scheme_of
from sitemapper.model.errors import UsageError
from sitemapper.options import formats

_PLACEHOLDER = re.compile(r"%\(([^)]*)\)")
_OWN_PLACEHOLDERS = ("time", "batch_time", "batch_id")


def checked_feeds(settings: BaseSettings, attributes: Collection[str]) -> dict[str, dict[str, Any]]:
    """FEEDS, completed. Raises for a feed that could not be written. `attributes` are the spider's."""
    known = [name for name, exporter in settings.getwithbase("FEED_EXPORTERS").items() if exporter]
    feeds = {}
    if settings["FEED_URI"]:  # Scrapy would write it, past every check
        raise UsageError("FEED_URI: Scrapy has deprecated it; use FEEDS, or -O")
    for key, given in settings.getdict("FEEDS").items():
        uri, feed = str(key), dict(given)
        scheme = scheme_of(uri)
        if scheme not in ("", "file") and "@" in (netloc := urlsplit(uri).netloc):
            # Scrapy logs a feed's URI.
            feed[LOGIN], uri = netloc.rpartition("@")[0], uri.replace(netloc, netloc.rpartition("@")[2], 1)
        feed["format"] = formats.parse_output(f"{uri}:{feed['format']}" if "format" in feed else uri, known).format
        _check_placeholders(uri, feed, settings, attributes)
        if scheme in ("", "file"):
            if "_job" in attributes:  # scrapyd's; a resumed job writes the whole map again, to the same file
                feed.setdefault("overwrite", True)
            _check_appending(Path(output_of(uri, feed["format"]).name), feed)
        elif not settings.getwithbase("FEED_STORAGES").get(scheme):
            raise UsageError(f"{scheme}: no such feed storage; for a file with a colon in its name, begin with ./")
        feeds[uri] = feed
    return feeds


def _check_placeholders(uri: str, feed: dict[str, Any], settings: BaseSettings, attributes: Collection[str]) -> None:
    named = _PLACEHOLDER.findall(uri)
    if not feed.get("uri_params", settings["FEED_URI_PARAMS"]):
        for name in set(named) - {*_OWN_PLACEHOLDERS, *attributes}:
            raise UsageError(f"{uri}: %({name})s is unknown; use %(time)s, %(batch_id)d or an attribute of the spider")
    in_batches = feed.get("batch_item_count", settings.getint("FEED_EXPORT_BATCH_ITEM_COUNT"))
    if in_batches and not {"batch_id", "batch_time"} & set(named):
        raise UsageError(f"{uri}: a feed in batches needs %(batch_id)d or %(batch_time)s in its name")


def _check_appending(path: Path, feed: dict[str, Any]) -> None:
    appends = not feed.get("overwrite") and path.is_file() and path.stat().st_size
    if appends and feed["format"] in formats.NOT_APPENDABLE:
        raise UsageError(f"{path}: -o appends, which would corrupt it; use -O to replace it")
