"""Show what changed between two crawls, or plan and prove a migration.

examples:
  sitemapper diff site.db                                   its last two crawls
  sitemapper diff monday.db friday.db
  sitemapper diff before.db https://staging.example.com/    also asks there for every old path
  sitemapper diff before.db after.db -o redirects.conf:nginx -o review.xlsx
"""

import argparse
import logging
import shlex
from pathlib import Path
from typing import TYPE_CHECKING

from sitemapper.cli import flags
from sitemapper.model.errors import Exit, UsageError
from sitemapper.model.text import counted, printable
from sitemapper.options import read_option
from sitemapper.options.formats import REDIRECT_RULES, Output, parse_output

if TYPE_CHECKING:
    from sitemapper.analysis.result import CrawlResult
    from sitemapper.inputs.lists.reader import UrlList
    from sitemapper.migration.comparison import Diff
    from sitemapper.store.publisher import Publisher

logger = logging.getLogger(__name__)

_PRINTED_FORMATS = ("text", "json", *REDIRECT_RULES)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s OLD.db [NEW.db|URL] [options]"
    add = parser.add_argument
    add("old", metavar="OLD.db", help="the earlier crawl file")
    add("new", nargs="?", metavar="NEW.db|URL", help="the later crawl file, or a site or folder to crawl now")
    add("--format", default="text", choices=_PRINTED_FORMATS, metavar="FORMAT",
        help="text or json; or redirect rules: nginx, apache, netlify or csv (default: text)")  # fmt: skip
    add("-o", "-O", "--output", action="append", default=[], metavar="FILE",
        help="also write FILE; repeatable. The extension, or FILE:format, chooses one of those or xlsx")  # fmt: skip
    add("--fail-on", default="error", choices=("error", "warning"),
        help="error: a lost page gives exit status 1 (default). warning: a harmful redirect does too")  # fmt: skip
    add("--crawl", type=int, metavar="ID", help="which of the crawls in OLD.db is the earlier one")
    flags.add_crawl_flags(parser, leave_out=("skipped", "all_edges"))


def run(arguments: argparse.Namespace) -> Exit:
    from sitemapper.api.stored import open_result
    from sitemapper.cli.job import names_crawl_file, publisher_of, warn_unused_on_crawl_file
    from sitemapper.migration.comparison import Diff

    publisher = publisher_of(arguments, _outputs(arguments))
    publisher.protect(arguments.old, arguments.new)
    old_id, new_id = _two_of_one_file(arguments) if arguments.new is None else (arguments.crawl, None)
    with open_result(arguments.old, old_id, copy=bool(arguments.db)) as old:
        listed = _read_list(arguments, old)
        if arguments.new is not None and not names_crawl_file(arguments.new):
            return _check_migration(old, listed, arguments, publisher)
        warn_unused_on_crawl_file(arguments, ("urls", "url_column", "traffic_column", "force"))
        with open_result(arguments.new or arguments.old, new_id) as new:
            diff = Diff(old, new, listed.weights() if listed else None)
            return publisher.publish(_report(diff, publisher, arguments))


def _outputs(arguments: argparse.Namespace) -> list[Output]:
    """A file whose name shows no format takes that of --format, and then text is printed."""
    asked, printed, chosen = arguments.format, arguments.format, []
    for name in arguments.output:
        fallback = asked if asked != "text" or name == "-" else None
        chosen.append(output := parse_output(name, (*_PRINTED_FORMATS, "xlsx"), fallback, {".txt": asked}))
        if output == (name, asked) and not name.lower().endswith((".json", ".csv", "_redirects")):
            printed = "text"
    return chosen if any(output.name == "-" for output in chosen) else [*chosen, Output("-", printed)]


def _two_of_one_file(arguments: argparse.Namespace) -> tuple[int, int]:
    from sitemapper.store.reading import read_runs

    with read_runs(Path(arguments.old)) as runs:
        ended = [run.id for run in runs if run.ended]
    if len(ended) < 2:
        held = counted(len(ended), "ended crawl")
        raise UsageError(f"{arguments.old}: holds {held}; crawl into it again, or name a second file")
    return ended[-2] if arguments.crawl is None else arguments.crawl, ended[-1]


def _read_list(arguments: argparse.Namespace, old: "CrawlResult") -> "UrlList | None":
    from sitemapper.inputs.lists.reader import read_list

    return (
        read_list(Path(arguments.urls).expanduser(), arguments.url_column, old.run.start, arguments.traffic_column)
        if arguments.urls
        else None
    )


def _check_migration(
    old: "CrawlResult", listed: "UrlList | None", arguments: argparse.Namespace, publisher: "Publisher"
) -> Exit:
    from sitemapper.api.running import crawl_and_then, is_folder
    from sitemapper.cli.job import job_of
    from sitemapper.migration.comparison import Diff
    from sitemapper.migration.old_urls import old_paths
    from sitemapper.model import urls
    from sitemapper.store.stored_options import CrawlMode

    # A site that answers 200 to everything would otherwise seem to have lost nothing.
    checks = {"soft-404", *({"content"} & set(old.run.options.check))}
    arguments.check = sorted(checks.union(read_option("check", arguments.check) if arguments.check else ()))
    hrefs = old_paths(old, listed.urls() if listed else (), of_folder=is_folder(arguments.new))
    if arguments.hosts and urls.authority(old.run.start) == arguments.new.split("://")[-1].partition("/")[0].lower():
        # A change of domain. Paths would be asked of the host that the start redirects to.
        hrefs = [urls.Resolver(old.run.start).resolve(href) or href for href in hrefs]
    job = job_of(arguments.new, arguments, publisher, CrawlMode(asked_old_paths=True, more_urls=hrefs, is_check=True))
    return crawl_and_then(job, lambda new, _: _report(Diff(old, new), publisher, arguments))


def _report(diff: "Diff", publisher: "Publisher", arguments: argparse.Namespace) -> Exit:
    from sitemapper.exporters.diff import DiffWriter, caveats

    writer, notes, gaps = DiffWriter(diff), caveats(diff), diff.new.result.gaps
    for output in publisher.outputs:
        publisher.open(output).write(content := writer.render(output.format))
        if output.format in REDIRECT_RULES and output.path and output.path.is_file() and diff.may_lack_pages:
            lost = set(output.path.read_bytes().splitlines()) - set(content.splitlines())
            if rules := [line for line in lost if line.strip() and not line.startswith(b"#")]:
                publisher.hold(output, gaps.would_lose(counted(len(rules), "line")))
    if diff.not_asked_for:
        notes.append(f"To ask for them: {_command_that_asks(diff, arguments)}")
    for line in notes:
        logger.warning("%s", printable(line))
    if gaps.is_shell:
        return Exit.FAILED
    if diff.lost or (arguments.fail_on == "warning" and diff.has_problems):
        return Exit.FINDINGS
    return Exit.DONE if publisher.force or (diff.new.saw_everything and not gaps.refused) else Exit.FAILED


def _command_that_asks(diff: "Diff", arguments: argparse.Namespace) -> str:
    old, new = diff.old.result.run, diff.new.result.run
    choice = ["--crawl", str(old.id)] if arguments.new is None or arguments.crawl is not None else []
    return shlex.join(["sitemapper", "diff", arguments.old, new.options.folder or new.start, *choice])
