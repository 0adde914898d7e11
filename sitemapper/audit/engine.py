"""Applying rules to a map, in one pass over its pages."""

import sys
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from sitemapper.analysis.page import Page
from sitemapper.analysis.result import CrawlResult
from sitemapper.audit.findings import Finding, Occurrence, Source
from sitemapper.audit.registry import LOST, SEVERITIES, AuditRule, Fault, Subject
from sitemapper.audit.site import AuditedSite
from sitemapper.model.facts import ASSET_ROLES, Reference

_Found = tuple[AuditRule, Fault]


def find_faults(result: CrawlResult, rules: Sequence[AuditRule]) -> list[Finding]:
    """Worst first: by severity, then in the order of the rules, then by the number of sources."""
    by_rule = _Engine(AuditedSite(result), rules).run()
    findings: list[Finding] = []
    for rule in sorted(rules, key=lambda rule: SEVERITIES.index(rule.severity)):
        findings += sorted(by_rule.pop(rule.name, {}).values(), key=lambda found: (-len(found.sources), found.url))
    return findings


class _Engine:
    def __init__(self, site: AuditedSite, rules: Sequence[AuditRule]) -> None:
        self._site = site
        self._rules = {subject: [rule for rule in rules if rule.subject is subject] for subject in Subject}
        self._findings: dict[str, dict[str, Finding]] = defaultdict(dict)  # by rule, then URL
        self._linked: dict[str, list[_Found]] = defaultdict(list)
        # For links and for assets: the URLs that have been judged, and what is wrong with a few of them.
        self._judged: dict[bool, set[str]] = {False: set(), True: set()}
        self._faulty: dict[bool, dict[str, list[_Found]]] = {False: {}, True: {}}

    def run(self) -> dict[str, dict[str, Finding]]:
        site = self._site
        for rule in self._rules[Subject.SITE]:
            for fault in rule.find(site, **rule.thresholds):
                self._add(rule, fault, fault.source)
                if fault.linked:
                    self._linked[fault.url].append((rule, fault))
        for page in site.result.pages():
            if page.facts.outcome in ("ok", "failed"):
                self._check(page)
        return self._findings

    def _check(self, page: Page) -> None:
        self._check_targets(page, page.targets.links + page.targets.external_links, is_asset=False)
        if "assets" in self._site.run.options.check:
            self._check_targets(page, page.targets.assets(), is_asset=True)
        for rule in self._rules[Subject.DOCUMENT]:
            for fault in rule.find(self._site, page, **rule.thresholds):
                is_its_own = fault.url == page.url and not fault.references
                self._add(rule, fault, None if is_its_own else page.url, fault.references)
        for rule in self._rules[Subject.PAGE] if self._site.is_for_search(page.node) else ():
            if detail := rule.find(page, **rule.thresholds):
                self._add(rule, Fault(page.url, detail), None)

    def _check_targets(self, page: Page, found: list[str], *, is_asset: bool) -> None:
        judged, faulty = self._judged[is_asset], self._faulty[is_asset]
        for url in set(found) - judged:
            judged.add(url)
            if faults := self._faults_of(url, is_asset):
                faulty[url] = faults
        for url in found if faulty else ():
            if url in faulty and self._site.graph.get(url) is not page.node:
                references = page.references_to(url, *(ASSET_ROLES if is_asset else ("link",)))
                for rule, fault in faulty[url]:
                    if fault.only_at is None:
                        self._add(rule, fault, page.url, references)
                    elif counted := [each for each in references if fault.only_at(page.facts, each)]:
                        self._add(rule, fault, page.url, counted)

    def _faults_of(self, url: str, is_asset: bool) -> list[_Found]:
        if (node := self._site.graph.get(url)) is None:
            return self._linked.get(url, [])
        target = self._site.target(node, is_asset)
        rules = self._rules[Subject.TARGET]
        faults = [(rule, fault) for rule in rules for fault in rule.find(self._site, target, **rule.thresholds)]
        return faults + [
            found for hop in target.hops if not target.never_ends for found in self._linked.get(hop.url, ())
        ]

    def _add(self, rule: AuditRule, fault: Fault, source: str | None, references: Sequence[Reference] = ()) -> None:
        """A page's faults are added together, so its source is the finding's last."""
        occurrences = [
            Occurrence(r.href or None, r.text, r.region or None, target=r.target) for r in references if not r.ignored
        ]
        if references and not occurrences:
            return
        findings = self._findings[rule.name]
        if (finding := findings.get(fault.url)) is None:
            finding = Finding(rule.name, rule.severity, fault.url, sys.intern(fault.detail), fix=fault.fix)
            findings[fault.url] = finding
        if source is not None:
            if not finding.sources or finding.sources[-1].url != source:
                finding.sources.append(Source(source))
            finding.sources[-1].occurrences += occurrences


def without_explained(result: CrawlResult, rules: Mapping[str, AuditRule], findings: list[Finding]) -> list[Finding]:
    """Where two rules see one fault, only the one that explains it speaks, and takes over the other's dead links.

    A more severe finding stays, for the exit status, but with the edit of the one that explains it.
    """
    explainers: dict[tuple[str, str], Finding] = {}
    for finding in findings:
        if explained := rules[finding.rule].explains:
            node = result.graph.get(finding.url)
            for url in [hop.url for hop in node.hops() if hop.depth != 0 or hop is node] if node else [finding.url]:
                for name in explained:
                    explainers.setdefault((name, url), finding)
    kept = []
    for finding in findings:
        explainer, rule = explainers.get((finding.rule, finding.url)), rules[finding.rule]
        if not explainer:
            kept.append(finding)
        elif SEVERITIES.index(finding.severity) < SEVERITIES.index(explainer.severity):
            kept.append(replace(finding, fix=explainer.fix or rules[explainer.rule].fix))
        elif rule.cost == LOST:
            known = {source.url for source in explainer.sources}
            explainer.sources += [source for source in finding.sources if source.url not in known]
    return kept
