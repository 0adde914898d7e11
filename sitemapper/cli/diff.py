"""Show what changed between two crawls, or check a migration.

examples:
  sitemapper diff site.db                                        its last two crawls
  sitemapper diff monday.db friday.db
  sitemapper diff production.db https://staging.example.com/     also asks there for every old path
"""

import argparse
import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sitemapper.cli import flags
from sitemapper.errors import Exit, UsageError
from sitemapper.text import counted, printable

if TYPE_CHECKING:
    from sitemapper.analysis.diff import Diff
    from sitemapper.analysis.site_map import SiteMap


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s OLD.db [NEW.db|URL] [options]"
    parser.add_argument("old", metavar="OLD.db", help="the earlier crawl file")
    parser.add_argument(
        "new", nargs="?", metavar="NEW.db|URL", help="the later crawl file, or a site or folder to crawl now"
    )
    parser.add_argument("--format", default="text", choices=("text", "json"), help="(default: text)")
    flags.add_crawl_flags(parser, leave_out=("check", "skipped", "all_edges"))


def run(arguments: argparse.Namespace) -> Exit:
    from sitemapper.analysis.diff import compare
    from sitemapper.cli.reading import names_crawl_file, note, open_map, write

    old_id, new_id = _last_two(arguments.old) if arguments.new is None else (None, None)
    with open_map(arguments.old, old_id, copy=bool(arguments.db)) as old:
        if arguments.new is None or names_crawl_file(arguments.new):
            with open_map(arguments.new or arguments.old, new_id) as new:
                diff: Diff | None = compare(old, new)
        else:
            diff = _check_migration(old, arguments)
        if not old.totals.saw_everything:
            note(f"{arguments.old} is incomplete, so an added page may have been there before.")
    if diff is None:
        return Exit.FAILED
    write(json.dumps(diff.sections, indent=2) + "\n" if arguments.format == "json" else _as_text(diff))
    if diff.unreached or not diff.complete:
        why = "skipped" if diff.complete else "is incomplete, and did not reach"
        example = f", such as {diff.unreached[0]}" if diff.unreached else ""
        note(f"The new crawl {why} {counted(len(diff.unreached), 'old page')}{example}. None counts as removed.")
    if diff.has_regressions:
        return Exit.FINDINGS
    return Exit.DONE if diff.complete else Exit.FAILED


def _last_two(name: str) -> tuple[int, int]:
    from sitemapper.store.reading import read_runs

    with read_runs(Path(name)) as runs:
        ended = [run.id for run in runs if run.ended]
    if len(ended) < 2:
        raise UsageError(
            f"{name}: holds {counted(len(ended), 'ended crawl')}; crawl into it again, or name a second file"
        )
    return ended[-2], ended[-1]


def _check_migration(old: "SiteMap", arguments: argparse.Namespace) -> "Diff | None":
    from sitemapper.analysis.diff import compare, old_paths
    from sitemapper.cli.launching import launch_of
    from sitemapper.running import crawl_site
    from sitemapper.store.plan import Purpose

    diffs: list[Diff] = []

    def on_map(site_map: "SiteMap") -> None:
        diffs.append(compare(old, site_map))

    purpose = Purpose(asked_old_paths=True, more_urls=old_paths(old))
    crawl_site(launch_of(arguments.new, arguments, purpose=purpose), on_map)
    return diffs[0] if diffs else None


def _as_text(diff: "Diff") -> str:
    lines = []
    for name in ("removed", "broken", "moved", "changed", "fixed", "added"):
        if entries := diff.sections[name]:
            lines += [f"{name} ({len(entries):,})", *(f"  {_describe(entry)}" for entry in entries), ""]
    counts = ", ".join(f"{len(entries):,} {name}" for name, entries in diff.sections.items() if entries)
    return "".join(f"{printable(line)}\n" for line in [*lines, f"{counts or 'No differences'}."])


def _describe(entry: dict[str, Any]) -> str:
    parts = [entry["url"]]
    if "to" in entry:
        parts.append(f"-> {entry['to']}")
    if "detail" in entry:
        parts.append(f"[{entry['detail']}]")
    if entry.get("suggestion"):
        parts.append(f"redirect it to {entry['suggestion']}?")
    parts += [f"{name}: {pair['old']!r} -> {pair['new']!r}" for name, pair in entry.get("changes", {}).items()]
    return "  ".join(parts)
