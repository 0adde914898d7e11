import re
from pathlib import Path

import pytest
from playwright.async_api import expect

from tests.crawling import crawl, in_reactor, sitemapper
from tests.exporters.report.reading import REPORT, column, downloaded, node, panel, part, tile
from tests.exporters.report.sites import CHAPTERS
from tests.web import Reply, page

pytestmark = pytest.mark.slow


@in_reactor
async def test_the_first_screen_says_what_to_fix_and_each_figure_leads_to_as_many(open_report):
    tab = await open_report()
    causes = part(tab, "Fix first").get_by_role("listitem")
    await expect(causes.first).to_be_in_viewport()
    await expect(part(tab, "Fix first")).not_to_contain_text(re.compile("broken-(link|asset)"))
    await causes.filter(has_text="logo.png").get_by_role("link").click()
    await expect(part(tab, "Findings").get_by_role("status")).to_have_text("1 of 4 findings")
    await expect(part(tab, "Findings").get_by_role("link", name="/logo.png")).to_be_in_viewport()

    figures = await part(tab, "Summary").get_by_role("link").all()
    assert len(figures) > 10
    for figure in figures:
        count = re.search(r"\d+", await figure.inner_text())[0]
        section = "Findings" if "show=findings" in await figure.get_attribute("href") else "Pages"
        await figure.dispatch_event("click")
        await expect(part(tab, section).get_by_role("status")).to_have_text(re.compile(rf"^{count} "))


@in_reactor
async def test_a_page_that_holds_faults_is_marked_and_lists_them_first(open_report, manual):
    tab = await open_report(page=manual.url("/ch99"))
    await expect(node(tab, "Chapter 99").locator(".badge.error")).to_have_text("2")
    await expect(node(tab, "Oddities").locator(".badge")).to_have_count(0)
    await expect(panel(tab).get_by_role("heading", level=4).first).to_have_text("2 errors")
    await expect(panel(tab).locator(".faults > li")).to_contain_text(["Broken link/gone404", "/logo.png"])
    await panel(tab).get_by_role("link", name="/everything").first.click()
    await expect(panel(tab).locator("h4:text('Links out') + ul a").first).to_have_text("/ch99")


@in_reactor
async def test_a_finding_has_every_one_of_its_sources(open_report, manual):
    tab = await open_report(rule="broken-asset", show="findings")
    findings = part(tab, "Findings")
    await expect(findings.locator(".head")).to_contain_text(f"on {CHAPTERS} pages")
    await findings.get_by_role("button", name=f"Show more ({CHAPTERS - 3} left)").click()
    await expect(findings.locator(".sources > li")).to_have_count(CHAPTERS)
    _, rows = await downloaded(tab, "findings")
    assert sorted(row["On page"] for row in rows) == sorted(manual.url(f"/ch{n + 1}") for n in range(CHAPTERS))
    assert {(row["URL"], row["Written as"], row["Region"]) for row in rows} == {
        (manual.url("/logo.png"), "/logo.png", "footer")
    }


@in_reactor
async def test_each_link_behind_a_redirect_shows_as_it_is_written(open_report):
    tab = await open_report(rule="broken-link")
    source = part(tab, "Findings").locator(".sources > li").filter(has_text="/install")
    await expect(source.get_by_role("listitem")).to_have_text(["old “the old way” · 2 times", "./old#top “once more”"])


@in_reactor
async def test_assets_and_pages_under_an_orphan_are_not_called_unlinked(open_report, manual):
    tab = await open_report(page=manual.url("/logo.png"))
    await expect(panel(tab)).to_contain_text(f"Used by{CHAPTERS} pages")
    await expect(panel(tab)).not_to_contain_text(re.compile("0 links|No link leads"))
    await tab.get_by_role("link", name="2 pages at depth none").click()
    await expect(column(tab)).to_have_text(["/orphan", "/under-orphan"])
    await column(tab).get_by_role("link").last.click()
    await expect(panel(tab)).to_contain_text("1 link on 1 page")
    await expect(panel(tab)).not_to_contain_text("No link leads")
    await panel(tab).get_by_role("link", name="/orphan", exact=True).last.click()
    await expect(panel(tab)).to_contain_text("No link leads here")


