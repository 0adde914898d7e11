"""Report what to fix on a site, in a folder of HTML, or in a crawl file.

examples:
  sitemapper check https://example.com/ --check assets,fragments,external
  sitemapper check public/ --baseline known.json --format github
  sitemapper check site.db --ignore link-to-redirect --ignore '/archive/'
"""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from sitemapper.cli import flags
from sitemapper.errors import Exit
from sitemapper.options import read_option

if TYPE_CHECKING:
    from sitemapper.analysis.site_map import SiteMap

_DEFAULT_CHECKS = "assets,fragments"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s URL|FOLDER|CRAWL.db [options]"
    add = parser.add_argument
    add("target", metavar="URL|FOLDER|CRAWL.db", help="what to check; a crawl file needs no requests")
    add("--check", action="append", metavar="LIST", help=f"assets, external, fragments (default: {_DEFAULT_CHECKS})")
    add("--format", default="text", choices=("text", "json", "csv", "junit", "markdown", "github"), metavar="FORMAT",
        help="text, json, csv, junit, markdown or github (default: text)")  # fmt: skip
    add("--ignore", action="append", default=[], metavar="RULE|REGEX", help="a rule, or a pattern of URLs; repeatable")
    add("--fail-on", default="error", choices=("error", "warning"), help="what gives exit status 1 (default: error)")
    add("--baseline", type=Path, metavar="FILE", help="report only findings that are not in FILE")
    add("--write-baseline", type=Path, metavar="FILE", help="record today's findings in FILE, and exit 0")
    flags.add_crawl_choice(parser)
    flags.add_crawl_flags(parser, leave_out=("check", "skipped", "all_edges"))


def run(arguments: argparse.Namespace) -> Exit:
    from sitemapper.audit import baseline
    from sitemapper.audit.rules import all_rules
    from sitemapper.audit.verdict import Ignored, Verdict, judge
    from sitemapper.cli.reading import names_crawl_file, note, open_map, write
    from sitemapper.exporters.findings import FORMATS
    from sitemapper.output import check_writable

    ignored = Ignored(arguments.ignore)
    known = baseline.load(arguments.baseline) if arguments.baseline else None
    if arguments.write_baseline:
        check_writable(arguments.write_baseline)
    asked = {*read_option("check", arguments.check), "soft-404"} if arguments.check else None
    rules = [rule for rule in all_rules().values() if rule.in_check]
    verdicts: list[Verdict] = []

    def on_map(site_map: "SiteMap") -> None:
        verdicts.append(
            judge(site_map, rules, asked=asked, ignored=ignored, baseline=None if arguments.write_baseline else known)
        )

    status = Exit.DONE
    if names_crawl_file(arguments.target):
        with open_map(arguments.target, arguments.crawl) as site_map:
            on_map(site_map)
        if verdicts[0].checks_not_made:
            note(f"{arguments.target}: its crawl did not check {', '.join(verdicts[0].checks_not_made)}")
    else:
        from sitemapper.cli.launching import launch_of
        from sitemapper.running import crawl_site

        arguments.check = sorted(asked or {*_DEFAULT_CHECKS.split(","), "soft-404"})
        status = crawl_site(launch_of(arguments.target, arguments), on_map)
    if not verdicts:
        return Exit.FAILED
    verdict = verdicts[0]
    write(FORMATS[arguments.format](verdict))
    if arguments.write_baseline:
        if status == Exit.DONE:
            write(baseline.dumps(verdict.known), arguments.write_baseline)
            note(f"Wrote {arguments.write_baseline}")
        return status
    if any(arguments.fail_on in (finding.severity, "warning") for finding in verdict.findings):
        return Exit.FINDINGS
    return status if verdict.complete else Exit.FAILED
