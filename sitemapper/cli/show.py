"""Print a kept page: its main content as Markdown, or its HTML.

examples:
  sitemapper show site.db /pricing
  sitemapper show site.db https://example.com/pricing --html
  sitemapper show public/ /guide/
"""

import argparse
import sys
from typing import TYPE_CHECKING

from sitemapper.cli import flags
from sitemapper.model.errors import Exit, UsageError
from sitemapper.model.text import printable
from sitemapper.options.formats import Output

if TYPE_CHECKING:
    from sitemapper.analysis.result import CrawlResult


def add_arguments(parser: argparse.ArgumentParser) -> None:
    flags.add_kept_pages_source(parser)
    parser.add_argument("url", metavar="URL", help="the page, by its URL or its path")
    how = parser.add_mutually_exclusive_group()
    how.add_argument("--html", action="store_true", help="its bytes, as they were received")
    how.add_argument("--rendered", action="store_true", help="its DOM, after its scripts ran")


def run(arguments: argparse.Namespace) -> Exit:
    from sitemapper.cli.job import publisher_of, with_kept_pages

    publisher = publisher_of(arguments, [output := Output("-", "text")])

    def show(result: "CrawlResult") -> None:
        url, page = result.kept_page(arguments.url)
        if arguments.rendered and page.dom is None:
            raise UsageError(f"{url} was not rendered; crawl with --render always, or ask for --html")
        text = None if arguments.html else page.rendered() if arguments.rendered else result.content.markdown(url)
        content = page.html() if text is None else text.encode(errors="replace")
        if sys.stdout.isatty():  # a page must not drive the terminal
            lines = content.decode(errors="replace").expandtabs(4).splitlines()
            content = "".join(f"{printable(line)}\n" for line in lines).encode()
        publisher.open(output).write(content)

    return with_kept_pages(arguments, publisher, show)
