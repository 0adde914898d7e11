"""Asking a stored crawl for more than it read, with no request."""

import logging
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any

from sitemapper.analysis.result import require_pages
from sitemapper.extract.kept import read_kept
from sitemapper.extract.pool import map_pages
from sitemapper.extract.targets import fold, normalize
from sitemapper.model.facts import Reading, Visit
from sitemapper.model.queued_url import Kind
from sitemapper.model.text import counted
from sitemapper.store.run import Run
from sitemapper.store.stored_options import READER_VERSION, StoredOptions

logger = logging.getLogger(__name__)

_NEED_NO_REQUEST = ("content", "fragments")
Selectors = tuple[tuple[str, str], ...]


def options_to_read_again(
    run: Run, checks: Collection[str], extract: Selectors, *, insist: bool
) -> StoredOptions | None:
    """None where the crawl has all that its pages can give. With `insist`, raises for columns that it cannot have."""
    stored = run.options
    wanted = replace(
        stored,
        check=tuple(sorted({*stored.check, *(name for name in checks if name in _NEED_NO_REQUEST)})),
        extract=tuple((dict(stored.extract) | dict(extract)).items()),
        reader=READER_VERSION,
    )
    if insist and wanted.extract != stored.extract:
        require_pages(run, "--extract")
    return None if wanted == stored or run.pages.missing(1) else wanted


def read_again(run: Run, options: StoredOptions) -> None:
    """It changes the crawl, so `run` is one of a private copy."""
    run.options = options
    run.records.clear()
    urls = [url for url in run.pages.urls() if (visit := run.visits.get(url)) and visit.facts.outcome == "ok"]
    unasked: set[str] = set()
    start = {hop.url for hop in run.start_hops()}

    def jobs() -> Iterator[tuple[Any, ...]]:
        for url in urls:
            parse_options = replace(options, keeps_pages=False).parse_options(Kind.PAGE, is_start=url in start)
            yield url, run.visits.require(url).facts.status, run.pages.get(url), parse_options

    for url, reading in zip(urls, map_pages(read_kept, Reading, jobs(), len(urls)), strict=True):
        visit = run.visits.require(url)
        normalize(reading, run.scope)
        if visit.edited:
            reading = _with_edits(visit, reading, run)
        reading.facts.render_problem, reading.facts.sets_cookie = visit.facts.render_problem, visit.facts.sets_cookie
        visit.facts, visit.targets = reading.facts, fold(reading, run.scope, mark_unsafe=run.scope.is_private)
        run.visits.put(visit, reading.references)
        named = (url for _, url in visit.facts.content.hreflang) if visit.facts.content else ()
        unasked.update(url for url in named if url in run.scope and not run.queue.get_record(url))
    if unasked:
        what = counted(len(unasked), "URL")
        logger.warning("The crawl did not request %s that hreflang names: not checked, such as %s", what, min(unasked))


def _with_edits(visit: Visit, fresh: Reading, run: Run) -> Reading:
    """What a user's pipeline changed stays so: only what had not been read is added."""
    facts = visit.facts
    facts.anchors, facts.content = fresh.facts.anchors, facts.content or fresh.facts.content
    if fresh.facts.extracted is not None:
        facts.extracted = fresh.facts.extracted | (facts.extracted or {})
    kept = [each for each in run.visits.references(visit.url) if each.role != "fragment"]
    return Reading(facts, kept + [each for each in fresh.references if each.role == "fragment"])
