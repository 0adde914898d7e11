"""Each site has faults beside look-alikes that are none, and a test names all that is found."""

from dataclasses import replace
from pathlib import Path

import pytest

from sitemapper.audit.rules import addresses, all_rules
from tests.audit.sites import PNG, VIEWPORT, anchors, audited, found, good, verdict_of, with_home
from tests.crawling import in_reactor
from tests.prose import prose
from tests.web import Reply, moved, sitemap


def json_ld(text):
    return f'<script type="application/ld+json">{text}</script>'


def versions(**paths):
    return "".join(f"<link rel=alternate hreflang={code.replace('_', '-')} href={to}>" for code, to in paths.items())


def canonical(path):
    return f"<link rel=canonical href={path}>"


@in_reactor
async def test_rules_on_a_page(serve):
    pages = {
        "/untitled": good("untitled", title=" "),
        "/long": good("long", title="x" * 61),
        "/just-fits": good("fits", title="x" * 60),
        "/undescribed": good("undescribed").replace("name=description", "name=other"),
        "/headless": good("headless").replace("h1>", "h2>"),
        "/second-h1": good("second", nav="<h1></h1><a href=/>Home</a>"),
        "/no-lang": good("no-lang", lang=""),
        "/bad-lang": good("bad-lang", lang="en_US"),
        "/desktop": good("desktop").replace(VIEWPORT, ""),
        "/thin": good("thin", text="Soon"),
        "/alt": good("alt", body="<img src=/i.png><img src=/i.png alt=''>"),
        "/empty": good("empty", body="<img src='' alt=Tea>"),
        "/json": good("json", json_ld("{,}")),
        "/recipe": good("recipe", json_ld('{"@context": "https://schema.org", "@type": "Recipe", "name": "Tea"}')),
        "/dead-end": good("dead-end", nav=anchors("/dead-end", "http://elsewhere.test/")),
        "/heavy": good("heavy", body=f"<!-- {'x' * 2_000_000} -->"),
        "/two": good("two", canonical("/long") + canonical("/two")),
        "/twice": good("twice", canonical("/twice") + canonical("/twice#top")),
        "/late": good("late", "<div></div>" + canonical("/late")),
        "/in-body": good("in-body", body=canonical("/long")),
        "/late-noindex": good("late-noindex", body="<meta name=robots content=noindex>"),
        "/draft": "<meta name=robots content=noindex><img src=/i.png><a href=/></a>",
        "/file.pdf": Reply("%PDF", type="application/pdf"),
        "/i.png": PNG,
    }
    await audited(site := serve(with_home(pages)))
    assert found(site) == {
        "missing-title": {"/untitled"},
        "long-title": {"/long"},
        "missing-description": {"/undescribed"},
        "missing-h1": {"/headless"},
        "missing-lang": {"/no-lang"},
        "invalid-lang": {"/bad-lang"},
        "missing-viewport": {"/desktop"},
        "thin-content": {"/thin"},
        "missing-alt": {"/alt"},
        "empty-reference": {"/empty"},
        "invalid-json-ld": {"/json"},
        "incomplete-structured-data": {"/recipe"},
        "dead-end": {"/dead-end"},
        "heavy-page": {"/heavy"},
        "conflicting-canonical": {"/two"},
        "ignored-head-tag": {"/late", "/in-body", "/late-noindex"},
    }
    stricter = [replace(all_rules()["long-title"], thresholds={"limit": 59})]
    assert found(site, stricter) == {"long-title": {"/long", "/just-fits"}}


@in_reactor
async def test_duplicates_that_are_accounted_for_are_left_alone(serve):
    def translation(name, head=""):
        return good("twin", head + f"<!-- {name} -->")

    pages = {
        "/a": good("a", title="Shop"),
        "/b": good("b", title="Shop"),
        "/c": good("a", title="C", text=prose("c")),
        "/chai": good("chai", text=prose(1)),
        "/tea": good("tea", text=prose(1) + " with milk"),
        "/news/": good("news"),
        "/news/page/2/": good("news", text=prose(2)),
        "/news/?page=3": good("news", text=prose(3)),
        "/gb": translation("gb", versions(en_GB="/gb", en_US="/us")),
        "/us": translation("us", versions(en_GB="/gb", en_US="/us")),
        "/hidden": translation("hidden", "<meta name=robots content=noindex>"),
        "/same-1": good("same"),
        "/same-2": good("same"),
    }
    await audited(site := serve(with_home(pages)))
    assert found(site) == {
        "relative-hreflang": {"/gb", "/us"},
        "duplicate-title": {"/a", "/b"},
        "duplicate-description": {"/a", "/c"},
        "near-duplicate": {"/tea"},
        "duplicate-content": {"/same-2"},
    }


