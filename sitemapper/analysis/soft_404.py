"""Pages that answer 200 with what the site says of a URL that cannot exist, or that say they were not found."""

import re
from collections.abc import Iterator

from sitemapper.analysis.graph import Node
from sitemapper.analysis.result import CrawlResult
from sitemapper.model import urls
from sitemapper.model.queued_url import Kind

_MEANT = re.compile(r"/404(?:\.html?|/)?$|[?&](?:s|q|search)=")  # the error page itself, or a search


def find_soft_404s(result: CrawlResult) -> Iterator[tuple[Node, str]]:
    known = dict(_like_the_probes(result))
    yield from known.items()
    for url in result.run.visits_saying_not_found():
        node = result.graph.get(url)
        is_reached = node and node.is_html and node.depth != 0 and (node.inlinks or node.listed)
        if node and is_reached and node not in known and not _MEANT.search(url):
            yield node, "answers 200, but says that the page was not found"


def _like_the_probes(result: CrawlResult) -> Iterator[tuple[Node, str]]:
    run, graph = result.run, result.graph
    start = graph.get(run.start)
    start_hops = start.hops() if start else []
    probes = list(run.visits.of_kind(Kind.PROBE))
    answers = [probe for probe in probes if probe.facts.outcome == "ok"]
    if any(graph.get(answer.url) in start_hops for answer in answers):
        home = start_hops[-1]
        for node in graph.nodes:
            sent_home = node.redirect and node.hops()[-1] is home and node not in start_hops
            if sent_home and urls.lookalike_key(node.url) not in {urls.lookalike_key(hop.url) for hop in start_hops}:
                yield node, "redirects to the start page, as URLs that do not exist do"
        return
    samples = [set(answer.facts.phrases) for answer in answers if answer.facts.phrases]
    if not samples:
        return
    # The message is what all error pages share. A real page lacks it, however alike its template is.
    message = set.intersection(*samples)
    leeway = 2 * max(len(sample - message) for sample in samples)
    for node in graph.nodes if message else ():
        if node.kind == Kind.PAGE and node.outcome == "ok" and node not in start_hops:
            visit = run.visits.get(node.url)
            phrases = set(visit.facts.phrases or ()) if visit else set()
            if phrases >= message and len(phrases - message) <= leeway:
                yield node, "answers 200 with the page for URLs that do not exist"
