import re

import pytest
from playwright.async_api import expect

from tests.crawling import in_reactor
from tests.exporters.report.reading import area, node, panel, part, tile
from tests.exporters.report.sites import DEAD_LINKS, LONG_TITLE

pytestmark = pytest.mark.slow


def curves(tab, way):
    return tab.locator(f"#lines .{way}").evaluate_all("all => all.map(each => new URL(each.dataset.url).pathname)")


@in_reactor
async def test_it_opens_on_the_outline_in_the_sites_order_and_without_the_sites_name(open_report):
    tab = await open_report()
    sections = tab.locator("[role=treeitem][aria-level='2'] .label")
    await expect(sections.filter(has_not_text="/")).to_contain_text(["Tutorial", "Reference", "Oddities", "Index"])
    await expect(tab.get_by_role("tree")).not_to_contain_text("Acme")
    await expect(node(tab, "Reference")).to_have_accessible_name(re.compile(r"131 pages, 2 errors"))
    await expect(node(tab, "Index")).not_to_have_accessible_name(re.compile("pages"))

    await tab.get_by_role("button", name="Click paths").click()
    await expect(node(tab, "Index")).to_have_accessible_name(re.compile(r"13\d pages"))
    await tab.get_by_role("button", name="Folders").click()
    await tab.reload()
    await expect(tab.get_by_role("button", name="Folders")).to_have_attribute("aria-pressed", "true")
    await expect(node(tab, "ch2")).to_be_visible()


@in_reactor
async def test_the_overview_shows_size_and_health_and_leads_to_the_map(open_report):
    tab = await open_report()
    reference, oddities = tile(tab, "Reference"), tile(tab, "Oddities")
    await expect(reference).to_have_accessible_name("Reference, /reference, 131 pages, 130 with errors")
    await expect(oddities).to_have_accessible_name("Oddities, /oddities, 8 pages")
    assert await area(reference) / await area(oddities) == pytest.approx(131 / 8, rel=0.03)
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
    labels = [*(f"Chapter {n}" for n in range(1, 97)), "34 more…"]  # though only 99 holds a dead link
    await expect(tab.locator("[aria-level='3'] .label")).to_have_text(labels)
    assert await node(tab, "Reference").bounding_box() == before


@in_reactor
async def test_zooming_and_dragging_select_nothing(open_report):
    tab = await open_report(show="map")
    home = node(tab, "Home")
    width = (await node(tab, "Reference").bounding_box())["width"]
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

    await node(tab, "Reference").dblclick()
    await expect(node(tab, "Reference")).to_have_attribute("aria-expanded", "true")
    await node(tab, r"\d+ more…").click()
    await tab.get_by_role("button", name="Fit").click()
    await expect(node(tab, "Chapter 17")).to_be_in_viewport()
    assert (await node(tab, "Chapter 17").bounding_box())["height"] >= 20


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


@in_reactor
async def test_dead_targets_are_no_pages_and_a_site_wide_warning_colours_none(open_report, shop):
    tab = await open_report(shop.report, page="/blog/post-1")
    await expect(tile(tab, "Blog")).to_have_accessible_name(
        re.compile("^Blog, /blog/, 9 pages, 1 with errors, 6 with only")
    )
    assert await area(tile(tab, "Blog")) / await area(tile(tab, "Desk")) == pytest.approx(9, rel=0.03)
    await expect(tile(tab, "Desk")).to_have_css("--faults", "0px")
    await expect(tile(tab, "Lamp")).to_have_css("--errors", "max(2px, 100%)")
    await expect(part(tab, "The whole site")).to_contain_text("on nearly every page: “Not set up for phones”")
    await expect(node(tab, "Old links").locator(".badge")).to_have_text(str(DEAD_LINKS + 1))
    await expect(node(tab, "Old links").locator(".size")).to_have_count(0)
    await expect(part(tab, "Summary").locator(".figure").last).to_have_text("14")


@in_reactor
async def test_a_folder_has_an_address_and_its_errors_are_only_its_own(open_report, shop):
    tab = await open_report(shop.report, view="folders")
    await tile(tab, "shop/").press("Enter")
    await tab.reload()
    await expect(node(tab, "shop/")).to_have_attribute("aria-selected", "true")
    await panel(tab).get_by_role("link", name="2 errors").click()
    await expect(part(tab, "Findings").locator(".sources .line a")).to_have_text(["/shop/lamp"] * 2)


@in_reactor
async def test_a_cause_that_a_filter_leaves_in_part_says_so(open_report, shop):
    tab = await open_report(shop.report, q="/blog/post-2", rule="missing-viewport")
    await expect(part(tab, "Findings").locator("summary .badge")).to_have_text(["1 of 14 warnings"])


@in_reactor
async def test_a_tile_of_one_line_shows_its_count_whole(open_report, shop):
    tab = await open_report(shop.report)
    await tab.add_style_tag(content="#overview { flex: none; width: 70px; height: 30px; min-height: 0 }")
    only = part(tab, "The whole site").locator(".tile.section")
    await expect(only).to_have_count(1)
    await expect(only.locator(".figures")).to_be_in_viewport(ratio=1)


@in_reactor
async def test_names_are_whole_curves_pass_behind_them_and_links_come_before_bytes(open_report, shop):
    tab = await open_report(shop.report, page="/shop/returns")
    label = node(tab, LONG_TITLE).locator(".label")
    assert await label.evaluate("label => label.scrollWidth <= label.clientWidth")
    await tab.add_style_tag(content="#lines { pointer-events: all }")
    top = "e => (({x, y}) => document.elementFromPoint(x + 5, y + 5) === e)(e.getBoundingClientRect())"
    assert await label.evaluate(top)
    await expect(panel(tab)).to_contain_text(re.compile("Shortest way.*Links in.*Links out.*Bytes"))
