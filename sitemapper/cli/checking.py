"""One run of `check` or `audit`. Whatever is wrong with its arguments is refused before the first request."""

import argparse
import logging
import os
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from sitemapper.analysis.gaps import EMPTY_SHELL
from sitemapper.analysis.result import CrawlResult, require_pages
from sitemapper.api.running import crawl_and_then
from sitemapper.audit import baseline
from sitemapper.audit.choice import Ignored, choose_rules
from sitemapper.audit.comparison import Comparison
from sitemapper.audit.custom import without_pages
from sitemapper.audit.registry import KEPT_PAGES
from sitemapper.audit.result import AuditResult, run_audit
from sitemapper.cli.job import job_of, names_crawl_file, open_stored, publisher_of, warn_unused_on_crawl_file
from sitemapper.exporters.findings import TEXT_FORMATS, outputs, text
from sitemapper.model.errors import Exit, UsageError
from sitemapper.model.text import counted
from sitemapper.options import read_option
from sitemapper.options.formats import Output, parse_output
from sitemapper.options.unused import warn_unused
from sitemapper.store.stored_options import CrawlMode

logger = logging.getLogger(__name__)

_USED_ON_A_CRAWL_FILE = ("check", "extract", "source_dir", "force", "urls", "url_column", "traffic_column")


