"""The part of a record that one visit gives. The rest follows from the whole crawl."""

from collections.abc import Iterator, Mapping

from sitemapper.analysis.robots import RobotsRules
from sitemapper.extract.directives import GOOGLEBOT
from sitemapper.items import PageItem
from sitemapper.model.facts import Visit
from sitemapper.store.run import Run


def record_of(visit: Visit, merged_into: Mapping[str, str], *, is_blocked: bool | None = None) -> PageItem:
    """`is_blocked` says whether robots.txt forbids it to Googlebot, where the whole crawl is known."""
    facts, targets, spelled = visit.facts, visit.targets, merged_into.get
    record = PageItem(
        url=visit.url,
        kind=visit.kind.label,
        status=facts.status,
        outcome=facts.outcome,
        reason=facts.reason,
        content_type=facts.content_type,
        title=facts.title,
        links=list(dict.fromkeys(map(spelled, targets.links, targets.links))) if merged_into else targets.links,
        external_links=targets.external_links,
        invalid_links=targets.invalid_links,
        stylesheets=targets.stylesheets,
        scripts=targets.scripts,
        media=targets.media,
        redirect_to=facts.redirect_to and spelled(facts.redirect_to, facts.redirect_to),
        canonical=facts.canonical and spelled(facts.canonical, facts.canonical),
        noindex=facts.noindex,
        last_modified=facts.last_modified,
        size=facts.size,
        elapsed_ms=visit.elapsed_ms,
        rendered=facts.rendered,
        extracted=facts.extracted,
    )
    if outline := facts.outline:
        record.description, record.h1, record.lang = outline.description, outline.h1, outline.lang
    record.indexability = _indexability(record, facts.reason == "robots" if is_blocked is None else is_blocked)
    return record


def stored_records(run: Run) -> Iterator[PageItem]:
    """Of a crawl whose computed fields were written when it ended: each page is read once, and no graph is built."""
    merged_into, robots = run.records.merged_into(), RobotsRules(run)
    aliases: dict[str, list[str]] = {}
    for alias, kept in sorted(merged_into.items()):
        aliases.setdefault(kept, []).append(alias)
    for visit, computed in run.records.read():
        record = record_of(visit, merged_into, is_blocked=robots.forbids(visit.url, GOOGLEBOT))
        record.aliases = aliases.get(record.url, [])
        record.traffic = run.traffic.figures([record.url, *record.aliases]) if run.traffic.rows else None
        for name, value in computed:
            setattr(record, name, value)
        yield record


def _indexability(record: PageItem, is_blocked: bool) -> str | None:
    if record.kind != "page":
        return None
    if record.outcome == "skipped":
        return "robots" if is_blocked and record.reason == "robots" else None
    if record.outcome != "ok":
        return "redirect" if record.outcome == "redirect" else "error"
    if is_blocked:
        return "robots"
    if record.noindex:
        return "noindex"
    return "indexable" if record.canonical in (None, record.url) else "canonicalised"
