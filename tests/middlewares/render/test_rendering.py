import json
import os
import signal
from pathlib import Path

import pytest

from sitemapper import load
from tests.crawling import Map, crawl, in_reactor, sitemapper
from tests.middlewares.render.apps import app, javascript
from tests.web import Reply, page

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("chromium")]


@in_reactor
async def test_links_come_from_the_settled_page(serve):
    script = """
        fetch('/data').then(response => response.text()).then(link);
        setTimeout(() => link('/timer'), 600);
        link('/shadow', document.querySelector('#app').attachShadow({mode: 'open'}));
        document.title = 'Rendered';
        alert('hello'); window.open('/popup');
    """
    site = serve({"/": app(script, "<img src=/picture.png>"), "/data": Reply("/late", delay=0.4), "*": page()})
    found = await crawl(site, render="auto")
    assert sorted(found.column("links")["/"]) == ["/late", "/shadow", "/timer"]
    assert found.facts("/", "title", "rendered") == ("Rendered", True)
    assert not {"/picture.png", "/popup"} & set(site.paths())


@in_reactor
async def test_pages_that_poll_reload_grow_or_have_only_a_handler_are_read_whole(serve):
    grow = "onscroll = () => { if (!window.grown) { grown = true; import('/chunk.js') } }"
    pages = {
        "/polls": app("link('/1'); const poll = () => { fetch('/data'); setTimeout(poll, 100) }; poll()"),
        "/reloads": app("if (sessionStorage.again) link('/2'); else { sessionStorage.again = 1; location.reload() }"),
        "/grows": app(grow, "<p style='height: 3000px'>"),
        "/handler": "<body onload=\"setTimeout(() => document.body.innerHTML = '<a href=/4>4</a>', 100)\">",
        "/goes-back": app("history.back()", "<a href=/5>5</a>"),
    }
    site = serve({"/": page(*pages), **pages, "/chunk.js": javascript("link('/3')", delay=0.4), "*": page()})
    links = (await crawl(site, render="always")).column("links")
    assert [links[path] for path in pages] == [["/1"], ["/2"], ["/3"], ["/4"], ["/5"]]


@in_reactor
async def test_a_rendered_page_is_kept_as_received_and_as_its_dom(serve):
    shell = app("document.querySelector('#app').innerHTML = '<h1>Oo' + 'long</h1><p>A tea.'")
    await crawl(site := serve({"/": shell}), render="always", db="site.db")
    kept = load("site.db")
    assert (kept.html(site.url()), kept.markdown(site.url())) == (shell, "# Oolong\n\nA tea.\n")
    assert [hit["url"] for hit in kept.search("oolong")] == [site.url()]
    assert "<h1>Oolong</h1>" in sitemapper("show", "site.db", "/", "--rendered").stdout


@in_reactor
async def test_routes_are_pages_told_apart_by_their_content(serve):
    script = "document.title = `At ${location.hash}`; link('#/a'); link('#!/b'); link('#section')"
    found = await crawl(serve({"/": app(script)}), render="always")
    assert found.column("title") == {"/": "At", "/#!/b": "At #!/b", "/#/a": "At #/a"}
    assert not any(found.column("duplicate_of").values())


@in_reactor
async def test_a_scripts_navigation_is_a_redirect_that_keeps_to_scope_and_robots(serve):
    elsewhere = serve({})
    targets = {"/in": "/there", "/out": elsewhere.url(), "/forbidden": "/private"}
    site = serve({path: app(f"location.href = '{target}'") for path, target in targets.items()})
    site.pages |= {"/": page(*targets), "/there": page()}
    site.pages["/robots.txt"] = Reply("User-agent: *\nDisallow: /private", type="text/plain")
    found = await crawl(site, render="always")
    assert {path: found.facts(path, "reason", "redirect_to") for path in targets} == {
        path: ("script", target) for path, target in targets.items()
    }
    assert "/private" not in site.paths()
    assert elsewhere.asked == []


