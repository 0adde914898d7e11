import json
import shutil
import subprocess
import threading
from contextlib import suppress
from pathlib import Path

import pytest

from sitemapper.app import rows
from sitemapper.app.events import add_warning, notice_of
from sitemapper.app.guard import MAX_UPLOAD_BYTES
from sitemapper.options import SPECS
from tests.app.client import App
from tests.crawling import sitemapper
from tests.e2e.test_recipes import blocks
from tests.test_docs import table
from tests.web import Reply, page

pytestmark = pytest.mark.slow

NEVER = 3600


def held_site(serve, more=""):
    """Its page /held does not answer until `release` is set."""
    release = threading.Event()
    site = serve({"/": page("/a", "/held"), "/a": page(title="A", more=more)})
    site.pages["/held"] = lambda asked: Reply(page(title="Held"), delay=0 if release.is_set() else NEVER)
    return site, release


def test_the_guard(app):
    assert app.ask("GET", "/api/crawls").status == app.ask("GET", f"/?token={app.token}").status == 200
    for path in ("/", "/?token=guess", "/openapi.json", "/api/options", f"/api/crawls?token={app.token}", "/docs"):
        assert app.ask("GET", path, Authorization="Bearer gué").status == 401, path
    for headers in ({"Host": "127.0.0.1.site.test"}, {"Origin": "http://127.0.0.1:1"}, {"Origin": "null"}):
        assert app.ask("GET", "/api/crawls", **headers).status == 403, headers
    assert app.ask("GET", "/docs").status == app.ask("GET", "/reports/guess").status == 404
    assert "default-src 'none'" in app.ask("GET", "/").headers["content-security-policy"]


def test_what_is_too_large_is_refused(app):
    declared = app.ask("POST", "/api/lists", **{"Content-Length": str(MAX_UPLOAD_BYTES + 1)})
    in_chunks = app.ask("POST", "/api/crawls", iter([b" " * 1_000_001]))
    assert (declared.status, in_chunks.status) == (413, 413)
    assert "50 MB" in declared.detail


def test_each_refused_option_is_named_and_no_value_is_repeated(app, serve):
    site = serve({"/": page()})
    wrong = [{name: "1"} for name, spec in SPECS.items() if not spec.in_api]
    wrong += [{"start": start} for start in (".", str(app.folder), f"file://{app.folder}", "", None, [site.url()])]
    wrong += [
        {"login": "/in", "login_field": form} for form in ({"pw": "env:HOME"}, ["pw=env:HOME"], "a=b\npw=env:HOME")
    ]
    wrong += [{"header": "X: env:HOME"}, {"header": "hunter2"}, {"max_pages": -1}, {"user_agent": "\ud800"}]
    wrong += [{"list": "../lock"}, {"replaces": "../x"}, {"set": "A=b"}, {"_mode": 1}]
    for options in wrong:
        answer = app.ask("POST", "/api/crawls", {"start": site.url(), **options})
        assert (answer.status, answer.detail.partition(":")[0]) == (422, list(options)[-1])
        assert "hunter2" not in answer.detail
    for body in (b'["hunter2"]', b'{"hunter2', b""):
        answer = app.ask("POST", "/api/crawls", body)
        assert answer.status == 422 and "hunter2" not in answer.detail
    assert site.asked == []


def test_the_description_names_the_options(app):
    schema = app.json("/openapi.json")["paths"]["/api/crawls"]["post"]["requestBody"]["content"]["application/json"]
    assert set(schema["schema"]["properties"]) == {name for name in SPECS if SPECS[name].in_api} | {"list", "replaces"}


