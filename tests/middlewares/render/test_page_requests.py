"""Pages that ask for more than their server, or the crawl's limits, can give."""

import pytest

from tests.crawling import crawl, in_reactor
from tests.middlewares.render.apps import SHOWS_WHEN_SEEN, TALL, app, javascript
from tests.web import Raw, Reply, in_turn, moved, page

pytestmark = pytest.mark.usefixtures("chromium")

POLLS = "fetch('/data'); setInterval(() => fetch('/data'), 20);"


@in_reactor
async def test_a_page_that_polls_too_fast_holds_up_no_other_and_stops_when_it_has_gone(serve):
    site = serve({"/": app(POLLS, page("/next")), "/data": Reply(delay=0.5), "/next": Reply(page(), delay=2)})
    await crawl(site, render="always", concurrency=2)
    paths = site.paths()
    before, after = paths[: paths.index("/next")], paths[paths.index("/next") :]
    assert 0 < before.count("/data") < 80  # of at least 150 that the page began
    assert after.count("/data") <= 2


@in_reactor
async def test_a_reloaded_page_gets_its_data_though_the_old_one_was_polling_for_it(serve):
    reloading = app(f"""
        if (name) fetch('/data').then(response => response.text()).then(link);
        else {{ name = 'again'; setTimeout(() => location.reload(), 600); {POLLS} }}
    """)
    site = serve({"/": Reply(reloading, delay=1), "/data": Reply("/found", delay=4), "/found": page()})
    assert (await crawl(site, render="always", concurrency=4)).column("links")["/"] == ["/found"]
    assert site.paths().count("/data") < 28  # of over 200


