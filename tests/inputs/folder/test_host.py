import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from sitemapper.inputs.folder.files import is_html
from sitemapper.inputs.folder.host import StaticHost
from sitemapper.model import urls
from tests.inputs.folder.building import BASE, build

FILES = {"index.html": "", "a.html": "", "docs/index.html": "", "bare/x.css": "", "new/a.html": "", "ü b#.html": ""}


def outcome(host, path):
    answer = host.answer(f"https://docs.test{path}")
    where = answer.headers.get("location", [""])[0].removeprefix("https://docs.test")
    return f"{answer.status} {where}".strip()


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("/proj/", "200"), ("/proj", "301 /proj/"), ("/proj/index.html", "200"), ("/proj/a.html?x=1", "200"),
        ("/proj/a", "404"), ("/proj/A.html", "404"), ("/proj/a.html/", "404"), ("/proj/docs?x", "301 /proj/docs/?x"),
        ("/proj/bare/", "404"), ("/proj/bare", "404"), ("/a.html", "404"), ("/proj/%C3%BC%20b%23.html", "200"),
        ("/proj//a.html", "301 /proj/a.html"), ("/proj/%00", "404"), ("/proj/" + "a/" * 3000, "404"),
    ],
)  # fmt: skip
def test_it_answers_as_a_static_host(path, expected):
    assert outcome(StaticHost(build(FILES), BASE), path) == expected


def test_clean_urls():
    host = StaticHost(build(FILES), BASE, clean_urls=True)
    assert [outcome(host, path) for path in ("/proj/a", "/proj/a.html", "/proj/a/")] == ["200", "200", "404"]
    assert f"{BASE}a" == host.url_of("a.html")


def test_only_a_path_that_the_folder_has_forgot_the_base():
    host = StaticHost(build(FILES), BASE)
    paths = ("/docs/", "/docs", "/a.html", "/other/", "/project/", "/proj/gone")
    assert [path for path in paths if host.owns(f"https://docs.test{path}")] == [*paths[:3], "/proj/gone"]
    assert not host.owns("https://elsewhere.test/a.html")


def test_hints():
    host = StaticHost(build(FILES), BASE)
    assert "base path /proj/" in host.hint("https://docs.test/a.html")
    assert "--clean-urls" in host.hint(f"{BASE}a")
    assert host.hint(f"{BASE}Docs/") == "the folder spells it docs/"
    assert host.hint(f"{BASE}bare/") is host.hint(f"{BASE}gone") is None


def test_symbolic_links_are_followed_but_not_round_a_loop():
    folder = build({"a.html": ""})
    (folder / "shared").symlink_to(build({"b.html": ""}, "elsewhere").resolve())
    (folder / "loop").symlink_to(".")
    (folder / "dangling.html").symlink_to("nothing")
    (folder / "itself.html").symlink_to("itself.html")
    os.mkfifo(folder / "pipe.html")
    host = StaticHost(folder, BASE)
    assert list(filter(is_html, host.files.walk())) == ["a.html", "shared/b.html"]
    assert outcome(host, "/proj/loop/loop/shared/b.html") == "301 /proj/shared/b.html"
    assert {outcome(host, f"/proj/{name}.html") for name in ("dangling", "itself", "pipe")} == {"404"}


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(["..", "%2e%2e", "%2f", "%5c", "/", "\\", "docs", "."]), max_size=8))
def test_no_url_reaches_a_file_outside(pieces):
    Path("secret.html").write_text("secret")
    host = StaticHost(build({"docs/index.html": "", "_redirects": "/r/* /:splat 200"}), BASE)
    for prefix in ("", "r/"):
        assert host.answer(f"{BASE}{prefix}{''.join(pieces)}secret.html").body == b""


def test_every_listed_url_gives_its_file():
    names = [f"{character}x.html" for character in map(chr, range(1, 128)) if character != "/"]
    host = StaticHost(build(dict.fromkeys([*names, "%41.html", "é.html", "\udce9.html"], "")), BASE)
    for name in filter(is_html, host.files.walk()):
        url = host.url_of(name)
        assert host.file_of(url) == name
        assert urls.normalize(urls.Resolver(BASE).resolve(url)) == url


@pytest.mark.parametrize(
    ("rules", "path", "expected"),
    [
        ("# note\n\n/old /a.html # why", "/old/", "301 /a.html"),
        ("/old/* /new/:splat 302", "/old/a.html?q=1", "302 /new/a.html?q=1"),
        ("/old/* /new/:splat", "/old", "301 /new/"),
        ("/old/* /new/:splat", "/older", "404"),
        ("/:year/:slug/ /new/:slug.html", "/2020/a", "301 /new/a.html"),
        ("/x/* /first\n/x/y /second", "/x/y", "301 /first"),
        ("/a.html /docs/", "/a.html", "200"),
        ("/a.html /docs/ 301!", "/a.html", "301 /docs/"),
        ("/* /index.html 200", "/anything", "200"),
        ("/* /missing.html 200", "/anything", "404"),
        ("/gone /index.html 410", "/gone", "410"),
        ("/p id=:id /new/:id.html", "/p?id=a", "301 /new/a.html"),
        ("/p id=1 /a.html", "/p?id=2", "404"),
        ("/x /a.html 302 Country=nz", "/x", "404"),
        ("/caf%C3%A9 /a.html\n/é/* /a.html", "/%C3%A9/1", "301 /a.html"),
        ("https://old.test/* /a.html 301!", "/", "200"),
        ("https://docs.test/x https://else.test/", "/x", "301 https://else.test/"),
        ("nonsense\n/only", "/only", "404"),
    ],
)
def test_the_redirects_file(rules, path, expected):
    assert outcome(StaticHost(build(FILES | {"_redirects": rules}), "https://docs.test/"), path) == expected


@pytest.mark.parametrize("rules", ["/old /a.html", "/proj/old /proj/a.html"])
def test_redirects_under_a_base_path(rules):
    assert outcome(StaticHost(build(FILES | {"_redirects": rules}), BASE), "/proj/old") == "301 /proj/a.html"
