"""Files that released versions wrote. They are never made anew: a new format adds files beside them."""

import json
import shutil
from pathlib import Path

import pytest

from tests.crawling import sitemapper
from tests.store.test_views import query
from tests.web import maze

RELEASED = Path(__file__).with_name("released")


@pytest.fixture
def db():
    return shutil.copy(RELEASED / "crawl-v1.db", ".")


@pytest.fixture
def site(serve, monkeypatch):
    """The site of the stopped crawl, behind a proxy so that it has the same name."""
    site = serve({f"http://site.test{path}": reply for path, reply in maze(12).items()})
    site.pages["http://site.test/0"].body += "<img src=/gone.png><a href=/1#nowhere>Nowhere</a>"
    monkeypatch.setenv("http_proxy", site.origin)
    return site


@pytest.mark.parametrize("name", ["crawl-v1", "stopped-v1", "crawl-v2", "stopped-v2"])
def test_an_earlier_crawl_file_gives_the_records_it_gave_and_stays_as_it_is(name):
    db = shutil.copy(RELEASED / f"{name}.db", ".")
    records = json.loads(sitemapper("export", db, "--skipped", "-o", "-:json").stdout)
    expected = json.loads((RELEASED / f"{name}.json").read_text())
    assert [{name: now[name] for name in then} for now, then in zip(records, expected, strict=True)] == expected
    assert [path.read_bytes() for path in Path().iterdir()] == [(RELEASED / f"{name}.db").read_bytes()]


def test_a_stopped_version_1_crawl_resumes_and_the_next_crawl_fills_in_what_it_lacks(site):
    db = shutil.copy(RELEASED / "stopped-v1.db", ".")
    command = ("check", "http://site.test/", "--format", "json")
    resume = (
        "crawl",
        "http://site.test/",
        "--check",
        "assets,fragments",
        "--db",
        db,
        "-o",
        "-:json",
        "--header",
        "Key: 1",
    )
    resumed = json.loads(sitemapper(*resume).stdout)
    assert "http://site.test/7" in site.paths()
    assert "http://site.test/0" not in site.paths()
    found = [
        (f["rule"], f["url"]) for f in json.loads(sitemapper("check", db, *command[2:], status=1).stdout)["findings"]
    ]
    assert found == [(f["rule"], f["url"]) for f in json.loads(sitemapper(*command, status=1).stdout)["findings"]]
    assert query(db, "SELECT count(*) FROM links WHERE href IS NULL") != [(0,)]
    fresh = json.loads(sitemapper(*resume).stdout)
    assert [record | {"elapsed_ms": 0} for record in resumed] == [record | {"elapsed_ms": 0} for record in fresh]
    assert query(db, "SELECT count(*) FROM links WHERE href IS NULL") == [(0,)]


def test_an_upgrade_keeps_the_ended_crawl_even_where_the_new_one_fails(db, serve, monkeypatch):
    monkeypatch.setenv("http_proxy", serve({}).origin)
    [(options,)] = query(db, "SELECT plan FROM runs")
    same = [f"--{name}={value}" for name in ("hosts", "include", "exclude") for value in json.loads(options)[name]]
    sitemapper("crawl", json.loads(options)["start"], *same, "--db", db, status=3)
    expected = json.loads((RELEASED / "crawl-v1.json").read_text())
    counted = {(record["url"], record["inlinks"]) for record in expected if record["outcome"] != "skipped"}
    assert set(query(db, "SELECT url, inlinks FROM pages")) == counted


def test_a_version_1_baseline_covers_that_crawls_findings(db):
    sitemapper("check", db, status=1)
    report = json.loads(sitemapper("check", db, "--baseline", RELEASED / "baseline-v1.json", "--format", "json").stdout)
    assert report == {"complete": True, "causes": [], "findings": [], "fixed": []}


V2 = ("http://site.test/", "--check", "assets,fragments,content", "--extract", "link=a")


def test_a_stopped_version_2_crawl_resumes_and_the_next_crawl_keeps_its_pages(site):
    db = shutil.copy(RELEASED / "stopped-v2.db", ".")
    resumed = json.loads(sitemapper("crawl", *V2, "--db", db, "-o", "-:json").stdout)
    assert "http://site.test/7" in site.paths()
    assert "http://site.test/0" not in site.paths()
    assert "--bodies" in sitemapper("show", db, "/0", status=2).stderr
    fresh = json.loads(sitemapper("crawl", *V2, "--db", db, "-o", "-:json").stdout)
    assert [(r["url"], r["inlinks"], r["extracted"]) for r in resumed] == [
        (r["url"], r["inlinks"], r["extracted"]) for r in fresh
    ]
    assert "<title>Page 0</title>" in sitemapper("show", db, "/0", "--html").stdout


def test_a_version_2_file_is_upgraded_with_its_history_even_where_the_new_crawl_fails(serve, monkeypatch):
    db = shutil.copy(RELEASED / "crawl-v2.db", ".")
    views = (
        "SELECT * FROM crawls",
        "SELECT * FROM history",
        "SELECT * FROM links",
        "SELECT url, word_count FROM pages",
    )
    before = [sorted(query(db, sql), key=str) for sql in views]
    monkeypatch.setenv("http_proxy", serve({}).origin)
    sitemapper("crawl", *V2, "--db", db, status=3)
    assert (query(db, "PRAGMA user_version"), len(before[0])) == ([(3,)], 2)
    assert [sorted(query(db, sql), key=str) for sql in views] == before
    assert query(db, "SELECT name, value FROM extracted WHERE url = 'http://site.test/'") == [("link", "to /0")]


def test_a_version_2_baseline_covers_that_crawls_findings():
    db = shutil.copy(RELEASED / "crawl-v2.db", ".")
    sitemapper("check", db, status=1)
    report = json.loads(sitemapper("check", db, "--baseline", RELEASED / "baseline-v2.json", "--format", "json").stdout)
    assert (report["findings"], report["fixed"]) == ([], [])
