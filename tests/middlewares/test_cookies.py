from pathlib import Path

import pytest
from scrapy import Request
from scrapy.http import Response

from sitemapper.middlewares.cookie_file import cookies_for_site
from sitemapper.middlewares.cookies import OfflineCookiesMiddleware
from sitemapper.model.errors import UsageError
from sitemapper.model.scope import Scope
from sitemapper.options import Options
from tests.crawling import crawl, in_reactor
from tests.middlewares.club import Club, titles
from tests.web import Reply, moved, page


def echo(*hrefs, **headers):
    return lambda asked: Reply(page(*hrefs, title=asked.headers["Cookie"], more=asked.path), headers=headers)


def bilingual():
    return {
        "/": Reply(page("/switch"), headers={"Set-Cookie": "lang=en"}),
        "/switch": moved("/via", 302, **{"Set-Cookie": "lang=fr"}),
        "/via": moved("/fr", 302),
        "/fr": echo("/later", "/gate"),
        "/later": echo(),
        "/gate": lambda asked: page(title="In") if "ok=1" in asked.headers["Cookie"] else moved("/consent", 302),
        "/consent": moved("/gate", 302, **{"Set-Cookie": "ok=1"}),
    }


@in_reactor
async def test_a_switch_lasts_by_default_and_earns_one_hint(serve, caplog):
    site = serve(bilingual())
    assert "lang=fr" in (await crawl(site))["/later"]["title"]
    [hint] = [message for message in caplog.messages if "--cookies start" in message]
    assert hint.startswith(f"{site.url('/switch')} set the cookie lang,") and "fr" not in hint


@in_reactor
async def test_with_start_a_switch_lasts_for_its_redirects(serve, caplog):
    found = await crawl(serve(bilingual()), cookies="start")
    assert [found[path]["title"] for path in ("/fr", "/later", "/gate")] == ["lang=fr", "lang=en", "In"]
    assert "--cookies" not in caplog.text


@in_reactor
async def test_a_resumed_crawl_has_the_start_urls_cookies(serve):
    site = serve({"/": Reply(page("/a"), headers={"Set-Cookie": "lang=en"}), "/a": Reply(delay=60)})
    await crawl(site, cookies="start", db="site.db", max_time=1)
    site.pages["/a"] = echo()
    assert (await crawl(site, cookies="start", db="site.db"))["/a"]["title"] == "lang=en"


@in_reactor
async def test_ids_and_removals_earn_no_hint(serve, caplog):
    lines = ["PHPSESSID=abc", "csrftoken=x", "__cf_bm=1", "uid=9f8e7d6c5b4a3f2e", "old=deleted; Max-Age=0", "lang=en"]
    pages = {f"/{n}": Reply(headers={"Set-Cookie": line}) for n, line in enumerate(lines)}
    await crawl(serve({"/": Reply(page(*pages), headers={"Set-Cookie": "lang=en"}), **pages}))
    assert "--cookies" not in caplog.text


@in_reactor
async def test_a_cookie_file_is_for_the_site_alone(serve):
    club, elsewhere = Club(), serve({"/": page()})  # the same host to a cookie, which knows no port
    club.links += [elsewhere.url(), "/renew"]
    Path("cookies.txt").write_text(f"127.0.0.1\tFALSE\t/\tFALSE\t0\tsid\t{club.open_session()}\r\n")
    site = serve(club.pages | {"/renew": Reply(headers={"Set-Cookie": "view=list"})})
    assert titles(await crawl(site, cookies="cookies.txt", check="external")) == {"Inside"}
    assert "/bye" not in site.paths()
    assert {asked.headers["Cookie"] for asked in elsewhere.asked} == {None}


@in_reactor
async def test_a_session_may_get_a_new_id_but_no_new_language(serve):
    Path("cookies.txt").write_text("127.0.0.1 FALSE / FALSE 0 sid 1\n127.0.0.1 FALSE / FALSE 0 lang en\n")
    steps = {"/a": echo("/b", **{"Set-Cookie": "sid=2"}), "/b": echo("/c", **{"Set-Cookie": "lang=fr"}), "/c": echo()}
    found = await crawl(serve({"/": page("/a"), **steps}), cookies="cookies.txt")
    assert set(found["/c"]["title"].split("; ")) == {"sid=2", "lang=en"}


def saved(text):
    Path("cookies.txt").write_text(text)
    start = "https://www.example.com/"
    return [cookie.set_cookie for cookie in cookies_for_site(Path("cookies.txt"), Scope(start), start)]


def test_reading_a_cookie_file():
    assert saved(
        "\ufeff# Netscape HTTP Cookie File\n\n"
        "#HttpOnly_.example.com\tTRUE\t/\tTRUE\t9999999999.5\ta\tx=y\n"
        "www.example.com\tFALSE\t/app\tFALSE\t\tempty\t\n"
        "www.example.com\tFALSE\t/\tFALSE\t1\texpired\t1\n"
        ".bank.example\tTRUE\t/\tTRUE\t0\tother\t1\n"
    ) == ["a=x=y; Path=/; Domain=example.com; Secure", "empty=; Path=/app"]


@pytest.mark.parametrize(
    "text, cause",
    [
        ("sid=secret", "line 1 of cookies.txt is not in the Netscape format"),
        ("other.example\tFALSE\t/\tFALSE\t0\tsid\tsecret", "has no cookie for www.example.com"),
        ("www.example.com\tFALSE\t/\tFALSE\t1\tsid\tsecret", "has only expired cookies"),
    ],
)
def test_a_cookie_file_that_cannot_work(text, cause):
    with pytest.raises(UsageError, match=cause) as refusal:
        saved(text)
    assert "secret" not in str(refusal.value)


def test_an_ipv6_address_gets_its_cookies_back():
    options = Options.parse({"start": "http://[::1]:8000/"})
    middleware = OfflineCookiesMiddleware(options, options.scope())
    middleware.process_response(Request(options.start.url), Response(options.start.url, headers={"Set-Cookie": "s=1"}))
    for url, expected in [("http://[::1]:8000/a", b"s=1"), ("http://[::2]/", None)]:
        middleware.process_request(request := Request(url))
        assert request.headers.get("Cookie") == expected


@in_reactor
async def test_a_rendered_page_has_the_session_and_its_scripts_change_no_later_page(serve, chromium):
    script = (
        "<script>fetch('/who').then(r => r.text()).then(t => {document.cookie = 'lang=fr'; by.innerText = t})</script>"
    )
    Path("cookies.txt").write_text("127.0.0.1 FALSE / FALSE 0 sid 1\n")
    app = page("/later", more=f"<p id=by></p>{script}")
    who = {"/who": lambda asked: Reply(asked.headers["Cookie"], type="text/plain")}
    site = serve({"/": page("/app"), "/app": app, "/later": echo(), **who})
    found = await crawl(site, cookies="cookies.txt", render="always", extract="by=#by")
    assert found["/app"]["extracted"] == {"by": ["sid=1"]} and found["/later"]["title"] == "sid=1"
