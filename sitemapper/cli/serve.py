"""Use sitemapper in a browser, and from programs through an HTTP API.

examples:
  sitemapper serve
  sitemapper serve crawls/ --port 0 --no-open

The first line of stdout is the app's address, with its token. SITEMAPPER_TOKEN sets the token.
"""

import argparse
import os
import secrets
from pathlib import Path

from sitemapper.model.errors import Exit, UsageError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", nargs="?", type=Path, metavar="FOLDER", help="for the crawl files (default: your folder for data)")
    add("--port", type=int, default=7480, metavar="N", help="on 127.0.0.1; 0 picks a free one (default: 7480)")
    add("--no-open", action="store_true", help="do not open a browser")
    add("--at-once", type=int, default=2, metavar="N", help="crawls that run together; the rest wait (default: 2)")


def run(arguments: argparse.Namespace) -> Exit:
    from platformdirs import user_data_path

    from sitemapper.app.server import serve

    if not 0 <= arguments.port < 65536:
        raise UsageError("--port: expected a number from 0 to 65535")
    if arguments.at_once < 1:
        raise UsageError("--at-once: expected a whole number from 1 up")
    token = os.environ.pop("SITEMAPPER_TOKEN", "").strip() or secrets.token_urlsafe(24)  # no browser is to inherit it
    if not (token.isascii() and token.isprintable()):
        raise UsageError("SITEMAPPER_TOKEN: expected printable ASCII, which a header can carry")
    folder = arguments.folder or user_data_path("sitemapper", appauthor=False)
    serve(folder.expanduser().absolute(), arguments.port, token, arguments.at_once, opens=not arguments.no_open)
    return Exit.DONE
