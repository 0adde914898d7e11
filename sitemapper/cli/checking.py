"""One run of `check` or `audit`. Whatever is wrong with its arguments is refused before the first request."""

import argparse
import os
from collections.abc import Collection
from pathlib import Path

from sitemapper.analysis.result import CrawlResult
from sitemapper.api.exporting import fail
from sitemapper.api.running import crawl_site
from sitemapper.audit import baseline
from sitemapper.audit.choice import Ignored, choose_rules
from sitemapper.audit.result import AuditResult, run_audit
from sitemapper.cli.job import job_of
from sitemapper.cli.reading import names_crawl_file, note, open_map, write
from sitemapper.exporters.findings import outputs, text
from sitemapper.model.errors import Exit, UsageError
from sitemapper.options import read_option
from sitemapper.store.publisher import OutputFile, check_writable
from sitemapper.store.stored_options import CrawlMode


class Check:
    def __init__(
        self, arguments: argparse.Namespace, default: Collection[str], always: Collection[str], *, all_rules: bool
    ) -> None:
        self._arguments, self._is_stored = arguments, names_crawl_file(arguments.target)
        self._rules = choose_rules(arguments.config, arguments.rules, every=all_rules)
        self._ignored = Ignored(arguments.ignore or (), arguments.config)
        given = None if arguments.check is None else read_option("check", arguments.check)
        # A rule that was asked for by name brings its check along, unless that would contact other sites.
        added = {rule.needs for rule in self._rules if not (all_rules or rule.in_check)} - {None, "external"}
        self._checks = {*(default if given is None else given), *always, *filter(None, added)}
        self._asked = None if given is None else self._checks
        uses_baseline = arguments.baseline and not arguments.write_baseline
        self._baseline = baseline.load(Path(arguments.baseline)) if uses_baseline else None
        self._source_dir = Path(arguments.source_dir).expanduser() if arguments.source_dir else None
        if self._source_dir and not self._source_dir.is_dir():
            raise UsageError(f"source_dir: {self._source_dir} is no folder")
        self._choose_outputs()
        self._audit: AuditResult | None = None

    def run(self) -> Exit:
        for warning in self._ignored.warnings:
            note(warning)
        status = self._read_stored() if self._is_stored else self._crawl()
        if not (audit := self._audit):
            return Exit.FAILED if status == Exit.DONE else status
        for chosen in self._printed:
            is_brief = chosen == "text" and not self._arguments.all
            write(text.render_brief(audit) if is_brief else outputs.render(chosen, audit))
        if "github" in self._printed and (summary := os.getenv("GITHUB_STEP_SUMMARY")):
            outputs.add_to_step_summary(Path(summary), audit)
        if path := self._arguments.write_baseline:
            return self._write_baseline(path, audit, status)
        if any(map(audit.fails, audit.findings)):
            return Exit.FINDINGS
        return status if audit.complete else Exit.FAILED

    def _write_baseline(self, path: Path, audit: AuditResult, status: Exit) -> Exit:
        """What `max_pages` or `max_depth` left out was the user's choice. Where a crawl was cut off is chance."""
        if status != Exit.DONE or "unfinished" in audit.skipped:
            note(f"{path} was not written, since the crawl did not finish")
            return Exit.FAILED
        write(audit.known.dumps(), path)
        note(f"Wrote {path}")
        return Exit.DONE

    def _choose_outputs(self) -> None:
        arguments = self._arguments
        chosen = [outputs.split(output) for output in arguments.output]
        self._printed = [form for name, form in chosen if name == "-"] or [arguments.format]
        self._files = [(Path(name), form) for name, form in chosen if name != "-"]
        written = [path for path, _ in self._files] + list(filter(None, [arguments.write_baseline]))
        read = [arguments.target, arguments.db, arguments.baseline if self._baseline else None]
        taken = {Path(name).expanduser().resolve() for name in read if name and "://" not in str(name)}
        for path in written:
            if path.resolve() in taken:
                raise UsageError(f"{path}: this run already uses that file; name another")
            taken.add(path.resolve())
            check_writable(path)

    def _read_stored(self) -> Exit:
        with open_map(self._arguments.target, self._arguments.crawl) as result:
            self._judge(result)
        if self._audit and self._audit.checks_not_made:
            note(f"{self._arguments.target}: its crawl did not check {', '.join(self._audit.checks_not_made)}")
        return Exit.DONE

    def _crawl(self) -> Exit:
        arguments = argparse.Namespace(**vars(self._arguments) | {"check": sorted(self._checks)})
        # Only by asking for a baseline's pages does the crawl learn where they have moved.
        mode = CrawlMode(more_urls=sorted(set(self._baseline.pages())) if self._baseline else ())
        return crawl_site(job_of(arguments.target, arguments, mode=mode), self._judge)

    def _judge(self, result: CrawlResult) -> None:
        """The files are written here, since some need the map."""
        arguments = self._arguments
        is_brief = self._printed == ["text"] and not (arguments.all or self._files)
        audit = run_audit(
            result,
            self._rules,
            asked=self._asked,
            ignored=self._ignored,
            baseline=self._baseline,
            fail_on=arguments.fail_on or "error",
            source_dir=self._source_dir,
            max_placed=text.MAX_SOURCES if is_brief else None,
        )
        files = [OutputFile(path, fail) for path, _ in self._files]
        for file, (_, chosen) in zip(files, self._files, strict=True):
            outputs.write(file, chosen, result, audit)
        for file in files:
            file.publish()
            if not arguments.quiet:
                note(f"Wrote {file.name}")
        self._audit = audit
