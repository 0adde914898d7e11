"""One run of `fix`."""

import argparse
import logging
import os
import sys
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from sitemapper.analysis.result import CrawlResult
from sitemapper.api.running import crawl_and_then, is_folder
from sitemapper.audit.choice import Ignored, choose_rules
from sitemapper.audit.findings import Replacement
from sitemapper.audit.fixes.explain import explain
from sitemapper.audit.fixes.patch import Change, changes
from sitemapper.audit.fixes.plan import FaultyLink, Plan
from sitemapper.audit.fixes.redirects import moved_elsewhere
from sitemapper.audit.result import run_audit
from sitemapper.cli.job import job_of, publisher_of
from sitemapper.inputs.sources.git import repository_of
from sitemapper.model.errors import Exit, UsageError
from sitemapper.model.text import counted, printable, shorten
from sitemapper.options import read_option
from sitemapper.options.formats import Output
from sitemapper.store.publisher import check_writable, replacing
from sitemapper.store.stored_options import CrawlMode

logger = logging.getLogger(__name__)

_PATCH = Output("-", "diff")


class Fix:
    def __init__(self, arguments: argparse.Namespace) -> None:
        if not is_folder(arguments.target):
            raise UsageError(
                f"{arguments.target}: fix takes a folder or a Markdown file; `check` suggests fixes for any site"
            )
        self._arguments, self._writes = arguments, arguments.write or arguments.interactive
        given = arguments.source_dir or []
        self._source_dirs = [Path(name).expanduser() for name in ([given] if isinstance(given, str) else given)]
        for folder in self._source_dirs:
            if not folder.is_dir():
                raise UsageError(f"source_dir: {folder} is no folder")
        self._ignored = Ignored(arguments.ignore or (), arguments.config)
        self._publisher = publisher_of(arguments, [_PATCH])

    def run(self) -> Exit:
        arguments = self._arguments
        for warning in self._ignored.warnings:
            logger.warning("%s", warning)
        job = job_of(arguments.target, arguments, self._publisher, CrawlMode(is_check=True))
        options = {name: value for name, value in job.options.items() if name != "source_dir"}
        options["check"] = sorted({*read_option("check", arguments.check or "assets,fragments"), "soft-404"})
        return crawl_and_then(replace(job, options=options), self._fix)

    def _fix(self, result: CrawlResult, status: Exit) -> Exit:
        if status != Exit.DONE:
            return status
        rules = choose_rules(self._arguments.config)
        audit = run_audit(result, rules, ignored=self._ignored, source_dirs=self._source_dirs)
        moved = [f for f in moved_elsewhere(result) if not self._ignored.covers(f.rule, f.url, result.run)]
        explain(result, moved, self._source_dirs)
        plan = Plan([*audit.findings, *moved])
        if self._arguments.interactive:
            _ask_about(plan)
        self._deliver(plan.edits)
        for link in plan.left:
            logger.warning("%s", printable(f"Not fixed: {_described(link)}; {_why_not(link)}"))
        made = {edit for edit in plan.edits if edit.old != edit.new}
        done = f"{counted(len(made), 'link')} in {counted(len({edit.file for edit in made}), 'file')}"
        logger.info("%s %s; %s left.", "Fixed" if self._writes else "--write would fix", done, f"{len(plan.left):,}")
        if any(link.finding.severity == "error" for link in plan.left):
            return Exit.FINDINGS
        return Exit.DONE if audit.complete else Exit.FAILED

    def _deliver(self, edits: Iterable[Replacement]) -> None:
        found = list(changes(edits))
        if not self._writes:
            self._publisher.open(_PATCH).writelines(change.diff() for change in _named_for_git(found))
            return
        for change in found:  # so that one file which cannot be written stops them all
            check_writable(Path(change.file))
        for change in found:
            with replacing(Path(change.file)) as file:
                file.write(change.new)


def _named_for_git(found: list[Change]) -> list[Change]:
    """It takes no path that leaves the current folder, so such a patch is for a folder above."""
    if not any(change.file.startswith(("../", "/")) for change in found):
        return found
    files = [Path(change.file).resolve() for change in found]
    shared = Path(os.path.commonpath([file.parent for file in files]))
    top = repository_of(shared) or Path(os.path.commonpath([shared, Path.cwd()]))
    logger.info("%s", printable(f"The diff's paths start at {top}, so apply it there."))
    return [each._replace(file=file.relative_to(top).as_posix()) for each, file in zip(found, files, strict=True)]


def _ask_about(plan: Plan) -> None:
    for link in list(plan.left):
        if not (choices := [each for each in link.occurrence.suggestions if each.edits and plan.allows(each.edits)]):
            continue
        lines = [_described(link), *(f"  {n}. {each.url}  ({each.evidence})" for n, each in enumerate(choices, 1))]
        print("", *map(printable, lines), sep="\n", file=sys.stderr)
        answers = {str(number): each for number, each in enumerate(choices, 1)}
        while (answer := _ask("Its number, Enter to skip, or q to stop asking: ")) not in (*answers, "", "q"):
            continue
        if answer == "q":
            return
        if answer:
            plan.accept(link, answers[answer].edits)


def _ask(prompt: str) -> str:
    print(prompt, end="", file=sys.stderr, flush=True)
    return (sys.stdin.readline() or "q").strip().lower()


def _described(link: FaultyLink) -> str:
    text = link.occurrence.text and f' "{link.occurrence.text}"'
    pages = f", on {link.pages:,} pages" if link.pages > 1 else ""
    return f"{link.place}: {shorten(link.occurrence.href or link.finding.url, 200)}{text} [{link.finding.rule}{pages}]"


def _why_not(link: FaultyLink) -> str:
    found = link.occurrence.suggestions
    if not found:
        return link.finding.detail
    if found[0].confidence == "high":
        return f"it means {found[0].url}, but the edit is not certain"
    return "perhaps " + " or ".join(f"{each.url} ({each.evidence})" for each in found[:3])
