import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.crawling import Map, finish, sitemapper, start
from tests.programs import ROOT
from tests.web import Reply, moved, page

pytestmark = pytest.mark.slow


def scrapy_crawl(*words, status=0):
    return finish(start("crawl", "site", *words, program="scrapy", cwd=ROOT), status)


def test_both_commands_give_the_same_map_and_leave_no_crawl_file(serve, tmp_path):
    site = serve({"/": page("/a", "/missing"), "/a": page("/")})
    logged = scrapy_crawl("-a", f"start={site.url()}", "-O", tmp_path / "scrapy.json").stderr
    sitemapper("crawl", site.url(), "-o", "own.json")
    assert Map.read("scrapy.json", site).comparable() == Map.read("own.json", site).comparable()
    assert len(logged.splitlines()) == 3
    assert sorted(path.name for path in tmp_path.iterdir()) == ["own.json", "scrapy.json"]


def test_data_goes_to_stdout_and_all_else_to_stderr(serve):
    site = serve({"/": page("/missing")})
    verbose = sitemapper("crawl", site.url(), "-v", "-o", "-:json")
    assert len(json.loads(verbose.stdout)) == 2
    assert f"404 {site.url('/missing')}" in verbose.stderr
    quiet = sitemapper("crawl", site.url(), "-q")
    assert quiet.stdout.splitlines()[1].split() == ["1", "1", "404", site.url("/missing")]
    assert quiet.stderr == ""


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [
        (["--max-depth", "deep"], 2, "max_depth"),
        (["--max-dept=2"], 2, "--max-dept"),
        (["-o", "out.docx"], 2, "unknown format"),
        (["-o", "/dev/null/out.json"], 3, "cannot write it"),
    ],
)
def test_a_mistake_is_named_before_any_request(serve, words, status, cause):
    site = serve({"/": page()})
    [line] = sitemapper("crawl", site.url(), *words, status=status).stderr.splitlines()
    assert cause in line
    assert site.asked == []


def test_scrapys_append_is_refused_where_it_would_corrupt(serve, tmp_path):
    Path("out.json").write_text("[]")
    refused = scrapy_crawl("-a", f"start={serve({}).url()}", "-o", tmp_path / "out.json", status=2)
    assert "use -O" in refused.stderr


@pytest.mark.parametrize(
    ("pages", "cause"),
    [
        ({}, "404"),
        ({"/": moved("http://other.test/")}, "other.test"),
        ({"/": page(), "/robots.txt": Reply("User-agent: *\nDisallow: /", type="text/plain")}, "robots.txt"),
    ],
)
def test_a_start_that_gives_no_page_fails_and_keeps_the_earlier_output(serve, tmp_path, pages, cause):
    Path("out.json").write_text("earlier")
    failed = scrapy_crawl("-a", f"start={serve(pages).url()}", "-O", tmp_path / "out.json", status=3)
    assert cause in failed.stderr.splitlines()[-1]
    assert Path("out.json").read_text() == "earlier"


def test_help_does_not_import_scrapy():
    command = [sys.executable, "-X", "importtime", "-m", "sitemapper", "crawl", "--help"]
    ran = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split()[-1] for line in ran.stderr.splitlines()}
    assert "sitemapper.cli.crawl" in imported
    assert not imported & {"scrapy", "twisted"}


def test_a_plain_crawl_imports_no_optional_feature(serve, monkeypatch):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    imported = {line.split()[-1] for line in sitemapper("crawl", serve({"/": page()}).url()).stderr.splitlines()}
    assert "scrapy" in imported
    assert not imported & {"playwright", "redis", "tinycss2", "xlsxwriter", "sitemapper.audit.result"}
