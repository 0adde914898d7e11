"""robots.txt by RFC 9309, with Crawl-delay. The stock middleware allows everything when the file fails."""

import asyncio
import logging
from dataclasses import dataclass, field
from time import monotonic

from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.robotstxt import RobotsTxtMiddleware
from scrapy.http import Response
from scrapy.robotstxt import RobotParser
from scrapy.utils.httpobj import urlparse_cached
from scrapy.utils.misc import build_from_crawler, load_object

from sitemapper.extract.headers import announce_a_challenge
from sitemapper.extract.robots import MAX_BYTES
from sitemapper.frontier.context import CrawlContext
from sitemapper.frontier.hosts.in_flight import Cancelled
from sitemapper.middlewares.download.body import BODY, BodyLimit
from sitemapper.middlewares.download.failures import NotRequested, facts_of_failure, is_transient
from sitemapper.middlewares.download.meta import IS_PROBE, QUEUED_URL, WANTS_ROBOTS_FILE
from sitemapper.middlewares.download.pages import fault_of, headers_of
from sitemapper.middlewares.download.redirects import follow
from sitemapper.model.facts import RATE_LIMITS, Facts

logger = logging.getLogger(__name__)

_PRIORITY = 1000
MAX_HOPS = 5


@dataclass
class _RobotsResult:
    parser: RobotParser | None = None
    body: bytes = b""
    refusal: Facts | None = None  # for all of the host's URLs
    was_refused: bool = False  # which by the RFC means that there is no file
    challenge_status: int | None = None  # of a challenge for bots in place of the file, which may name sitemaps
    read_at: float = field(default_factory=monotonic)


class RobotsMiddleware(RobotsTxtMiddleware):
    def __init__(self, crawler: Crawler) -> None:
        # Not the base class's set-up: this one also serves a crawl that ignores the rules but wants the sitemaps.
        self.crawler = crawler
        self._obeys = crawler.settings.getbool("ROBOTSTXT_OBEY")
        self._agent = crawler.settings["ROBOTSTXT_USER_AGENT"] or crawler.settings["USER_AGENT"]
        context = CrawlContext.of(crawler)
        self._hosts, self._scope = context.hosts, context.scope
        self._retried: set[str] = set()
        self._answers: dict[str, asyncio.Task[_RobotsResult | None]] = {}

    async def process_request(self, request: Request, spider: Spider | None = None) -> Response | None:  # type: ignore[override]
        if request.meta.get(WANTS_ROBOTS_FILE):
            answer = await self._answer(request)
            if answer.refusal:
                raise NotRequested(answer.refusal)
            if status := answer.challenge_status:
                raise NotRequested(Facts("http_error", status, is_challenge=True))
            return Response(request.url, body=answer.body)
        if not self._obeys or request.meta.get("dont_obey_robotstxt"):
            return None
        answer = await self._answer(request)
        if answer.refusal:
            raise NotRequested(answer.refusal)
        if answer.parser and not answer.parser.allowed(request.url, self._agent):
            self.crawler.stats.inc_value("robotstxt/forbidden")
            raise NotRequested(Facts("skipped", reason="robots", detail="robots.txt forbids it"))
        return None

    async def _answer(self, request: Request) -> _RobotsResult:
        context = urlparse_cached(request)
        origin = f"{context.scheme}://{context.netloc}"
        if origin not in self._answers or self._is_outdated(origin, request):
            self._answers[origin] = asyncio.create_task(self._read(origin, request))
        if (answer := await asyncio.shield(self._answers[origin])) is None:
            raise Cancelled
        return answer

    def _is_outdated(self, origin: str, request: Request) -> bool:
        """What was learnt during an outage does not outlast it: a 403 would go on allowing everything."""
        task = self._answers[origin]
        if not task.done() or not (answer := task.result()) or not (answer.refusal or answer.was_refused):
            return False
        if (entry := request.meta.get(QUEUED_URL)) and entry.is_retry and origin not in self._retried:
            self._retried.add(origin)  # the crawl's last pass asks once more for what failed
            return True
        return bool(request.meta.get(IS_PROBE)) or answer.read_at < self._hosts.health[origin].recovered_at

    async def _read(self, origin: str, request: Request) -> _RobotsResult | None:
        try:
            response = await self._download(f"{origin}/robots.txt")
        except Cancelled:
            return None
        except Exception as error:
            return _RobotsResult(refusal=facts_of_failure(error))
        self.crawler.stats.inc_value(f"robotstxt/response_status_count/{response.status}")
        if problem := _why_unusable(response):
            detail = f"robots.txt {problem}, which forbids it"
            return _RobotsResult(refusal=Facts("skipped", reason="robots", detail=detail, robots_failed=True))
        if announce_a_challenge(headers_of(response)):
            return _RobotsResult(was_refused=True, challenge_status=response.status)
        if not 200 <= response.status < 300:
            return _RobotsResult(was_refused=is_transient(response))
        body = response.body[:MAX_BYTES]
        parser = build_from_crawler(load_object(self.crawler.settings["ROBOTSTXT_PARSER"]), self.crawler, body)
        await self.crawler.signals.send_catch_log_async(signals.robots_parsed, robotparser=parser, request=request)
        if self._obeys and (delay := parser.crawl_delay(self._agent)):
            limiter = self._hosts.limiter(urlparse_cached(request).hostname or "")
            limiter.delay = max(limiter.delay, delay)
            if self._scope.names(request.url):
                logger.info("%s/robots.txt asks for %g s between requests", origin, delay)
        return _RobotsResult(parser, body)

    async def _download(self, url: str) -> Response:
        # More than is parsed, so that a large compressed file still gives its beginning.
        meta = {"dont_obey_robotstxt": True, "verbatim_url": True, BODY: BodyLimit(32 * MAX_BYTES)}
        self.crawler.stats.inc_value("robotstxt/request_count")
        return (await follow(self.crawler, Request(url, meta=meta, priority=_PRIORITY), max_redirects=MAX_HOPS))[-1]


def _why_unusable(response: Response) -> str | None:
    """A 429 is a 4xx, but it says "not now" rather than "there is none"."""
    if response.status in RATE_LIMITS or 500 <= response.status < 600:
        return f"answered {response.status}"
    if 200 <= response.status < 300 and len(response.body) < MAX_BYTES and (fault := fault_of(response)):
        return "could not be decoded" if fault == "decode" else "was cut off"
    return None
