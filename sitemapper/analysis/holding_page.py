"""A site that is down from the first request. It shows only in that its earlier pages now answer as its start does."""

import re
from collections.abc import Callable, Sequence
from itertools import islice

from sitemapper.analysis.graph import Graph
from sitemapper.model import urls
from sitemapper.model.facts import Facts, Visit
from sitemapper.model.queued_url import Kind
from sitemapper.store.run import Run

TEMPORARY_REDIRECTS = (302, 303, 307)
MAX_SAMPLED = 3
MAX_PAGES = 2  # the holding page, and a status page that it links to
MAX_COPIES = 500  # a static sitemap or a menu leads to it under many URLs
MAX_BLANK_BYTES = 8
_INDEX_FILE = re.compile(r"(?:index|default)\.\w+$", re.IGNORECASE)


def sample_to_ask(run: Run, graph: Graph, earlier: Sequence[str]) -> list[str]:
    """Where no earlier page has been read as itself, a few of them. `is_holding_page` judges their answers."""
    if not (hops := run.start_hops()) or not _has_few_pages(run, graph):
        return []
    start = {_address(hop.url) for hop in hops}
    others = [url for url in earlier if _address(url) not in start and url in run.scope]
    for node in filter(None, map(graph.get, others)):
        if (last := node.hops()[-1]).outcome == "ok":
            facts = run.visits.require(last.url, last.kind).facts
            # The pages of a small site may share a title, so one that a link leads to must be the very same.
            if not (_answers_like(facts, hops) if last.depth is None else facts.digest == hops[-1].facts.digest):
                return []
    return others[-MAX_SAMPLED:]


def is_holding_page(run: Run, graph: Callable[[], Graph]) -> bool:
    """A diff's crawl has asked for the earlier pages as pages."""
    if not (hops := run.start_hops()) or hops[-1].facts.empty_shell:
        return False
    visits = run.visits.of_kind(Kind.PAGE if run.options.asked_old_paths else Kind.RECHECK)
    start = {hop.url for hop in hops}
    are_alike = {_answers_like(visit.facts, hops) for visit in islice(visits, MAX_COPIES) if visit.url not in start}
    return are_alike == {True} and _has_few_pages(run, graph())


def _has_few_pages(run: Run, graph: Graph) -> bool:
    """Going by their titles."""
    pages = list(islice((node for node in graph.nodes if node.outcome == "ok" and node.is_html), MAX_COPIES + 1))
    titles = {run.visits.require(node.url, node.kind).facts.title for node in pages}
    return len(pages) <= MAX_COPIES and len(titles) <= MAX_PAGES


def _answers_like(facts: Facts, start_hops: Sequence[Visit]) -> bool:
    if facts.outcome != "ok":
        leads_there = _address(facts.redirect_to or "") in {_address(hop.url) for hop in start_hops}
        return facts.status in TEMPORARY_REDIRECTS and leads_there
    start = start_hops[-1].facts
    is_blank = (
        start.size is not None and start.size <= MAX_BLANK_BYTES
    )  # a crashed script's white page, while the others work
    return is_blank or facts.digest == start.digest or (start.title is not None and facts.title == start.title)


def _address(url: str) -> str:
    return _INDEX_FILE.sub("", urls.without_query(url))
