"""Map a site, or a folder of HTML.

examples:
  sitemapper crawl example.com
  sitemapper crawl https://example.com/ -o map.html -o pages.csv
  sitemapper crawl example.com --db site.db --max-time 10m     run it again to resume
"""

import argparse
from dataclasses import replace

from sitemapper.cli import flags
from sitemapper.model.errors import Exit
from sitemapper.options import SPECS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s URL [-o FILE]... [options]"
    parser.add_argument("url", metavar="URL", help=SPECS["start"].help)
    flags.add_output_flags(parser)
    flags.add_crawl_flags(parser)


def run(arguments: argparse.Namespace) -> Exit:
    from sitemapper.api.running import crawl_site
    from sitemapper.cli.job import job_of, publisher_of

    job = job_of(arguments.url, arguments, publisher_of(arguments))
    return crawl_site(replace(job, feeds=flags.outputs(arguments), indent=arguments.indent)).finish()
