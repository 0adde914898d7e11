"""The app in a browser, job by job."""

import csv
from pathlib import Path

import pytest
from playwright.async_api import expect

from tests.app.test_api import held_site
from tests.crawling import in_reactor
from tests.exporters.report.conftest import wait_for
from tests.exporters.report.test_access import axe  # noqa: F401
from tests.web import Reply, Site, moved, page

pytestmark = pytest.mark.slow

PATIENCE = 120_000
MARKUP = "<img src=x onerror=alert(1)>"
ESCAPED = MARKUP.replace("<", "&lt;")
PHONE = {"viewport": {"width": 375, "height": 700}, "color_scheme": "dark"}


def article(title, *hrefs, more=""):
    text = " ".join(f"{title.split()[0]}{number}" for number in range(60))
    return page(*hrefs, title=title, more=f"<h1>{title}</h1><p>{text}</p>{more}")


def shop_pages():
    tea = article(f"Tea {ESCAPED}", more=f"<p>Oolong {ESCAPED}</p><p class=price>4.50</p>")
    return {"/": article("Shop", "/tea", "/cake", "/gone"), "/tea": tea, "/cake": article("Cake")}


@pytest.fixture(scope="module")
def shop(app):
    site = Site(shop_pages())
    site.id = app.crawl(start=site.url()).rpartition("/")[2]
    yield site
    site.close()


@pytest.fixture
def open_app(app, browser):
    """The page must raise no error, open no alert, and ask no other host."""
    tabs, trouble = [], []

    async def opened(view="", **device):
        tabs.append(tab := await browser.new_page(**device))
        tab.set_default_timeout(PATIENCE)
        tab.on("pageerror", lambda error: trouble.append(error))
        tab.on("dialog", lambda dialog: trouble.append(dialog))
        tab.on("console", lambda line: "Content Security Policy" in line.text and trouble.append(line.text))
        tab.on("request", lambda request: f"127.0.0.1:{app.port}/" in request.url or trouble.append(request))
        await tab.goto(f"{app.address}#/{view}")
        return tab

    yield opened
    for tab in tabs:
        wait_for(tab.close())
    assert trouble == []


def see(tab, text):
    return tab.get_by_text(text).filter(visible=True).first.wait_for()


def press(tab, name, role="button"):
    return tab.get_by_role(role, name=name, exact=True).click()


async def start(tab, address):
    await tab.get_by_label("The site's address").fill(address)
    await tab.keyboard.press("Enter")


async def downloaded(tab, control):
    async with tab.expect_download() as download:
        await tab.get_by_role("button", name=control).click()
    return Path(await (await download.value).path()).read_text("utf-8-sig")


@in_reactor
async def test_starting_with_a_list_and_a_login(open_app, serve):
    form = "<form method=post><input name=email><input name=password type=password></form>"
    welcome = moved("/", 303, **{"Set-Cookie": "member=yes"})
    site = serve({"/in": lambda asked: welcome if "password=hunter2" in asked.body else form})
    site.pages["/"] = lambda asked: article("Club") if asked.headers["Cookie"] else moved("/in", 302)
    tab = await open_app()
    await start(tab, "ftp://site.test")
    await see(tab, "expected an http or https URL")

    clicks = f"Top pages,Clicks\n{site.url('/lost')},5200\n"
    make = "text => { const data = new DataTransfer(); data.items.add(new File([text], 'Pages.csv')); return data }"
    await tab.dispatch_event("form", "drop", {"dataTransfer": await tab.evaluate_handle(make, clicks)})
    await tab.get_by_text("Log in", exact=True).click()
    await tab.get_by_text("All other options").click()
    fields = {"User name": "ada", "never stored": "hunter2", "Login page": "/in", "user field": "email"}
    for label, value in (fields | {"User agent": "tester"}).items():
        await tab.get_by_label(label).fill(value)
    await start(tab, site.url())
    await expect(tab.get_by_role("region", name="Pages at risk")).to_contain_text("/lost5,200", timeout=PATIENCE)
    assert {asked.headers["User-Agent"] for asked in site.asked} == {"tester"}

    await press(tab, "Pages", "link")
    await press(tab, "Crawl again and keep them")
    await tab.get_by_role("dialog").get_by_label("email").fill("ada")
    await tab.get_by_role("dialog").get_by_label("password").fill("hunter2")
    await press(tab, "Continue")
    await see(tab, "Errors over time")


