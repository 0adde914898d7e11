"""The main content of a crawl's pages. A crawl that did not read it never loads the code that compares it."""

from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING

from sitemapper.analysis.graph import Graph, Node, in_record_order
from sitemapper.model.main_text import MainText
from sitemapper.store.run import Run

if TYPE_CHECKING:
    from sitemapper.analysis.near_duplicates import Fingerprint


def read_fingerprints(run: Run, graph: Graph) -> dict[str, "Fingerprint"]:
    if "content" not in run.options.check:
        return {}
    from sitemapper.analysis.near_duplicates import fingerprint_of
    from sitemapper.extract.content.template import Template, sample_of

    pages = in_record_order(node for node in graph.nodes if node.is_html)
    # A page with many canonicalised copies must not make its own text look like the template.
    template = Template(text for _, text in _texts(run, sample_of([page for page in pages if not page.original])))
    return {url: fingerprint_of(text, template) for url, text in _texts(run, pages)}


def near_duplicates_among(fingerprints: Mapping[str, "Fingerprint"], least: float = 0.9) -> dict[str, str]:
    """For each URL whose text is like an earlier one's, the first such."""
    if not fingerprints:
        return {}
    from sitemapper.analysis.near_duplicates import find_near_duplicates

    found = list(fingerprints)
    return {found[copy]: found[first] for copy, first in find_near_duplicates([*fingerprints.values()], least).items()}


def _texts(run: Run, pages: Iterable[Node]) -> Iterator[tuple[str, MainText]]:
    for page in pages:
        if (visit := run.visits.get(page.url)) and visit.facts.content and visit.facts.content.text:
            yield page.url, visit.facts.content.text
