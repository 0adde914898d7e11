"""Downloads, and scripts that have moved."""

import pytest

from tests.crawling import crawl, in_reactor
from tests.middlewares.render.apps import app, javascript
from tests.web import Reply, in_turn, moved, page

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("chromium")]

RELOADS = app("onload = () => location.reload()", "<a href=/own>own</a>")


@in_reactor
async def test_a_page_that_starts_a_download_stays_a_page_and_links_to_it(serve):
    elsewhere = serve({})
    targets = ["/attached", "/binary", "/nothing", "/latest", "/excluded.zip", elsewhere.url("/kit.dmg")]
    pages = {f"/{n}": app(f"location = '{to}'") + "<a href=/after>after</a>" for n, to in enumerate(targets)}
    pages["/then-leaves"] = app("location = '/binary'; setTimeout(() => location = '/after', 300)")
    pages["/page-with-odd-name"] = app("location = '/about.zip'")
    site = serve({"/": page(*pages), **pages, "/after": page(), "/about.zip": page(), "/latest": moved("/binary")})
    site.pages["/attached"] = Reply("<p>", headers={"Content-Disposition": "attachment; filename=a.html"})
    site.pages |= {"/binary": Reply("PK", type="application/octet-stream"), "/nothing": Reply(status=204)}
    found = await crawl(site, render="always", exclude="excluded")
    for n, target in enumerate(targets):
        outcome, links, external_links = found.facts(f"/{n}", "outcome", "links", "external_links")
        assert (outcome, links + external_links) == ("ok", ["/after", target])
    assert found.facts("/then-leaves", "reason", "redirect_to") == ("script", "/after")
    assert found.facts("/page-with-odd-name", "reason", "redirect_to") == ("script", "/about.zip")
    assert "/excluded.zip" not in site.paths()
    assert elsewhere.asked == []


@in_reactor
async def test_a_page_that_stays_keeps_the_links_after_the_script_that_tried_to_leave(serve):
    submits = "document.forms[0].submit()"
    pages = {
        "/gets": app(submits, "<form action=/file><input name=a value=1></form>"),
        "/posts": app(submits, "<form action=/file method=post></form>"),
        "/mails": app("location = 'mailto:someone@site.test'"),
        "/busy": app("location = '/busy.zip'"),
        "/removes": app("onload = () => document.links[0].remove()"),
    }
    site = serve({path: markup + "<a href=/after>after</a>" for path, markup in pages.items()})
    site.pages |= {"/": page(*pages), "/after": page(), "/busy.zip": Reply(status=503)}
    site.pages["/file?a=1"] = Reply("PK", type="application/zip")
    links = (await crawl(site, render="always", retries=0)).column("links")
    expected = [["/after", "/file?a=1"], ["/after"], ["/after"], ["/after", "/busy.zip"], []]
    assert [links[path] for path in pages] == expected


@in_reactor
async def test_a_reload_that_the_server_redirects_is_a_redirect_unless_it_downloads(serve):
    pages = {"/gate": in_turn(RELOADS, moved("/shop/", 302)), "/export": in_turn(RELOADS, moved("/file", 302))}
    pages["/report"] = in_turn(RELOADS, moved("/report.html", 302))
    site = serve({"/": page(*pages), **pages, "/shop/": page("hats"), "/shop/hats": page(), "/own": page()})
    site.pages["/file"] = Reply("PK", type="application/zip")
    site.pages["/report.html"] = Reply(page("/help"), headers={"Content-Disposition": "attachment"})
    found = await crawl(site, render="always", sitemaps="off")
    assert found.facts("/gate", "reason", "redirect_to") == ("script", "/shop/")
    assert found.facts("/export", "outcome", "links") == found.facts("/report", "outcome", "links") == ("ok", ["/own"])
    assert "/hats" not in site.paths()


@in_reactor
async def test_a_reload_that_is_redirected_to_any_file_that_shows_is_a_redirect(serve):
    targets = {
        "/busy.txt": Reply("busy", type="text/plain"),
        "/api": Reply("{}", type="application/json"),
        "/untyped/": Reply(page("hats"), type=None),
    }
    pages = {f"/{n}": in_turn(RELOADS, moved(target, 302)) for n, target in enumerate(targets)}
    site = serve({"/": page(*pages), **pages, **targets, "*": page()})
    found = await crawl(site, render="always", sitemaps="off")
    assert [found.facts(path, "reason", "redirect_to") for path in pages] == [("script", to) for to in targets]
    assert "/hats" not in site.paths()


@in_reactor
async def test_a_reload_that_is_redirected_to_the_same_page_is_shown(serve):
    endings = {"/": "?utm_source=js", "/a": "?fbclid=1", "/b": f";jsessionid={'0A' * 16}", "/c": "#top"}
    full = page("/a", "/b", "/c")
    site = serve({path: in_turn(RELOADS, moved(path + ending, 302), full) for path, ending in endings.items()})
    site.pages["*"] = full
    found = await crawl(site, render="always", sitemaps="off")
    assert set(found) == set(endings)
    assert all(found.facts(path, "outcome") == ("ok",) for path in endings)


@in_reactor
async def test_a_reload_that_is_redirected_to_another_query_is_a_redirect(serve):
    site = serve({"/": page("/?p=shop"), "/?p=login": page("/forgot"), "*": page()})
    site.pages["/?p=shop"] = in_turn(RELOADS, moved("/?p=login", 302))
    found = await crawl(site, render="always", sitemaps="off")
    assert found.facts("/?p=shop", "reason", "redirect_to") == ("script", "/?p=login")
    assert found.column("links")["/?p=login"] == ["/forgot"]


@in_reactor
async def test_a_navigation_that_would_log_out_is_not_asked_about(serve):
    site = serve({"/": page("/idle"), "/idle": app("location = '/logout'")})
    found = await crawl(site, render="always", header="Key: secret")
    assert found.facts("/idle", "redirect_to") == ("/logout",)
    assert "/logout" not in site.paths()


@in_reactor
async def test_a_script_behind_a_redirect_knows_its_last_url(serve):
    module = javascript("import {href} from './menu.js'; link(href); export default '/default'")
    menu = "export const href = '{}'".format
    cdn = serve({"/lib": moved("/v2/a|b.js?a*"), "/v2/a|b.js?a*": module, "/v2/menu.js": javascript(menu("/cdn"))})
    pages = {
        "/module": app("", "<script type=module src=/lib></script>"),
        "/imported": app(f"import('{cdn.url('/lib')}').then(module => link(module.default))"),
        "/moved-away": app("import('/away')"),
        "/classic": app("", "<script defer src=/old.js></script>"),
        "/worker": app("new Worker('/worker.js').onmessage = event => link(event.data)"),
    }
    site = serve(
        {"/": page(*pages), **pages, "*": page(), "/lib": moved("/v1/lib.js", 302), "/away": moved(cdn.url("/lib"))}
    )
    site.pages |= {"/v1/lib.js": module, "/v1/menu.js": javascript(menu("/home"))}
    site.pages |= {"/old.js": moved("/new.js"), "/new.js": javascript("link('/ran')")}
    site.pages |= {"/worker.js": javascript("importScripts('/job')"), "/job": moved("/job.js")}
    site.pages["/job.js"] = javascript("postMessage('/worked')")
    links = (await crawl(site, render="always", concurrency=2)).column("links")
    assert [links[path] for path in pages] == [["/home"], ["/cdn", "/default"], ["/cdn"], ["/ran"], ["/worked"]]
    assert site.paths().count("/v1/lib.js") == 1
