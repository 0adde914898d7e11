import csv
import io
import json
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.crawling import sitemapper
from tests.web import Reply, moved, page, sitemap

pytestmark = pytest.mark.slow


def check(site, *more, status=1):
    """The sources of each finding, by its rule and target."""
    out = sitemapper("check", site.url(), "--format", "json", "--retries", 0, *more, status=status).stdout
    findings = json.loads(out.replace(site.origin, ""))["findings"]
    return {(each["rule"], each["url"]): [source["url"] for source in each["sources"]] for each in findings}


def test_a_healthy_site_has_no_findings(serve):
    anchors = "<h1 id=café></h1><a name=old></a><img src='data:,'><link rel=canonical href=/a>"
    links = ("/a#caf%C3%A9", "/a#old", "#top", "/a#:~:text=word", "/a#/route", "/b.pdf#page=2", "mailto:me@a.test")
    site = serve({"/": page(*links), "/a": page("/", more=anchors), "/b.pdf": Reply("%PDF", type="application/pdf")})
    assert check(site, "--fail-on", "warning", status=0) == {}


def test_links_assets_and_fragments(serve):
    site = serve(
        {
            "/": page("/a", "/gone", "/old", "/loop", "http://[", "/a#no", more="<link rel=stylesheet href=/a.css>"),
            "/a": page("/gone", "#here", more="<p style='background: url(/inline.png)'>"),
            "/old": moved("/older"),
            "/older": moved("/lost"),
            "/loop": moved("/loop"),
            "/a.css": Reply("@import 'b.css';", type="text/css"),
            "/b.css": Reply("p { background: url(paper.png) }", type="text/css"),
        }
    )
    assert check(site) == {
        ("broken-link", "/gone"): ["/", "/a"],
        ("broken-link", "/lost"): ["/"],
        ("broken-asset", "/inline.png"): ["/a"],
        ("broken-asset", "/paper.png"): ["/b.css"],
        ("redirect-loop", "/loop"): ["/"],
        ("invalid-link", "http://["): ["/"],
        ("broken-fragment", "/a#no"): ["/"],
        ("broken-fragment", "/a#here"): ["/a"],
        ("redirect-chain", "/old"): ["/"],
        ("link-to-redirect", "/old"): ["/"],
    }


def test_what_search_engines_are_told(serve):
    site = serve({"/": page("/a", "/copy", "/b"), "/a": page(title="A"), "/copy": page(title="A"), "/alone": page()})
    site.pages["/b"] = page(more="<link rel=canonical href=/nowhere>")
    site.pages["/sitemap.xml"] = sitemap(site.url("/alone"), site.url("/gone"))
    assert check(site, status=0) == {
        ("bad-canonical", "/nowhere"): ["/b"],
        ("bad-sitemap-entry", "/gone"): ["/sitemap.xml"],
        ("duplicate-content", "/copy"): ["/"],
        ("orphan", "/alone"): [],
    }
    assert ("orphan", "/alone") not in check(site, "--max-pages", 2, status=3)


def test_a_soft_404_is_told_from_a_short_page(serve):
    def themed(text):
        return f"<title>Shop</title><nav><a href=/>Home</a></nav><p>{text}</p><footer>All rights reserved</footer>"

    site = serve({"/": page("/real", "/gone"), "/real": themed("Open on Sundays.")})
    site.pages["*"] = lambda asked: themed(f"Sorry, we looked everywhere.</p><p>There is no {asked.path} here.")
    assert check(site, status=0) == {("soft-404", "/gone"): ["/"]}


def test_external_links_are_requested_once_and_never_crawled(serve):
    other = serve({"/fine": page("/deeper"), "/shy": Reply(status=403)})
    links = [other.url(path) for path in ("/fine", "/shy", "/gone")]
    site = serve({"/": page("/a", *links), "/a": page(*links)})
    assert check(site, status=0) == {}
    assert other.asked == []
    assert set(check(site, "--check", "external")) == {("unverified", links[1]), ("broken-external", links[2])}
    assert sorted(other.paths()) == ["/fine", "/gone", "/shy"]


def test_mixed_content(serve, certificate):
    site = serve({"/": page(more="<img src=http://other.test/a.png>")}, certificate=certificate)
    assert check(site, "--insecure", status=0) == {("mixed-content", "http://other.test/a.png"): ["/"]}


def test_a_baseline_holds_on_another_port_and_names_what_is_fixed(serve):
    sitemapper("check", serve({"/": page("/known", "/mended")}).url(), "--write-baseline", "known.json")
    site = serve({"/": page("/known", "/new", "/archive/1")})
    assert list(check(site, "--baseline", "known.json", "--ignore", "^/archive/")) == [("broken-link", "/new")]
    text = sitemapper("check", site.url(), "--baseline", "known.json", "--ignore", "/new|/archive/").stdout
    assert "Fixed, so it can leave the baseline: broken-link /mended" in text


@pytest.mark.parametrize("content", ["", "[]", '{"version": 1}', '{"version": 3, "findings": []}'])
def test_a_file_that_is_no_baseline_is_refused(content):
    Path("known.json").write_text(content)
    assert "known.json: " in sitemapper("check", ".", "--baseline", "known.json", status=2).stderr


def test_each_format_keeps_a_links_text_as_text():
    text = "=1+1 <b>](x) ::error::\x1b[2J"
    Path("public").mkdir()
    Path("public/index.html").write_text(f"<a href=gone.html>{text.replace('<', '&lt;')}</a>")
    sitemapper("check", "public", "--db", "site.db", status=1)
    names = ("text", "csv", "junit", "markdown", "github")
    shown = {name: sitemapper("check", "site.db", "--format", name, status=1).stdout for name in names}
    assert not any("\x1b" in out or "127.0.0.1" in out for out in shown.values())
    [row] = csv.DictReader(io.StringIO(shown["csv"]))
    assert (row["url"], row["text"][:5]) == ("/gone.html", "'=1+1")
    assert len(ElementTree.fromstring(shown["junit"]).findall(".//failure")) == 1
    assert r"&lt;b&gt;\](x)" in shown["markdown"]
    [annotation] = [line for line in shown["github"].splitlines() if line.startswith("::")]
    assert annotation.startswith("::error file=public/index.html,line=1,title=broken-link::/gone.html")


def test_a_crawl_file_needs_no_request_and_says_what_was_not_checked(serve):
    site = serve({"/": page("/gone")})
    sitemapper("crawl", site.url(), "--db", "site.db", "--check", "assets")
    site.asked = []
    assert "did not check external, soft-404: that needs requests" in sitemapper("check", "site.db", status=1).stderr
    assert site.asked == []
