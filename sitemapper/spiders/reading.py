"""From Scrapy's response to a reading: the adapter over `read_page`."""

import logging
from functools import partial

from scrapy.http import Response

from sitemapper.extract.page import read_again, read_page, redirect
from sitemapper.middlewares.download.meta import EARLIER, QUEUED_URL, RENDERING
from sitemapper.middlewares.download.pages import fault_of, headers_of
from sitemapper.model.facts import Facts, Reading
from sitemapper.model.parse_options import ParseOptions
from sitemapper.model.queued_url import QueuedUrl
from sitemapper.spiders.second_core import SecondCore
from sitemapper.store.crawl_file import CrawlFile

logger = logging.getLogger(__name__)


class ResponseReader:
    def __init__(self, file: CrawlFile, agent: str, second_core: SecondCore) -> None:
        self._file, self._agent, self._second_core = file, agent, second_core

    def parse_options(self, entry: QueuedUrl) -> ParseOptions:
        run = self._file.run
        return run.options.parse_options(
            entry.kind, in_scope=entry.url in run.scope, is_start=entry.is_start, agent=self._agent
        )

    async def read(self, response: Response) -> Reading:
        entry, headers = response.meta[QUEUED_URL], headers_of(response)
        parse_options = self.parse_options(entry)
        if response.status == 304 and (earlier := response.meta.get(EARLIER)):
            return read_again(entry.url, self._file.earlier_reading(earlier), headers, parse_options)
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


def _navigated(plain: Facts, target: str) -> Reading:
    """No visitor sees the page, so only what its headers said remains."""
    facts = Facts("redirect", plain.status, content_type=plain.content_type, size=plain.size, rendered=True)
    facts.last_modified, facts.noindex, facts.sets_cookie = plain.last_modified, plain.noindex, plain.sets_cookie
    redirect(facts, target, "script")
    return Reading(facts)
