"""From the command line to a crawl."""

import argparse
from typing import Any

from sitemapper.api.running import CrawlJob
from sitemapper.cli.flags import given_options
from sitemapper.model.errors import UsageError


def job_of(start: str, arguments: argparse.Namespace, **more: Any) -> CrawlJob:
    settings = {}
    for pair in arguments.set:
        name, equals, value = pair.partition("=")
        if not (name and equals):
            raise UsageError("-s: expected NAME=VALUE")
        settings[name] = value
    if arguments.loglevel:
        settings["LOG_LEVEL"] = arguments.loglevel
    volume = {"quiet": arguments.quiet, "verbose": arguments.verbose}
    return CrawlJob(start, given_options(arguments), settings=settings, **volume, **more)
