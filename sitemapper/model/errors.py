"""Ways in which the tool fails. A page that fails is a record, never an exception."""

from enum import IntEnum


class Exit(IntEnum):
    DONE = 0
    FINDINGS = 1
    USAGE = 2
    FAILED = 3


class SitemapperError(Exception):
    """Its message names the cause and is shown without a traceback."""

    exit_status = Exit.FAILED


class UsageError(SitemapperError):
    """A wrong option, or a file that cannot be used as asked."""

    exit_status = Exit.USAGE


class CrawlError(SitemapperError):
    """The crawl cannot go on, or its result cannot be written."""
