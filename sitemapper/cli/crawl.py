"""Map a site, or a folder of HTML.

examples:
  sitemapper crawl example.com
  sitemapper crawl https://example.com/ -o map.html -o pages.csv
  sitemapper crawl example.com --db site.db --max-time 10m     run it again to resume
"""

import argparse
from pathlib import Path

from sitemapper.cli import flags
from sitemapper.errors import Exit
from sitemapper.options import SPECS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s URL [-o FILE]... [options]"
    parser.add_argument("url", metavar="URL", help=SPECS["start"].help)
    flags.add_output_flags(parser)
    flags.add_crawl_flags(parser)


def run(arguments: argparse.Namespace) -> Exit:
    from sitemapper.cli.running import crawl_site

    feeds = {}
    for number, (name, chosen) in enumerate(flags.outputs(arguments)):
        # A colon would make a file's name a URI, and each feed needs a key of its own.
        uri = f"stdout:{number}" if name == "-" else str(Path(name).absolute()) if ":" in name else name
        feeds[uri] = {"format": chosen, "overwrite": True}
    return crawl_site(arguments.url, arguments, {"FEEDS": feeds, "FEED_EXPORT_INDENT": arguments.indent})
