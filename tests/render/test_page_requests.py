"""Pages that ask for more than their server, or the crawl's limits, can give."""

import pytest

from tests.crawling import crawl, in_reactor
from tests.render.apps import app, javascript
from tests.web import Reply, in_turn, page

pytestmark = pytest.mark.usefixtures("chromium")

POLLS = "setInterval(() => fetch('/data'), 20);"


@in_reactor
async def test_a_page_that_polls_too_fast_holds_up_no_other_and_stops_when_it_has_gone(serve):
    site = serve({"/": app(POLLS, page("/next")), "/data": Reply(delay=0.5), "/next": Reply(page(), delay=2)})
    await crawl(site, render="always", concurrency=2)
    paths = site.paths()
    before, after = paths[: paths.index("/next")], paths[paths.index("/next") :]
    assert 2 < before.count("/data") < 80  # of at least 150 that the page began
    assert after.count("/data") <= 2


@in_reactor
async def test_a_reloaded_page_gets_its_data_though_the_old_one_was_polling_for_it(serve):
    reloading = app(f"""
        if (name) fetch('/data').then(response => response.text()).then(link);
        else {{ name = 'again'; setTimeout(() => location.reload(), 600); {POLLS} }}
    """)
    site = serve({"/": Reply(reloading, delay=1), "/data": Reply("/found", delay=4), "/found": page()})
    assert (await crawl(site, render="always", concurrency=4)).column("links")["/"] == ["/found"]
    assert site.paths().count("/data") < 20  # of over 200


@in_reactor
async def test_a_page_whose_reload_fails_is_named(serve, caplog):
    site = serve({"/": page("/app"), "/app": in_turn(app("location.reload()"), Reply(status=500))})
    await crawl(site, render="always")
    assert f"its scripts did not get {site.url('/app')}: it answered 500" in caplog.text


@in_reactor
async def test_the_crawls_own_delay_does_not_count_against_a_page(serve):
    imports = "Promise.all(Array.from({length: 20}, (_, n) => import(`/${n}.js`))).then(() => link('/found'))"
    site = serve({"/": app(imports), "/found": page(), "*": javascript("")})
    found = await crawl(site, render="always", delay=0.4, timeout=5, sitemaps="off")
    assert found.column("links")["/"] == ["/found"]


@in_reactor
async def test_a_page_that_never_stops_asking_runs_out_of_time_despite_a_delay(serve, monkeypatch):
    monkeypatch.setattr("sitemapper.render.deadline.MOST_EXTENSIONS", 5)
    asks = "let n = 0; const ask = () => ++n < 100 && fetch(`/data/${n}`).then(ask); ask(); ask(); link('/found')"
    site = serve({"/": app(asks), "*": page()})
    found = await crawl(site, render="always", delay=0.2, timeout=5, sitemaps="off")
    assert found.column("links")["/"] == ["/found"]
    assert "/data/99" not in site.paths()
