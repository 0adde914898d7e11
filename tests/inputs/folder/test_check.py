"""A folder, through the commands."""

import json
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from itertools import pairwise
from pathlib import Path

import pytest

from sitemapper.analysis.graph import MAX_CHAIN
from tests.crawling import finish, sitemapper, start
from tests.inputs.folder.building import BASE, build, canonical, check, links, sources, urlset
from tests.migration.servers import nginx
from tests.web import Reply, moved, page

pytestmark = pytest.mark.slow

RELEASED = Path(__file__).with_name("released")
SITE = {
    "index.html": canonical(BASE) + links("guide/", "guide", "guide/index.html", f"{BASE}lost/", "/guide/", "/other/"),
    "guide/index.html": "<link rel=stylesheet href=../s.css>" + links("../#nowhere", "../old", "../api/x"),
    "s.css": "a {}\nb { background: url(gone.png) }",
    "private/flyer.html": links("gone.html") + "<p data-sitemapper-ignore><a href=draft.html>x</a></p>",
    "robots.txt": "User-agent: *\nDisallow: /",
    "_redirects": "/old /retired 302",
}  # fmt: skip
FOUND = {
    ("broken-link", "/proj/lost/"): ["/proj/"],
    ("broken-link", "/guide/"): ["/proj/"],
    ("broken-link", "/proj/retired"): ["/proj/guide/"],
    ("broken-link", "/proj/api/x"): ["/proj/guide/"],
    ("broken-link", "/proj/private/gone.html"): ["/proj/private/flyer.html"],
    ("broken-asset", "/proj/gone.png"): ["/proj/s.css"],
    ("broken-fragment", "/proj/#nowhere"): ["/proj/guide/"],
    ("link-to-redirect", "/proj/guide"): ["/proj/"],
    ("link-to-redirect", "/proj/old"): ["/proj/guide/"],
}


def many_pages(count):
    return {f"{n % 7}/{n}.html": links(f"../{(n + 1) % 7}/{n + 1}.html") for n in range(count)}


def test_every_fault_is_found_with_no_flag_and_the_crawl_file_outlives_the_folder():
    build(SITE)
    report = check("--db", "site.db")
    assert sources(report) == FOUND
    by_url = {finding["url"]: finding for finding in report["findings"]}
    assert by_url["/guide/"]["detail"] == "404 Not Found; it lacks the base path /proj/"
    [source] = by_url["/proj/retired"]["sources"]
    assert source["file"] == "public/guide/index.html"
    written = {"href": "../old", "text": "link", "region": "body", "line": 2, "edit": None}
    assert source["occurrences"] == [written | {"suggestion": None, "confidence": None}]
    assert by_url["/proj/gone.png"]["sources"][0]["occurrences"][0]["line"] == 2
    assert sorted(url for cause in report["causes"] for url in cause["urls"]) == sorted(url for _, url in FOUND)
    shutil.rmtree("public")
    assert sources(check(target="site.db")) == FOUND


def test_scrapy_gives_the_same_records_as_the_disk_reader():
    build(SITE | many_pages(70))
    words = ("crawl", "public", "--check", "assets,fragments", "-o", "-:json")
    from_disk, from_scrapy = (json.loads(sitemapper(*words, *more).stdout) for more in ((), ("-s", "BOT_NAME=x")))
    assert from_disk == from_scrapy
    assert from_disk[0]["url"] == BASE
    assert from_disk[0]["external_links"] == ["https://docs.test/other/"]


def test_checking_a_folder_imports_no_scrapy():
    build(SITE)
    code = "import sys, sitemapper.cli.main as m; m.main(['check', 'public']); print('scrapy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.endswith("False\n")


def test_nginx_gives_the_same_findings_and_takes_the_folders_baseline():
    pages = {
        name: text for name, text in SITE.items() if name not in ("robots.txt", "_redirects", "private/flyer.html")
    }
    build(pages | {"index.html": links("guide/", "guide", "guide/index.html", "lost/", "http://[")}, "root/proj")
    with nginx("types { text/html html; text/css css; }", "root") as port:
        origin = f"http://127.0.0.1:{port}"
        served = check(target=f"{origin}/proj/")
        from_disk = check("--base-url", f"{origin}/proj", target="root/proj")
        assert len(served["findings"]) == 7
        assert sources(from_disk) == sources(served, origin)
        sitemapper("check", "root/proj", "--write-baseline", "known.json")  # nothing in it says /proj/
        report = check("--baseline", "known.json", target=f"{origin}/proj/", status=0)
    assert report["findings"] == report["fixed"] == []


def test_patterns_are_for_paths_and_never_for_the_host_alone():
    build(SITE)
    found = sources(
        check("--exclude", "^/api/", "--exclude", "docs", "--ignore", "^/proj/private/", "--ignore", "test")
    )
    assert FOUND.keys() - found.keys() == {("broken-link", "/proj/api/x"), ("broken-link", "/proj/private/gone.html")}


def test_export_matches_paths_as_the_crawl_does():
    build(SITE)
    sitemapper("crawl", "public", "--db", "site.db")
    words = ("--include", "^/(guide|private)/", "--exclude", "^/proj/guide/", "--exclude", "docs|gone")
    records = json.loads(sitemapper("export", "site.db", "-o", "-:json", *words).stdout)
    assert {record["url"] for record in records if record["status"] == 200} == {f"{BASE}private/flyer.html"}


def test_redirecting_every_page_is_no_all_clear():
    build({"index.html": links("gone"), "_redirects": "/* https://new.test/:splat 301!"})
    assert "leads away from every page" in sitemapper("check", "public", status=3).stderr