@in_reactor
async def test_a_failed_crawl_is_repeated_with_a_login_and_keeps_its_other_options(open_app, app, serve):
    site = serve({"/": lambda asked: article("Club") if asked.headers["Authorization"] else Reply(status=401)})
    upload = app.post("/api/lists?name=urls.txt", site.url("/listed").encode())["id"]
    options = {"start": site.url(), "list": upload, "exclude": "a\nb", "robots": "ignore", "insecure": "true"}
    crawl = app.start(**options)
    tab = await open_app(f"site/{crawl.rpartition('/')[2]}")
    await see(tab, "Log in, or try another user agent.")
    await press(tab, "Options")
    await see(tab, "Use urls.txt again")
    await tab.get_by_text("Log in", exact=True).click()
    await tab.get_by_label("User name").fill("ada")
    await tab.get_by_label("never stored").fill("hunter2")
    await press(tab, "Start")
    await see(tab, "What to fix")
    assert app.json(crawl)["options"].items() >= options.items()
    await press(tab, "Options")
    await see(tab, "Give the login again")


@in_reactor
async def test_watching_stopping_and_resuming(open_app, serve):
    site, release = held_site(serve)
    site.pages["/"] += page("/gone")
    tab = await open_app()
    await start(tab, site.url())
    await see(tab, "404/gone")
    await see(tab, "Errors so far1")
    await press(tab, "Stop")
    await see(tab, "Resume goes on from there")
    await see(tab, "not read whole")
    release.set()
    await tab.reload()  # with no token in the address
    await press(tab, "Resume")
    await see(tab, "URLs4")
    assert site.paths().count("/gone") == 1


@in_reactor
async def test_the_remedies_for_an_empty_page_and_for_noise(open_app, serve):
    script = "<div id=root></div><script src=/app.js></script>"
    shell = serve({"/": script, "/app.js": Reply("root.innerHTML = '<h1>Shop</h1>'", type="text/javascript")})
    hrefs = [f"/{number}?ref={source}" for number in range(10) for source in "abcdefgh"]
    noisy = serve({"/": page(*hrefs), "*": lambda asked: page(title=asked.path[:2]), "/sitemap.xml": Reply(status=404)})
    tabs = [await open_app(), await open_app()]
    for tab, site in zip(tabs, (shell, noisy), strict=True):
        await start(tab, site.url())
    await see(tabs[0], "empty until its scripts run.")
    await press(tabs[0], "Run its JavaScript")
    await press(tabs[1], "Crawl without them")
    await see(tabs[0], "What to fix")
    await see(tabs[1], "without the parameters ref")
    await see(tabs[1], "URLs11")


@in_reactor
async def test_a_site_that_is_down_says_so(open_app, serve):
    hrefs = [f"/{number}" for number in range(40)]
    site = serve({"*": Reply(status=503), "/robots.txt": Reply(status=404), "/sitemap.xml": Reply(status=404)})
    site.pages["/"] = lambda asked: Reply(status=503) if "/0" in site.paths() else page(*hrefs)
    tab = await open_app()
    await start(tab, site.url())
    await see(tab, f"{site.origin} is down")
    async with tab.expect_response(lambda response: "/resume" in response.url) as resumed:
        await press(tab, "Go on gently, and wait up to 15 minutes for it")
    site.pages |= {
        "/": page(*hrefs),
        "*": lambda asked: page(title=asked.path) if asked.path in hrefs else Reply(status=404),
    }
    assert (await (await resumed.value).json())["options"]["patience"] == "15m"
    await see(tab, "URLs41Errors0")


@in_reactor
async def test_reading_searching_extracting_and_downloading(open_app, shop):
    tab = await open_app(f"site/{shop.id}/pages")
    await tab.get_by_role("searchbox").fill("oolong")
    await tab.keyboard.press("Enter")
    await see(tab, f"Oolong {MARKUP}")
    await press(tab, "/tea")
    await see(tab.get_by_role("dialog"), "# Tea")
    assert await tab.locator("img").count() == 0
    await tab.keyboard.press("Escape")

    await press(tab, "Extract", "link")
    await tab.get_by_label("Selector").fill("p[")
    await press(tab, "Try it")
    await see(tab, "is no selector")
    await tab.get_by_label("Selector").fill(".price")
    await press(tab, "Try it")
    await see(tab, "4.50")
    rows = csv.DictReader((await downloaded(tab, "Download as CSV")).splitlines())
    assert {row["url"]: row["value"] for row in rows if row["value"]} == {shop.url("/tea"): "4.50"}

    await press(tab, "Download", "link")
    assert shop.url("/cake") in await downloaded(tab, "XML sitemap")
    assert shop.url("/gone") in await downloaded(tab, "Findings as CSV")


@in_reactor
async def test_urls_are_shown_as_paths_of_where_the_start_led(open_app, app, serve):
    site = serve(shop_pages())
    name = app.crawl(start=site.host).rpartition("/")[2]  # tried with https first
    tab = await open_app(f"site/{name}/pages")
    assert await tab.get_by_role("button", name="/cake").inner_text() == "/cake"


