"""Traffic, segments, suggested targets, and what changed."""

import re

import pytest
from playwright.async_api import expect

from tests.crawling import in_reactor
from tests.exporters.report.reading import area, column, downloaded, part, printed, tile

pytestmark = pytest.mark.slow


@in_reactor
async def test_it_opens_with_the_pages_at_risk_and_says_why_a_cause_is_first(open_report, shop):
    tab = await open_report(shop.report)
    risk = part(tab, "Pages at risk").get_by_role("listitem")
    await expect(risk).to_have_text([re.compile("2,500 clicks/blog/retired.*404.*redirect")])
    await expect(risk).to_be_in_viewport()
    await expect(part(tab, "Fix first").locator(".why").first).to_contain_text("2,500 clicks")
    _, rows = await downloaded(tab, "pages at risk")
    assert [(row["URL"], row["Clicks"]) for row in rows] == [(shop.url("/blog/retired"), "2500")]

    await part(tab, "The whole site").get_by_role("button", name="Clicks").click()
    await expect(part(tab, "The whole site")).to_contain_text("the area is the number of clicks")
    assert await area(tile(tab, "Lamp")) / await area(tab.locator("#overview")) == pytest.approx(5000 / 7700, rel=0.02)


@in_reactor
async def test_traffic_and_segments_filter_the_pages_and_the_findings(open_report, shop):
    tab = await open_report(shop.report, rule="broken-link", columns="traffic.impressions")
    await tab.evaluate("location.hash += '&is.visits=>2,500'")
    await expect(column(tab)).to_have_text(["/shop/lamp"])
    await expect(column(tab, 3)).to_have_text(["50,000"])
    await expect(part(tab, "Findings").locator(".suggested.high")).to_contain_text(["Change to /shop/desk"])
    by_traffic, rows = await downloaded(tab, "findings")
    assert {(row["On page"], row["Clicks"]) for row in rows} == {(shop.url("/shop/lamp"), "5000")}
    assert (shop.url("/shop/desk"), "high") in [(row["Suggestion"], row["Confidence"]) for row in rows]

    await part(tab, "Findings").get_by_role("button", name="Remove Clicks: more than 2,500").click()
    await part(tab, "Findings").get_by_label("Filter by segment").select_option("/blog/")
    by_segment, rows = await downloaded(tab, "findings")
    assert {(row["On page"], row["Segment"]) for row in rows} == {(shop.url("/blog/post-1"), "/blog/")}
    assert by_segment != by_traffic


@in_reactor
async def test_what_is_fixed_names_its_page_and_can_be_searched_downloaded_and_printed(open_report, shop):
    tab = await open_report(shop.report)
    changes = part(tab, "Changes")
    await expect(changes.locator(".tally > *")).to_contain_text(["1fixed", "1new", "still open"])
    await expect(changes.get_by_role("table", name="Trend").locator("td:nth-child(3)")).to_have_count(2)
    await expect(changes.get_by_role("listitem")).to_have_text(["Broken link/createdwas: 404 Not Foundon/shop/lamp"])
    _, rows = await downloaded(tab, "changes")
    assert [(row["Change"], row["Link text"], row["Detail"]) for row in rows] == [
        ("fixed", "to /created", "was: 404 Not Found"),
        ("new", "to /shop/Desk", "404 Not Found"),
    ]
    text = await printed(tab)
    assert "/created was: 404 Not Found on /shop/lamp “to /created”" in text
    assert "2,500 clicks /blog/retired" in text
    assert text.count("Left out here") == 2, "under the treemap, and under the table of sections"
    assert text.count("no viewport meta tag") <= 2, "under Fix first and under its cause, and not for each page"

    await changes.get_by_role("link", name="1 new").click()
    await expect(part(tab, "Findings").locator(".head")).to_contain_text(["/shop/Desk"])
    await tab.get_by_role("searchbox").fill("created")
    await tab.get_by_role("link", name="List 1 fixed finding").click()
    await expect(part(tab, "Findings").locator(".head")).to_have_text(["/createdwas: 404 Not Found"])
