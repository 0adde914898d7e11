"""A page's own requests: which are sent, and what their failures mean."""

import socket

import pytest

from sitemapper.middlewares.download.failures import NotRequested
from sitemapper.middlewares.download.meta import SUBREQUEST
from sitemapper.model.facts import Facts
from tests.crawling import crawl, in_reactor
from tests.middlewares.render.apps import app, javascript, render_all
from tests.web import Raw, Reply, in_turn, moved, page

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("chromium")]


@in_reactor
async def test_a_page_whose_reload_fails_keeps_its_links_and_is_named(serve, caplog):
    reloads = app("link('/before'); location.reload()") + "<a href=/after>after</a>"
    failures = {f"/{n}": (Reply(page("/help"), n), f"it answered {n}") for n in (302, 404)}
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
async def test_the_crawls_own_delay_does_not_count_against_a_page(serve):
    imports = "Promise.all(Array.from({length: 6}, (_, n) => import(`/${n}.js`))).then(() => link('/found'))"
    site = serve({"/": app(imports), "/found": page(), "*": javascript("")})
    found = await crawl(site, render="always", delay=1.5, timeout=7, sitemaps="off")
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
async def test_a_page_is_named_for_what_it_did_not_get_and_for_nothing_else(serve, caplog):
    other = serve({"*": Reply(status=502)}, host="127.0.0.2")
    post = "const ask = body => fetch('/graphql', {method: 'POST', body});"
    named = {
        "/query": app(post + "ask('menu').then(() => ask('user'))"),
        "/forbidden": app("fetch('/private')"),
        "/socket": app("new WebSocket(`ws://${location.host}/live`)", page("/")),
        "/posts": app("document.forms[0].submit()", "<form method=post></form>"),
        "/events": app("new EventSource('/live')", page("/")),
        "/api": app(f"fetch('{other.url()}')", page("/")),
        "/bundle": app("", f"<script src={other.url()}></script>"),
    }
    whole = {
        "/advert": app(
            f"fetch('{other.url()}', {{mode: 'no-cors'}})", page("/", more=f"<script src={other.url()}></script>")
        ),
        "/retries": app("fetch('/flaky').then(() => fetch('/flaky'))"),
        "/reloads": app("if (!name) fetch('/fails').then(() => { name = 'again'; location.reload() })"),
    }
    more = {"/robots.txt": "User-agent: *\nDisallow: /private", "/fails": Reply(status=500)}
    more |= {
        "/flaky": in_turn(Reply(status=500), ""),
        "/graphql": lambda asked: Reply(status=500 if asked.body == "menu" else 200),
    }
    _, site = await render_all(serve, named | whole, more, retries=0, concurrency=2)
    assert {path for path in named | whole if f"{site.url(path)} may lack links" in caplog.text} == set(named)


@in_reactor
async def test_nothing_is_retried_for_a_page_that_has_gone(serve):
    leaves = app("fetch('/fails'); fetch('/session', {method: 'POST'}).then(() => location = '/next')")
    site = serve({"/": leaves, "/fails": Reply(status=500), "*": page()})
    found = await crawl(site, render="always", backoff=3600, max_time=60, sitemaps="off")
    assert found.stats["finish_reason"] == "finished"
    assert site.paths().count("/fails") == 1


@in_reactor
async def test_a_script_is_still_fetched_for_other_pages_when_the_first_to_ask_has_gone(serve):
    pages = {"/leaves": app("import('/menu.js'); fetch('/go').then(() => location = '/found')")}
    pages["/stays"] = Reply(app("import('/menu.js')"), delay=1)
    more = {"/menu.js": in_turn(Reply(status=500), javascript("link('/found')"))}
    assert (await render_all(serve, pages, more, backoff=3))[0]["/stays"] == {"/found"}


class Refuses:
    """Lets through only what is no request of a page's."""

    def process_request(self, request):
        if SUBREQUEST in request.meta:
            raise NotRequested(Facts("skipped", reason="unsafe"))


@in_reactor
async def test_a_page_sends_nothing_past_the_middlewares_and_a_refusal_is_no_problem(serve, caplog):
    with socket.socket(type=socket.SOCK_DGRAM) as stun:
        stun.bind(("127.0.0.1", 0))
        stun.setblocking(False)
        sends = f"""
            const url = name => location.origin + '/sent/' + name;
            const make = (tag, more) => document.body.appendChild(Object.assign(document.createElement(tag), more));
            fetch(url('fetch'), {{method: 'DELETE'}}).catch(() => link('/found'));
            navigator.sendBeacon(url('beacon'));
            onpagehide = () => fetch(url('farewell'), {{keepalive: true}});
            const job = URL.createObjectURL(new Blob([`fetch('${{url('worker')}}')`]));
            new Worker(job); new SharedWorker(job); navigator.serviceWorker.register(url('service'));
            for (const rel of ['prefetch', 'preload', 'preconnect']) make('link', {{rel, as: 'fetch', href: url(rel)}});
            const text = JSON.stringify({{prefetch: [{{urls: [url('guess')]}}]}});
            make('script', {{type: 'speculationrules', text}});
            make('form', {{method: 'post', action: url('form'), target: '_blank'}}).submit();
            const popup = make('a', {{href: url('popup'), target: '_blank', ping: url('ping')}});
            popup.click(); document.querySelectorAll('a, link, form').forEach(each => each.remove());
            const peer = new RTCPeerConnection({{iceServers: [{{urls: 'stun:127.0.0.1:{stun.getsockname()[1]}'}}]}});
            peer.createDataChannel(''); peer.setLocalDescription();
            setTimeout(() => location = url('file.zip'), 100);
        """
        site = serve({"/": app(sends), "*": page()})
        settings = {"DOWNLOADER_MIDDLEWARES": {Refuses: 1}}
        found = await crawl(site, render="always", settings=settings, max_depth=0)
        with pytest.raises(BlockingIOError):
            stun.recv(1)
    assert set(found.column("links")["/"]) == {"/found", "/sent/file.zip"}
    assert site.paths() == ["/"]
    assert "may lack links" not in caplog.text
