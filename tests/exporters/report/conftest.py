"""One browser, and the reports of two sites, serve all of these tests."""

import asyncio
from collections import defaultdict
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import urlencode
from uuid import uuid4

import pytest
import pytest_twisted
from playwright.async_api import async_playwright
from twisted.internet.defer import Deferred

from tests.crawling import crawl
from tests.exporters.report import sites
from tests.exporters.report.reading import DESKTOP, REPORT
from tests.programs import require
from tests.web import Site


def wait_for(awaitable):
    return pytest_twisted.blockon(Deferred.fromFuture(asyncio.ensure_future(awaitable)))


@contextmanager
def reported_site(folder):
    site = Site({})
    site.report = folder / "map.html"
    with pytest.MonkeyPatch.context() as patch, closing(site):
        patch.chdir(folder)
        yield site


@pytest.fixture(scope="package")
def manual(tmp_path_factory):
    """The site, with the path of its `report`."""
    with reported_site(tmp_path_factory.mktemp("manual")) as site:
        site.pages.update(sites.manual())
        wait_for(crawl(site, settings=REPORT, check="assets,fragments", extract="price=.price"))
    return site


@pytest.fixture(scope="package")
def shop(tmp_path_factory):
    """Audited twice, with clicks."""
    with reported_site(tmp_path_factory.mktemp("shop")) as site:
        rows = [f"{site.url(path)},{clicks},{clicks * 10}" for path, clicks in sites.CLICKS.items()]
        Path("clicks.csv").write_text("\n".join(["Top pages,Clicks,Impressions", *rows]))
        for is_relaunched in (False, True):
            site.pages.update(sites.shop(is_relaunched=is_relaunched))
            wait_for(crawl(site, settings=REPORT, db="site.db", check="content", urls="clicks.csv"))
    return site


@pytest.fixture(scope="package")
def browser():
    program = require("chromium", "chromium-browser", "google-chrome")
    playwright = wait_for(async_playwright().start())
    browser = wait_for(playwright.chromium.launch(executable_path=program))
    yield browser
    wait_for(browser.close())
    wait_for(playwright.stop())


@pytest.fixture(scope="package")
def idle_tabs():
    """By device. A new tab costs more than most tests do."""
    return defaultdict(list)


@pytest.fixture
def open_report(browser, manual, idle_tabs):
    """Opens a report with these parameters in its fragment. It must raise no error, open no dialog, send no request."""
    tabs = []

    async def new_tab(device):
        tab = await browser.new_page(offline=True, **device)
        tab.trouble = []
        tab.set_default_timeout(15_000)
        tab.on("pageerror", lambda error: tab.trouble.append(error))
        tab.on("dialog", lambda dialog: tab.trouble.append(dialog))
        tab.on("request", lambda request: request.url.startswith("http") and tab.trouble.append(request))
        return tab

    async def opened(file=manual.report, device=DESKTOP, **parameters):
        idle = idle_tabs[str(device)]
        tab = idle.pop() if idle else await new_tab(device)
        tabs.append((tab, idle))
        # With another query it is another document.
        await tab.goto(f"{file.absolute().as_uri()}?{uuid4()}#{urlencode(parameters)}")
        await tab.get_by_role("treeitem").first.wait_for()
        return tab

    yield opened
    for tab, idle in tabs:
        assert tab.trouble == []
        wait_for(tab.evaluate("localStorage.clear()"))
        idle.append(tab)
