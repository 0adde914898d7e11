"""Asking again for pages that had worked, and waiting or logging in where they no longer do."""

import asyncio
import logging
import sys
from itertools import islice
from time import monotonic
from typing import NamedTuple

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from sitemapper.frontier.context import CrawlContext
from sitemapper.frontier.hosts.in_flight import Cancelled
from sitemapper.middlewares.download.body import BODY, BodyLimit
from sitemapper.middlewares.download.failures import facts_of_failure, is_transient
from sitemapper.middlewares.download.meta import IS_PROBE, OWN_COOKIES
from sitemapper.middlewares.download.redirects import follow, location
from sitemapper.middlewares.probe.history import OriginHistory, Snapshot
from sitemapper.middlewares.probe.likeness import fingerprint_of, is_unlike
from sitemapper.middlewares.session.login import NoAnswer, SessionError
from sitemapper.middlewares.session.middleware import SessionMiddleware
from sitemapper.middlewares.session.state import SessionState, is_login_url, logged_in_pages
from sitemapper.model import urls
from sitemapper.model.facts import HTML_TYPES, Visit

logger = logging.getLogger(__name__)

_FIRST_WAIT, MAX_WAIT = 0.5, 10.0
MAX_HOPS = 5
MAX_LINKS_TRIED = 50


class Problem(NamedTuple):
    """How a page that had worked now answers."""

    page: Snapshot
    description: str
    may_be_logged_out: bool = False