class Check:
    def __init__(
        self, arguments: argparse.Namespace, default: Collection[str], always: Collection[str], *, all_rules: bool
    ) -> None:
        self._arguments, self._errors_first = arguments, not all_rules
        self._rules = choose_rules(arguments.config, arguments.rules, every=all_rules)
        self._custom = [rule.name for rule in self._rules if rule.needs == KEPT_PAGES]
        self._ignored = Ignored(arguments.ignore or (), arguments.config)
        given = None if arguments.check is None else read_option("check", arguments.check)
        # A rule that was asked for by name brings its check along, unless that would contact other sites.
        added = {rule.needs for rule in self._rules if not (all_rules or rule.in_check)} - {None, "external"}
        self._checks = {*(default if given is None else given), *always, *filter(None, added)}
        self._asked = None if given is None else self._checks
        self._baseline = baseline.load(Path(arguments.baseline)) if _reads_baseline(arguments) else None
        self._replaced = _earlier_baseline(arguments.write_baseline)
        self._source_dirs = [Path(arguments.source_dir).expanduser()] if arguments.source_dir else []
        for folder in self._source_dirs:
            if not folder.is_dir():
                raise UsageError(f"source_dir: {folder} is no folder")
        self._publisher = publisher_of(arguments, _outputs(arguments))
        self._publisher.protect(arguments.target, arguments.baseline if self._baseline else None)

    def run(self) -> Exit:
        arguments = self._arguments
        for warning in self._ignored.warnings:
            logger.warning("%s", warning)
        if arguments.baseline and not _reads_baseline(arguments):
            warn_unused({"baseline": "--write-baseline records every finding"}, arguments.from_config)
        if names_crawl_file(arguments.target):
            return self._publisher.publish(self._check_stored())
        # Only by asking for a baseline's pages does the crawl learn where they have moved.
        more_urls, recheck = (sorted(set(each.pages())) if each else () for each in (self._baseline, self._replaced))
        mode = CrawlMode(
            more_urls=more_urls, recheck=[*more_urls, *recheck], is_check=True, needs_pages=bool(self._custom)
        )
        job = job_of(arguments.target, arguments, self._publisher, mode)
        return crawl_and_then(replace(job, options={**job.options, "check": sorted(self._checks)}), self._check)

    def _check_stored(self) -> Exit:
        arguments = self._arguments
        with open_stored(arguments, self._checks) as result:
            for name in self._custom:
                require_pages(result.run, f"custom.{name}")
            used = list(_USED_ON_A_CRAWL_FILE)
            if arguments.render == "never" and result.gaps.is_shell:
                result.gaps.is_shell = False
                used.append("render")
            warn_unused_on_crawl_file(arguments, used)
            if result.gaps.is_shell:
                logger.error("%s", EMPTY_SHELL)
            return self._check(result, Exit.FAILED if result.gaps.is_shell else Exit.DONE)

    def _check(self, result: CrawlResult, status: Exit) -> Exit:
        arguments, publisher = self._arguments, self._publisher
        is_brief = publisher.outputs == [Output("-", "text")] and not arguments.all
        audit = run_audit(
            result,
            self._rules,
            asked=self._asked,
            ignored=self._ignored,
            baseline=self._baseline,
            fail_on=arguments.fail_on or "error",
            source_dirs=self._source_dirs,
            max_placed=text.MAX_SOURCES if is_brief else None,
            errors_first=self._errors_first,
        )
        for name in without_pages(arguments.config.custom, result):
            logger.warning("custom.%s: its `only` matches no page", name)
        if audit.checks_not_made and names_crawl_file(arguments.target):
            why = "it kept no pages (--bodies)" if result.run.pages.missing(1) else "that needs requests"
            logger.warning(
                "%s: its crawl did not check %s: %s", arguments.target, ", ".join(audit.checks_not_made), why
            )
        for output in publisher.outputs:
            self._write(output, result, audit)
        if result.gaps.is_shell:
            return Exit.FAILED
        if arguments.write_baseline:
            return status
        if any(map(audit.fails, audit.findings)):
            return Exit.FINDINGS
        return status if audit.complete else Exit.FAILED

    def _write(self, output: Output, result: CrawlResult, audit: AuditResult) -> None:
        file = self._publisher.open(output)
        if output.format == "baseline":
            file.write(audit.known.dumps().encode())
            if why := self._why_not_replace_baseline(result, audit):
                self._publisher.hold(output, why)
        elif output == ("-", "text") and not self._arguments.all:
            file.write(text.render_brief(audit).encode(errors="replace"))
        else:
            outputs.write(file, output.format, result, audit)
        if output == ("-", "github") and (summary := os.getenv("GITHUB_STEP_SUMMARY")):
            outputs.add_to_step_summary(Path(summary), audit)

    def _why_not_replace_baseline(self, result: CrawlResult, audit: AuditResult) -> str | None:
        if "unfinished" in audit.skipped:  # what max_pages leaves out is the user's choice, but this is chance
            return "the crawl did not finish"
        if not (self._replaced and result.gaps):
            return None
        known, comparison = self._replaced.entries, Comparison(result, self._replaced, audit.known.entries)
        gone = (key for key in comparison.gone if key[0] in audit.rules and not self._ignored.covers(*key, result.run))
        if lost := [url for rule, url in gone if not comparison.is_fixed(audit.rules[rule], url, known[rule, url])]:
            return result.gaps.would_lose(f"{counted(len(lost), 'finding')}, such as {lost[0]}")
        return result.gaps.would_lose("pages of its findings") if comparison.has_lost_sources(audit.known) else None


def _reads_baseline(arguments: argparse.Namespace) -> bool:
    return bool(arguments.baseline and not arguments.write_baseline)


def _earlier_baseline(path: Path | None) -> baseline.Baseline | None:
    with suppress(UsageError):  # whatever else is there holds no findings to lose
        return baseline.load(path) if path and path.is_file() else None
    return None


def _outputs(arguments: argparse.Namespace) -> list[Output]:
    chosen = []
    for name in arguments.output:
        known = TEXT_FORMATS if name.partition(":")[0] == "-" else outputs.FORMATS
        chosen.append(parse_output(name, known, "text" if name == "-" else None, {".md": "markdown"}))
    printed = [] if any(output.name == "-" for output in chosen) else [Output("-", arguments.format)]
    recorded = [Output(str(arguments.write_baseline), "baseline")] if arguments.write_baseline else []
    return [*printed, *chosen, *recorded]
