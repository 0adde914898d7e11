"""From the command line to a crawl."""

import argparse
from typing import Any

from sitemapper.cli.flags import given_options
from sitemapper.errors import UsageError
from sitemapper.running import Launch


def launch_of(start: str, arguments: argparse.Namespace, **more: Any) -> Launch:
    settings = {}
    for pair in arguments.set:
        name, equals, value = pair.partition("=")
        if not (name and equals):
            raise UsageError("-s: expected NAME=VALUE")
        settings[name] = value
    if arguments.loglevel:
        settings["LOG_LEVEL"] = arguments.loglevel
    volume = {"quiet": arguments.quiet, "verbose": arguments.verbose}
    return Launch(start, given_options(arguments), settings=settings, **volume, **more)