def test_lines_in_any_encoding_and_with_any_line_end():
    folder = build({"index.html": ""})
    for encoding, end in (("latin1", "\r\n"), ("utf-16", "\n"), ("utf-8", "\r")):
        (folder / f"{encoding}.html").write_bytes(f"<meta charset={encoding}>{end}<a href=é>x</a>".encode(encoding))
    [finding] = check()["findings"]
    assert [source["occurrences"][0]["line"] for source in finding["sources"]] == [2, 2, 2]


@pytest.mark.parametrize("home", [None, '<meta http-equiv=refresh content="0; url=https://else.test/">'])
def test_the_start_need_not_give_a_page(home):
    build({"a/b.html": "", "z.html": links("gone")} | ({"index.html": home} if home else {}))
    assert sources(check()) == {("broken-link", "/gone"): ["/z.html"]}


def test_a_folder_without_pages_is_no_all_clear():
    build({"s.css": ""})
    assert "has no HTML file" in sitemapper("check", "public", status=3).stderr


def test_a_catch_all_rule_makes_soft_404s_but_no_endless_crawl():
    pages = {"index.html": "<title>App</title><p>Loading</p>" + links("more/", "a.html"), "a.html": "<p>Words</p>"}
    build(pages | {"_redirects": "/* /index.html 200"})
    assert ("soft-404", "/more/") in sources(check(status=0))


def test_clean_urls_make_one_page_of_both_spellings():
    build({"index.html": links("a", "a.html"), "a.html": links("gone"), "sitemap.xml": urlset(BASE, f"{BASE}a")})
    assert sources(check()) == {("broken-link", "/proj/gone"): ["/proj/a"]}


def test_a_file_is_one_page_however_its_name_is_escaped():
    pages = {"c++/index.html": links("/gone", "#top"), "[x].html": "", "100%.html": ""}
    build(pages | {"index.html": links("c%2B%2B/", "%5Bx%5D.html", "100%.html")})
    assert sources(check()) == {("broken-link", "/gone"): ["/c++/"]}


def test_lines_skip_what_is_ignored_and_edits_skip_what_the_template_adds():
    link = "<a href=../gone/>x</a>"
    build({"use/index.html": f"<nav>{link}</nav>\n<p data-proofer-ignore>{link}</p>\n<main>{link}</main>"})
    build({"use.md": "# Use\n\n[x](gone.md)"}, "docs")
    [finding] = check("--source-dir", "docs")["findings"]
    places = [(found["line"], found["edit"]) for found in finding["sources"][0]["occurrences"]]
    assert places == [(1, None), (3, {"file": "docs/use.md", "line": 3})]


def test_external_links_are_asked_for_and_those_that_worked_are_remembered(serve):
    other = serve({"/fine": page(), "/moved": moved("/fine"), "/gone": Reply(status=404)})
    build(
        {
            "index.html": links("a.html", *map(other.url, ("/moved", "/gone"))),
            "a.html": "",
            "robots.txt": SITE["robots.txt"],
        }
    )
    words = ("--check", "external", "--external-cache", "links.json")
    for more, asked in (((), 3), ((), 1), (("--external-cache-age", "0"), 3)):
        other.asked = []
        assert sources(check(*words, *more)) == {("broken-external", other.url("/gone")): ["/"]}
        assert sum(request.path != "/robots.txt" for request in other.asked) == asked
    Path("links.json").write_text("my notes")
    assert "not a cache" in sitemapper("check", "public", *words, status=2).stderr
    assert Path("links.json").read_text() == "my notes"


def test_a_folder_is_rendered_from_its_own_files(chromium):
    script = "document.body.innerHTML = '<a href=gone.html>made by a script</a>'"
    build({"index.html": "<body><script src=app.js></script>", "app.js": script})
    assert sources(check("--render", "always")) == {("broken-link", "/gone.html"): ["/"]}


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_check_is_no_all_clear_and_the_next_begins_anew(number):
    build({f"{n:0200}.html": "" for n in range(600)})  # its log fills the pipe, so it cannot end too early
    process = start("check", "public", "--db", "site.db", "-v", start_new_session=True)
    for _ in range(70):
        process.stderr.readline()
    os.killpg(process.pid, number) if number == signal.SIGINT else process.kill()
    finish(process, 3 if number == signal.SIGINT else -number)  # it returns once no worker holds the pipes
    done = sitemapper("check", "public", "--db", "site.db")
    assert "Resuming" not in done.stderr
    assert "0 errors, 0 warnings in 600 URLs" in done.stdout


def test_what_the_release_wrote_from_a_folder_still_serves():
    shutil.copytree(RELEASED, ".", dirs_exist_ok=True)
    with closing(sqlite3.connect("folder-v1.db")) as connection, connection:
        connection.execute("UPDATE runs SET plan = replace(plan, '/site/public', ?)", (str(Path("public").resolve()),))
    assert len(check(target="folder-v1.db")["findings"]) == 5
    for target, more in (("folder-v1.db", ()), ("public", ("--db", "folder-v1.db"))):
        report = check("--baseline", "baseline-v1.json", *more, target=target, status=0)
        assert report["findings"] == report["fixed"] == []
    assert ("broken-link", "/proj/gone.html") in sources(check(target="folder-v1.db"))


def test_a_chain_of_redirects_is_followed_only_so_far():
    steps = [f"/{n}" for n in range(MAX_CHAIN + 1)]
    rules = "".join(f"{old} {new}\n" for old, new in pairwise([*steps, "/end.html"]))
    build({"index.html": links(*steps), "end.html": "", "_redirects": rules})
    assert {("redirect-loop", steps[0]), ("redirect-chain", steps[-2])} <= sources(check()).keys()
