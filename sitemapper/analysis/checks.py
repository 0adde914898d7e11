"""Applying the rules of `check` to a map."""

from collections.abc import Iterator
from functools import lru_cache
from urllib.parse import unquote

from sitemapper import urls
from sitemapper.analysis.findings import Finding, Findings
from sitemapper.analysis.graph import Node, record_order
from sitemapper.analysis.indexing import check_canonical, check_sitemaps, find_duplicates
from sitemapper.analysis.site_map import SiteMap
from sitemapper.analysis.soft_404 import find_soft_404s
from sitemapper.analysis.start import describe
from sitemapper.items import Visit
from sitemapper.store.queue import Kind

_TURNED_AWAY = (401, 403, 429, 999)

Fault = tuple[str, str, str]  # the rule, its target and the detail


def find_faults(site_map: SiteMap, most_sources: int | None = None) -> list[Finding]:
    return _Checker(site_map, Findings(most_sources)).run()


class _Checker:
    def __init__(self, site_map: SiteMap, findings: Findings) -> None:
        self._map, self._graph, self._run, self._findings = site_map, site_map.graph, site_map.run, findings
        # What is wrong with a page itself, to be reported with the pages that link to it.
        self._page_faults = {node: ("duplicate-content", detail) for node, detail in find_duplicates(site_map)}
        self._page_faults |= {node: ("soft-404", detail) for node, detail in find_soft_404s(site_map)}
        self._faults = lru_cache(maxsize=8192)(lambda node, is_asset: tuple(self._find_faults(node, is_asset)))
        self._anchors = lru_cache(maxsize=1024)(self._read_anchors)

    def run(self) -> list[Finding]:
        for node, (rule, detail) in self._page_faults.items():
            self._findings.add(rule, node.url, detail)
        for node in sorted(self._graph.nodes(), key=record_order):
            if node.outcome in ("ok", "failed") and (visit := self._run.visits.get(node.url, node.kind)):
                self._check_page(visit)
        check_sitemaps(self._map, self._findings)
        return self._findings.worst_first()

    def _check_page(self, page: Visit) -> None:
        add = self._findings.add
        for url in page.links + page.external_links:
            self._check_reference(page, url, is_asset=False)
        for url in page.assets():
            if "assets" in self._run.plan.check:
                self._check_reference(page, url, is_asset=True)
            if url.startswith("http:") and page.url.startswith("https:"):
                add("mixed-content", url, "loaded over http by an https page", page.url)
        for href in page.invalid_links:
            add("invalid-link", href, "not a valid URL", page.url)
        for url, fragments in page.fragments.items():
            self._check_fragments(page, url, fragments)
        if page.canonical and page.kind == "page":
            check_canonical(self._map, page, self._findings)

    def _check_reference(self, page: Visit, url: str, *, is_asset: bool) -> None:
        node = self._graph.get(url)
        if node and node.url != page.url and (node.outcome != "ok" or node in self._page_faults):
            for fault in self._faults(node, is_asset):
                self._findings.add(*fault, page.url, page.texts.get(url, ""))

    def _find_faults(self, node: Node, is_asset: bool) -> Iterator[Fault]:
        hops = node.hops()
        last = hops[-1]
        if self._map.never_ends(node):
            yield ("redirect-loop", node.url, "redirects without end: " + " -> ".join(hop.url for hop in hops[:5]))
            return
        redirects = [hop for hop in hops if hop.outcome == "redirect"]
        if redirects and not is_asset and node.url in self._run.scope:
            detail = f"redirects to {self._visit(redirects[-1]).redirect_to}"
            yield "link-to-redirect", node.url, detail
            if len(redirects) > 1:
                yield "redirect-chain", node.url, f"{detail} in {len(redirects)} hops"
        if last.is_broken:
            visit, ours = self._visit(last), last.url in self._run.scope
            if not ours and visit.status in _TURNED_AWAY:
                rule = "unverified"
            else:
                rule = "broken-asset" if is_asset else "broken-link" if ours else "broken-external"
            yield rule, last.url, describe(visit)
        for hop in () if is_asset else hops:
            if hop in self._page_faults:
                rule, detail = self._page_faults[hop]
                yield rule, hop.url, detail

    def _check_fragments(self, page: Visit, url: str, fragments: dict[str, str]) -> None:
        node = self._graph.get(url)
        if not node or not (found := self._anchors(node)):
            return
        target, anchors = found
        for written, text in fragments.items():
            fragment = written.partition(":~:")[0]  # what follows is text to highlight
            if fragment in anchors or unquote(fragment) in anchors:
                continue
            if unquote(fragment).lower() not in ("", "top") and not fragment.startswith(("!", *urls.ROUTE_MARKS)):
                self._findings.add("broken-fragment", f"{target}#{fragment}", "no element has that id", page.url, text)

    def _read_anchors(self, node: Node) -> tuple[str, frozenset[str]] | None:
        """Of the page where a link's fragment ends up, if it gets to one."""
        *redirects, last = node.hops()
        if last.outcome != "ok" or last.kind != Kind.PAGE:
            return None
        if any(hop.reason or self._visit(hop).redirect_fragment for hop in redirects):
            return None  # only a plain HTTP redirect carries the fragment along
        anchors = self._visit(last).anchors
        return None if anchors is None else (last.url, frozenset(anchors))

    def _visit(self, node: Node) -> Visit:
        visit = self._run.visits.get(node.url, node.kind)
        assert visit
        return visit
