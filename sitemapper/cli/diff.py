"""Show what changed between two crawls, or plan and prove a migration.

examples:
  sitemapper diff site.db                                   its last two crawls
  sitemapper diff monday.db friday.db
  sitemapper diff before.db https://staging.example.com/    also asks there for every old path
  sitemapper diff urls.txt public/                          fails where a page has gone with no redirect
  sitemapper diff before.db after.db -o redirects.conf:nginx -o review.xlsx
"""

import argparse
import logging
import shlex
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from sitemapper.cli import flags
from sitemapper.model.errors import Exit, UsageError
from sitemapper.model.text import counted, printable
from sitemapper.options.formats import REDIRECT_RULES, Output, parse_output

if TYPE_CHECKING:
    from sitemapper.analysis.result import CrawlResult
    from sitemapper.migration.comparison import Diff
    from sitemapper.store.publisher import Publisher

logger = logging.getLogger(__name__)

_PRINTED_FORMATS = ("text", "json", *REDIRECT_RULES)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s OLD [NEW] [options]"
    add = parser.add_argument
    add("old", metavar="OLD", help="the earlier crawl file, or a folder, a sitemap or a list of URLs")
    add("new", nargs="?", metavar="NEW", help="the later crawl file, or a site or folder to crawl now")
    add("--format", default="text", choices=_PRINTED_FORMATS, metavar="FORMAT",
        help="text or json; or redirect rules: nginx, apache, netlify or csv (default: text)")  # fmt: skip
    add("-o", "-O", "--output", action="append", default=[], metavar="FILE",
        help="also write FILE; repeatable. The extension, or FILE:format, chooses one of those or xlsx")  # fmt: skip
    add("--fail-on", default="error", choices=("error", "warning"),
        help="error: a lost page gives exit status 1 (default). warning: a harmful redirect does too")  # fmt: skip
    add("--crawl", type=int, metavar="ID", help="which of the crawls in OLD is the earlier one")
    flags.add_crawl_flags(parser, leave_out=("skipped", "all_edges"))


def run(arguments: argparse.Namespace) -> Exit:
    from sitemapper.api.diffing import diff_with_crawl
    from sitemapper.api.stored import open_result
    from sitemapper.cli.job import job_of, names_crawl_file, publisher_of, warn_unused_on_crawl_file
    from sitemapper.inputs.lists.reader import read_list
    from sitemapper.migration.comparison import Diff

    publisher = publisher_of(arguments, _outputs(arguments))
    publisher.protect(arguments.old, arguments.new)
    old_id, new_id = _two_of_one_file(arguments) if arguments.new is None else (arguments.crawl, None)
    report = partial(_report, publisher=publisher, arguments=arguments)
    earlier, clicks = _open_earlier(arguments, old_id)
    with earlier as old:
        listed = []
        if arguments.urls:
            path = Path(arguments.urls).expanduser()
            found = read_list(path, arguments.url_column, old.run.start, arguments.traffic_column)
            listed, clicks = found.urls(), found.weights()
        if arguments.new is not None and not names_crawl_file(arguments.new):
            return diff_with_crawl(old, job_of(arguments.new, arguments, publisher), report, listed, clicks)
        warn_unused_on_crawl_file(arguments, ("urls", "url_column", "traffic_column", "force"))
        with open_result(arguments.new or arguments.old, new_id) as new:
            return publisher.publish(report(Diff(old, new, clicks)))


def _open_earlier(
    arguments: argparse.Namespace, number: int | None
) -> "tuple[AbstractContextManager[CrawlResult], dict[str, float]]":
    """With the traffic that a list gives."""
    from sitemapper.api import diffing
    from sitemapper.api.stored import open_result
    from sitemapper.store.database import is_sqlite

    name = arguments.old
    if "://" not in name and Path(name).is_dir():
        given = {option: value for option, value in vars(arguments).items() if value is not None}
        return diffing.read_earlier_folder(name, given), {}
    if "://" not in name and (name.endswith((".db", ".sqlite")) or is_sqlite(Path(name))):
        return open_result(name, number, copy=bool(arguments.db)), {}
    listed, clicks = diffing.read_earlier_urls(name, arguments.url_column)
    if not arguments.urls:
        arguments.url_column = None  # it was this list's
    return diffing.take_as_working(listed), clicks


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
    is_forced = publisher.force and any(output.format in REDIRECT_RULES and output.path for output in publisher.outputs)
    return Exit.DONE if is_forced or (diff.new.saw_everything and not gaps.refused) else Exit.FAILED


def _command_that_asks(diff: "Diff", arguments: argparse.Namespace) -> str:
    old, new = diff.old.result.run, diff.new.result.run
    choice = ["--crawl", str(old.id)] if arguments.new is None or arguments.crawl is not None else []
    return shlex.join(["sitemapper", "diff", arguments.old, new.options.folder or new.start, *choice])
