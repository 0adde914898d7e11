import json
import re
from pathlib import Path

from tests.crawling import sitemapper
from tests.web import moved, page


def site_of(serve, pages, *more_links):
    return serve({"/": page(*pages, *more_links), **pages})


def diff(old, new, status):
    ran = sitemapper("diff", old, new, "--format", "json", status=status)
    sections = json.loads(re.sub(r"http://127\.0\.0\.1:\d+", "", ran.stdout))
    return {name: {entry.pop("url"): entry for entry in entries} for name, entries in sections.items() if entries}


def test_two_hosts_are_matched_by_path(serve):
    before = {path: page(title=path) for path in ("/same", "/removed", "/moved", "/broken", "/changed")}
    after = {path: page(title=path) for path in ("/same", "/added", "/fixed", "/target")}
    after |= {"/moved": moved("/target"), "/changed": page(title="Other")}
    sitemapper("crawl", site_of(serve, before, "/fixed").url(), "--db", "old.db")
    sitemapper("crawl", site_of(serve, after, "/broken").url(), "--db", "new.db")
    found = diff("old.db", "new.db", status=1)
    assert {name: list(entries) for name, entries in found.items()} == {name: [f"/{name}"] for name in found}
    assert len(found) == 6
    assert found["moved"]["/moved"] == {"to": "/target"}
    assert found["changed"]["/changed"] == {"changes": {"title": {"old": "/changed", "new": "Other"}}}
    assert diff("old.db", "old.db", status=0) == {}


def test_an_incomplete_crawl_removes_nothing(serve):
    site = site_of(serve, {"/a": page(title="A"), "/b": page(title="B")})
    sitemapper("crawl", site.url(), "--db", "old.db")
    sitemapper("crawl", site.url(), "--db", "new.db", "--max-pages", 2)
    assert diff("old.db", "new.db", status=3) == {}


def test_a_migration_judges_old_paths_that_nothing_links_to(serve):
    titles = {"/kept.php": "Opening hours", "/lost.php": "Blue garden chairs", "/home.php": "Our story"}
    old = site_of(serve, {path: page(title=title) for path, title in titles.items()})
    sitemapper("crawl", old.url(), "--db", "old.db")
    new = site_of(serve, {f"/{n}": page(title=title) for n, title in enumerate(titles.values())})
    new.pages |= {"/kept.php": moved("/0"), "/home.php": moved("/")}
    found = diff("old.db", new.url(), status=1)
    assert found["moved"] == {"/kept.php": {"to": "/0"}}
    assert found["removed"] == {
        "/lost.php": {"detail": "404 Not Found", "suggestion": "/1"},
        "/home.php": {"detail": "redirects to the home page", "suggestion": "/2"},
    }


def test_a_folders_pages_are_named_by_their_paths():
    for folder, name in (("old", "kettle.html"), ("new", "copper-kettle.html")):
        Path(folder).mkdir()
        Path(folder, "index.html").write_text(page(name))
        Path(folder, name).write_text(page(title="Copper kettle"))
    sitemapper("crawl", "old", "--db", "old.db")
    found = json.loads(sitemapper("diff", "old.db", "new", "--format", "json", status=1).stdout)
    assert found["added"] == [{"url": "/copper-kettle.html"}]
    assert found["removed"] == [{"url": "/kettle.html", "detail": "404 Not Found", "suggestion": "/copper-kettle.html"}]
