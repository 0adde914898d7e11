"""From a diff to the redirects that it calls for."""

from sitemapper.migration.compared_crawl import UrlState
from sitemapper.migration.comparison import Diff
from sitemapper.migration.redirects import PERMANENT, TEMPORARY, Redirect, RedirectPlan, UnmatchedUrl
from sitemapper.model import urls


def plan_redirects(diff: Diff) -> RedirectPlan:
    """Redirects that already work are kept, so that the file can replace the one written before."""
    old, new = diff.old, diff.new

    def importance(was: UrlState) -> tuple[float, int, str]:
        return -diff.clicks.get(old.address(was.url), 0), -(was.link_score or 0), was.url

    decided = [_decide(diff, was) for was in sorted([*diff.lost, *diff.redirected, *diff.listed], key=importance)]
    decided = _without_loops(decided, {urls.authority(side.home) for side in (old, new)})
    answering = [*new.working_pages(), *new.aliases.values()]
    known = [side.address(node.url) for side in (old, new) for node in side.result.graph.nodes]
    # What the new crawl did not request, or took as an asset, may well work.
    maybe_working = [
        new.address(node.url)
        for node in new.result.graph.nodes
        if node.outcome in (None, "skipped", "ok") and new.at(node.url) is None
    ]
    maybe_working += [new.address(now.url) for now in new.pages.values() if now.outcome == "skipped"]
    return RedirectPlan(
        (each for each in decided if isinstance(each, Redirect)),
        working=[*(new.address(now.url) for now in answering), *maybe_working],
        others=[*known, *(old.address(was.url) for was in old.aliases.values())],
        unmatched=(each for each in decided if isinstance(each, UnmatchedUrl)),
    )


def _without_loops(decided: list[Redirect | UnmatchedUrl], hosts: set[str]) -> list[Redirect | UnmatchedUrl]:
    """The rules may be served from either site's host, so a target on one can be an old URL again."""
    sources = {each.source for each in decided}

    def leads_back(target: str) -> bool:
        is_ours = target.startswith(urls.WEB_SCHEMES) and urls.authority(target) in hosts
        return is_ours and urls.local_part(target) in sources

    return [
        UnmatchedUrl(each.source, "it would make a loop or a chain", each.target)
        if isinstance(each, Redirect) and leads_back(each.target)
        else each
        for each in decided
    ]


def _decide(diff: Diff, was: UrlState) -> Redirect | UnmatchedUrl:
    source = diff.new.address(diff.old.address(was.url))
    status = TEMPORARY if was.is_temporary else PERMANENT
    now = diff.new.find(diff.old.key(was.url))
    if now and now.outcome == "redirect" and now.works is None:  # to a place that was not read
        return Redirect(source, diff.new.address(now.final), TEMPORARY if now.is_temporary else PERMANENT)
    if diff.old.leaves_the_site(was):
        return Redirect(source, was.final, status)
    match = diff.destinations.of(was)
    if match is None:
        return UnmatchedUrl(source, "no page like it was found")
    if match.confidence == "low" and now and not now.is_temporary and (arrival := diff.destinations.arrival(was)):
        return Redirect(source, diff.new.address(arrival.url), status)  # a guess does not undo a working redirect
    target = diff.new.address(match.url)
    if match.confidence == "low":
        return UnmatchedUrl(source, "low confidence", target)
    return Redirect(source, target, status)