class Prober:
    """For one origin. `held` has the answers that wait for a probe, though they are no failures."""

    def __init__(self, crawler: Crawler, context: CrawlContext, origin: str, session: SessionMiddleware | None) -> None:
        self._crawler, self._context, self._origin, self._session = crawler, context, origin, session
        self.health, self.history = context.hosts.health[origin], OriginHistory()
        self.held: list[Snapshot] = []
        self._is_named = context.scope.names(f"{origin}/")
        earlier = None if context.options.force else context.file.earlier  # the user says that the site has changed
        self._runs = list(filter(None, (context.file.run, earlier)))
        self._learned: dict[str, int | None] = {}  # the fingerprints of stored pages that a probe found unchanged
        if session and self._is_named:
            for url, state in logged_in_pages(context.file.run, origin, session.login_page):
                self.history.add_good_page(Snapshot(url, session_state=state))

    def good_pages(self, held: list[Snapshot]) -> list[Snapshot]:
        """More than one, since a page may have changed for good. With nothing held, they test failures."""
        if self.health.is_banned or not self._is_named:
            return []
        if held and (pages := self.history.good_pages(held)):
            return pages
        if not held:
            stored = next(filter(None, (run.visits.working_page(self._origin) for run in self._runs)), None)
            return [Snapshot(url) for url in dict.fromkeys((stored, self.health.working_page)) if url]
        return self._stored_pages(held)

    async def probe(self) -> None:
        """Decide on all that is held. Raises Cancelled where the crawl cannot go on."""
        self.health.is_under_check = True
        began, held = monotonic(), self.held.copy()
        pages = self.good_pages(held) or self.good_pages([])
        if not pages and self.health.asks_for_a_long_pause:
            self.health.is_banned = True
        if problem := await self._ask_each(pages, held):
            await self._recover(problem, pages, held)
        elif self._session and self._may_all_be_public(held, self._session.login_page):
            is_new = await self._session.log_in_to_be_sure()
            self._withdraw({each.fingerprint for each in held if is_new})
        self.health.clear(began, was_down=problem is not None)

    def _stored_pages(self, held: list[Snapshot]) -> list[Snapshot]:
        """From before a resume, from other workers, or from the last crawl: its first page and one that it links to."""
        fingerprints = {each.fingerprint for each in held} - {None}
        held_urls = {each.url for each in held}
        for run in self._runs:
            if not (first := run.visits.working_page(self._origin)):
                continue
            links = islice(run.visits.require(first).targets.links, MAX_LINKS_TRIED)
            digests = {visit.facts.digest for visit in map(run.visits.get, held_urls) if visit}
            for url in (first, *(link for link in links if link.startswith(f"{self._origin}/") and link != first)):
                visit = run.visits.get(url)
                if not (visit and _is_page(visit)) or url in held_urls or visit.facts.digest in digests:
                    continue
                is_seen = run is self._context.file.run and self.history.has_seen(url, fingerprints)
                if not is_seen and self._learned.get(url) not in fingerprints:
                    return [Snapshot(url)]
                if not is_seen:
                    return []  # as a single-page app, it has always given that answer
                break
        return []

    def _may_all_be_public(self, held: list[Snapshot], login_page: str | None) -> bool:
        """Then only a new login can tell whether the held answers are what the user is shown."""
        return not self.history.is_surely_logged_in and any(
            each.session_state == SessionState.LOCKED_OUT or (each.status < 400 and self.history.repeats(each))
            for each in held
            if not is_login_url(each.url, login_page)
        )

    async def _ask_each(self, pages: list[Snapshot], held: list[Snapshot]) -> Problem | None:
        """One page that works shows that the site is up. One that has closed shows that the session has ended."""
        problems = []
        for page in pages:
            if not (problem := await self._ask(page)):
                if not (self._session and held):
                    return None
            elif problem.may_be_logged_out or self.health.asks_for_a_long_pause:
                return problem
            else:
                problems.append(problem)
        return problems[-1] if problems and len(problems) == len(pages) else None

    async def _ask(self, page: Snapshot) -> Problem | None:
        limit = BodyLimit(self._crawler.settings.getint("DOWNLOAD_MAXSIZE") or sys.maxsize, HTML_TYPES)
        flags = dict.fromkeys((IS_PROBE, "verbatim_url", "dont_retry", "dont_cache"), True)
        request, scope = Request(page.url, meta={**flags, BODY: limit, OWN_COOKIES: []}), self._context.scope
        try:
            responses = await follow(self._crawler, request, lambda hop: hop if hop.url in scope else None, MAX_HOPS)
        except Cancelled:
            raise
        except Exception as error:
            facts = facts_of_failure(error)
            return Problem(page, facts.detail or "it gives no answer") if facts.is_transient else None
        last = responses[-1]
        if scope.normalize(last.url) == scope.normalize(page.url):
            responses = [last]  # a consent page has sent it back
        fingerprints = set(map(fingerprint_of, responses)) - {None, page.fingerprint}
        if not (problem := self._problem_with(page, responses, fingerprints)):
            self._learned[page.url] = fingerprint_of(responses[0])
            return None
        self._withdraw(fingerprints)
        return problem

    def _problem_with(self, page: Snapshot, responses: list[Response], fingerprints: set[int | None]) -> Problem | None:
        first, last, session = responses[0], responses[-1], self._session
        if is_transient(last):
            # A 403 may be a ban that passes, so it is waited out unless a login can tell.
            description = "its answers are cut off" if "dataloss" in last.flags else f"it answers {last.status}"
            return Problem(page, description, last.status == 403 and bool(session and session.login_page))
        state = session.state_of(first) if session else None
        was = SessionState.OFFERS_LOGIN if page.session_state is None else page.session_state
        has_closed = state is not None and state > was
        recent = {*self.history.fingerprints, *(each.fingerprint for each in self.held)}
        is_same = fingerprints & recent and (page.fingerprint is not None or self._has_changed(page, first))
        if not (has_closed or is_same):
            return None
        if target := location(first):
            description = f"it redirects to {urls.without_query(target)}"
        else:
            description = f"it answers {first.status}" if first.status >= 400 else "it shows one page for every URL"
        has_cookies = self._context.options.has_session
        return Problem(page, description, session is not None and (has_cookies or state == SessionState.LOCKED_OUT))

    def _has_changed(self, page: Snapshot, response: Response) -> bool:
        """For a page whose fingerprint is not known."""
        stored = [visit for run in self._runs if (visit := run.visits.get(page.url)) and _is_page(visit)]
        return response.status >= 300 or any(is_unlike(visit, response, self._context.scope) for visit in stored)

    def _withdraw(self, fingerprints: set[int | None]) -> None:
        for url in self.history.withdraw(fingerprints):
            self._context.recorder.withdraw(url)

    async def _recover(self, first_problem: Problem, pages: list[Snapshot], held: list[Snapshot]) -> None:
        options, health = self._context.options, self.health
        deadline, wait = monotonic() + options.patience, _FIRST_WAIT
        problem: Problem | None = first_problem
        may_log_in, has_warned, detail = True, False, ""
        try:
            while problem:
                if self._session and problem.may_be_logged_out and may_log_in:
                    try:
                        await self._session.renew(problem.page.url)
                    except NoAnswer as error:
                        detail = f" The login failed: {error}."
                    else:
                        may_log_in = bool(options.redis)  # another worker's login may end this one
                        detail = " A new login did not help."
                        if not (problem := await self._after_login(problem.page, pages)):
                            break
                if max(monotonic(), health.quiet_until) >= deadline:
                    raise Cancelled
                if not has_warned:
                    has_warned = True
                    why = problem.description
                    logger.warning("%s is down (%s); waiting for up to %g s", self._origin, why, options.patience)
                await asyncio.sleep(max(min(wait, deadline - monotonic()), health.quiet_until - monotonic()))
                wait, pages = min(2 * wait, MAX_WAIT), pages[::-1]
                problem = await self._ask(problem.page if held else pages[0])
        except SessionError:
            problem = None  # it has a message of its own
            raise
        finally:
            if problem:  # also where a signal or max_time came first: a map cut by an outage replaces nothing
                self._context.outcome.fail(self._failure_message(problem, detail))
        if has_warned:
            logger.warning("%s is back; repeating what failed", self._origin)

    async def _after_login(self, page: Snapshot, pages: list[Snapshot]) -> Problem | None:
        problem = await self._ask(page)
        others = [other for other in pages if other != page]
        if problem and problem.may_be_logged_out and page != self.history.best and others:
            self.history.forget_good_page(page.url)  # perhaps it is only this page that has changed
            return await self._ask_each(others, self.held)
        return problem

    def _failure_message(self, problem: Problem, detail: str) -> str:
        quiet_for = self.health.quiet_until - monotonic()
        pause = f", and asks for a pause of {quiet_for:,.0f} s" if quiet_for >= 1 else ""
        state = "is down, or the session has ended" if problem.may_be_logged_out else "is down"
        return (
            f"{self._origin} {state}: {problem.description}, even for a page that had worked{pause}.{detail} "
            "No output or earlier crawl was replaced. "
            "A longer patience waits longer; if the site has changed for good since the last crawl, add --force."
        )


def _is_page(visit: Visit) -> bool:
    return visit.facts.outcome == "ok" and visit.facts.is_html
