"""The user's own rules, from `[custom.NAME]` tables. They read the kept pages."""

import re
from collections.abc import Iterator, Mapping
from functools import partial

from sitemapper.analysis.page import Page
from sitemapper.analysis.portable import matches_path
from sitemapper.analysis.result import CrawlResult
from sitemapper.audit.grouping import KIND_OF_WORK
from sitemapper.audit.registry import BLEMISH, DEGRADED, ERROR, KEPT_PAGES, AuditRule, Fault, Subject
from sitemapper.audit.site import AuditedSite
from sitemapper.model.text import shorten
from sitemapper.options.config import CustomRule
from sitemapper.store.run import Run

_REASONS = {
    "require": "Nothing on the page matches `{}`.",
    "forbid": "Something on the page matches `{}`.",
    "require_text": "The main content lacks `{}`.",
    "forbid_text": "The main content has `{}`.",
}
CONTEXT = 40  # characters on each side of forbidden text


def custom_rules(tables: Mapping[str, CustomRule]) -> dict[str, AuditRule]:
    selectors = tuple((table.pattern, table.pattern) for table in tables.values() if not table.test.endswith("_text"))
    return {
        name: AuditRule(
            name,
            table.severity,
            Subject.DOCUMENT,
            partial(_find, table, selectors),
            reason=_REASONS[table.test].format(table.pattern),
            fix=table.fix or f"{'Add' if table.test.startswith('require') else 'Remove'} what matches {table.pattern}",
            source="",
            needs=KEPT_PAGES,
            in_check=True,
            thresholds={},
            title=re.sub("[-_]", " ", name).capitalize(),
            cost=DEGRADED if table.severity == ERROR else BLEMISH,
            group_by=KIND_OF_WORK,
        )
        for name, table in tables.items()
    }


def without_pages(tables: Mapping[str, CustomRule], result: CrawlResult) -> list[str]:
    """The rules whose `only` matches no page, so that they could never fail."""
    pages = [node.url for node in result.graph.nodes if node.is_html] if tables else []
    return [name for name, rule in tables.items() if rule.only and not any(_is_for(rule, result.run, u) for u in pages)]


def _is_for(rule: CustomRule, run: Run, url: str) -> bool:
    return not rule.only or any(matches_path(run, re.compile(only), url) for only in rule.only)


def _find(rule: CustomRule, selectors: tuple[tuple[str, str], ...], site: AuditedSite, page: Page) -> Iterator[Fault]:
    """`selectors` are those of all the rules, so that the page is parsed once for them."""
    if not (page.node.is_html and _is_for(rule, site.run, page.url) and (kept := site.kept(page.url))):
        return
    if rule.test.endswith("_text"):
        text, found = kept.main_text, None
        if match := re.search(rule.pattern, text, re.MULTILINE):
            found = text[max(match.start() - CONTEXT, 0) : match.end() + CONTEXT]
    else:
        found = next(iter(kept.select(selectors)[rule.pattern]), None)
    if rule.test.startswith("require") and found is None:
        yield Fault(page.url, f"lacks {rule.pattern}")
    elif rule.test.startswith("forbid") and found is not None:
        shown = shorten(" ".join(found.split()), 120)
        yield Fault(page.url, f'has {rule.pattern}: "{shown}"' if shown else f"has {rule.pattern}")
