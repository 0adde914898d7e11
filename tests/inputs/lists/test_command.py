import csv
import io
import json
from pathlib import Path

import pytest
from openpyxl import load_workbook

from sitemapper.cli.main import main
from tests.crawling import crawl, in_reactor, sitemapper
from tests.programs import free_port
from tests.web import Reply, moved, page

ADDED = ["status", "final_url", "final_status", "hops", "title", "indexability", "reason"]


def test_each_row_gets_its_answer(serve):
    other = serve({"/new": page("/unlisted", title="=New", more="<meta name=robots content=noindex><b>Ada</b>")})
    same = page(title="Same")
    site = serve(
        {
            "/robots.txt": Reply("User-agent: *\nDisallow: /private", type="text/plain"),
            "/old": moved("/older", 302),
            "/older": moved(other.url("/new")),
            "/loop": moved("/loop"),
            "/mail": moved("mailto:a@example.com"),
            "/same": same,
            "/same/": same,
        }
    )
    dead, url = f"http://127.0.0.1:{free_port()}/", site.url
    expected = [
        (dead, None, dead, None, None, None, "error", "connect"),
        (url("/old"), 302, other.url("/new"), 200, 2, "=New", "noindex", None),
        ("(not set)", None, None, None, None, None, None, "not an http or https URL"),
        (f"{site.host}/old", None, f"https://{site.host}/old", None, None, None, "error", "tls"),
        (url("/gone"), 404, url("/gone"), 404, 0, None, "error", None),
        (url("/loop"), 301, url("/loop"), None, 1, None, None, "redirect_loop"),
        (url("/mail"), 301, "mailto:a@example.com", None, 1, None, None, "redirects to no web page"),
        (url("/private"), None, url("/private"), None, None, None, "robots", "robots"),
        (url("/logout"), None, url("/logout"), None, None, None, None, "unsafe"),
        (url("/same"), 200, url("/same"), 200, 0, "Same", "indexable", None),
        (url("/same/#top"), 200, url("/same/"), 200, 0, "Same", "indexable", None),
    ]
    Path("in.csv").write_text("Page;status;Note;Note\n" + "".join(f"{row[0]};007;=1+1;-5%\n" for row in expected))
    outputs = ("-o", "-", "-o", "out.json", "-o", "out.xlsx")
    login = ("--header", "Key: k", "--hosts", site.host)
    done = sitemapper("list", "in.csv", *outputs, "--extract", "by=b", *login, "--retries", 0)

    rows = json.loads(Path("out.json").read_text())
    assert [(row["Page"], *map(row.get, ADDED)) for row in rows] == expected
    header, *written = csv.reader(io.StringIO(done.stdout))
    assert header == ["Page", "input_status", "Note", "Note_2", *ADDED, "by"]
    assert written[1][1:] == [
        "007",
        "'=1+1",
        "-5%",
        "302",
        other.url("/new"),
        "200",
        "2",
        "'=New",
        "noindex",
        "",
        "Ada",
    ]
    cells = load_workbook("out.xlsx").active[2][1:4]
    assert [(cell.value, cell.data_type) for cell in cells] == [("007", "s"), ("=1+1", "s"), ("-5%", "s")]
    assert "11 rows: 2 ok, 1 redirected, 4 broken, 3 not read, 1 with no URL" in done.stderr
    assert site.paths().count("/old") == 1 and other.paths() == ["/new"]
    assert [{asked.headers["Key"] for asked in each.asked} for each in (site, other)] == [{"k"}, {None}]


def test_without_credentials_a_row_with_no_scheme_falls_back_to_http(serve):
    site = serve({"/a": page(title="A")})
    Path("in.txt").write_text(f"{site.host}/a\n")
    [row] = csv.DictReader(io.StringIO(sitemapper("list", "in.txt", "--retries", 0).stdout))
    assert (row["final_url"], row["title"]) == (site.url("/a"), "A")


def test_no_secret_comes_back(serve):
    site = serve({"*": page()})
    cells = [f"http://ada:hunter2@{site.host}/a", f"ada:hunter2@{site.host}/b", f"http://ada:x/hunter2@{site.host}/c"]
    cells += [site.url("/d;jsessionid=hunter2"), site.url("/e?_wpnonce=hunter2")]
    Path("in.csv").write_text("url,note\n" + "".join(f"{cell},was ftp://ada:hunter2@old.test/\n" for cell in cells))
    done = sitemapper("list", "in.csv", "--retries", 0)
    assert done.stdout.count("was ftp://old.test/") == len(cells)
    assert "hunter2" not in done.stdout + done.stderr


def test_a_list_resumes(serve):
    site = serve({"/a": page(title="A"), "/b": Reply(delay=60)})
    Path("in.txt").write_text("/a\n/b\n")
    command = ("list", "in.txt", "--base-url", site.url(), "--db", "list.db")
    assert sitemapper(*command, "--max-time", 2).stdout.rstrip().endswith("unfinished")
    site.pages["/b"] = page(title="B")
    assert [row["title"] for row in csv.DictReader(io.StringIO(sitemapper(*command).stdout))] == ["A", "B"]
    assert site.paths().count("/a") == 1


@pytest.mark.parametrize(
    "words, cause",
    [
        (["missing.txt"], "cannot read it"),
        (["in.csv"], "--base-url"),
        (["in.csv", "-o", "in.csv"], "would replace it"),
        (["in.csv", "-o", "map.html"], "csv, xlsx, json, jsonl"),
    ],
)
def test_refusals(words, cause, capsys):
    Path("in.csv").write_text("/a\n")
    assert main(["list", *words]) == 2
    assert cause in capsys.readouterr().err


@in_reactor
async def test_listed_urls_join_a_crawl(serve, caplog):
    site = serve({"/": page(), "/orphan": page("/child"), "/child": page()})
    Path("in.csv").write_text(f"URL,Clicks\n{site.host}/orphan,3\nTotal,3\nhttps://example.com/,1\n")
    assert (await crawl(site, urls="in.csv")).column("depth") == {"/": 0, "/orphan": None, "/child": None}
    assert "no URL in 1 row" in caplog.text and "out of scope: 1 given URL" in caplog.text
