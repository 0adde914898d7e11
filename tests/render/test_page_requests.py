"""Pages that ask for more than their server, or the crawl's limits, can give."""

import pytest

from tests.crawling import crawl, in_reactor
from tests.render.apps import app, javascript
from tests.web import Reply, in_turn, page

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
async def test_a_page_whose_reload_fails_is_named(serve, caplog):
    site = serve({"/": page("/app"), "/app": in_turn(app("location.reload()"), Reply(status=500))})
    await crawl(site, render="always")
    assert f"its scripts did not get {site.url('/app')}: it answered 500" in caplog.text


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
    monkeypatch.setattr("sitemapper.render.deadline.MOST_EXTENSIONS", 5)
    asks = "let n = 0; const ask = () => ++n < 150 && fetch(`/data/${n}`).then(ask); ask(); ask(); link('/found')"
    site = serve({"/": app(asks), "*": page()})
    found = await crawl(site, render="always", delay=0.2, timeout=10, sitemaps="off")
    assert found.column("links")["/"] == ["/found"]
    assert "/data/149" not in site.paths()
    assert f"{site.url()} may lack links" in caplog.text