@in_reactor
async def test_each_answer_from_a_partial_crawl_says_that_there_may_be_more(open_app, app, serve):
    site = serve(shop_pages())
    app.crawl(start=site.url())
    name = app.crawl(start=site.url(), max_pages=2).rpartition("/")[2]
    for view, text in {"pages": "To sort and filter", "extract": "Try it", "changes": "New findings"}.items():
        tab = await open_app(f"site/{name}/{view}")
        await see(tab, text)
        await expect(tab.get_by_text("not read whole, so there may be more")).to_be_visible()


@in_reactor
async def test_the_report_works_and_cannot_reach_the_token(open_app, app, shop):
    tab = await open_app(f"site/{shop.id}/report")
    await tab.frame_locator("iframe").get_by_role("treeitem").last.click()
    [report] = tab.main_frame.child_frames
    assert app.token not in report.url + tab.url + await report.evaluate("document.referrer")
    assert await report.evaluate("origin") == "null"
    for reach in ("localStorage", "parent.document"):
        assert await report.evaluate(f"() => {{ try {{ {reach} }} catch (e) {{ return e.name }} }}") == "SecurityError"


@in_reactor
async def test_coming_back_crawling_again_and_deleting(open_app, app, serve):
    site = serve(shop_pages())
    name = app.crawl(start=site.url()).rpartition("/")[2]
    site.pages |= {"/gone": article("Back"), "/cake": Reply(status=404), "/tea": Reply(status=410)}
    tab = await open_app()
    row = tab.get_by_role("listitem").filter(has=tab.get_by_role("link", name=site.host, exact=True))
    await see(row, "URLs4Errors1")
    await press(row, "Crawl again")
    await press(tab, "Changes", "link")
    await see(tab.get_by_role("region", name="New findings"), "/cake")
    await see(tab.get_by_role("region", name="Fixed findings"), "was: 404")
    await see(tab.get_by_role("region", name="Broken pages"), "/tea")
    await press(tab, "Sites", "link")
    await row.get_by_role("img", name="Errors in the last 2 crawls: 1, 2").wait_for()

    await press(row, site.host, "link")
    await press(tab, "Delete")
    await press(tab, "Cancel")
    assert (app.folder / f"{name}.db").exists()
    await press(tab, "Delete")
    await press(tab.get_by_role("dialog"), "Delete")
    await see(tab, "Crawl a site")
    assert list(app.folder.rglob(f"*{name}.db*")) == []


@in_reactor
async def test_a_migration(open_app, shop, serve):
    old = shop_pages()
    new = serve(
        {"/": article("Shop", "/p/1", "/p/2"), "/p/1": old["/tea"], "/p/2": old["/cake"], "/tea": moved("/p/1")}
    )
    tab = await open_app("compare")
    await tab.get_by_label("The old site").select_option(shop.id)
    await tab.get_by_label("The new site's address").fill(new.url())
    await press(tab, "Compare")
    await see(tab.get_by_role("region", name="Moved pages"), "Now at /p/1")
    await see(tab.get_by_role("region", name="Removed pages"), "/p/2 Sure")
    assert "/cake /p/2 301" in " ".join((await downloaded(tab, "Netlify")).split())


@in_reactor
async def test_a_wrong_token_and_a_missing_site_are_said_in_words(open_app, app):
    tab = await open_app("site/nothing")
    await see(tab, "There is no such crawl")
    await tab.goto(app.address.replace(app.token, "guess"))
    await see(tab, "Open the address that")


@pytest.mark.parametrize("device", [{}, PHONE], ids=["light desktop", "dark phone"])
@in_reactor
async def test_axe_finds_no_serious_fault_and_nothing_overflows(axe, open_app, shop, device):  # noqa: F811
    tab = await open_app(**device)
    await tab.evaluate(axe.read_text())
    tabs = {"overview": "What to fix", "pages": "To sort and filter", "extract": "Try it", "download": "For programs"}
    views = {"": "Your sites", "compare": "The old site", f"options/{shop.id}": "All other options"}
    views |= {f"site/{shop.id}/{name}": tabs[name] for name in tabs}
    for view, text in views.items():
        await tab.evaluate("view => { location.hash = `#/${view}` }", view)
        await see(tab, text)
        await tab.evaluate("document.querySelectorAll('details').forEach(each => { each.open = true })")
        results = await tab.evaluate("axe.run({resultTypes: ['violations']})")
        serious = [found for found in results["violations"] if found["impact"] in ("serious", "critical")]
        assert results["passes"]
        assert {found["id"]: [each["html"] for each in found["nodes"]] for found in serious} == {}, view
        is_wider = "each => each.scrollWidth > each.clientWidth"
        assert not await tab.evaluate(f"[...document.querySelectorAll('html, .scroll')].some({is_wider})"), view