@in_reactor
async def test_hreflang_from_markup_headers_and_sitemaps(serve):
    entry = "<url><loc>{}</loc><x:link rel='alternate' hreflang='{}' href='{}'/></url>".format
    listing = entry("/by-sitemap", "en", "/en") + entry("/coded", "en-UK", "/coded") + entry("/en", "es", "/by-sitemap")
    listing += entry("/de", "sv", "/only-in-the-sitemap")
    pages = {
        "/en": good("en", versions(de="/de", fr="/fr", it="/gone", nl="/moved", x_default="/choose", pl="//pl.test/")),
        "/de": Reply(good("de"), headers={"Link": '</en>; rel="alternate"; hreflang="en"'}),
        "/fr": good("fr"),
        "/moved": moved("/fr"),
        "/choose": moved("/en", 302),
        "/by-sitemap": good("by-sitemap"),
        "/coded": good("coded"),
        "/sitemap.xml": Reply(f"<urlset xmlns:x='http://www.w3.org/1999/xhtml'>{listing}</urlset>", type="text/xml"),
    }
    await audited(site := serve(with_home(pages, unlinked=("/fr", "/moved", "/choose", "/sitemap.xml"))))
    assert found(site, [rule for name, rule in all_rules().items() if "hreflang" in name]) == {
        "relative-hreflang": {"/en", "/de"},
        "bad-hreflang-code": {"/coded"},
        "bad-hreflang-target": {"/gone", "/moved", "/only-in-the-sitemap"},
        "hreflang-no-return": {"/fr"},
    }


@in_reactor
async def test_rules_on_links_and_assets(serve):
    body = anchors("/301", "/302", "/a?utm_source=menu", "http://other.test/?utm_source=us", "/print", "mailto:me")
    body += anchors("tel:call-us", "tel:+1-555-0100", "http://localhost:4000/", "file:///C:/a.doc")
    body += "<a href=/a><img src=/big.png alt=''></a><a href=/reply rel=nofollow>Reply</a>"
    body += "<a href=301><i style='display:none'>Old</i></a>"
    body += "<p data-sitemapper-ignore><a href='mailto:'></a><a href=/a?utm_medium=x>A</a></p>"
    head = "<script src=/private/a.js></script><meta property=og:image content=/preview.png>"
    head += "<link rel=alternate type=application/rss+xml href=/private/feed>"
    big = Reply(b"x" * 300_001, type="image/png")
    site = serve(
        {
            "/": good("home", head, body),
            "/a": good("a"),
            "/301": moved("/a"),
            "/302": moved("/a", 302),
            "/print": good("a", canonical("/a") + "<!-- print -->"),
            "/reply": good("a", canonical("/a")),
            "/big.png": big,
            "/preview.png": big,
            "/robots.txt": Reply("User-agent: *\nDisallow: /private/", type="text/plain"),
        }
    )
    await audited(site)
    assert found(site) == {
        "link-to-redirect": {"/301", "/302"},
        "temporary-redirect": {"/302"},
        "tracking-link": {"/a"},
        "link-to-noncanonical": {"/print"},
        "bad-mailto": {"mailto:me", "tel:call-us"},
        "unnamed-link": {"/a", "/301"},
        "heavy-image": {"/big.png"},
        "blocked-asset": {"/private/a.js"},
    }
    with verdict_of() as audit:
        details = [finding.detail for finding in audit.findings if finding.rule == "link-to-redirect"]
    assert details == [f"redirects to {site.url('/a')} ({status})" for status in (301, 302)]


@in_reactor
async def test_a_site_that_is_elsewhere_must_not_link_to_this_computer(serve, monkeypatch):
    body = anchors("http://localhost:4000/x", "file:///C:/a.doc", "http://localhost.test/")
    body += "<img alt='' src=http://127.0.0.1:1/i.png> Open <a href=http://127.0.0.1:8000/>127.0.0.1:8000</a>"
    proxy = serve({"http://site.test/": good("home", versions(de="http://localhost:1313/de/"), body)})
    monkeypatch.setenv("http_proxy", proxy.origin)
    await audited(proxy, start="http://site.test/", check="content")
    local = {"http://localhost:4000/x", "file:///C:/a.doc", "http://127.0.0.1:1/i.png", "http://localhost:1313/de/"}
    assert found(proxy) == {"local-link": local}


