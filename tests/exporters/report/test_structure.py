import re

import pytest
from playwright.async_api import expect

from tests.crawling import in_reactor
from tests.exporters.report.reading import node, panel, part


def curves(tab, way):
    return tab.locator(f"#lines .{way}").evaluate_all("all => all.map(each => new URL(each.dataset.url).pathname)")


@in_reactor
async def test_it_opens_on_the_outline_in_the_sites_order_and_without_the_sites_name(open_report):
    tab = await open_report()
    sections = tab.locator("[role=treeitem][aria-level='2'] .label")
    await expect(sections.filter(has_not_text="/")).to_contain_text(["Tutorial", "Reference", "Oddities", "Index"])
    await expect(tab.get_by_role("tree")).not_to_contain_text("Acme")
    await expect(node(tab, "Reference")).to_have_accessible_name(re.compile(r"13[12] URLs, 2 errors"))
    await expect(node(tab, "Index")).not_to_have_accessible_name(re.compile("URLs"))

    await tab.get_by_role("button", name="Click paths").click()
    await expect(node(tab, "Index")).to_have_accessible_name(re.compile(r"13\d URLs"))
    await tab.get_by_role("button", name="Folders").click()
    await tab.reload()
    await expect(tab.get_by_role("button", name="Folders")).to_have_attribute("aria-pressed", "true")
    await expect(node(tab, "ch99")).to_be_visible()


@in_reactor
async def test_the_overview_shows_size_and_health_and_leads_to_the_map(open_report):
    tab = await open_report()
    overview = part(tab, "The whole site")
    reference, oddities = (overview.get_by_role("button", name=name) for name in ("Reference", "Oddities"))
    await expect(reference).to_have_class("tile error")
    await expect(oddities).to_have_class("tile clean")
    large, small = await reference.bounding_box(), await oddities.bounding_box()
    assert large["width"] * large["height"] / (small["width"] * small["height"]) == pytest.approx(131 / 7, rel=0.03)
    await oddities.press("Enter")
    await expect(node(tab, "Oddities")).to_be_focused()
    await expect(node(tab, "Café")).to_be_in_viewport()


@in_reactor
async def test_a_curve_ends_only_at_a_page_that_has_the_link_and_hidden_ones_are_counted(open_report, manual):
    tab = await open_report(page=manual.url("/use"))
    await expect(panel(tab)).to_contain_text("Links in (3)")
    assert sorted(await curves(tab, "inbound")) == ["/install", "/tutorial"]
    assert await curves(tab, "outbound") == ["/install"]
    await expect(node(tab, "Reference")).to_contain_text("←1")

    await node(tab, "Reference").locator(".toggle").click()
    assert sorted(await curves(tab, "inbound")) == ["/install", "/tutorial"]
    await expect(node(tab, "Reference")).not_to_contain_text("←")
    await expect(node(tab, r"\d+ more…")).to_contain_text("←1")


@in_reactor
async def test_a_selection_is_framed_and_more_moves_nothing(open_report, manual):
    tab = await open_report(page=manual.url("/reference"))
    for label in ("Home", "Reference", "Chapter 1", r"\d+ more…"):
        await expect(node(tab, label)).to_be_in_viewport(ratio=0.99)
    before = await node(tab, "Reference").bounding_box()
    await node(tab, r"\d+ more…").click()
    await expect(tab.locator("[aria-level='3']")).to_have_count(97)
    assert await node(tab, "Reference").bounding_box() == before


@in_reactor
async def test_zooming_and_dragging_select_nothing(open_report):
    tab = await open_report(show="map")
    home = node(tab, "Home")
    width = (await home.bounding_box())["width"]
    for _ in range(3):
        await tab.get_by_role("button", name="Zoom in").click()
    await node(tab, "Reference").scroll_into_view_if_needed()
    before = await node(tab, "Reference").bounding_box()
    assert before["width"] == pytest.approx(width * 1.25**3, rel=0.02)
    await tab.mouse.move(before["x"] + 100, before["y"] + 10)
    await tab.mouse.down()
    await tab.mouse.move(before["x"] + 130, before["y"] + 10, steps=3)
    await tab.mouse.up()
    assert (await node(tab, "Reference").bounding_box())["x"] == pytest.approx(before["x"] + 30, abs=2)
    await expect(tab.get_by_role("treeitem", selected=True)).to_have_count(0)
    await tab.get_by_role("button", name="Fit").click()
    await expect(home).to_be_in_viewport(ratio=0.99)


@in_reactor
async def test_a_page_in_a_closed_branch_shows_when_it_is_chosen_again(open_report, manual):
    tab = await open_report(page=manual.url("/ch77"))
    await node(tab, "Reference").locator(".toggle").click()
    await expect(node(tab, "Chapter 77")).to_have_count(0)
    await panel(tab).get_by_role("link", name="/ch77", exact=True).click()
    await expect(node(tab, "Chapter 77")).to_be_in_viewport()


@in_reactor
async def test_a_link_to_an_unknown_page_says_so_and_one_to_an_alias_works(open_report, manual):
    tab = await open_report(page=manual.url("/never"), view="nonsense", sort="nothing", cause="99", under="x")
    await expect(tab.get_by_role("alert")).to_have_text("/never is not among the URLs of this crawl.")
    await expect(tab.get_by_role("alert")).to_be_in_viewport()
    tab = await open_report(page=manual.url("/use/"))
    await expect(node(tab, "Use")).to_have_attribute("aria-selected", "true")
