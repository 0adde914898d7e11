"""Traffic, segments, the user's rules and link ideas: on a site, a folder and a crawl file."""

import csv
import json
import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import openpyxl
import pytest

from sitemapper.analysis.link_ideas import NameIndex
from sitemapper.api.stored import open_result
from sitemapper.audit.choice import choose_rules
from sitemapper.inputs.lists.numbers import unit_of
from sitemapper.model.errors import UsageError
from sitemapper.options.config import load_config
from tests.audit.sites import anchors, good, with_home
from tests.crawling import crawl, in_reactor, sitemapper
from tests.programs import ROOT

pytestmark = pytest.mark.slow

RULES = """
[custom.no-todo]
forbid_text = "(?i)todo"
[custom.has-author]
require = ".by"
only = "^/blog/"
severity = "warning"
fix = "Name the author."
[custom.one-heading]
forbid = "xpath:count(//h1) > 1"
[custom.has-price]
require_text = "£[0-9]"
only = ["^/shop"]
"""
PAGES = {
    "/blog/a.html": good("a", body="<p class=by></p>", nav="<a href=/>Todo lists</a>"),
    "/blog/b.html": good("b", body="<h1>Again</h1>"),
    "/shop.html": good("shop", body="<p>TODO: prices</p>"),
}
FOUND = {("no-todo", "/shop.html"), ("has-price", "/shop.html")}
FOUND |= {("has-author", "/blog/b.html"), ("one-heading", "/blog/b.html")}


def checked(*words, origin="", status=1):
    findings = json.loads(sitemapper("check", *words, "--format", "json", status=status).stdout)["findings"]
    return {(finding["rule"], finding["url"].removeprefix(origin)) for finding in findings}


def rows(path):
    with Path(path).open(newline="") as file:
        return list(csv.DictReader(file))


def test_custom_rules_on_a_site_and_its_crawl_file(serve):
    site = serve(with_home(PAGES))
    sitemapper("crawl", site.url(), "--db", "site.db")
    sitemapper("crawl", site.url(), "--db", "bare.db", "--bodies", "never")
    Path("sitemapper.toml").write_text(RULES)
    formats = [word for name in ("a.sarif", "a.xml", "a.md", "a.csv", "a.xlsx", "a.html") for word in ("-o", name)]
    assert checked(site.url(), *formats, origin=site.origin) == FOUND
    assert "Name the author." in Path("a.md").read_text() and '"helpUri": ""' not in Path("a.sarif").read_text()
    site.close()
    assert checked("site.db", "--ignore", "no-todo", origin=site.origin) == FOUND - {("no-todo", "/shop.html")}
    assert "--bodies" in sitemapper("check", "bare.db", status=2).stderr


def test_custom_rules_on_a_folder_with_a_baseline():
    for path, markup in with_home(PAGES).items():
        (file := Path("public", path[1:] or "index.html")).parent.mkdir(exist_ok=True)
        file.write_text(markup)
    Path("sitemapper.toml").write_text(RULES)
    assert checked("public", "--write-baseline", "known.json", status=0) == FOUND
    Path("public/blog/a.html").write_text(good("a", body="<p class=by>todo</p>"))
    assert checked("public", "--baseline", "known.json") == {("no-todo", "/blog/a.html")}
    Path("sitemapper.toml").write_text("[custom.typo]\nrequire = 'b'\nonly = '^/blgo'")
    assert "custom.typo: its `only` matches no page" in sitemapper("check", "public").stderr


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[custom.a]\nonly = 'x'", "exactly one of"),
        ("[custom.a]\nrequire = 'p'\nforbid = 'p'", "exactly one of"),
        ("[custom.a]\nrequire = 'p['", "custom.a.require: .* is no selector"),
        ("[custom.a]\nforbid_text = '('", "custom.a.forbid_text: missing"),
        ("[custom.a]\nforbid_text = 'a{99999999999}'", "custom.a.forbid_text: the repetition"),
        ("[segments]\nA = 'a{99999999999}'", "segments.A"),
        ("[custom.a]\nforbid_txt = 'x'", "did you mean forbid_text"),
        ("[custom.a]\nforbid = 3", "expected text"),
        ("[custom.a]\nforbid = 'p'\nseverity = 'bad'", "severity: expected"),
        ("[custom.orphan]\nforbid = 'p'", "a built-in rule"),
        ("[segments]\nBlog = '('", "segments.Blog"),
        ("segments = 'x'", r"such as \[segments\]"),
    ],
)
def test_a_wrong_table_is_named(text, message):
    Path("sitemapper.toml").write_text(text)
    with pytest.raises(UsageError, match=message):
        choose_rules(load_config())


