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
    body += "<svg><use href=/icons.svg#star /><use href=/icons.svg#moon /><use href=#sun /></svg><svg><symbol/></svg>"
    body += anchors("#src=cHJ&lang=py", "#?q=1", "#tab?x=1", "#%7B%22a%22:1%7D", "#hlep", "#Q&amp;A", "/busy")
    body += "<a href=/embedded alt=Cart><i alt=Cart></i></a>"
    pages = dict.fromkeys(("/app.js", "/style", "/a.png", "/embedded"), good("catch-all"))
    pages["/config.php"], pages["/busy"] = Reply("var key = 1"), Reply("Slow down", status=430)
    pages["/icons.svg"] = Reply("<svg><symbol id='star'/></svg>", type="image/svg+xml")
    await audited(site := serve({"/": good("home", head, body), **pages}))
    assert found(site, rules("broken-asset", "broken-fragment", "unnamed-link", "unverified", "broken-link")) == {
        "broken-asset": {"/app.js", "/style", "/a.png"},
        "broken-fragment": {"/icons.svg#moon", "/#sun", "/#hlep", "/#Q&A"},
        "unnamed-link": {"/embedded"},
        "unverified": {"/busy"},
    }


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
        (Facts("http_error", 404), "broken-external"),
    ],
)
def test_another_site_that_may_work_in_a_browser(facts, rule):
    node = Node("https://other.test/")
    node.outcome = facts.outcome
    site, target = SimpleNamespace(facts=lambda _: facts, scope=()), Target(node, False, [node], False)
    assert [each.name for each in rules("unverified", "broken-external") if any(each.find(site, target))] == [rule]