def test_files_of_the_command_line_open_and_are_crawled_again(app, serve):
    site = serve({"/": page("/tea", "/gone", "/private"), "/tea": page(title="Oolong", more="<h1>Tea</h1>")})
    sitemapper("crawl", site.url(), "--db", "made.db", "--exclude", "private", "--extract", "head=h1")
    shutil.move("made.db", app.folder)
    (app.folder / "other.db").write_text("Not a crawl file")
    crawl = "/api/crawls/made"
    assert app.wait(crawl, lambda state: state["result"])["result"]["errors"] == 1
    assert [hit["url"] for hit in app.json(f"{crawl}/search?q=oolong")["items"]] == [site.url("/tea")]
    assert app.ask("POST", f"{crawl}/resume").status == 409
    report = app.ask("GET", f"{crawl}/export?format=html")
    assert (report.headers["content-type"], b"<!doctype" in report.body) == ("application/octet-stream", True)
    assert app.ask("GET", f"{crawl}/export?format=pdf").status == 422
    assert app.ask("GET", f"{crawl}/markdown?url=/nowhere").detail.endswith("is not in the crawl")

    assert app.post(f"{crawl}/recrawl")["id"] == "made"
    assert len(app.wait(crawl)["result"]["trend"]) == 2
    assert app.json(f"{crawl}/pages?offset=2")["items"][0]["extracted"] == {"head": ["Tea"]}
    assert "/private" not in site.paths()
    assert "not a sitemapper crawl file" in app.json("/api/crawls/other")["error"]
    assert app.ask("GET", "/api/crawls/other/pages").status == 409


def test_crawling_again_does_not_go_on_from_a_time_limit(app, serve):
    site, release = held_site(serve)
    site.pages["/held"] = lambda asked: Reply(page("/b"), delay=0 if release.is_set() else 1)
    crawl = app.crawl(start=site.url(), max_time=0.5)
    assert app.json(crawl)["can_resume"]
    release.set()
    site.pages["/"] = page(title="Changed")
    app.post(f"{crawl}/recrawl", {"max_time": None})
    app.wait(crawl)
    assert [record["title"] for record in app.json(f"{crawl}/pages")["items"]] == ["Changed"]


def test_a_new_finding_names_only_its_new_pages_and_counts_them(app, serve):
    paths = [f"/{number}" for number in range(7)]
    site = serve({"/": page("/gone", *paths), **{path: page(title=path) for path in paths}})
    crawl = app.crawl(start=site.url(), check="none")
    site.pages |= {path: page("/gone", title=path) for path in paths}
    app.crawl(start=site.url(), check="none")
    [new] = app.json(f"{crawl}/findings?change=new")["items"]
    assert (new["sources"], new["source_count"]) == (list(map(site.url, paths[:5])), 7)
    assert app.ask("GET", f"{crawl}/search?q=p[&by=selector").detail.startswith("selector: ")


def test_new_findings_come_in_the_order_of_their_harm(app, serve):
    site = serve({"/": page("/a", "/b", "/tea"), "/a": page(title="A"), "/b": page(title="B"), "/tea": page()})
    clicks = app.post("/api/lists?name=Pages.csv", f"Page,Clicks\n{site.url('/tea')},900\n".encode())["id"]
    options = {"start": site.url(), "check": "fragments", "list": clicks}
    crawl = app.crawl(**options)
    site.pages |= {"/a": page("/b#lost", title="A"), "/b": page("/a#lost", "/b#lost", title="B")}
    site.pages["/tea"] = page(more='<meta name="robots" content="noindex">')
    app.crawl(**options)
    new = [finding["url"] for finding in app.json(f"{crawl}/findings?change=new")["items"]]
    assert (new[0], len(new)) == (site.url("/tea"), 3)


def test_a_search_is_read_in_stretches(app, serve):
    teas = {f"/{number}": page(title=f"Tea {number}", more=f"<p>Oolong {number}</p>") for number in range(3)}
    search = f"{app.crawl(start=serve({'/': page(*teas), **teas}).url())}/search?q=oolong"
    assert app.json(f"{search}&offset=1&limit=1") == {"total": 3, "items": app.json(search)["items"][1:2]}


def test_the_commands_of_the_manual(serve, monkeypatch, capfd):
    monkeypatch.setenv("SITEMAPPER_TOKEN", "0123 abc")
    site = serve({"/": page("/gone", more="<p>Oolong</p>")})
    Path("Pages.csv").write_text(f"Top pages,Clicks\n{site.url('/gone')},70\n")
    with App("sites") as app:
        script = "".join(blocks("app.md", "The API", "sh")[1:])
        script = script.replace("7480", str(app.port)).replace("https://example.com", site.origin)
        assert '"reason":"404 Not Found"' in subprocess.check_output(["bash", "-ec", script], text=True, timeout=300)
        assert Path("audit.xlsx").read_bytes().startswith(b"PK")
        paths = app.json("/openapi.json")["paths"]
    described = {f"{method.upper()} {path}" for path in paths for method in paths[path]}
    listed = {row[0].partition("?")[0].replace("ID", "{id}") for row in table("app.md", "route")}
    assert listed == described
    assert "0123" not in capfd.readouterr().err