@in_reactor
async def test_segments_and_traffic_in_records(serve):
    blog = {"/blog/": good("blog", body=anchors("/blog/a", "/blog/a/b")), "/blog/a": good("a"), "/blog/a/b": good("b")}
    site = serve(with_home(blog | {"/about": good("about")}))
    listed = f"{site.url('/about')},5,7,1.5,3\n{site.url('/about')}#team,4,1,2.5,\n"
    Path("t.csv").write_text(f"Page,Clicks now,Clicks before,Position,Size\n{listed}")
    found = await crawl(site, db="site.db", urls="t.csv")
    assert found.column("segment") == {"/": "/", "/about": "/", **dict.fromkeys(blog, "/blog/")}
    assert found["/about"]["traffic"] == {"clicks now": 9, "clicks before": 8, "position": 2, "size": 3}
    assert found["/"]["traffic"] is None
    with open_result("site.db") as result:
        assert result.clicks(site.url("/about")) == 9
    Path("sitemapper.toml").write_text("[segments]\nDeep = '/b$'\nPosts = '^/blog/.'")
    sitemapper("export", "site.db", "-o", "pages.csv")
    written = {row["url"].removeprefix(site.origin): row for row in rows("pages.csv")}
    assert [written[path]["segment"] for path in blog] == ["/blog/", "Posts", "Deep"]
    assert (written["/about"]["clicks now"], written["/about"]["traffic_size"]) == ("9", "3")


def test_a_list_joins_a_crawl_file_with_no_request_and_no_change(serve):
    site = serve(with_home({"/pricing": good("pricing", "<meta name=robots content=noindex>")}))
    sitemapper("crawl", site.url(), "--db", "site.db")
    site.close()
    before = Path("site.db").read_bytes()
    Path("t.csv").write_text(f"Page,Orders\nhttps://{site.host}/pricing,5200\n{site.url('/unknown')},30\n")
    words = "--urls", "t.csv", "--traffic-column", "Orders", "-o", "a.xlsx", "-o", "a.md", "-o", "a.csv"
    lines = sitemapper("audit", "site.db", *words, status=1).stdout.splitlines()
    assert lines[0].startswith("Pages at risk: 1 page with 5,200 visits") and "Remove noindex" in lines[2]
    assert f"Not checked: 1 URL with 30 visits not in this crawl, such as {site.url('/unknown')}" in lines
    assert "| 5,200 |" in Path("a.md").read_text() and rows("a.csv")[0]["traffic"] == "5200"
    book = openpyxl.load_workbook("a.xlsx")
    assert (5200, "/pricing", "Marked noindex") in [row[:3] for row in book["Summary"].values]
    assert book["Summary"]["A5"].value.startswith("They had 99% of the site's 5,230 visits")
    assert [row[-1] for row in book["Pages"].values] == ["orders", None, 5200]
    assert Path("site.db").read_bytes() == before


def test_clicks_are_clicks_in_any_language():
    assert list(map(unit_of, ["klicks", "clics (28 jours)", "sitzungen"])) == ["clicks", "clicks", "visits"]


def test_the_clicks_of_a_version_2_file_survive():
    db = shutil.copy(ROOT / "tests/store/released/crawl-v2.db", ".")
    with closing(sqlite3.connect(db)) as connection, connection:
        connection.execute("DELETE FROM weights")
        connection.execute("INSERT INTO weights SELECT r.id, u.id, 12 FROM runs r, urls u WHERE u.url = r.start")
    with open_result(db) as result:
        first = next(result.records())
        assert (result.run.weights(), first.traffic, first.segment) == ({first.url: 12}, {"clicks": 12}, "/")


def test_link_ideas_through_scrapy(serve):
    said = "<p>=Wake your Sourdough  starter, not the <code>rye bread</code>, by the banneton today.</p>"
    pages = {
        "/starter": good("The sourdough starter"),
        "/rye": good("Rye bread", body="<p>Real rye bread needs time. See about the rest.</p>"),
        "/banneton": good("Banneton"),
        "/about": good("About"),
        "/hidden": good("Dutch oven", "<meta name=robots content=noindex>", said),
        "/post": good("Sunday", body=said + "<p>Heat the dutch oven and the sourdough starter again.</p>"),
        "/list": good("Posts", body="<h2><a href=/post>Sunday</a></h2><p>Wake your sourdough starter and so on"),
        "/talk": good("Talk", body="<ol><li class='comment even'><p>My sourdough starter went flat.</ol>"),
        "/auth/": good("How logins work", body="<h2><a href=#a>One</a></h2><p>Like rye bread, they take time."),
        "/linked": good("Monday", body="<p>Feed the sourdough starter daily.</p>" + anchors("/starter")),
    }
    site = serve(with_home(pages))
    words = "crawl", "site", "-a", f"start={site.url()}", "-O", "ideas.csv:link-ideas"
    sitemapper(*words, program="scrapy", env=os.environ | {"SCRAPY_SETTINGS_MODULE": "sitemapper.settings"})
    ideas = rows("ideas.csv")
    assert [(row["source"], row["target"], row["anchor"]) for row in ideas] == [
        (site.url("/auth/"), site.url("/rye"), "rye bread"),
        (site.url("/post"), site.url("/starter"), "Sourdough starter"),
        (site.url("/post"), site.url("/banneton"), "banneton"),
    ]
    assert ideas[1]["sentence"].startswith("'=Wake your")


def test_the_longest_name_wins_and_a_shared_one_names_no_page():
    names = {"a": "2.1. Rye bread", "b": "Dark rye bread", "c": "Tools", "d": "Tools", "e": "天然酵母"}
    index = NameIndex(names.items())
    said = "Dark rye bread and rye bread, tools, rye. Bread; 私の天然酵母です"
    assert [index.pages[name] for name, _ in index.find(said)] == ["b", "a", None, "e"]
