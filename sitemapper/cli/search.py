"""Find the kept pages that have some words, or some markup, with no request sent.

examples:
  sitemapper search site.db sourdough starter
  sitemapper search site.db '"free delivery"' --not-linking /delivery --format csv
  sitemapper search site.db --selector 'script[src*="gtag"]' --without
"""

import argparse
from collections.abc import Sequence
from typing import TYPE_CHECKING

from sitemapper.cli import flags
from sitemapper.model.errors import Exit
from sitemapper.model.text import counted, printable
from sitemapper.options.formats import Output

if TYPE_CHECKING:
    from sitemapper.analysis.result import CrawlResult
    from sitemapper.analysis.search import Hit

MAX_PRINTED = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    flags.add_kept_pages_source(parser)
    add, way = parser.add_argument, parser.add_mutually_exclusive_group()
    add("words", nargs="+", metavar="WORDS", help='all must be in the title or main content; "a phrase" is one')
    for name, text in (("regex", "a regular expression"), ("selector", "a CSS selector, or xpath: and an XPath")):
        way.add_argument(f"--{name}", dest="way", action="store_const", const=name, help=f"match the HTML, by {text}")
    add("--without", action="store_true", help="list the pages that do not match")
    add("--not-linking", metavar="URL", help="only pages that are not that page, and have no link to it")
    add(
        "--format", default="text", choices=("text", "json", "csv"), help="json and csv have every page (default: text)"
    )
    add("--all", action="store_true", help=f"in text, print more than the best {MAX_PRINTED}")


def run(arguments: argparse.Namespace) -> Exit:
    from sitemapper.analysis.search import Hit, search
    from sitemapper.cli.job import publisher_of, with_kept_pages

    publisher = publisher_of(arguments, [output := Output("-", arguments.format)])
    how = {"way": arguments.way or "words", "without": arguments.without, "not_linking": arguments.not_linking}

    def write(result: "CrawlResult") -> None:
        hits = search(result, " ".join(arguments.words), **how)
        if output.format == "text":
            publisher.open(output).write(_as_text(hits, None if arguments.all else MAX_PRINTED).encode())
        else:
            from sitemapper.exporters.table import WRITERS

            WRITERS[output.format](publisher.open(output), list(Hit._fields), hits)

    return with_kept_pages(arguments, publisher, write, may_index=not arguments.way)


def _as_text(hits: "Sequence[Hit]", limit: int | None) -> str:
    lines = []
    for hit in hits[:limit]:
        lines.append("  ".join(filter(None, [hit.url, hit.title, f"({hit.matches:,})" if hit.matches else None])))
        lines += [f"    {hit.snippet}"] * bool(hit.snippet)
    more = f" These are the best {limit}; --all lists them all." if limit and len(hits) > limit else ""
    return "".join(f"{printable(line)}\n" for line in [*lines, f"{counted(len(hits), 'page')}.{more}"])