@in_reactor
async def test_the_browser_shares_cookies_and_keeps_credentials_at_home(serve):
    cdn = serve({"/lib.js": Reply("", type="text/javascript")})
    home = app(
        "document.cookie = 'script=1'; fetch('/data'); link('/next')", f"<script src={cdn.url('/lib.js')}></script>"
    )
    site = serve({"/": Reply(home, headers={"Set-Cookie": "server=1"}), "*": page()})
    await crawl(site, render="auto", header="Key: secret")
    sent = {asked.path: asked.headers for asked in site.asked}
    for path in ("/data", "/next"):
        assert sorted(sent[path]["Cookie"].split("; ")) == ["script=1", "server=1"]
        assert sent[path]["Key"] == "secret"
    assert [asked.headers["Key"] for asked in cdn.asked] == [None]


@in_reactor
async def test_auto_renders_only_the_kinds_of_page_that_gain_links(serve):
    text = "<p>" + "Enough words that this is no empty shell. " * 20 + "<a href=/>Home</a>"
    docs = "window.related ? link('/related') : fetch('/ran-in-docs')"
    pages = {f"/docs/{n}": app(docs, f"{text}{n}") for n in range(10)}
    pages |= {f"/shop/{n}": app(f"link('/item{n}')", text) for n in range(5)}
    pages["/docs/rare"] = app(docs, f"{text}<div id=related></div>")
    site = serve({"/": page(*pages), **pages, "*": page()})
    found = await crawl(site, render="auto")
    rendered = {path for path, rendered in found.column("rendered").items() if rendered}
    assert rendered == {"/docs/rare", *(f"/shop/{n}" for n in range(5))}
    assert site.paths().count("/ran-in-docs") == 3


@in_reactor
async def test_a_page_that_hangs_keeps_its_plain_links(serve, caplog):
    site = serve({"/": app("while (true);", "<a href=/next>next</a>"), "/next": app("link('/last')"), "/last": page()})
    found = await crawl(site, render="always", timeout=6)
    assert found.column("rendered") == {"/": False, "/next": True, "/last": True}
    assert f"Rendering {site.url()} timed out" in caplog.text


def test_check_says_which_pages_were_not_rendered_whole(serve):
    pages = {
        "/leaves": Reply(app("history.back()"), headers={"ETag": "1"}),
        "/no-data": app("fetch('/busy')"),
        "/visitor": app("fetch('/who-am-i')"),
    }
    site = serve({"/": page(*pages), **pages, "/busy": Reply(status=503), "/who-am-i": Reply(status=403)})
    words = ("check", site.url(), "--render", "always", "--retries", 0, "--db", "site.db", "--format", "json")
    findings = json.loads(sitemapper(*words).stdout)["findings"]
    assert {each["url"]: each["detail"] for each in findings if each["rule"] == "unread"} == {
        site.url("/leaves"): "rendering failed, so only its plain HTML was read",
        site.url("/no-data"): f"its scripts did not get {site.url('/busy')}: it answered 503",
    }
    sitemapper(*words)
    assert not any(asked.headers["If-None-Match"] for asked in site.asked)


def test_the_crawl_goes_on_when_the_browser_dies(serve, chromium):
    def kill_browser(asked):
        os.kill(int(Path("pid").read_text()), signal.SIGKILL)
        return ""

    Path("browser").write_text(f'#!/bin/sh\necho $$ > {Path("pid").absolute()}\nexec {chromium} "$@"\n')
    Path("browser").chmod(0o755)
    site = serve({"/": app("fetch('/kill')", "<a href=/next>next</a>"), "/kill": kill_browser})
    site.pages |= {"/next": app("link('/last')"), "/last": page()}
    ran = sitemapper("crawl", site.url(), "--render", "always", "-o", "out.json", "-s", "SITEMAPPER_BROWSER=./browser")
    assert Map.read("out.json", site).column("rendered") == {"/": False, "/next": True, "/last": True}
    assert "failed; its plain HTML is used" in ran.stderr
    assert site.paths().count("/") == 1


def test_an_empty_shell_and_a_missing_browser_are_named(serve):
    site = serve({"/": app("link('/a')")})
    failed = sitemapper("crawl", site.url(), "--render", "auto", "-s", "SITEMAPPER_BROWSER=no-such-browser", status=3)
    assert "playwright install chromium" in failed.stderr
    assert site.asked == []
    assert "render=auto" in sitemapper("crawl", site.url(), status=3).stderr


@in_reactor
async def test_a_long_temporary_path_does_not_stop_the_browser(serve, tmp_path, monkeypatch):
    (tmp_path / ("long" * 30)).mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / ("long" * 30)))
    assert (await crawl(serve({"/": app("")}), render="always"))["/"]["rendered"]