@in_reactor
async def test_an_https_page_links_to_its_site_over_http(serve, certificate):
    site = serve({}, certificate=certificate)
    site.pages["/"] = good("home", body=anchors(f"http://{site.host}/old", "http://elsewhere.test/"))
    await audited(site, insecure=True, exclude="/old")
    assert found(site) == {"insecure-link": {f"http://{site.host}/old"}}


@in_reactor
async def test_depth_sitemap_and_speed(serve):
    pages = {f"/{n}": good(str(n), body=anchors(f"/{n + 1}")) for n in range(1, 5)}
    pages |= {"/": good("home", body=anchors("/1", "/1?page=2")), "/1?page=2": good("more")}
    pages |= {"/5": Reply(good("5"), delay=0.3), "/sitemap.xml": sitemap("/", "/1", "/2", "/3", "/5")}
    site, rules = serve(pages), [all_rules()[name] for name in ("deep-page", "not-in-sitemap")]
    await audited(site)
    assert found(site, rules) == {"deep-page": {"/5"}, "not-in-sitemap": {"/4"}}
    slow = all_rules()["slow-page"]
    assert "/5" in found(site, [replace(slow, thresholds={"limit": 250})])["slow-page"]
    assert not found(site, [replace(slow, thresholds={"limit": 600_000})])

    site.pages["/robots.txt"] = Reply(f"Sitemap: {site.url('/sitemap.xml')}\nSitemap: {site.url('/lost.xml')}")
    await audited(site)
    assert "not-in-sitemap" not in found(site, rules), "the sitemap that failed may list it"


@pytest.mark.parametrize(
    "written",
    [
        "a@b.test",
        "a%40b.test,%20c@d.test?cc=e",
        "?subject=Hi",
        "Ann%20%3Ca@b.test%3E",
        "o'neil+x@bücher.test",
        "a@b.test#c",
        "a@डाटा.भारत",
    ],
)
def test_valid_mail_addresses(written):
    assert addresses.is_mail(written)


@pytest.mark.parametrize("written", ["", "a", "a@b", "a@b..test", "a b@c.test", "//a@b.test", "a@b.test&subject=x"])
def test_invalid_mail_addresses(written):
    assert not addresses.is_mail(written)


def test_phone_numbers():
    assert all(map(addresses.is_phone, ["+44%20(0)20%207946", "%E2%80%AD+15550100%E2%80%AC", "+1+555", "1;ext=2"]))
    assert not any(map(addresses.is_phone, ["", "+", "undefined", "{{phone}}", "a@b.test"]))


@in_reactor
async def test_files_for_the_host_and_copies_of_listed_pages_are_not_judged(serve):
    pages = {"/copy": good("tea"), "/tea": good("tea"), "/500.html": good("linked", lang="")}
    unlinked = {"/404.html": "Not found", "/google12ab.html": "Mine", "/sitemap.xml": sitemap("/", "/tea", "/500.html")}
    Path("files.txt").write_text("/404.html\n/google12ab.html")
    await audited(site := serve(with_home(pages | unlinked, unlinked)), urls="files.txt")
    assert "/404.html" in site.paths()
    assert found(site) == {"duplicate-content": {"/tea"}, "missing-lang": {"/500.html"}}


@in_reactor
async def test_a_sitemap_that_was_not_read_may_name_the_way_back(serve):
    listing = "<urlset><url><loc>/en</loc><link rel='alternate' hreflang='de' href='/de'/></url></urlset>"
    site, rules = serve(with_home({"/en": good("en"), "/de": good("de")})), [all_rules()["hreflang-no-return"]]
    site.pages["/en.xml"] = Reply(listing, type="text/xml")
    for sitemaps, expected in (["/en.xml"], {"hreflang-no-return": {"/de"}}), (["/en.xml", "/lost.xml"], {}):
        site.pages["/robots.txt"] = Reply("".join(f"Sitemap: {site.url(path)}\n" for path in sitemaps))
        await audited(site)
        assert found(site, rules) == expected
