"""Searching, filtering and downloading."""

import codecs
import re

import pytest
from playwright.async_api import expect

from tests.crawling import in_reactor
from tests.exporters.report.reading import column, downloaded, node, part
from tests.exporters.report.sites import FORMULA, HOSTILE

pytestmark = pytest.mark.slow


@in_reactor
async def test_search_finds_what_people_type(open_report, manual):
    tab = await open_report()
    for typed, paths in {
        "Django's": ["/quote"],
        "cafe": ["/café"],
        "istanbul": ["/city"],
        "ISTANBUL acme": ["/city"],
        manual.url("/あ"): ["/あ"],
        manual.url("/%e3%81%82#part"): ["/あ"],
        manual.url("/use/"): ["/use"],
        manual.url("/#/route"): [],
        "كتاب שלום": ["/book"],
        '"chapter 13 |"': ["/ch13"],
        "“13 chapter”": [],
        "e3": [],
        "127.0": [],
        "onerror": ["/hostile"],
    }.items():
        await tab.get_by_role("searchbox").fill(typed)
        await expect(column(tab), typed).to_have_text(paths)
    await expect(column(tab, 2)).to_contain_text([HOSTILE])


@in_reactor
async def test_search_marks_the_map_and_filters_findings_and_their_sources(open_report, manual):
    tab = await open_report(q="ch77")
    await expect(node(tab, r"\d+ more…")).to_contain_text("1 found")
    findings = part(tab, "Findings")
    await expect(findings.locator(".head")).to_contain_text(["/logo.png"])
    await expect(findings.locator(".sources a")).to_have_text(["/ch77"])
    _, rows = await downloaded(tab, "findings")
    assert [row["On page"] for row in rows] == [manual.url("/ch77")]
    await tab.get_by_role("searchbox").fill("tutorial")
    await expect(tab.locator(".node.match .label")).to_have_text(["Tutorial"])
    await expect(findings).to_contain_text("No finding matches.")


@in_reactor
async def test_the_page_with_that_name_is_suggested_first(open_report, shop):
    tab = await open_report(shop.report)
    await tab.get_by_role("searchbox").fill("models")
    await expect(tab.locator("#suggestions a")).to_contain_text(["Models/shop/models", "Models, part 2"])
    await tab.get_by_role("searchbox").fill("l")
    await expect(tab.locator("#suggestions a").first).to_contain_text("Lamp")
    await tab.get_by_role("searchbox").fill("shop/")  # in no name, so traffic decides, and then inlinks
    await expect(tab.locator("#suggestions a")).to_contain_text(["/shop/lamp", "/shop/models", "/shop/desk"])


@in_reactor
async def test_it_says_when_a_filter_hides_a_match(open_report):
    tab = await open_report(q="gone", severity="notice")
    await expect(part(tab, "Findings")).to_contain_text("Filters hide 2 matches of the search.")
    await tab.get_by_label("Filter by status").select_option("200")
    await expect(part(tab, "Pages")).to_contain_text("Filters hide 1 match of the search.")
    await part(tab, "Pages").get_by_role("button", name="Show all matches").click()
    await expect(column(tab)).to_have_text(["/gone"])


@in_reactor
async def test_ranges_columns_and_order_are_in_the_link(open_report):
    tab = await open_report()
    depth = tab.get_by_label("Filter by depth")
    for typed, count in {">0": 145, ">=0": 146, "<1": 1, "0": 1, "1+": 145, "..0": 1, "0 - 1": 5, ">": 149}.items():
        await depth.fill(typed)
        await expect(part(tab, "Pages").get_by_role("status"), typed).to_have_text(re.compile(f"^{count} "))
    await part(tab, "Pages").get_by_role("button", name="is ignored").click()
    await tab.get_by_label("Filter by inlinks").press_sequentially("3..10")
    await expect(column(tab)).to_have_text(["/install", "/use"])
    await tab.get_by_text("Columns", exact=True).click()
    await tab.get_by_role("checkbox", name="Title").uncheck()
    await tab.get_by_role("checkbox", name="Up", exact=True).check()
    await tab.keyboard.press("Escape")
    for _ in range(2):
        await tab.get_by_role("button", name="URL", exact=True).click()

    await tab.reload()
    await expect(tab.get_by_label("Filter by inlinks")).to_have_value("3..10")
    await expect(column(tab)).to_have_text(["/use", "/install"])
    await expect(column(tab).first).to_be_in_viewport()
    await expect(tab.get_by_role("columnheader", name="Title")).to_have_count(0)
    await tab.get_by_label("Filter by up").fill("tutorial")
    await tab.get_by_label("Filter by price").fill("(not empty)")
    await expect(column(tab)).to_have_text(["/install"])
    await expect(column(tab, 9)).to_have_text(["12 €"])


@in_reactor
async def test_titles_sort_whatever_their_case_and_download_as_text(open_report, manual):
    tab = await open_report(under=manual.url("/oddities"), sort="title")
    paths = ["/hostile", "/formula", "/あ", "/café", "/quote", "/city", "/oddities", "/book"]
    await expect(column(tab)).to_have_text(paths)
    file, rows = await downloaded(tab, "pages")
    assert re.fullmatch(r"127.0.0.1-\d+-pages-section-oddities-\d{4}-\d\d-\d\d.csv", file.name)
    data = file.read_bytes()
    assert data.startswith(codecs.BOM_UTF8) and data.count(b"\r\n") == len(paths) + 1
    assert rows[1]["Title"] == f"'{FORMULA} | Acme manual"
    assert (rows[3]["URL"], rows[3]["Title"], rows[3]["Depth"]) == (manual.url("/caf%C3%A9"), "Café | Acme manual", "2")


@in_reactor
async def test_a_download_has_the_rows_that_do_not_show_yet(open_report):
    tab = await open_report(q="chapter")
    _, rows = await downloaded(tab, "pages")
    assert await column(tab).count() < len(rows) == 130


@in_reactor
async def test_the_theme_survives_a_reload(open_report):
    tab = await open_report()
    await tab.get_by_role("button", name="Switch between light and dark").click()
    await tab.reload()
    await expect(tab.locator("html")).to_have_css("color-scheme", "dark")
