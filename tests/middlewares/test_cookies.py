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
async def test_with_all_a_switch_lasts(serve):
    assert "lang=fr" in (await crawl(serve(bilingual()), cookies="all"))["/later"]["title"]


@in_reactor
async def test_by_default_a_switch_lasts_for_its_redirects(serve):
    found = await crawl(serve(bilingual()))
    assert [found[path]["title"] for path in ("/fr", "/later", "/gate")] == ["lang=fr", "lang=en", "In"]


@in_reactor
async def test_a_resumed_crawl_has_the_start_urls_cookies(serve):
    site = serve({"/": Reply(page("/a"), headers={"Set-Cookie": "lang=en"}), "/a": Reply(delay=60)})
    await crawl(site, db="site.db", max_time=1)
    site.pages["/a"] = echo()
    assert (await crawl(site, db="site.db"))["/a"]["title"] == "lang=en"


@in_reactor
async def test_cookies_go_byte_for_byte_and_secure_ones_to_loopback(serve):
    values = {b"utf8": "José|山田 à".encode(), b"latin1": "Jos\xe9\xa0".encode("latin-1")}
    Path("cookies.txt").write_bytes(
        b"".join(b"127.0.0.1\tFALSE\t/\tTRUE\t0\t%b\t%b\n" % each for each in values.items())
    )
    site = serve({"/": Reply(page("/a"), headers={"Set-Cookie": "set=\xff1; Secure"}), "/a": page()})
    await crawl(site, cookies="cookies.txt")
    sent = next(asked.headers["Cookie"].encode("latin-1") for asked in site.asked if asked.path == "/a")
    assert dict(pair.split(b"=") for pair in sent.split(b"; ")) == values | {b"set": b"\xff1"}


@pytest.mark.parametrize("host, is_sent", [("localhost:1", True), ("[::1]", True), ("127.0.0.1.site.test", False)])
def test_only_loopback_gets_a_secure_cookie_over_http(host, is_sent):
    options = Options.parse({"start": (url := f"http://{host}/")})
    middleware = OfflineCookiesMiddleware(options, options.scope())
    middleware.process_response(Request(url), Response(url, headers={"Set-Cookie": "s=1; Secure"}))
    middleware.process_request(request := Request(url))
    assert ("Cookie" in request.headers) == is_sent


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
    steps = {"/a": moved("/b", 302, **{"Set-Cookie": "sid=2"}), "/b": echo("/c", **{"Set-Cookie": "lang=fr"})}
    steps |= {"/": echo("/a", **{"Set-Cookie": "money=840"}), "/c": echo("/d", **{"Set-Cookie": "money=978"})}
    found = await crawl(serve({**steps, "/d": echo()}), cookies="cookies.txt")
    assert set(found["/d"]["title"].split("; ")) == {"sid=2", "lang=en", "money=840"}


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


def test_spaces_in_a_cookie_file():
    assert saved(
        "www.example.com\tFALSE\t/my docs\tFALSE\tNaN\tmy name\ta  b\n"
        "www.example.com\tFALSE\t/\tFALSE\t0\t\tno name\n"
        "www.example.com   FALSE   /   FALSE   0   aligned   a b\n"
    ) == ["my name=a  b; Path=/my docs", "aligned=a b; Path=/"]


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