@pytest.mark.parametrize("limit", ["max_pages", "max_depth", None])
@in_reactor
async def test_only_a_crawl_that_read_everything_is_called_complete(open_report, serve, limit):
    site = serve({"/": page("/a"), "/a": page("/b"), "/b": page("/c"), "/c": page("/")})
    await crawl(site, settings=REPORT, **{limit: 2} if limit else {})
    tab = await open_report(Path("map.html"))
    await expect(part(tab, "Summary").locator(".badge")).to_have_text("Partial crawl" if limit else "Complete crawl")
    await expect(part(tab, "Fix first")).to_contain_text("Not checked: images, styles and scripts")
    if limit:
        await expect(tab.locator("#coverage")).to_contain_text(f"limit ({limit})")
        await expect(part(tab, "Fix first")).to_contain_text("The rest of the site may have some.")


@in_reactor
async def test_a_page_that_the_site_refused_makes_the_crawl_partial(open_report, serve):
    await crawl(serve({"/": page("/busy"), "/busy": Reply(status=429)}), settings=REPORT, retries=0)
    tab = await open_report(Path("map.html"))
    await expect(part(tab, "Summary").locator(".badge")).to_have_text("Partial crawl")
    await expect(tab.locator("#coverage")).to_contain_text(re.compile("could not read 1 URL.*/busy 429"))


@pytest.mark.parametrize("hindrance", ["a limit", "an error"])
@in_reactor
async def test_a_fault_that_was_not_looked_at_again_is_not_called_fixed(open_report, serve, hindrance):
    site = serve({"/": page("/deep"), "/deep": page("/far")})
    await crawl(site, db="site.db")
    if hindrance == "an error":
        site.pages["/deep"] = Reply(status=500)
    await crawl(site, db="site.db", settings=REPORT, **{"max_depth": 1} if hindrance == "a limit" else {})
    tab = await open_report(Path("map.html"))
    changes = part(tab, "Changes")
    await expect(changes.locator(".tally > *").first).to_have_text("0fixed")
    await expect(changes).to_contain_text("1 earlier finding that this crawl did not check again")
    await changes.get_by_role("link", name="did not check again").click()
    await expect(part(tab, "Findings").locator(".head")).to_contain_text(["/farwas: 404"])


@in_reactor
async def test_an_audit_of_a_folder_has_its_lines_its_columns_and_the_users_ignores(open_report):
    Path("public").mkdir()
    Path("public/index.html").write_text(
        page(title="Home", more='\n<a href="gone.html">Go</a><a href="known">Known</a>')
    )
    for _ in range(2):
        sitemapper("audit", "public", "--db", "site.db", "--ignore", "known", "-o", "map.html", status=1)
    tab = await open_report(Path("map.html"), severity="error", columns="word_count,link_score")
    await expect(part(tab, "Findings").locator(".written li")).to_have_text(["gone.html “Go” · index.html:2"])
    await expect(part(tab, "Changes").locator(".tally > *")).to_contain_text(["0fixed", "0new"])
    await expect(tab.get_by_role("table", name="Pages").get_by_role("columnheader")).to_have_text(
        ["URL", "Link score", "Words"]
    )
    await part(tab, "Findings").get_by_role("link", name="/", exact=True).click()
    await expect(panel(tab)).to_contain_text("Not set up for phones")
    await expect(panel(tab).locator("a[href^=http]")).to_have_count(0)


@in_reactor
async def test_a_baseline_hides_findings_but_does_not_make_the_site_look_well(open_report):
    Path("public").mkdir()
    Path("public/index.html").write_text(page("known", "mended", title="Acme"))
    sitemapper("check", "public", "--db", "site.db", "--write-baseline", "known.json")
    Path("public/index.html").write_text(page("known", title="Acme"))
    sitemapper(
        "check", "public", "--db", "site.db", "--baseline", "known.json", "--check", "fragments", "-o", "map.html"
    )
    tab = await open_report(Path("map.html"))
    await expect(tab.get_by_role("heading", level=1)).to_have_text("Acme")
    await expect(tab.locator("#coverage")).to_contain_text(
        re.compile("hides 1 known finding.*1 of its findings is gone")
    )
    await expect(part(tab, "Fix first")).to_contain_text(re.compile("No new faults.*Not checked: .*other sites"))
    await expect(part(tab, "Changes")).to_contain_text("the baseline hides 0 new and 1 still open")
    await expect(tile(tab, "Acme")).to_have_accessible_name(re.compile("1 with errors"))
