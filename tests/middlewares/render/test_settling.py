"""Links that come late, and pages that never stop."""

import pytest

from tests.crawling import crawl, in_reactor
from tests.middlewares.render.apps import SHOWS_WHEN_SEEN, TALL, app, javascript, render_all
from tests.web import Reply, in_turn, page

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("chromium")]

FOUND = "link('/found')"
PAUSE = "await new Promise(done => setTimeout(done, {}))".format
NEVER = 3600  # seconds; the server gives up when the test ends

LATE = {
    "/timer": f"setTimeout(() => {FOUND}, 45000)",
    "/string": f'setTimeout("{FOUND}", 3000)',
    "/countdown": f"let n = 200; setInterval(() => --n || {FOUND}, 100)",
    "/idle": f"setTimeout(() => requestIdleCallback(() => scheduler.postTask(() => {FOUND}, {{delay: 9000}})), 3000)",
    "/frames": f"const end = Date.now() + 8000, draw = () => new Date() < end ? requestAnimationFrame(draw) : {FOUND};"
    "draw()",
    "/animation": f"app.animate({{opacity: 0}}, 20000).onfinish = () => {FOUND}",
    "/job": f"(async () => {{ while (!await (await fetch('/done')).json()) {PAUSE(1000)}; {FOUND} }})()",
    "/import": "const t = setTimeout(() => link('/gave-up'), 1000); import('/slow.js').then(() => clearTimeout(t))",
    "/lazy": "onload = () => setTimeout(() => import('/lazy.js'), 1000)",
    "/worker": "const t = setTimeout(() => link('/gave-up'), 2000);"
    f"new Worker('/worker.js').onmessage = () => {{ clearTimeout(t); {FOUND} }}",
    # As React's scheduler renders: in slices, with no timer, and no change until the last.
    "/slices": f"""const {{port1, port2}} = new MessageChannel(), end = Date.now() + 600;
        port1.onmessage = () => Date.now() < end ? port2.postMessage(0) : {FOUND}; port2.postMessage(0)""",
    "/reloads": f"fetch('/slow.js').then(() => {{ if (name) {FOUND}; else {{ name = 'again'; location.reload() }} }})",
    "/beside-a-far-timer": "setTimeout(() => {}, 1e6); import('/timer.js')",
    "/lazy-later": f"setTimeout(() => {{ {SHOWS_WHEN_SEEN} }}, 9000)",
    "/placeholder": "link('/{{url}}'); setTimeout(() => document.links[0].href = '/found', 10)",
}


@in_reactor
async def test_a_link_is_found_whatever_it_waits_for(serve, caplog):
    more = {
        "/done": in_turn(*["false"] * 8, Reply("true", delay=0.5)),
        "/slow.js": javascript(FOUND, delay=0.5),
        "/lazy.js": javascript(SHOWS_WHEN_SEEN, delay=0.5),
        "/timer.js": javascript(f"setTimeout(() => {FOUND}, 100)", delay=0.5),
        "/worker.js": javascript("setTimeout(() => postMessage(0), 300)"),
    }

    pages = {path: app(script, TALL * path.startswith("/lazy")) for path, script in LATE.items()}
    links, _ = await render_all(serve, pages, more)
    assert links == {path: {"/found"} for path in pages}
    assert "may lack links" not in caplog.text


@in_reactor
async def test_a_page_that_never_stops_is_read_and_its_polls_are_bounded(serve, caplog):
    endless = {
        "/polls": "setInterval(() => fetch(`/data?r=${Math.random()}`), 20)",
        "/ticker": "setInterval(() => document.body.insertAdjacentHTML('beforeend', '<div>tick</div>'), 1000)",
        "/spins": "(function spin() { setTimeout(spin) })()",
        "/news": "let n = 0; setInterval(() => link(`mailto:${n++}@site.test`), 1000)",
    }
    links, site = await render_all(serve, {path: app(SHOWS_WHEN_SEEN + code, TALL) for path, code in endless.items()})
    assert links == {path: {"/found"} for path in endless}
    assert 20 < sum(path.startswith("/data") for path in site.paths()) < 60
    assert [line.partition(site.origin)[2] for line in caplog.text.splitlines() if "may lack" in line] == [
        "/news may lack links, since its scripts never stopped adding links"
    ]


@in_reactor
async def test_what_happens_to_an_idle_visitor_changes_only_the_links(serve):
    idle = {
        "/leaves": "setTimeout(() => location = '/next', 4000)",
        "/locks": "setTimeout(() => { document.title = 'Locked'; history.pushState(0, '', '/lock'); "
        "document.body.innerHTML = '<a href=/next>in</a>' }, 30000)",
        "/refreshes": "setTimeout(() => location.reload(), 30000); link('/next')",
    }
    pages = {path: app(f"document.title = 'Own'; link('/own'); {code}") for path, code in idle.items()}
    pages["/splash"] = app("setTimeout(() => { document.title = 'Own'; link('/own'); link('/next') }, 9000)")
    site = serve({"/": page(*pages), **pages, "*": Reply(type="text/plain")})
    found = await crawl(site, render="always")
    assert [found.facts(path, "outcome", "title", "links") for path in pages] == [("ok", "Own", ["/own", "/next"])] * 4
    assert site.paths().count("/refreshes") == 1


@in_reactor
async def test_a_long_poll_holds_up_no_timer_and_is_named_if_its_answer_could_be_read(serve, caplog):
    chat = serve({"*": Reply(delay=NEVER)}, host="127.0.0.2")
    polls = {"/own": "fetch('/poll')", "/other": f"fetch('{chat.url()}', {{mode: 'no-cors'}})"}
    pages = {
        path: app(f"{poll}; setTimeout(() => {{ {SHOWS_WHEN_SEEN} }}, 1000)", TALL) for path, poll in polls.items()
    }
    links, site = await render_all(serve, pages, {"/poll": Reply(delay=NEVER)}, timeout=12, retries=0)
    assert links == {"/own": {"/found"}, "/other": {"/found"}}
    assert f"did not get {site.url('/poll')}: it did not answer in time" in caplog.text
    assert site.url("/other") not in caplog.text


@in_reactor
async def test_a_slow_answer_is_read_though_time_went_on_without_it(serve, monkeypatch):
    monkeypatch.setattr("sitemapper.middlewares.render.page_requests.SLOW_SHARE", 0)
    site = serve({"/": app("fetch('/slow').then(() => setTimeout(() => document.title = 'Late', 1000))")})
    site.pages["/slow"] = Reply(delay=2)
    assert (await crawl(site, render="always")).facts("/", "title") == ("Late",)


@in_reactor
async def test_a_reload_loses_nothing_whenever_it_comes(serve, caplog):
    script = "if (name) link('/found'); else { name = 'again'; setTimeout(() => location.reload(), %d) }"
    pages = {f"/after-{delay}": app(script % delay) for delay in (0, 100, 300, 4000)}
    links, _ = await render_all(serve, pages, concurrency=2)
    assert links == {path: {"/found"} for path in pages}
    assert "Rendering" not in caplog.text
