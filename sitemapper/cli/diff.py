"""Show what changed between two crawls, or plan and prove a migration.

examples:
  sitemapper diff site.db                                   its last two crawls
  sitemapper diff monday.db friday.db
  sitemapper diff before.db https://staging.example.com/    also asks there for every old path
  sitemapper diff before.db after.db -o redirects.conf:nginx -o review.xlsx
"""

import argparse
import shlex
from pathlib import Path
from typing import TYPE_CHECKING

from sitemapper.cli import flags
from sitemapper.model.errors import Exit, UsageError
from sitemapper.model.text import counted
from sitemapper.options import read_option

if TYPE_CHECKING:
    from sitemapper.analysis.result import CrawlResult
    from sitemapper.api.exporting import Destination
    from sitemapper.inputs.lists.reader import UrlList
    from sitemapper.migration.comparison import Diff

_RULE_FORMATS = ("nginx", "apache", "netlify", "csv")
_PRINTED_FORMATS = ("text", "json", *_RULE_FORMATS)
_FORMAT_BY_NAME = {".json": "json", ".csv": "csv", ".xlsx": "xlsx", "_redirects": "netlify"}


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
    from sitemapper.cli.reading import names_crawl_file, open_map
    from sitemapper.migration.comparison import Diff

    outputs = _outputs(arguments)
    old_id, new_id = _two_of_one_file(arguments) if arguments.new is None else (arguments.crawl, None)
    with open_map(arguments.old, old_id, copy=bool(arguments.db)) as old:
        listed = _read_list(arguments, old)
        if arguments.new is None or names_crawl_file(arguments.new):
            with open_map(arguments.new or arguments.old, new_id) as new:
                diff: Diff | None = Diff(old, new, listed.weights() if listed else None)
        else:
            diff = _check_migration(old, listed, arguments)
    return _report(diff, outputs, arguments) if diff else Exit.FAILED


def _outputs(arguments: argparse.Namespace) -> "list[Destination]":
    """A file whose name shows no format takes that of --format, and then text is printed."""
    from sitemapper.api.exporting import destinations

    printed, chosen = arguments.format, []
    for output in arguments.output:
        name, _, suffix = output.rpartition(":")
        if name and suffix.isalnum():
            if suffix not in (*_PRINTED_FORMATS, "xlsx"):
                raise UsageError(f"{output}: unknown format; use one of {', '.join(_PRINTED_FORMATS)}, xlsx")
            chosen.append((name, suffix))
        elif by_name := _FORMAT_BY_NAME.get(Path(output).suffix.lower() or Path(output).name):
            chosen.append((output, by_name))
        elif arguments.format != "text" or output == "-" or output.lower().endswith(".txt"):
            printed = "text"
            chosen.append((output, arguments.format))
        else:
            raise UsageError(f"{output}: its name shows no format; add one, as in {output}:nginx")
    crawl_files = {
        Path(name).resolve() for name in (arguments.old, arguments.new, arguments.db) if name and "://" not in name
    }
    if clash := next((name for name, _ in chosen if Path(name).resolve() in crawl_files), None):
        raise UsageError(f"{clash}: the output would replace the crawl file")
    return destinations(chosen if "-" in dict(chosen) else [*chosen, ("-", printed)])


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

    return read_list(Path(arguments.urls).expanduser(), arguments.url_column, old.run.start) if arguments.urls else None


def _check_migration(old: "CrawlResult", listed: "UrlList | None", arguments: argparse.Namespace) -> "Diff | None":
    from sitemapper.api.running import crawl_site, is_folder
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
    mode = CrawlMode(asked_old_paths=True, more_urls=hrefs)
    diffs: list[Diff] = []

    def on_map(result: "CrawlResult") -> None:
        diffs.append(Diff(old, result))

    crawl_site(job_of(arguments.new, arguments, mode=mode), on_map)
    return diffs[0] if diffs else None


def _report(diff: "Diff", outputs: "list[Destination]", arguments: argparse.Namespace) -> Exit:
    from sitemapper.api.exporting import fail
    from sitemapper.cli.reading import note
    from sitemapper.exporters.diff import DiffWriter, caveats
    from sitemapper.store.publisher import OutputFile

    writer, notes = DiffWriter(diff), caveats(diff)
    for path, chosen in outputs:
        if path and path.is_file() and chosen in _RULE_FORMATS and not diff.new.saw_everything:
            notes.append(f"{path} is left as it was, as rules from an incomplete crawl may lack some of its own.")
            continue
        file = OutputFile(path, fail)
        file.write(writer.render(chosen))
        file.publish()
    if diff.not_asked_for:
        notes.append(f"To ask for them: {_command_that_asks(diff, arguments)}")
    for line in notes:
        note(line)
    if diff.lost or (arguments.fail_on == "warning" and diff.has_problems):
        return Exit.FINDINGS
    return Exit.DONE if diff.new.saw_everything else Exit.FAILED


def _command_that_asks(diff: "Diff", arguments: argparse.Namespace) -> str:
    old, new = diff.old.result.run, diff.new.result.run
    choice = ["--crawl", str(old.id)] if arguments.new is None or arguments.crawl is not None else []
    return shlex.join(["sitemapper", "diff", arguments.old, new.options.folder or new.start, *choice])
