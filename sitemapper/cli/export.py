"""Write a crawl file's map in any format, with no request sent.

examples:
  sitemapper export site.db -o map.html -o sitemap.xml
  sitemapper export site.db -o -:jsonl --skipped
  sitemapper export site.db -o sitemap.xml --exclude '/page/[0-9]+'
"""

import argparse
from pathlib import Path

from sitemapper.cli import flags
from sitemapper.model.errors import Exit
from sitemapper.options import read_option


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="CRAWL.db", help="a crawl file, finished or not")
    flags.add_output_flags(parser)
    flags.add_crawl_choice(parser)
    parser.add_argument("--include", action="append", metavar="REGEX", help="write only URLs that match; repeatable")
    parser.add_argument("--exclude", action="append", metavar="REGEX", help="leave out URLs that match; repeatable")
    flags.add_option(parser, "skipped")
    flags.add_option(parser, "all_edges")
    parser.add_argument("-q", "--quiet", action="store_true", help="show only warnings and errors")


def run(arguments: argparse.Namespace) -> Exit:
    from sitemapper.api.exporting import destinations, export_map, url_filter
    from sitemapper.cli.reading import note, open_map

    outputs = destinations(flags.outputs(arguments), Path(arguments.file))
    include, exclude = (read_option(name, getattr(arguments, name) or []) for name in ("include", "exclude"))
    with open_map(arguments.file, arguments.crawl) as result:
        export_map(
            result,
            outputs,
            skipped=bool(arguments.skipped),
            all_edges=bool(arguments.all_edges),
            indent=arguments.indent,
            wanted=url_filter(result.run.scope, include, exclude) if include or exclude else None,
        )
        if not result.is_complete:
            note(f"The map is partial. Skipped: {result.totals.describe_skipped()}")
    for path, _ in outputs:
        if path and not arguments.quiet:
            note(f"Wrote {path}")
    return Exit.DONE
