from datetime import datetime
from pathlib import Path

import networkx
import openpyxl

from tests.audit.sites import anchors, good
from tests.crawling import crawl, in_reactor, sitemapper
from tests.web import Reply, moved, page


def sheets(path):
    book = openpyxl.load_workbook(path)
    return {
        sheet.title: [dict(zip(next(sheet.values), row, strict=True)) for row in sheet.values][1:] for sheet in book
    }


def test_the_workbook_of_an_audit_and_of_an_export(serve):
    home = good("home", body=anchors("/gone", "/old", "/old") + "<b>4.50</b>", title="=1+1")
    site = serve(
        {
            "/": Reply(home, headers={"Last-Modified": "Mon, 06 May 2024 07:08:09 GMT"}),
            "/old": moved("/older", 302),
            "/older": moved("/a"),
            "/a": good("a"),
        }
    )
    sitemapper("audit", site.url(), "--db", "site.db", "--extract", "price=b", "-o", "audit.xlsx", status=1)
    book = sheets("audit.xlsx")
    assert list(book) == ["Summary", "Causes", "Findings", "Sources", "Pages", "Links", "Redirects", "Rules"]
    first = next(row for row in openpyxl.load_workbook("audit.xlsx")["Summary"].values if row[0] == 1)
    assert first[1].startswith("Broken link\nError: links on 1 page") and first[2].startswith("/gone: 404")
    assert [(row["cause"], row["rule"]) for row in book["Causes"]] == [
        (r["cause"], r["rule"]) for r in book["Findings"]
    ]
    assert (book["Sources"][0]["href"], book["Sources"][0]["region"]) == ("/gone", "main")
    first = book["Pages"][0]
    assert [first[name] for name in ("title", "status", "links", "last_modified", "price")] == [
        *("=1+1", 200, 3, datetime(2024, 5, 6, 7, 8, 9), "4.50")
    ]
    assert [row["status"] for row in book["Links"] if row["href"] == "/old"] == [302, 302]
    assert [(row["hops"], row["final_url"]) for row in book["Redirects"]] == [(2, site.url("/a")), (1, site.url("/a"))]
    sitemapper("export", "site.db", "-o", "map.xlsx", "--exclude", "/old")
    assert [row["url"] for row in sheets("map.xlsx")["Pages"]] == [site.url(), site.url("/a"), site.url("/gone")]


@in_reactor
async def test_feeds_of_a_site_on_two_hosts(serve):
    other = serve({"/": page(title="Other")})
    site = serve({"/": page(other.url(), title="Home")})
    formats = {"crawled.json": "json", "map.xlsx": "xlsx", "sitemap.xml": "sitemap", "map.graphml": "graphml"}
    await crawl(site, hosts=other.host, settings={"FEEDS": {name: {"format": form} for name, form in formats.items()}})
    assert [row["title"] for row in sheets("map.xlsx")["Pages"]] == ["Home", "Other"]
    assert [label for _, label in networkx.read_graphml("map.graphml").nodes(data="label")] == ["Home", "Other"]
    own, beside = Path("sitemap.xml").read_text(), Path(f"sitemap-http-{other.host.replace(':', '-')}.xml").read_text()
    assert (site.url() in own, other.url() in own, site.url() in beside, other.url() in beside) == (1, 0, 0, 1)
