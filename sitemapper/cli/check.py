"""Report what to fix on a site, in a folder of HTML, or in a crawl file.

examples:
  sitemapper check https://example.com/ --check assets,fragments,external
  sitemapper check public/ --source-dir docs/ --baseline known.json --format github -o links.sarif
  sitemapper check site.db --ignore link-to-redirect --ignore '/archive/'
"""

import argparse
from pathlib import Path
from typing import NamedTuple

from sitemapper.cli import flags
from sitemapper.exporters.findings import TEXT_FORMATS
from sitemapper.model.errors import Exit
from sitemapper.options.config import SEVERITIES


class Profile(NamedTuple):
    """What sets `audit` apart from `check`."""

    name: str
    default_checks: tuple[str, ...] = ("assets", "fragments")  # which --check replaces
    always_checks: tuple[str, ...] = ("soft-404",)
    all_rules: bool = False


CHECK = Profile("check")


def add_arguments(parser: argparse.ArgumentParser, profile: Profile = CHECK) -> None:
    parser.usage = "%(prog)s URL|FOLDER|CRAWL.db [options]"
    add, defaults = parser.add_argument, ",".join(profile.default_checks)
    add("target", metavar="URL|FOLDER|CRAWL.db", help=f"what to {profile.name}; a crawl file needs no requests")
    add("--check", action="append", metavar="LIST", help=f"assets, external, fragments (default: {defaults})")
    add("--format", default="text", choices=TEXT_FORMATS, metavar="FORMAT",
        help=f"what to print: {', '.join(TEXT_FORMATS)} (default: text)")  # fmt: skip
    add("--all", action="store_true", help="print every finding and source, however long the text gets")
    add("-o", "-O", "--output", action="append", default=[], metavar="FILE",
        help="also write FILE or FILE:format, in one of those formats, xlsx or html; repeatable")  # fmt: skip
    add("--rules", action="append", default=[], metavar="LIST", help="more rules to apply, by name")
    add("--ignore", action="append", metavar="RULE|REGEX", help="a rule, or a pattern of URLs; repeatable")
    add("--fail-on", choices=SEVERITIES, help="the least that gives exit status 1 (default: error)")
    add("--baseline", type=Path, metavar="FILE", help="report only findings that are not in FILE")
    add("--write-baseline", type=Path, metavar="FILE", help="record today's findings in FILE, and exit 0")
    flags.add_crawl_choice(parser)
    flags.add_crawl_flags(parser, leave_out=("check", "skipped", "all_edges"))


def run(arguments: argparse.Namespace, profile: Profile = CHECK) -> Exit:
    from sitemapper.cli.checking import Check

    return Check(arguments, profile.default_checks, profile.always_checks, all_rules=profile.all_rules).run()
