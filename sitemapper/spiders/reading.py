"""From Scrapy's response to a reading: the adapter over `read_page`."""

import logging
from functools import partial

from msgspec import structs
from scrapy.http import Response

from sitemapper.extract.headers import Headers
from sitemapper.extract.kept import read_kept
from sitemapper.extract.page import needs_the_body, read_again, read_page, redirect
from sitemapper.frontier.context import CrawlContext
from sitemapper.middlewares.download.meta import EARLIER, QUEUED_URL, RENDERING
from sitemapper.middlewares.download.pages import fault_of, headers_of
from sitemapper.model.facts import Facts, Reading
from sitemapper.model.parse_options import ParseOptions
from sitemapper.spiders.second_core import SecondCore
from sitemapper.store.crawl_file import EarlierPage

logger = logging.getLogger(__name__)

_NOT_UPDATED = ("content-", "set-cookie", "date")  # by a 304; the date would only make each crawl's headers differ


class ResponseReader:
    def __init__(self, context: CrawlContext, agent: str, second_core: SecondCore) -> None:
        self._context, self._run, self._agent, self._second_core = context, context.file.run, agent, second_core

    async def read(self, response: Response) -> Reading | None:
        """None for a 304 that leaves too little to go by."""
        entry, headers, run = response.meta[QUEUED_URL], headers_of(response), self._run
        details = {"in_scope": entry.url in run.scope, "is_start": entry.is_start, "agent": self._agent}
        parse_options = run.options.parse_options(entry.kind, **details)
        if self._context.sends_pages:
            parse_options = structs.replace(parse_options, keep=True)
        if response.status == 304 and (earlier := response.meta.get(EARLIER)):
            return await self._read_unchanged(earlier, headers, parse_options)
        rendering = response.meta.get(RENDERING)
        job = partial(read_page, entry.url, response.status, headers, response.body, parse_options)
        try:
            if rendering and rendering.document:
                reading = job(fault=fault_of(response), rendered=rendering.document)
            else:
                reading = await self._second_core.read(len(response.body), partial(job, fault=fault_of(response)))
        except Exception as error:  # a fault in a parser may cost one page its links, but not its record
            logger.warning("Could not read %s: %r", entry.url, error, exc_info=logger.isEnabledFor(logging.DEBUG))
            return Reading(Facts("failed", response.status, "decode", "it could not be parsed"))
        if rendering and rendering.navigated_to:
            return _navigated(reading.facts, rendering.navigated_to)
        reading.facts.render_problem = rendering and rendering.problem
        return reading

    async def _read_unchanged(self, earlier: EarlierPage, headers: Headers, options: ParseOptions) -> Reading | None:
        run, visit = earlier.run, earlier.visit
        has_facts = earlier.has_facts and not needs_the_body(visit.facts, headers)
        if page := earlier.is_kept and (options.keep or not has_facts) and run.pages.get(visit.url):
            page.headers |= {name: values for name, values in headers.items() if not name.startswith(_NOT_UPDATED)}
        if has_facts:
            reading = read_again(
                visit.url, Reading(visit.facts, run.visits.references(visit.url, visit.kind)), headers, options
            )
            reading.kept = page or None
        elif page:
            job = partial(read_kept, visit.url, visit.facts.status or 200, page, options)
            reading = await self._second_core.read(visit.facts.size or 0, job)
            reading.facts.sets_cookie = "set-cookie" in headers
        else:
            return None
        return reading


def _navigated(plain: Facts, target: str) -> Reading:
    """No visitor sees the page, so only what its headers said remains."""
    facts = Facts("redirect", plain.status, content_type=plain.content_type, size=plain.size, rendered=True)
    facts.last_modified, facts.noindex, facts.sets_cookie = plain.last_modified, plain.noindex, plain.sets_cookie
    redirect(facts, target, "script")
    return Reading(facts)
