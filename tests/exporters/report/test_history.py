"""What the report says of earlier crawls, read from its data."""

import base64
import gzip
import json
import re
from pathlib import Path

import pytest

from sitemapper.exporters.report import history
from tests.crawling import crawl, in_reactor
from tests.exporters.report.reading import REPORT
from tests.prose import prose
from tests.web import Reply, moved, page


async def reported(site, **options):
    await crawl(site, db="site.db", settings=REPORT, **options)
    packed = re.search(r'id="data"[^>]*>([^<]*)', Path("map.html").read_text())[1]
    return json.loads(gzip.decompress(base64.b64decode(packed)))


def closing(path):
    return Reply(f"User-agent: *\nDisallow: {path}", type="text/plain")


def gone(data):
    """The rules of the findings that are fixed, and of those that were not checked again."""
    return tuple([f["rule"] for f in data["past"]["gone"] if f["change"] == name] for name in ("fixed", "unseen"))


@pytest.mark.parametrize(
    ("changed", "is_fixed"),
    [
        ({"/holder": page(title="Mended")}, True),
        ({"/gone": page(title="Back")}, True),
        ({"/section": page(title="Without the holder")}, False),
        ({"/holder": Reply(status=410)}, True),
        ({"/section": Reply(status=500)}, False),
        ({"/robots.txt": closing("/section")}, False),
        ({"/holder": moved("/down"), "/down": Reply(status=500)}, False),
        ({"/gone": moved("/gone")}, False),
    ],
)
@in_reactor
async def test_a_broken_link_is_fixed_only_where_the_crawl_shows_it(serve, changed, is_fixed):
    site = serve({"/": page("/section"), "/section": page("/holder"), "/holder": page("/gone")})
    await crawl(site, db="site.db")
    site.pages.update(changed)
    assert gone(await reported(site)) == ((["broken-link"], []) if is_fixed else ([], ["broken-link"]))


@pytest.mark.parametrize(
    ("changed", "change"), [({"/gone": moved("/gone-too")}, "open"), ({"/b": page("/gone")}, "new"), ({}, "open")]
)
@in_reactor
async def test_a_finding_is_new_or_open_as_it_is_to_a_baseline(serve, changed, change):
    site = serve({"/": page("/a", "/b"), "/a": page("/gone"), "/b": page(title="B")})
    await crawl(site, db="site.db")
    site.pages.update(changed)
    data = await reported(site)
    assert [f["change"] for f in data["findings"] if f["rule"] == "broken-link"] == [change]
    assert gone(data) == ([], [])


@in_reactor
async def test_a_dead_link_to_a_site_that_now_turns_crawlers_away_is_not_fixed(serve):
    other = serve({})
    site = serve({"/": page(other.url("/gone"))})
    await crawl(site, db="site.db", check="external")
    other.pages["/gone"] = Reply(status=403)
    assert gone(await reported(site, check="external")) == ([], ["broken-external"])


@in_reactor
async def test_a_finding_stays_open_when_its_scheme_changes(serve):
    site = serve({})
    site.pages["/"] = page(f"https://{site.host}/stays")
    await crawl(site, db="site.db")
    site.pages["/"] = page("/stays")
    assert [finding["change"] for finding in (await reported(site))["findings"]] == ["open"]


@in_reactor
async def test_older_crawls_are_judged_by_their_own_size_and_the_rest_are_counted(serve, monkeypatch):
    monkeypatch.setattr(history, "MAX_URLS_FOR_TREND", 5)
    site = serve({"/": page("/a", "/gone", "/closed"), "/a": page(), "/robots.txt": closing("/closed")})
    for _ in range(3):
        await crawl(site, db="site.db", skipped=True)
    site.pages["/"] = page()
    trend = (await reported(site))["past"]["crawls"]
    figures = [(point["urls"], point["broken"], point.get("error")) for point in trend]
    assert figures == [(3, 1, None), (3, 1, 1), (3, 1, 1), (1, 0, 0)]


@in_reactor
async def test_a_crawl_that_failed_at_its_start_is_not_the_one_before(serve):
    site = serve({"/": page("/gone")})
    await crawl(site, db="site.db")
    working, site.pages["/"] = site.pages["/"], Reply(status=500)
    await crawl(site, db="site.db", fails=True)
    site.pages["/"] = working
    assert [finding["change"] for finding in (await reported(site))["findings"]] == ["open"]


@in_reactor
async def test_a_page_at_risk_counts_once_names_its_new_address_and_is_fixed_only_when_it_is_back(serve):
    noindex, tea = '<meta name="robots" content="noindex">', f"<p>{prose(1)}</p>"
    site = serve({"/": page("/tea", "/cake", "/bun"), "/tea": page(title="Tea", more=tea)})
    site.pages |= {"/cake": page(title="Cake"), "/bun": page(title="Bun")}
    await crawl(site, db="site.db", check="content")
    site.pages |= {"/": page("/tea", "/cake", "/bun", "/drinks"), "/drinks": site.pages.pop("/tea")}
    site.pages |= {path: page(title=path, more=noindex) for path in ("/cake", "/bun")}
    Path("clicks.csv").write_text(f"Page,Clicks\n{site.url('/tea')},9\n{site.url('/cake')},5\n")
    data = await reported(site, check="content", urls="clicks.csv")
    assert data["past"]["hidden"] == {"new": 0, "open": 0}
    assert data["past"]["crawls"][-1]["error"] == [f["severity"] for f in data["findings"]].count("error") == 2
    assert data["risks"][0]["edit"].endswith(f"The best match is {site.url('/drinks')}")

    # A hidden page loses its clicks, and has not left the index since the crawl before.
    site.pages["/tea"] = moved("/drinks")
    Path("clicks.csv").write_text(f"Page,Clicks\n{site.url('/tea')},9\n")
    data = await reported(site, check="content", urls="clicks.csv")
    changes = {data["urls"][f["url"]].removeprefix(site.origin): f["change"] for f in data["past"]["gone"]}
    assert changes.items() >= {"/tea": "fixed", "/cake": "unseen", "/bun": "unseen"}.items()


@in_reactor
async def test_hiding_a_page_fixes_nothing_but_a_canonical_mends_a_duplicate(serve):
    twins = {f"/{n}": page("/", title="Twin", more=f"<p>{prose(n)}</p>") for n in range(3)}
    site = serve({"/": page(*twins), **twins})
    await crawl(site, db="site.db", check="content")
    site.pages["/1"] = page("/", title="Twin", more='<meta name="robots" content="noindex">')
    site.pages["/2"] = page("/", title="Twin", more='<link rel="canonical" href="/0">')
    data = await reported(site, check="content")
    changes = {(f["rule"], data["urls"][f["url"]].removeprefix(site.origin)): f["change"] for f in data["past"]["gone"]}
    assert changes["missing-description", "/1"] == changes["duplicate-title", "/1"] == "unseen"
    assert changes["duplicate-title", "/2"] == "fixed"