def descendants(pid):
    found = []
    for children in Path(f"/proc/{pid}/task").glob("*/children"):
        with suppress(OSError):
            found += children.read_text().split()
    return found + [each for child in found for each in descendants(child)]


def is_alive(pid):
    with suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    return False


@pytest.mark.skipif(not Path("/proc/self/task").exists(), reason="needs /proc")
def test_a_killed_app_leaves_no_process_and_no_password_and_loses_nothing(serve, chromium):
    (site, release), second = held_site(serve), serve({"/": page()})
    start = site.url().replace("//", "//ada:hunter2@")
    with App("sites", "--at-once", "1") as app:
        headers = {"X-Key": "hunter2", "Accept-Language": "de"}
        crawl = app.start(start=start, render="always", header=headers, timeout=NEVER)
        waiting = app.start(start=second.url())
        app.wait(crawl, lambda state: state["done"] >= 2)
        assert app.json(waiting)["state"] == "queued"
        assert app.ask("POST", "/api/crawls", {"start": site.url(), "delay": 1}).status == 409
        assert "another `sitemapper serve`" in sitemapper("serve", "sites", "--port", "0", status=2).stderr
        started = descendants(app.process.pid)
        assert len(started) >= 3  # the worker, the browser's driver and the browser
        app.process.kill()
    release.set()
    with App("sites") as app:
        app.wait("/api/crawls", lambda _: not any(map(is_alive, started)), seconds=30)
        assert [state["state"] for state in app.json("/api/crawls")] == ["stopped", "stopped"]
        assert second.asked == []
        assert "interruption" in (app.json(f"{crawl}/pages") and app.json(crawl)["result"]["gaps"])
        assert app.json(crawl)["needs"] == {"start": ["user", "password"], "header": ["X-Key"]}
        assert "never stored" in app.ask("POST", f"{crawl}/resume", {"start": start}).detail
        app.post(f"{crawl}/resume", {"start": start, "header": {"X-Key": "hunter2"}})
        assert app.wait(crawl)["state"] == "done"
        assert "hunter2" not in json.dumps(app.json("/api/crawls"))
    last = [asked.headers for asked in site.asked if asked.path == "/held"][-1]
    assert (last["X-Key"], last["Accept-Language"]) == ("hunter2", "de")
    assert site.paths().count("/a") == 1
    assert [file for file in Path("sites").rglob("*") if file.is_file() and b"hunter2" in file.read_bytes()] == []


@pytest.mark.parametrize(("offset", "limit"), [(0, 0), (0, 200), (199, 2), (200, 1000), (449, 5), (450, 1), (9999, 1)])
def test_any_stretch_of_rows(offset, limit):
    items = [{"text": f"line\n{number}"} for number in range(450)]
    with rows.writing("rows") as cache:
        cache.put_rows("items", items)
    found = json.loads(rows.read_rows(Path("rows"), "items", offset, limit))
    assert found == {"total": 450, "items": items[offset : offset + limit]}


def test_a_later_warning_replaces_the_one_that_it_outdates():
    noise = "Noise: {} URLs come from a calendar. To remove them: --exclude '/cal/\\d+'"
    warnings = []
    for text in (noise.format("20 of 30"), "http://a is down (503)", noise.format("80 of 90"), "http://a is back; go"):
        warnings = add_warning(warnings, text)
    [notice] = [notice_of(text, {"exclude": "/tag/"}) for text in warnings]
    assert notice["text"] == "Noise: 80 of 90 URLs come from a calendar."
    assert notice["remedy"]["options"] == {"exclude": "/tag/\n/cal/\\d+"}


def test_a_failure_offers_its_remedy(app, serve, certificate):
    site = serve(
        {"/": page(), "/robots.txt": Reply("User-agent: *\nDisallow: /", type="text/plain")}, certificate=certificate
    )
    crawl = app.start(start=site.url(), retries=0)
    for remedy in ({"insecure": "true"}, {"robots": "ignore"}):
        state = app.wait(crawl)
        assert (state["state"], state["notices"][0]["remedy"]["options"]) == ("failed", remedy)
        app.post(f"{crawl}/resume", remedy)
    assert app.wait(crawl)["state"] == "done"
