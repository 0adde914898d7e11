"""By keyboard, on a phone, on paper, and as axe-core sees it."""

import os
import re
from pathlib import Path

import pytest
from playwright.async_api import expect

from tests.crawling import in_reactor
from tests.exporters.report.reading import DESKTOP, PHONE, column, focused, node, panel, part, printed, tile
from tests.exporters.report.sites import CHAPTERS
from tests.programs import ROOT

pytestmark = pytest.mark.slow


async def press(tab, *keys):
    for key in keys:
        await tab.keyboard.press(key)


@in_reactor
async def test_the_keyboard_walks_the_map_and_leaves_the_browser_its_keys(open_report):
    tab = await open_report(show="map")
    await press(tab, "ArrowDown", "ArrowRight", "ArrowDown", "Enter")
    await expect(node(tab, "Install")).to_have_attribute("aria-selected", "true")
    alt_left = "new KeyboardEvent('keydown', {key: 'ArrowLeft', altKey: true, bubbles: true, cancelable: true})"
    assert await focused(tab).evaluate(f"element => element.dispatchEvent({alt_left})")
    await press(tab, "Escape")
    await expect(tab.get_by_role("treeitem", selected=True)).to_have_count(0)
    await expect(node(tab, "Install")).to_be_focused()

    await node(tab, "Reference").press("Enter")
    await node(tab, r"\d+ more…").press("Enter")
    await press(tab, *["ArrowDown"] * 30)
    await expect(focused(tab)).to_contain_text("Chapter")
    await expect(focused(tab)).to_be_in_viewport(ratio=0.99)


@in_reactor
async def test_focus_stays_in_sight_after_back_and_show_more(open_report):
    tab = await open_report(show="pages")
    await part(tab, "Pages").get_by_role("button", name="Show more").press("Enter")
    chosen = column(tab).nth(50).get_by_role("link")
    await expect(chosen).to_be_focused()
    await press(tab, "Enter")
    await expect(tab.get_by_role("treeitem", selected=True)).to_be_focused()
    await panel(tab).get_by_role("link", name="/logo.png").first.press("Enter")
    await tab.go_back()
    await expect(panel(tab).get_by_role("link", name="/logo.png").first).to_be_focused()
    await tab.go_back()
    await expect(chosen).to_be_focused()
    await expect(chosen).to_be_in_viewport()


@in_reactor
async def test_typing_scrolls_nothing_and_back_returns_to_the_same_view(open_report):
    tab = await open_report(page="/everything")
    await panel(tab).get_by_role("button", name="Show more").last.click()
    link = panel(tab).get_by_role("link", name="/ch77", exact=True)
    await link.scroll_into_view_if_needed()
    before, top = await link.bounding_box(), await tab.evaluate("scrollY")
    await link.click()
    await expect(node(tab, "Chapter 77")).to_be_focused()
    await tab.go_back()
    await expect(link).to_be_focused()
    await expect(link).to_have_css("outline-style", "solid")
    await expect(node(tab, "Chapter 77")).to_have_count(0)
    assert await link.bounding_box() == before

    await press(tab, "/", *"cafe")
    assert await tab.evaluate("scrollY") == top > 0
    await press(tab, "Enter")
    await expect(node(tab, "Café")).to_be_focused()
    await tab.go_back()
    await tab.go_back()
    await expect(node(tab, "Index")).to_be_in_viewport(ratio=0.99)
    await tab.go_forward()
    await expect(tab.get_by_role("searchbox")).to_have_value("cafe")


@in_reactor
async def test_it_works_in_a_frame_with_no_rights(browser, manual, serve):
    frame = '<iframe sandbox="allow-scripts" src="/report" width="1200" height="700"></iframe>'
    site, errors = serve({"/": frame, "/report": manual.report.read_text()}), []
    async with await browser.new_page() as tab:
        tab.on("pageerror", lambda error: errors.append(error))
        await tab.goto(site.url())
        report = tab.frame_locator("iframe")
        await tile(report, "Oddities").press("Enter")
        await expect(node(report, "Oddities")).to_have_attribute("aria-selected", "true")
        await report.get_by_role("button", name="Switch between light and dark").click()
        await tab.evaluate("history.back()")
        await expect(report.get_by_role("treeitem", selected=True)).to_have_count(0)
    assert errors == []


@in_reactor
async def test_a_searchs_result_is_one_key_away_and_escape_ends_it(open_report):
    tab = await open_report()
    await press(tab, "/", *"cafe", "Tab")
    await expect(focused(tab)).to_contain_text("Café")
    await press(tab, "Escape")
    await expect(tab.locator("#suggestions")).to_be_hidden()
    await press(tab, "Enter")
    await expect(node(tab, "Café")).to_be_focused()
    await press(tab, "/", "Escape")
    await expect(tab.get_by_role("searchbox")).to_have_value("")
    await expect(column(tab)).to_have_count(50)


