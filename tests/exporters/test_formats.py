import csv
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import networkx
import pytest

from sitemapper.exporters import sitemap
from tests.crawling import crawl, in_reactor, sitemapper
from tests.web import Reply, moved, page

HOSTILE = '=cmd() "]; evil -> node; \\N <b>&amp; \x1b[31m\x01'
SVG, SITEMAP = "{http://www.w3.org/2000/svg}", "{http://www.sitemaps.org/schemas/sitemap/0.9}"


def feeds(*names):
    return {"FEEDS": {name: {"overwrite": True} for name in ("crawled.json", *names)}}


@pytest.fixture
def site(serve):
    home = page("/a", "/a", "/old", "/missing", "http://other.test/", title=HOSTILE.replace("&", "&amp;"))
    return serve({"/": home, "/a": page("/", "/b"), "/old": moved("/b"), "/b": page(title="B")})


@in_reactor
async def test_csv_and_xml_keep_a_title_as_text(site):
    await crawl(site, settings=feeds("out.csv", "out.xml"))
    with Path("out.csv").open(newline="") as file:
        home = next(csv.DictReader(file))
    assert home["title"] == f"'{HOSTILE}"
    assert home["links"].split("\n") == [site.url(path) for path in ("/a", "/old", "/missing")]
    assert ElementTree.parse("out.xml").findtext("item/title") == HOSTILE[:-6] + "\ufffd[31m\ufffd"


@in_reactor
async def test_graphml_has_every_link_and_redirect(site):
    found = await crawl(site, settings=feeds("out.graphml"))
    graph = networkx.read_graphml("out.graphml")
    graph = networkx.relabel_nodes(graph, {node: found.local(url) for node, url in graph.nodes(data="url")})
    links = [(path, link, "link") for path, links in found.column("links").items() for link in links]
    assert sorted(graph.edges(data="type")) == sorted([*links, ("/old", "/b", "redirect")])
    assert dict(graph.nodes(data="inlinks")) == found.column("inlinks")


@in_reactor
async def test_the_tree_has_each_pages_links_beneath_it(site):
    await crawl(site, settings=feeds("out.tree"))
    tree = Path("out.tree").read_text().replace(site.origin, "")
    assert tree.startswith("/\n├── /a\n├── /old\n├── /missing\n└── http://other.test/  [external]\n/a\n")
    assert "/old  [301]\n└── /b  [redirect]\n" in tree


def drawn(path, kind):
    return [group for group in ElementTree.parse(path).iter(f"{SVG}g") if group.get("class") == kind]


@in_reactor
async def test_the_picture_has_a_node_for_each_record_and_no_other(site, graphviz):
    found = await crawl(site, settings=feeds("out.svg", "out.png"))
    nodes = drawn("out.svg", "node")
    assert len(nodes) == len(found)
    assert any((text.text or "").startswith(HOSTILE[:30]) for text in nodes[0].iter(f"{SVG}text"))
    assert Path("out.png").read_bytes().startswith(b"\x89PNG")


def test_a_large_site_is_folded_unless_every_edge_is_asked_for(serve, graphviz):
    paths = [f"/part{n % 5}/{n}" for n in range(450)]
    site = serve({"/": page(*paths), **{path: page("/", title=path) for path in paths}})
    sitemapper("crawl", site.url(), "--db", "site.db", "-o", "folded.svg")
    assert 5 < len(drawn("folded.svg", "node")) < 50
    sitemapper("export", "site.db", "--all-edges", "-o", "whole.dot")
    assert subprocess.check_output(["gc", "-ne", "whole.dot"]).split()[:2] == [b"451", b"900"]


def test_a_missing_graphviz_is_named_before_crawling(site):
    assert "Graphviz" in sitemapper("crawl", site.url(), "-o", "out.svg", status=3, env={"PATH": ""}).stderr
    assert site.asked == []


def locations(path):
    return [element.text for element in ElementTree.parse(path).iter(f"{SITEMAP}loc")]


@in_reactor
async def test_a_sitemap_lists_only_indexable_pages(serve):
    others = {
        "/a?x=1&y=[2]": page(title="A"),
        "/copy": page(title="A"),
        "/hidden": page(more="<meta name=robots content=noindex>"),
        "/print": page(more="<link rel=canonical href=/>"),
        "/file": Reply("%PDF", type="application/pdf"),
        "/old": moved("/"),
    }
    site = serve({"/": page(*others, "/missing"), **others})
    await crawl(site, settings=feeds("sitemap.xml"))
    assert locations("sitemap.xml") == [site.url(), site.url("/a?x=1&y=%5B2%5D")]


@in_reactor
async def test_a_sitemap_past_the_limit_becomes_an_index(site, monkeypatch):
    monkeypatch.setattr(sitemap, "MAX_URLS", 2)
    await crawl(site, settings=feeds("sitemap.xml"))
    assert locations("sitemap.xml") == [site.url("/sitemap-1.xml"), site.url("/sitemap-2.xml")]
    assert locations("sitemap-1.xml") + locations("sitemap-2.xml") == [site.url(path) for path in ("/", "/a", "/b")]
