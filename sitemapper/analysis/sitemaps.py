"""The sitemaps that a crawl could not read."""

from collections.abc import Iterator

from sitemapper.model.facts import Visit
from sitemapper.model.queued_url import Kind
from sitemapper.store.run import Run


def unread_sitemaps(run: Run) -> Iterator[tuple[str, str]]:
    """Each with what happened to it."""
    named: set[str] = set()
    failed: list[Visit] = []
    for kind in (Kind.ROBOTS, Kind.SITEMAP):
        for visit in run.visits.of_kind(kind):
            named.update(visit.facts.sitemaps)
            is_for_sitemaps = kind == Kind.SITEMAP or run.options.sitemaps == "auto"
            if visit.facts.outcome not in ("ok", "redirect") and (is_for_sitemaps or visit.facts.is_transient):
                failed.append(visit)
    for visit in failed:
        facts = visit.facts
        is_forbidden = facts.reason == "robots" and not facts.robots_failed
        # A /sitemap.xml that was only guessed may well not exist.
        was_asked_for = visit.url in named or run.options.sitemaps != "auto" or visit.kind == Kind.ROBOTS
        is_down = facts.is_transient and (facts.status != 403 or facts.is_challenge)  # which is how some hosts say 404
        if facts.outcome == "failed" or is_down or (was_asked_for and not is_forbidden):
            yield visit.url, f"could not be read{' whole' * bool(facts.listed)} ({facts.describe()})"
    for entry in run.queue.entries(kind=Kind.SITEMAP):
        if entry.state.is_refusal:
            yield entry.url, "was not read: its indexes or redirects go too deep, or its URL is too long"


def sitemaps_left_out(run: Run) -> Iterator[tuple[str, str]]:
    """Those that the scope or robots.txt kept from being read, each with which."""
    reads_robots = run.options.sitemaps == "auto" and not run.options.is_listing
    for kind in (Kind.ROBOTS, Kind.SITEMAP) if reads_robots else (Kind.SITEMAP,):
        for visit in run.visits.of_kind(kind):
            facts = visit.facts
            for url in [*facts.sitemaps, *filter(None, [facts.redirect_to])]:
                if url not in run.scope:
                    yield url, "is out of scope and was not read; hosts can add it"
            if facts.reason == "robots" and not facts.robots_failed and not visit.url.endswith("/sitemap.xml"):
                yield visit.url, "was not read, since robots.txt forbids it"
