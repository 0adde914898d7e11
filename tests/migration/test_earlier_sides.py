"""A folder, a sitemap or a list as what was there before."""

import gzip
import json
from pathlib import Path

import pytest

from tests.crawling import sitemapper
from tests.prose import prose
from tests.web import page, sitemap

PATHS = ("/", "/guide/", "/manual/", "/pricing/")


def build(folder, files):
    for name, text in files.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_text(text)


@pytest.fixture
def earlier(request, serve):
    whole = sitemap(*(f"https://example.com{path}" for path in PATHS)).body
    if request.param == "on-the-web":
        site = serve({})
        site.pages["/map.xml"] = sitemap(*map(site.url, PATHS))
        return site.url("/map.xml")
    Path("part.xml.gz").write_bytes(gzip.compress(whole.encode()))
    index = "<sitemapindex><sitemap><loc>https://example.com/part.xml.gz</loc></sitemap></sitemapindex>"
    build(
        ".",
        {
            "index.xml": index,
            "urls.txt": "\n".join(PATHS),
            "mixed.csv": "url\nhttps://example.com/\n" + "\n".join(PATHS),
        },
    )
    build("old", {f".{path}index.html": page(title=path, more=prose(path)) for path in PATHS})
    return request.param


@pytest.mark.parametrize("earlier", ["urls.txt", "mixed.csv", "index.xml", "on-the-web", "old"], indirect=True)
def test_only_the_page_that_went_with_no_redirect_is_lost(earlier):
    pages = {f".{path}index.html": page(title=path, more=prose(path)) for path in PATHS[:2]}
    build("public", pages | {"_redirects": "/manual/ /guide/ 301"})
    found = json.loads(sitemapper("diff", earlier, "public", "--format", "json", status=1).stdout)
    paths = {name: [entry["url"].split("/")[-2] for entry in entries] for name, entries in found.items() if entries}
    assert paths == {"removed": ["pricing"], "moved": ["manual"]}
    assert not [path for path in Path().iterdir() if path.name.startswith("sitemapper-")]


def test_a_list_without_the_home_page_passes_and_an_index_without_its_part_is_refused():
    build(".", {"public/index.html": page("a.html"), "public/a.html": page(), "urls.txt": "/a.html"})
    sitemapper("diff", "urls.txt", "public")
    build(".", {"index.xml": "<sitemapindex><sitemap><loc>https://example.com/part.xml</loc></sitemap></sitemapindex>"})
    assert "part.xml" in sitemapper("diff", "index.xml", "public", status=2).stderr
