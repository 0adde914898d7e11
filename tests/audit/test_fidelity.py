"""Findings agree with what a browser and Google make of a site."""

import re
from pathlib import Path
from types import SimpleNamespace

import pytest

import sitemapper
from sitemapper.analysis.graph import Node
from sitemapper.api.stored import open_result
from sitemapper.audit.rules import all_rules
from sitemapper.audit.site import Target
from sitemapper.model.facts import INCOMPLETE_CHAIN, Facts
from tests.audit.sites import anchors, audited, found, good, with_home
from tests.crawling import in_reactor
from tests.web import Reply, sitemap


def rules(*names):
    return [all_rules()[name] for name in names]


@in_reactor
async def test_assets_and_fragments(serve):
    head = "<script src=/app.js></script><script src=/config.php></script><link rel=stylesheet href=/style>"
    body = "<img alt='' src=/a.png><object data=/embedded></object>"
    body += "<svg><use href=/icons.svg#star /><use href=/icons.svg#moon /></svg>"
    body += anchors("#src=cHJ&lang=py", "#?q=1", "#tab?x=1", "#%7B%22a%22:1%7D", "#hlep", "#Q&amp;A", "/busy")
    body += anchors("#a/b=c", "#12/51.5/-0.12", "#@51.5,-0.1,12z", "#3/0/0", "#v1.2.3", "/icons.svg#R&amp;D")
    body += anchors("/icons.svg#svgView(viewBox(0,0,9,9))")
    body += "<a href=/embedded alt=Cart><i alt=Cart></i></a>"
    pages = dict.fromkeys(("/app.js", "/style", "/a.png", "/embedded"), good("catch-all"))
    pages["/config.php"], pages["/busy"] = Reply("var key = 1"), Reply("Slow down", status=430)
    pages["/icons.svg"] = Reply("<svg><symbol id='star'/><g id='R&amp;D'/></svg>", type="image/svg+xml")
    await audited(site := serve({"/": good("home", head, body), **pages}))
    assert found(site, rules("broken-asset", "broken-fragment", "unnamed-link", "unverified", "broken-link")) == {
        "broken-asset": {"/app.js", "/style", "/a.png"},
        "broken-fragment": {"/icons.svg#moon", "/#hlep", "/#Q&A", "/#v1.2.3"},
        "unnamed-link": {"/embedded"},
        "unverified": {"/busy"},
    }


@in_reactor
async def test_an_asset_is_broken_where_a_browser_cannot_use_the_answer(serve):
    script, module = "<script src={}></script>", "<script type=module src={}></script>"
    sheet = "<link rel=stylesheet href={}>"
    html, text = Reply("<!-- app -->" + good("catch-all")), Reply("a {}", type="text/plain")
    strict = Reply("a {}", type="text/plain", headers={"X-Content-Type-Options": "nosniff"})
    refused = {
        "/module": (module, text),
        "/nosniff": (script, strict),
        "/as-image": (script, Reply("a", type="image/png")),
        "/as-script": (script, Reply(html.body, type="text/javascript")),
        "/plain-sheet": (sheet, text),
        "/long-page": (script, Reply(html.body * 500)),
        "/picture": ("<img alt='' src={}>", html),
        "/film.mp4": ("<video><source src={}></video>", html),
        "/manifest": ("<link rel=manifest href={}>", html),
    }
    used = {
        "/classic": (script, text),
        "/commented": (script, Reply("<!--\nvar a = 1\n//-->")),
        "/long": (script, Reply("var a = 1;" * 30_000)),
        "/good-module": (module, Reply("a", type="application/x-javascript", headers=strict.headers)),
        "/template": ("<script type=text/x-template src={}></script>", html),
        "/untyped-sheet": (sheet, Reply("a {}", type=None)),
        "/counter": ("<img alt='' src={}>", Reply("ok")),
        "/embedded": ("<embed src={}>", html),
    }
    cases = refused | used
    body = "".join(tag.format(path) for path, (tag, _) in cases.items()) + anchors("/old")
    old = '<!DOCTYPE HTML PUBLIC "-//W3C//DTD HTML 4.01 Transitional//EN">' + sheet.format("/q") + sheet.format("/q2")
    pages = {"/": good("home", body=body), "/old": old, "/q": Reply("a {}"), "/q2": strict}
    await audited(site := serve(pages | {path: reply for path, (_, reply) in cases.items()}))
    assert found(site, rules("broken-asset")) == {"broken-asset": {*refused, "/q2"}}


