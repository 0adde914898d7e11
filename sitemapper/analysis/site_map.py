"""The finished records of a crawl."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from sitemapper.analysis.graph import Graph, Node, record_order
from sitemapper.analysis.page import Page
from sitemapper.analysis.standing import Standing
from sitemapper.analysis.texts import near_duplicates_among, read_fingerprints
from sitemapper.analysis.totals import Totals
from sitemapper.entries import Entry, Kind, State
from sitemapper.facts import PUBLIC_ROLES, Facts, Targets, Visit
from sitemapper.items import PageItem
from sitemapper.store.run import Run

if TYPE_CHECKING:
    from sitemapper.analysis.near_duplicates import Fingerprint

LINK_FIELDS = ("source", "target", "href", "text", "rel", "region", "role", "status")


def records_of(run: Run) -> Iterator[PageItem]:
    return SiteMap(run).records()


class SiteMap:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.graph = Graph(run)

    def records(self, *, skipped: bool = False) -> Iterator[PageItem]:
        """By depth, then URL."""
        return (page.record for page in self.pages(skipped=skipped) if not page.visit.dropped)

    def pages(self, *, skipped: bool = False) -> Iterator[Page]:
        """The records with their evidence, those that a pipeline dropped included."""
        for node in self._nodes_in_order(skipped):
            is_wanted = node.outcome not in (None, "skipped") or (skipped and node.url in self.run.scope)
            if is_wanted and (page := self._page(node)):
                yield page

    def page(self, url: str) -> Page | None:
        """By any of its spellings. None for a URL that the crawl did not mean to request."""
        return self._page(self.graph.get(url) or Node(url))

    def links_of(self, url: str) -> Iterator[dict[str, Any]]:
        """A record's rows of the view `links`, with each target's status."""
        return (dict(zip(LINK_FIELDS, row, strict=True)) for row in self.link_rows(url))

    def link_rows(self, url: str) -> list[tuple[Any, ...]]:
        """The same, as values in the order of LINK_FIELDS."""
        get, rows = self.graph.get, []
        for r in self.run.visits.references(node.url, node.kind) if (node := get(url)) else ():
            if r.role in PUBLIC_ROLES:
                target = get(r.target)
                spelled = target.url if target and r.role == "link" else r.target
                status = target.status if target else None
                rows.append((url, spelled, r.href or None, r.text, r.rel or None, r.region or None, r.role, status))
        return rows

    def never_ends(self, node: Node) -> bool:
        """Whether its redirects loop, or were given up as a trap."""
        *redirects, last = node.hops()
        entry = self.run.queue.get_record(last.url) if redirects and last.outcome is None else None
        return last.redirect is not None or (entry is not None and entry.state == State.TRAP)

    @cached_property
    def totals(self) -> Totals:
        outcomes = Counter(node.outcome for node in self.graph.nodes)
        skipped = Counter(node.reason or "" for node in self.graph.nodes if node.outcome == "skipped")
        complete = not any(self.run.visits.pages_whose_rule_failed())
        for entry, count in self.run.queue.tally_unrequested():
            reason = self._why_unrequested(entry)
            complete &= reason not in ("max_pages", "unfinished")
            skipped[reason] += count
        ordered = {name: outcomes[name] for name in ("ok", "redirect", "http_error", "failed") if outcomes[name]}
        return Totals(ordered, dict(sorted((+skipped).items())), complete)

    @cached_property
    def standing(self) -> Standing:
        return Standing(self.graph, self.run.start)

    @cached_property
    def fingerprints(self) -> dict[str, "Fingerprint"]:
        """Of each page's main content, by URL, in record order. Empty unless the crawl read the content."""
        return read_fingerprints(self.run, self.graph)

    @cached_property
    def _text_facts(self) -> tuple[dict[str, int], dict[str, str]]:
        """Word counts and near-duplicates. The fingerprints, at 1 kB a page, are not kept for them."""
        fingerprints = read_fingerprints(self.run, self.graph)
        return {url: each.words for url, each in fingerprints.items()}, near_duplicates_among(fingerprints)

    def _nodes_in_order(self, unrequested: bool) -> Iterator[Node]:
        nodes = self.graph.nodes
        if not unrequested:
            yield from sorted((node for node in nodes if node.outcome), key=record_order)
            return
        yield from sorted((node for node in nodes if node.depth is not None), key=record_order)
        previous = None
        for entry in self.run.queue.entries():  # streamed, since a sitemap can list far more URLs than were visited
            if not entry.kind.is_support and entry.url != previous:
                node, previous = self.graph.get(entry.url) or Node(entry.url), entry.url
                if node.depth is None and node.url == entry.url:
                    yield node

    def _page(self, node: Node) -> Page | None:
        if node.outcome:
            visit, listed = self.run.visits.read(node.url, node.kind, node.reading, node.elapsed_ms), node.listed
        else:
            if not (entry := self.run.queue.get_record(node.url)):
                return None
            facts = Facts("skipped", reason=self._why_unrequested(entry))
            visit, listed = Visit(entry.url, entry.kind, facts, Targets()), entry.listed
        return Page(partial(self._record, node, visit, listed), visit, node, self.run.visits)

    def _record(self, node: Node, visit: Visit, listed: bool) -> PageItem:
        graph, facts, targets = self.graph, visit.facts, visit.targets
        links = list(dict.fromkeys(map(self._spelled, targets.links))) if graph.merged_into else targets.links
        record = PageItem(
            url=node.url,
            kind=visit.kind.label,
            status=facts.status,
            outcome=facts.outcome,
            reason=node.reason or facts.reason,
            content_type=facts.content_type,
            title=facts.title,
            depth=node.depth,
            parent=node.parent.url if node.parent else None,
            inlinks=node.inlinks,
            references=node.references,
            links=links,
            external_links=targets.external_links,
            invalid_links=targets.invalid_links,
            stylesheets=targets.stylesheets,
            scripts=targets.scripts,
            media=targets.media,
            redirect_to=facts.redirect_to and self._spelled(facts.redirect_to),
            aliases=graph.aliases.get(node.url, []),
            duplicate_of=graph.first_copy.get(node.url) if facts.is_html else None,
            canonical=facts.canonical and self._spelled(facts.canonical),
            noindex=facts.noindex,
            in_sitemap=listed,
            last_modified=facts.last_modified,
            size=facts.size,
            elapsed_ms=visit.elapsed_ms,
            rendered=facts.rendered,
            extracted=facts.extracted,
        )
        if outline := facts.outline:
            record.description, record.h1, record.lang = outline.description, outline.h1, outline.lang
        record.indexability = _indexability(record)
        if record.kind == "page":
            record.up, record.link_score = self.standing.up(node), self.standing.link_score(node)
        words, originals = self._text_facts
        record.word_count, record.near_duplicate_of = words.get(node.url), originals.get(node.url)
        return record

    def _spelled(self, url: str) -> str:
        return self.graph.merged_into.get(url, url)

    def _why_unrequested(self, entry: Entry) -> str:
        plan = self.run.plan
        if entry.state.is_refusal:
            return entry.state.name.lower()
        if entry.state == State.DEFERRED and entry.kind == Kind.PAGE:
            if plan.max_depth is not None and entry.level > plan.max_depth:
                return "max_depth"
            if self._pages_are_spent:
                return "max_pages"
        return "unfinished"

    @cached_property
    def _pages_are_spent(self) -> bool:
        limit = self.run.plan.max_pages
        return limit is not None and self.run.visits.count_requested_pages() >= limit


def _indexability(record: PageItem) -> str | None:
    if record.kind != "page":
        return None
    if record.outcome == "skipped":
        return "robots" if record.reason == "robots" else None
    if record.outcome != "ok":
        return "redirect" if record.outcome == "redirect" else "error"
    if record.noindex:
        return "noindex"
    return "indexable" if record.canonical in (None, record.url) else "canonicalised"