@in_reactor
async def test_on_a_phone_a_shared_link_opens_at_its_page_and_turning_keeps_it_in_sight(open_report, manual):
    tab = await open_report(device=PHONE, page=manual.url("/ch77"))
    for width, height in [(375, 700), (812, 375), (375, 700)]:
        await tab.set_viewport_size({"width": width, "height": height})
        await tab.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
        await expect(node(tab, "Chapter 77")).to_be_in_viewport(ratio=0.99)
        await expect(panel(tab).get_by_role("heading", name="Chapter 77")).to_be_in_viewport()
        assert await tab.evaluate("document.documentElement.scrollWidth") <= width


@in_reactor
async def test_on_a_phone_targets_fit_a_finger_and_a_swipe_on_the_map_scrolls_the_page(open_report, manual):
    tab = await open_report(device=PHONE, page=manual.url("/install"))
    targets = tab.locator(":is(a, button, select, summary, .node, .toggle):visible")
    heights = await targets.evaluate_all("all => all.map(each => each.getBoundingClientRect().height)")
    assert len(heights) > 50 and min(heights) >= 40
    assert {(await link.bounding_box())["height"] for link in await column(tab).locator("a").all()} == {44}

    start, before = await node(tab, "Use").bounding_box(), await tab.evaluate("scrollY")
    session = await tab.context.new_cdp_session(tab)
    for step, kind in enumerate(["touchStart", *["touchMove"] * 5]):
        finger = {"x": 200, "y": start["y"] + 10 - 25 * step}
        await session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [finger]})
    await tab.wait_for_function(f"scrollY > {before} + 50")
    await session.send("Input.dispatchTouchEvent", {"type": "touchCancel", "touchPoints": []})


@in_reactor
async def test_on_a_phone_the_urls_stay_as_the_table_scrolls_and_tiles_count_their_errors(open_report, shop):
    tab = await open_report(shop.report, PHONE, show="pages")
    await tab.get_by_label("Filter by inlinks").focus()
    assert await tab.locator(".scrolls").evaluate("box => box.scrollLeft") > 300
    await expect(column(tab).first).to_be_in_viewport(ratio=0.99)
    await expect(tile(tab, "Blog").locator(".badge")).to_have_text("1")
    trend = tab.get_by_role("table", name="Trend")
    assert await trend.locator("th, td").evaluate_all("cells => cells.every(c => c.scrollWidth <= c.clientWidth)")
    assert await tab.evaluate("document.documentElement.scrollWidth") <= 375


@in_reactor
async def test_it_prints_as_a_light_summary_of_all_findings(open_report):
    tab = await open_report(q="nothing like it")
    await tab.get_by_role("button", name="Switch between light and dark").click()
    text = await printed(tab)
    for expected in ("2 errors", "Fix first", "4 findings, by cause", "/gone 404", "/orphan", f"{CHAPTERS - 3} more"):
        assert expected in text
    assert re.search(r"Tutorial \d+ .* Reference 13\d 13\d 0 Oddities 8 0 0", text)
    assert "on /install “the old way”, “once more”" in text
    assert not re.search("Show more|Download|Search|Columns|Click paths", text)

    await tab.emulate_media(media="print")
    await expect(tab.locator("body")).to_have_css("color", "rgb(23, 33, 46)")
    await expect(tab.locator(".depths i").first).to_have_css("print-color-adjust", "exact")
    await tab.emulate_media(media="null")


@pytest.fixture
def axe():
    script = Path(os.getenv("AXE_CORE", ROOT / ".venv/node_modules/axe-core/axe.min.js"))
    if not script.exists():
        give_up = pytest.fail if os.getenv("CI") == "true" else pytest.skip
        give_up("axe-core is not installed: npm install --no-save --prefix .venv axe-core")
    return script


@pytest.mark.parametrize("device", [DESKTOP, PHONE | {"color_scheme": "dark"}], ids=["light desktop", "dark phone"])
@in_reactor
async def test_axe_finds_no_serious_fault(axe, open_report, manual, device):
    tab = await open_report(device=device, page=manual.url("/install"), **{"is.inlinks": "3.."})
    await tab.get_by_role("searchbox").fill("in")
    await tab.add_script_tag(path=axe)
    results = await tab.evaluate("axe.run({resultTypes: ['violations']})")
    serious = [found for found in results["violations"] if found["impact"] in ("serious", "critical")]
    assert results["passes"]
    assert {found["id"]: [each["html"] for each in found["nodes"]] for found in serious} == {}
