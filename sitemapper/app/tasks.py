"""What a worker makes of a crawl file. Each task writes the one file `out`."""

import shutil
import tempfile
from collections import Counter
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from sitemapper.analysis.result import CrawlResult
from sitemapper.analysis.search import search
from sitemapper.api.exporting import export_map
from sitemapper.api.stored import index_pages, open_and_read_more, open_result
from sitemapper.app import rows
from sitemapper.app.downloads import FINDINGS, file_name
from sitemapper.audit.causes import Cause
from sitemapper.audit.findings import Finding
from sitemapper.audit.result import AuditResult, run_audit
from sitemapper.exporters.diff import RULE_WRITERS, DiffWriter, caveats
from sitemapper.exporters.findings import json as findings_json
from sitemapper.exporters.findings import outputs
from sitemapper.exporters.report.history import compare_with_earlier
from sitemapper.items import as_dict
from sitemapper.migration.comparison import Diff
from sitemapper.model import urls
from sitemapper.options import read_option
from sitemapper.options.formats import Output
from sitemapper.store.publisher import Publisher, replacing
from sitemapper.store.run import Run

MAX_EXAMPLES = 5


def summarize(file: str, run: int, out: str) -> None:
    """All that the lists need, so that no request has to wait for an audit."""
    index_pages(file, run)
    with open_result(file, run) as result, rows.writing(out) as cache:
        audit = run_audit(result)
        history = compare_with_earlier(result, audit)
        by_harm = (finding for cause in audit.causes for finding in cause.findings)
        new = list(filter(None, map(history.comparison.new_part, by_harm))) if history else []
        fixed = history.fixed if history else []
        cache.put_rows("pages", map(as_dict, result.records()))
        cache.put_rows("findings", map(findings_json.as_dict, audit.findings))
        cache.put_rows("causes", (_cause(cause, audit) for cause in audit.causes))
        cache.put_rows("at_risk", (page._asdict() for page in audit.at_risk))
        cache.put_rows("new", (_brief(finding, audit) for finding in new))
        cache.put_rows("fixed", (_brief(finding, audit) for finding in fixed))
        counts = Counter(finding.severity for finding in audit.findings)
        summary = {
            "began": result.run.began,
            "origin": _origin(result.run),
            "urls": result.totals.requested,
            "errors": counts["error"],
            "warnings": counts["warning"],
            "notices": counts["notice"],
            "new": len(new) if history else None,
            "fixed": len(fixed) if history else None,
            "at_risk": len(audit.at_risk),
            "traffic_unit": audit.unit,
            "gaps": result.gaps.describe() if result.gaps or not result.totals.saw_everything else None,
            "unchecked": result.run.options.checks_not_made(),
            "keeps_pages": not result.run.pages.missing(1),
            "trend": history.trend if history else [],
        }
        cache.put("summary", summary)


def _origin(run: Run) -> str:
    """Where the start led, which may have another scheme or a www that was not typed."""
    hops = run.start_hops()
    return urls.origin(hops[-1].url if hops else run.start)


def _cause(cause: Cause, audit: AuditResult) -> dict[str, Any]:
    rule = audit.rules[cause.rule]
    about = {"rule": rule.name, "title": rule.title, "severity": cause.severity, "reason": rule.reason}
    about |= {"fix": cause.fix, "why": cause.why}
    examples = [_brief(finding, audit) for finding in cause.findings[:MAX_EXAMPLES]]
    return about | {"summary": cause.summary, "pages": cause.pages, "count": len(cause.findings), "examples": examples}


def _brief(finding: Finding, audit: AuditResult) -> dict[str, Any]:
    about = {"rule": finding.rule, "title": audit.rules[finding.rule].title, "severity": finding.severity}
    sources = [source.url for source in finding.sources if source.url != finding.url]
    about |= {"url": finding.url, "detail": finding.detail}
    return about | {"sources": sources[:MAX_EXAMPLES], "source_count": len(sources)}


def find(file: str, run: int, out: str, words: str, way: str, without: bool) -> None:
    with open_result(file, run, quick=True) as result, rows.writing(out) as cache:
        cache.put_rows("hits", (hit._asdict() for hit in search(result, words, way=way, without=without)))


def export(file: str, run: int, out: str, form: str, extract: list[str]) -> None:
    """A format that needs several files, as a large sitemap does, gives a zip file of them."""
    with _open(file, run, extract) as result, replacing(Path(out)) as target, tempfile.TemporaryDirectory() as folder:
        if form in FINDINGS:
            target.write(outputs.render(FINDINGS[form], run_audit(result)).encode(errors="replace"))
            return
        publisher = Publisher([Output(str(Path(folder, file_name(form))), form)])
        export_map(result, publisher)
        publisher.publish()
        if len(written := sorted(Path(folder).iterdir())) == 1:
            with written[0].open("rb") as content:
                shutil.copyfileobj(content, target)
            return
        with ZipFile(target, "w", ZIP_DEFLATED) as archive:
            for part in written:
                archive.write(part, part.name)


def _open(file: str, run: int, extract: list[str]) -> AbstractContextManager[CrawlResult]:
    if extract:
        return open_and_read_more(file, run, (), read_option("extract", extract), insist=True)
    return open_result(file, run)


def compare(file: str, run: int, out: str, old_file: str, old_run: int | None) -> None:
    """With no `old_run`, against the file's crawl before."""
    with open_result(file, run) as new, rows.writing(out) as cache:
        number = old_run or new.run.earlier_runs()[-1].id
        with open_result(old_file, number, copy=old_file != file) as old:
            writer = DiffWriter(diff := Diff(old, new))
            for name, entries in diff.sections.items():
                cache.put_rows(name, entries)
            for form in ("json", "text", "xlsx", *RULE_WRITERS):
                cache.put_file(form, writer.render(form))
            counts = {name: len(entries) for name, entries in diff.sections.items()}
            state = {"is_proven": diff.is_proven, "not_asked_for": len(diff.not_asked_for)}
            cache.put("summary", {"counts": counts, "caveats": caveats(diff), "old_began": old.run.began} | state)


TASKS: dict[str, Callable[..., None]] = {"summarize": summarize, "find": find, "export": export, "compare": compare}
