"""One browser and one crawl of the manual serve all of these tests."""

import asyncio
from urllib.parse import urlencode

import pytest
import pytest_twisted
from playwright.async_api import async_playwright
from twisted.internet.defer import Deferred

from tests.crawling import sitemapper
from tests.exporters.report.sites import manual as manual_pages
from tests.programs import require
from tests.web import Site


def wait_for(awaitable):
    return pytest_twisted.blockon(Deferred.fromFuture(asyncio.ensure_future(awaitable)))


@pytest.fixture(scope="package")
def manual(tmp_path_factory):
    """The site, with the path of its `report`."""
    site = Site(manual_pages())
    site.report = tmp_path_factory.mktemp("manual") / "map.html"
    options = ["--check", "assets,fragments", "--extract", "price=.price"]
    try:
        sitemapper("crawl", site.url(), *options, "-o", site.report, cwd=site.report.parent)
    finally:
        site.close()
    return site


@pytest.fixture(scope="package")
def browser():
    program = require("chromium", "chromium-browser", "google-chrome")
    playwright = wait_for(async_playwright().start())
    browser = wait_for(playwright.chromium.launch(executable_path=program))
    yield browser
    wait_for(browser.close())
    wait_for(playwright.stop())


@pytest.fixture
def open_report(browser, manual):
    """Opens a report with these parameters in its fragment. It must raise no error, open no dialog, send no request."""
    tabs, trouble = [], []

    async def opened(file=manual.report, device=None, **parameters):
        tab = await browser.new_page(offline=True, **device or {"viewport": {"width": 1280, "height": 800}})
        tabs.append(tab)
        tab.set_default_timeout(15_000)
        tab.on("pageerror", lambda error: trouble.append(error))
        tab.on("dialog", lambda dialog: trouble.append(dialog))
        tab.on("request", lambda request: request.url.startswith("http") and trouble.append(request))
        await tab.goto(f"{file.absolute().as_uri()}#{urlencode(parameters)}")
        await tab.get_by_role("treeitem").first.wait_for()
        return tab

    yield opened
    for tab in tabs:
        wait_for(tab.close())
    assert trouble == []
