"""Correct the broken links of a folder, in its Markdown, reST, templates or HTML.

examples:
  sitemapper fix public/ --source-dir docs/ > links.patch
  sitemapper fix public/ --source-dir docs/ --source-dir layouts/ --write
  sitemapper fix README.md --check external --interactive
"""

import argparse

from sitemapper.cli import flags
from sitemapper.model.errors import Exit


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s FOLDER|FILE.md [options]"
    add = parser.add_argument
    add("target", metavar="FOLDER|FILE.md", help="a built site, or Markdown that needs no build")
    add(
        "--source-dir",
        action="append",
        metavar="FOLDER",
        help="edit the sources there, not the built files; repeatable",
    )
    add("--write", action="store_true", help="make the edits that are certain, instead of printing them as a diff")
    add("--interactive", action="store_true", help="make them, and ask about each other link that has candidates")
    add("--check", action="append", metavar="LIST", help="assets, external, fragments (default: assets,fragments)")
    add("--ignore", action="append", metavar="RULE|REGEX", help="a rule, or a pattern of URLs; repeatable")
    flags.add_crawl_flags(parser, leave_out=("check", "skipped", "all_edges", "source_dir", "force"))


def run(arguments: argparse.Namespace) -> Exit:
    from sitemapper.cli.fixing import Fix

    return Fix(arguments).run()