@in_reactor
async def test_a_page_whose_reload_fails_keeps_its_links_and_is_named(serve, caplog):
    reloads = app("link('/before'); location.reload()") + "<a href=/after>after</a>"
    failures = {f"/{n}": (Reply(page("/help"), n), f"it answered {n}") for n in (302, 401, 403, 404, 500)}
    failures |= {f"/to-{n}": (moved(f"/{n}", 302), f"it answered {n}") for n in (410, 503)}
    failures["/loop"] = moved("/loop"), "it gave no page"
    failures["/text"] = Reply("busy", type="text/plain"), "it gave no page"
    cut = Raw(b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: 999\r\n\r\n<p>")
    failures["/cut"] = cut, "it was cut short"
    site = serve({path: in_turn(reloads, failure) for path, (failure, _) in failures.items()})
    site.pages |= {"/": page(*failures), "/410": Reply(status=410), "/503": Reply(status=503), "*": page()}
    links = (await crawl(site, render="always", retries=0, sitemaps="off")).column("links")
    for path, (_, why) in failures.items():
        assert sorted(links[path]) == ["/after", "/before"]
        assert f"its scripts did not get {site.url(path)}: {why}" in caplog.text


@in_reactor
async def test_what_a_replaced_document_missed_is_no_trouble_and_hides_none(serve, caplog):
    before = "for (const n of [1, 2, 3]) fetch(`/old/${n}`); fetch('/data'); setTimeout(() => location.reload(), 300)"
    pages = {"/": app(f"if (name) fetch('/data'); else {{ name = 'again'; {before} }}")}
    site = serve(pages | {"/data": Reply(status=500), "/old/1": Reply(status=502), "*": Reply(delay=2)})
    await crawl(site, render="always", concurrency=2, retries=0, sitemaps="off")
    assert f"did not get {site.url('/data')}: it answered 500" in caplog.text

    caplog.clear()
    site.pages["/data"] = ""
    await crawl(site, render="always", concurrency=2, retries=0, sitemaps="off")
    assert "may lack links" not in caplog.text


@in_reactor
async def test_a_page_whose_reload_leaves_it_in_place_keeps_its_requests(serve):
    stays = app("""
        onload = () => location.reload();
        setTimeout(() => [1, 2, 3, 4].forEach(n => fetch(`/data/${n}`).then(() => link(`/${n}`))), 1500);
        setTimeout(() => history.replaceState(1, ''), 1800);
    """)
    site = serve({"/": page("/app"), "/app": in_turn(stays, Reply(status=204)), "*": Reply(page(), delay=0.3)})
    found = await crawl(site, render="always", concurrency=1, sitemaps="off")
    assert sorted(found.column("links")["/app"]) == ["/1", "/2", "/3", "/4"]


@in_reactor
async def test_a_script_that_was_fetched_before_does_not_wait_behind_a_long_poll(serve):
    live = app("fetch('/poll'); setTimeout(() => import('/menu.js'), 500)")
    site = serve({"/": app("import('/menu.js')", page("/live")), "/live": live, "/found": page()})
    site.pages |= {"/menu.js": javascript("link('/found')"), "/poll": in_turn(Reply(delay=11), "")}
    found = await crawl(site, render="always", concurrency=1, timeout=10, sitemaps="off")
    assert found.column("links")["/live"] == ["/found"]


@in_reactor
async def test_the_crawls_own_delay_does_not_count_against_a_page(serve):
    imports = "Promise.all(Array.from({length: 8}, (_, n) => import(`/${n}.js`))).then(() => link('/found'))"
    site = serve({"/": app(imports), "/found": page(), "*": javascript("")})
    found = await crawl(site, render="always", delay=1.5, timeout=9, sitemaps="off")
    assert found.column("links")["/"] == ["/found"]


@in_reactor
async def test_a_page_that_never_stops_asking_runs_out_of_time_despite_a_delay_and_is_named(serve, monkeypatch, caplog):
    monkeypatch.setattr("sitemapper.middlewares.render.deadline.MAX_EXTENSIONS", 5)
    asks = "let n = 0; const ask = () => ++n < 150 && fetch(`/data/${n}`).then(ask); ask(); ask(); link('/found')"
    site = serve({"/": app(asks), "*": page()})
    found = await crawl(site, render="always", delay=0.2, timeout=10, sitemaps="off")
    assert found.column("links")["/"] == ["/found"]
    assert "/data/149" not in site.paths()
    assert f"{site.url()} may lack links" in caplog.text


@in_reactor
async def test_requests_that_wait_to_be_retried_hold_up_no_others(serve, caplog):
    adverts = serve({"*": Reply(status=502)}, host="127.0.0.2")
    asks = f"for (let n = 0; n < 12; n++) fetch(`{adverts.origin}/${{n}}`, {{mode: 'no-cors'}});"
    site = serve({"/": app(asks + SHOWS_WHEN_SEEN, TALL), "/found": page()})
    found = await crawl(site, render="always", concurrency=1, retries=1, backoff=3)
    assert found.column("links")["/"] == ["/found"]
    assert len(adverts.paths()) == 24
    assert "may lack links" not in caplog.text


@in_reactor
async def test_nothing_is_sent_or_retried_for_a_page_that_has_gone(serve):
    leaves = app("for (let n = 0; n < 5; n++) fetch('/fails'); setTimeout(() => location = '/next', 300)")
    site = serve({"/": leaves, "/fails": Reply(status=500), "/next": page()})
    found = await crawl(site, render="always", backoff=3600, max_time=60, sitemaps="off")
    assert found.stats["finish_reason"] == "finished"
    assert site.paths().count("/fails") <= 5

    site = serve({"/robots.txt": "User-agent: *\nCrawl-delay: 4", "/": leaves, "*": page()})
    await crawl(site, render="always", sitemaps="off")
    assert site.paths().count("/fails") <= 2  # the rest are polls


@in_reactor
async def test_a_request_that_waits_for_a_crawl_delay_is_sent_though_its_page_leaves(serve):
    leaves = app("fetch('/hello'); fetch('/session', {method: 'POST'}); setTimeout(() => location = '/home', 1000)")
    site = serve({"/robots.txt": "User-agent: *\nCrawl-delay: 2", "/": leaves, "*": page()})
    await crawl(site, render="always", sitemaps="off")
    assert "/session" in site.paths()


@in_reactor
async def test_a_script_is_still_fetched_for_other_pages_when_the_first_to_ask_has_gone(serve):
    site = serve({"/": page("/leaves", "/stays"), "/found": page()})
    site.pages["/leaves"] = app("import('/menu.js'); setTimeout(() => location = '/found', 2400)")
    site.pages["/stays"] = Reply(app("import('/menu.js')"), delay=1)
    site.pages["/menu.js"] = in_turn(Reply(status=500), javascript("link('/found')"))
    assert (await crawl(site, render="always", backoff=5, sitemaps="off")).column("links")["/stays"] == ["/found"]


@in_reactor
async def test_a_failed_query_is_not_hidden_by_another_to_the_same_url(serve, caplog):
    asks = "const ask = body => fetch('/graphql', {method: 'POST', body}); ask('menu').then(() => ask('user'))"
    site = serve({"/": app(asks), "/graphql": lambda asked: Reply(status=500 if asked.body == "menu" else 200)})
    await crawl(site, render="always", retries=0)
    assert f"did not get {site.url('/graphql')}: it answered 500" in caplog.text


@in_reactor
async def test_a_page_that_waits_for_another_host_until_it_is_too_late_to_scroll_is_named(serve, caplog):
    chat = serve({"*": Reply(delay=12)}, host="127.0.0.2")
    waits = f"fetch('{chat.url('/poll')}', {{mode: 'no-cors'}})"
    site = serve({"/": page("/tall", "/short"), "/tall": app(waits, TALL), "/short": app(waits)})
    await crawl(site, render="always", timeout=10)
    assert f"{site.url('/tall')} may lack links, since its time ran out before it was scrolled" in caplog.text
    assert site.url("/short") not in caplog.text
