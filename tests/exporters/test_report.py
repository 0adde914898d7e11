from contextlib import asynccontextmanager
from pathlib import Path

import pytest
from playwright.async_api import async_playwright, expect
from scrapy.settings import Settings

from sitemapper.render.browser import launch_options
from tests.crawling import in_reactor, sitemapper
from tests.web import page

HOSTILE = "</script><img src=x onerror=alert(1)>"


@pytest.fixture
def report(serve, chromium):
    """Opens the report of a small site. It must raise no error, open no dialog and send no request."""
    pages = {
        "/": page("/guide/", "/blog/", "/missing", title="Home"),
        "/guide/": page("/guide/install", "/blog/", title="Guide"),
        "/guide/install": page("/blog/", title="Install"),
        "/blog/": page("/", title=HOSTILE),
    }
    sitemapper("crawl", serve(pages).url(), "-o", "map.html")

    @asynccontextmanager
    async def opened(**options):
        async with async_playwright() as playwright:
            browser = await playwright.chromium.launch(**launch_options(Settings({"SITEMAPPER_BROWSER": chromium})))
            tab, trouble = await browser.new_page(**options), []
            tab.on("pageerror", lambda error: trouble.append(error))
            tab.on("dialog", lambda dialog: trouble.append(dialog))
            tab.on("request", lambda request: request.url.startswith("http") and trouble.append(request))
            await tab.goto(Path("map.html").absolute().as_uri())
            yield tab
            assert trouble == []

    return opened


@in_reactor
async def test_search_filter_and_sort(report):
    async with report() as tab:
        rows = tab.get_by_role("table", name="Pages").locator("tbody tr")
        await expect(rows).to_have_count(5)
        for _ in range(2):
            await tab.get_by_role("columnheader", name="Inlinks").click()
        await expect(rows.first).to_contain_text(HOSTILE)
        await tab.get_by_role("searchbox").fill("GUIDE inst")
        await expect(rows.locator("td:first-child")).to_have_text(["/guide/install"])
        await tab.get_by_role("searchbox").clear()
        await tab.get_by_label("Filter by outcome").select_option("http_error")
        await expect(rows.locator("td:first-child")).to_have_text(["/missing"])


@in_reactor
async def test_a_selection_shows_its_links_and_survives_a_reload(report):
    async with report() as tab:
        await tab.get_by_role("treeitem", name="/blog/").click()
        await tab.get_by_role("button", name="Folders").click()
        await tab.reload()
        await expect(tab.get_by_label("Selected page")).to_contain_text([HOSTILE])
        await expect(tab.get_by_label("Selected page")).to_contain_text("Links in (3)")
        await expect(tab.get_by_role("button", name="Folders")).to_have_attribute("aria-pressed", "true")


@in_reactor
async def test_the_keyboard_collapses_and_expands_a_branch(report):
    async with report() as tab:
        guide, child = tab.get_by_role("treeitem", name="Guide,"), tab.get_by_role("treeitem", name="Install,")
        await expect(child).to_have_count(1)
        await guide.press("ArrowLeft")
        await expect(child).to_have_count(0)
        for key in ("ArrowRight", "ArrowDown", "Enter"):
            await tab.keyboard.press(key)
        await expect(child).to_have_attribute("aria-selected", "true")


@in_reactor
async def test_a_finding_leads_to_the_map_on_a_narrow_screen(report):
    async with report(viewport={"width": 375, "height": 700}) as tab:
        await tab.locator("#findings").get_by_role("link", name="/missing").click()
        await expect(tab.get_by_role("treeitem", selected=True)).to_contain_text("404")
        assert await tab.evaluate("document.documentElement.scrollWidth") <= 375