@in_reactor
async def test_the_cache_of_external_links_changes_no_verdict_on_a_script(serve):
    strict = Reply("a", type="text/plain", headers={"X-Content-Type-Options": "nosniff"})
    other = serve({"/page": good("parked"), "/php": "var a", "/strict": strict}, host="127.0.0.2")
    site = serve({"/": "".join(f"<script src={other.url(path)}></script>" for path in other.pages) + anchors("/")})
    for _ in range(2):
        await audited(site, check="assets,external", external_cache="cache.json")
        assert found(site, rules("broken-asset")) == {"broken-asset": {other.url("/page"), other.url("/strict")}}
    assert other.paths().count("/strict") == 1


def indexability(site):
    with open_result("site.db") as result:
        stored = {record.url: record.indexability for record in result.records()}
        assert stored == {page.url: page.record.indexability for page in result.pages()}
    return {url.removeprefix(site.origin): state for url, state in stored.items()}


@in_reactor
async def test_googlebots_group_decides_what_is_indexable(serve):
    pages = with_home({name: good(name) for name in ("/course", "/ours")})
    pages["/robots.txt"] = Reply("User-agent: *\nDisallow: /ours\nUser-agent: Googlebot\nDisallow: /course")
    await audited(site := serve(pages | {"/sitemap.xml": sitemap("/", "/course", "/ours")}))
    assert indexability(site) == {"/": "indexable", "/course": "robots"}
    assert found(site, rules("bad-sitemap-entry")) == {"bad-sitemap-entry": {"/course"}}


@pytest.mark.parametrize(("forbidden", "state"), [("/", "indexable"), ("/a", "robots")])
@in_reactor
async def test_a_staging_site_is_judged_as_if_it_were_live(serve, forbidden, state):
    site = serve(with_home({"/a": good("a")}) | {"/robots.txt": Reply(f"User-agent: *\nDisallow: {forbidden}")})
    await audited(site, robots="ignore")
    assert indexability(site) == {"/": "indexable", "/a": state}


@in_reactor
async def test_the_sitemap_lists_the_first_copy_that_may_be_shown(serve):
    def copy(text, **headers):
        return Reply(text, headers={name.replace("_", "-"): value for name, value in headers.items()})

    pages = {"/a1": copy("A", X_Robots_Tag="noindex"), "/a2": copy("A"), "/a3": copy("A"), "/closed": "C"}
    pages |= {"/b1": copy("B", Link="</b3>; rel=canonical"), "/b2": copy("B"), "/b3": copy("B")}
    site = serve(with_home(pages) | {"/robots.txt": Reply("User-agent: Googlebot\nDisallow: /closed")})
    await audited(site)
    sitemapper.load("site.db").export("sitemap.xml")
    listed = re.findall(r"<loc>(.*?)</loc>", Path("sitemap.xml").read_text())
    assert listed == [site.url(path) for path in ("/", "/a2", "/b3")]


@pytest.mark.parametrize(
    ("facts", "rule"),
    [
        (Facts("http_error", 400), "unverified"),
        (Facts("failed", reason="tls", detail=INCOMPLETE_CHAIN), "unverified"),
        (Facts("failed", reason="tls", detail="invalid certificate: it has expired"), "broken-external"),
        (Facts("http_error", 405), "unverified"),
        (Facts("http_error", 451), "unverified"),
        (Facts("http_error", 404), "broken-external"),
        (Facts("http_error", 410), "broken-external"),
        (Facts("http_error", 500), "broken-external"),
    ],
)
def test_another_site_that_may_work_in_a_browser(facts, rule):
    node = Node("https://other.test/")
    node.outcome = facts.outcome
    site, target = SimpleNamespace(facts=lambda _: facts, scope=()), Target(node, False, [node], False)
    assert [each.name for each in rules("unverified", "broken-external") if any(each.find(site, target))] == [rule]
