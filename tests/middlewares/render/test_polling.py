"""Pages that never stop asking, and pages that only look as if they did."""

import pytest

from tests.crawling import crawl, in_reactor
from tests.middlewares.render.apps import SHOWS_WHEN_SEEN, TALL, app, javascript
from tests.web import Reply, in_turn, page

pytestmark = pytest.mark.usefixtures("chromium")

CLOCK = "(function tick() { setTimeout(tick, 1000) })();"


def polling(request):
    return app(f"{SHOWS_WHEN_SEEN} (function poll() {{ {request}.then(() => setTimeout(poll, 1000)) }})()", TALL)


def asking_in_turn(url, times, pause=0):
    script = f"""(async () => {{
        for (let n = 0; n < {times}; n++) {{
            await fetch(`{url}`);
            await new Promise(done => setTimeout(done, {pause}));
        }}
        link('/found');
    }})()"""
    return app(CLOCK + script)


@in_reactor
async def test_a_page_that_polls_past_caches_is_scrolled_and_earns_no_warning(serve, caplog):
    pages = {
        "/counter": polling("fetch(`/data?n=${window.n = (window.n ?? 0) + 1}`)"),
        "/random": polling("fetch(`/echo?r=${Math.random()}`)"),
        "/seconds": polling("fetch(`/echo?t=${Math.floor(Date.now() / 1000)}`)"),
        "/slow-query": polling("fetch(`/slow?_=${Date.now()}`)"),
        "/slow-body": polling("fetch('/slow', {method: 'POST', body: Date.now()})"),
    }
    site = serve({"/": page(*pages), **pages, "/found": page()})
    site.pages["*"] = lambda asked: Reply(asked.path * ("echo" in asked.path), delay=2 * ("slow" in asked.path))
    links = (await crawl(site, render="always", timeout=60, sitemaps="off")).column("links")
    assert {path: links[path] for path in pages} == {path: ["/found"] for path in pages}
    assert "may lack links" not in caplog.text


@in_reactor
async def test_a_page_that_loads_in_steps_is_not_taken_for_one_that_polls(serve):
    pages = {
        "/slow-steps": asking_in_turn("/slow?page=${n}", 5, pause=1000),
        "/new-paths": asking_in_turn("/quick/${n}", 7, pause=2000),
        "/new-answers": asking_in_turn("/echo?page=${n}", 7, pause=2000),
        "/few-steps": asking_in_turn("/quick?page=${n}", 3, pause=2300),
        "/job": asking_in_turn("/quick?_=${Date.now()}", 4, pause=1200),
        "/cursors": asking_in_turn("/slow?before=${Math.floor(performance.timeOrigin) - 30000 * (n + 1)}", 9),
        "/token": asking_in_turn("/menu", 2),
    }
    site = serve({"/": page(*pages), **pages, "/found": page(), "/menu": in_turn(Reply(status=401), Reply(delay=8))})
    site.pages["*"] = lambda asked: Reply(asked.path * ("echo" in asked.path), delay=1.7 * ("slow" in asked.path))
    links = (await crawl(site, render="always", sitemaps="off")).column("links")
    assert {path: links[path] for path in pages} == {path: ["/found"] for path in pages}


@in_reactor
async def test_a_request_that_only_looks_like_an_earlier_one_is_waited_for(serve):
    def then(first, last):
        return f"Promise.all([{first}]).then(() => {last}).then(() => link('/found'))"

    post, part = "fetch('/report', {method: 'POST'})", "fetch('/items', {{headers: {{Range: 'items={}'}}}})".format
    chunks = "".join(f"<script src=/chunk{n}.js></script>" for n in range(105))
    pages = {
        "/twice": app(then("fetch('/config')", "fetch('/config')")),
        "/method": app(then(f"{post}, {post}", "fetch('/report')")),
        "/range": app(then(f"{part('0-9')}, {part('10-19')}", part("20-29"))),
        "/chunks": app(then("fetch('/api?q=a'), fetch('/api?q=b')", "fetch('/api?q=menu')"), chunks),
    }
    slow = Reply(delay=10)
    site = serve({"/": page(*pages), **pages, "/found": page(), "*": javascript(""), "/api?q=menu": slow})
    site.pages |= {"/config": in_turn("", slow), "/report": in_turn("", "", slow), "/items": in_turn("", "", slow)}
    links = (await crawl(site, render="always", timeout=60, sitemaps="off")).column("links")
    assert {path: links[path] for path in pages} == {path: ["/found"] for path in pages}


@in_reactor
async def test_polls_that_queue_behind_a_crawl_delay_earn_no_warning(serve, caplog):
    polls = app("fetch('/data'); setInterval(() => fetch('/data'), 100)")
    site = serve({"/robots.txt": "User-agent: *\nCrawl-delay: 1.5", "/": polls, "/data": ""})
    await crawl(site, render="always", timeout=15, sitemaps="off")
    assert site.paths().count("/data") > 1
    assert "may lack links" not in caplog.text


@in_reactor
async def test_a_page_is_scrolled_while_its_long_poll_is_open(serve):
    site = serve({"/": polling("fetch('/events')"), "/events": Reply(delay=16), "/found": page()})
    assert (await crawl(site, render="always", timeout=15, sitemaps="off")).column("links")["/"] == ["/found"]


@in_reactor
async def test_a_long_poll_that_repeats_a_quick_request_leaves_time_to_settle(serve, caplog):
    chat = serve({"*": in_turn("", Reply(delay=31))}, host="127.0.0.2")
    site = serve({"/": polling(f"fetch('{chat.url()}', {{mode: 'no-cors'}})"), "/found": page()})
    assert (await crawl(site, render="always", sitemaps="off")).column("links")["/"] == ["/found"]
    assert "may lack links" not in caplog.text


@in_reactor
async def test_a_page_that_was_scrolled_while_it_loaded_is_scrolled_again_from_its_top(serve, caplog):
    watches_top = "new IntersectionObserver(([top]) => top.isIntersecting && link('/menu')).observe(menu);"
    late = app(f"fetch('/slow').then(() => {{ {watches_top} {SHOWS_WHEN_SEEN} }})", f"<nav id=menu>menu</nav>{TALL}")
    site = serve({"/": late, "/slow": Reply(delay=12), "*": page()})
    found = await crawl(site, render="always", timeout=20, sitemaps="off")
    assert sorted(found.column("links")["/"]) == ["/found", "/menu"]
    assert "may lack links" not in caplog.text


@in_reactor
async def test_a_page_that_grows_by_a_line_at_a_time_counts_as_scrolled(serve, caplog):
    ticker = "setInterval(() => document.body.insertAdjacentHTML('beforeend', '<div>tick</div>'), 1000);"
    site = serve({"/": app(CLOCK + ticker + SHOWS_WHEN_SEEN, TALL), "/found": page()})
    assert (await crawl(site, render="always", timeout=15)).column("links")["/"] == ["/found"]
    assert "may lack links" not in caplog.text
