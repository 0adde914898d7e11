"""Running a crawl: in this process, or as a user would."""

import asyncio
import functools
import json
import subprocess
from pathlib import Path

import pytest_twisted
from scrapy.crawler import CrawlerRunner
from scrapy.settings import Settings
from twisted.internet.defer import Deferred

from sitemapper.frontier.context import CrawlContext
from sitemapper.spiders.site import SiteSpider
from tests.programs import BIN


def in_reactor(test):
    """For a test that awaits a crawl or a browser. Both need an asyncio task around them."""

    @pytest_twisted.ensureDeferred
    @functools.wraps(test)
    async def run(*arguments, **fixtures):
        await Deferred.fromFuture(asyncio.ensure_future(test(*arguments, **fixtures)))

    return run


class Map(dict):
    """Records by path, where they are on the site, and else by URL."""

    def __init__(self, records, site):
        self.origin = site.origin
        super().__init__({self.local(record["url"]): record for record in records})
        assert len(self) == len(records), "a URL has two records"

    @classmethod
    def read(cls, path, site):
        return cls(json.loads(Path(path).read_text()), site)

    def local(self, value):
        if isinstance(value, list):
            return [self.local(each) for each in value]
        return value.removeprefix(self.origin) if isinstance(value, str) else value

    def column(self, name):
        return {path: self.local(record[name]) for path, record in self.items()}

    def facts(self, path, *names):
        return tuple(self.local(self[path][name]) for name in names)

    def comparable(self):
        return [record | {"elapsed_ms": None} for record in self.values()]


async def crawl(site, *, spider=SiteSpider, settings=None, fails=False, **options):
    """The map, from a JSON feed in the current folder. Or, where it `fails`, the cause."""
    all_settings = Settings()
    all_settings.setmodule("sitemapper.settings")
    feeds = {"crawled.json": {"format": "json", "overwrite": True}}
    all_settings.setdict({"FEEDS": feeds, **(settings or {})}, "cmdline")
    runner = CrawlerRunner(all_settings)
    crawler = runner.create_crawler(spider)
    arguments = {"backoff": 0} | ({} if getattr(spider, "start_urls", None) else {"start": site.url()}) | options
    await runner.crawl(crawler, **arguments).asFuture(asyncio.get_running_loop())
    outcome = CrawlContext.of(crawler).outcome
    assert (outcome.failure is not None) == fails, outcome.failure
    if fails:
        assert outcome.exit_status == 3
        return outcome.failure
    found = Map.read("crawled.json", site)
    found.exit_status = outcome.exit_status
    found.stats = crawler.stats.get_stats()
    return found


def start(*words, program="sitemapper", **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([BIN / program, *map(str, words)], **pipes | options)


def finish(process, status=0):
    """Its output, once it has ended with that status and no traceback."""
    try:
        out, err = process.communicate(timeout=120)
    finally:
        process.kill()
    assert "Traceback" not in (err or ""), err
    assert process.returncode == status, err
    return subprocess.CompletedProcess(process.args, status, out, err)


def sitemapper(*words, status=0, **options):
    return finish(start(*words, **options), status)
