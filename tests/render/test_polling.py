"""Pages that never stop asking, and pages that only look as if they did."""

import pytest

from tests.crawling import crawl, in_reactor
from tests.render.apps import SHOWS_WHEN_SEEN, TALL, app
from tests.web import Reply, in_turn, page

pytestmark = pytest.mark.usefixtures("chromium")

CLOCK = "(function tick() { setTimeout(tick, 1000) })();"


def polling(request):
    return app(f"{SHOWS_WHEN_SEEN} (function poll() {{ {request}.then(() => setTimeout(poll, 1000)) }})()", TALL)


def asking_in_turn(*urls, pause=0):
    script = f"""(async () => {{
        for (const url of {list(urls)}) {{ await fetch(url); await new Promise(done => setTimeout(done, {pause})) }}
        link('/found');
    }})()"""
    return app(CLOCK + script)


@in_reactor
async def test_a_page_that_polls_past_caches_is_scrolled_and_earns_no_warning(serve, caplog):
    pages = {
        "/random": polling("fetch(`/data?r=${Math.random()}`)"),
        "/slow-query": polling("fetch(`/slow?_=${Date.now()}`)"),
        "/slow-body": polling("fetch('/slow', {method: 'POST', body: Date.now()})"),
    }
    site = serve({"/": page(*pages), **pages, "/found": page()})
    site.pages["*"] = lambda asked: Reply(delay=2 * asked.path.startswith("/slow"))
    links = (await crawl(site, render="always", timeout=60, sitemaps="off")).column("links")
    assert {path: links[path] for path in pages} == {path: ["/found"] for path in pages}
    assert "may lack links" not in caplog.text


@in_reactor
async def test_a_page_that_loads_in_steps_is_not_taken_for_one_that_polls(serve):
    pages = {
        "/queries": asking_in_turn(*(f"/slow?page={n}" for n in range(5)), pause=1000),
        "/paths": asking_in_turn(*(f"/quick/{n}" for n in range(5)), pause=2000),
        "/twice": asking_in_turn("/menu", "/menu"),
        "/cursors": asking_in_turn(*(f"/slow?before=160000000000{n}" for n in range(7))),
    }
    site = serve({"/": page(*pages), **pages, "/found": page(), "/menu": in_turn(Reply(status=401), Reply(delay=8))})
    site.pages["*"] = lambda asked: Reply(delay=1.7 * asked.path.startswith("/slow"))
    links = (await crawl(site, render="always", sitemaps="off")).column("links")
    assert {path: links[path] for path in pages} == {path: ["/found"] for path in pages}


@in_reactor
async def test_polls_that_queue_behind_a_crawl_delay_earn_no_warning(serve, caplog):
    polls = app("fetch('/data'); setInterval(() => fetch('/data'), 100)")
    site = serve({"/robots.txt": "User-agent: *\nCrawl-delay: 1.5", "/": polls, "/data": ""})
    await crawl(site, render="always", timeout=15, sitemaps="off")
    assert site.paths().count("/data") > 2
    assert "may lack links" not in caplog.text
