"""With no option given, no good file is replaced by a bad one, and nothing passes that was not read."""

import json
import os
import random
import signal
from itertools import count
from pathlib import Path

import pytest

from sitemapper.api.stored import open_result
from sitemapper.audit.choice import Ignored
from sitemapper.audit.result import run_audit
from tests.crawling import crawl, in_reactor, sitemapper, start
from tests.programs import wait_until
from tests.prose import prose
from tests.store.test_views import query
from tests.web import Raw, Reply, in_turn, moved, page, sitemap

pytestmark = pytest.mark.slow

CHALLENGE = Reply("Just a moment", 403, headers={"cf-mitigated": "challenge"})
DOWN_AT_ONCE = (4, 15, 19)  # seeds: a 503, a blank page and a redirect, from the first request on
SITEMAP = {"FEEDS": {"crawled.json": {"overwrite": True}, "sitemap.xml": {"overwrite": True}}}


def tree(size, folder=""):
    """Each page links to three children. Each of the last ten has a broken link too."""
    paths = ["/", *(f"{folder}/p{n}" for n in range(1, size))]
    return {
        path: page(*paths[3 * n + 1 : 3 * n + 4], *[f"/gone{n}"] * (n >= size - 10), title=prose(n, 4))
        for n, path in enumerate(paths)
    }


def listed():
    return Path("sitemap.xml").read_text().count("<loc>")


@pytest.mark.parametrize("seed", sorted({*range(int(os.getenv("SITEMAPPER_TEST_FAULTS", "4"))), *DOWN_AT_ONCE}))
def test_no_fault_ends_with_a_good_file_replaced_and_exit_0(serve, seed):
    """Every seed has each kind of output meet faults of its own. Only the map itself may show a gap and exit 0."""
    chance, old, site = random.Random(seed), serve(tree(40, "/old")), serve(healthy := tree(40))
    kind, command = list(
        {
            "sitemap.xml": ("crawl", site.url(), "-o", "sitemap.xml", "-o", "map.json"),
            "known.json": ("check", site.url(), "--write-baseline", "known.json"),
            "llms.txt": ("crawl", site.url(), "-o", "llms.txt", "-o", "map.json"),
            "rules.csv": ("diff", "old.db", site.url(), "-o", "rules.csv"),
        }.items()
    )[seed % 4]
    if kind == "rules.csv":
        sitemapper("crawl", old.url(), "--db", "old.db")
    sitemapper(*command, status=int(kind == "rules.csv"))
    good = {path: path.read_bytes() for path in (Path(kind), Path("map.json")) if path.exists()}
    assert good[Path(kind)].count(b"\n") > 10
    walls = [
        Reply(status=503),
        Raw(b""),
        CHALLENGE,
        Reply("<title>Back soon</title>"),
        moved("/maintenance", 302),
        Reply(""),
    ]
    for fault in chance.sample(["wall", "wall", "wall", "hub", "cut", "signal"], 3):
        asked, after, wall, more = count(), chance.randint(2, 30), chance.choice(walls), ["--patience", "0.1"]
        if fault == "wall" and chance.random() < 0.3:
            after = 0

        def answer(request, fault=fault, asked=asked, after=after, wall=wall):
            if request.path == "/maintenance":
                return walls[3]
            if request.path in ("/robots.txt", "/sitemap.xml") and not after:  # as where static files are still served
                return Reply(status=404)
            if fault == "wall" and next(asked) >= after:
                return wall
            if fault == "hub" and request.path == f"/p{after % 12 + 1}":
                return walls[after % 3]
            stalls = fault == "signal" and next(asked) >= after
            return Reply(healthy[request.path], delay=60 * stalls) if request.path in healthy else Reply(status=404)

        site.pages, site.asked = {"*": answer}, []
        process = start(*command, *more, "--backoff", 0, *(["--max-pages", after] if fault == "cut" else []))
        if fault == "signal":
            wait_until(lambda after=after: len(site.asked) > after)
            process.send_signal(chance.choice([signal.SIGINT, signal.SIGTERM]))
        log = process.communicate(timeout=120)[1]
        case = f"{fault} after {after} requests, with {wall}: {log}"
        assert "Traceback" not in log, case
        if (kind, fault) == ("known.json", "hub"):  # the hub's failure is one more finding
            before, now = (
                {line.rstrip(b",") for line in data.splitlines()}
                for data in (good[Path(kind)], Path(kind).read_bytes())
            )
            assert before <= now, case
        else:
            assert Path(kind).read_bytes() == good[Path(kind)], case
        if process.returncode == 3:
            assert {path: path.read_bytes() for path in good} == good, case
        good = {path: path.read_bytes() for path in good}


@in_reactor
async def test_a_site_that_shrank_is_mapped_though_a_page_always_fails(serve):
    site = serve(
        {"/": page("/a", "/b", "/c", "/crash"), "/crash": Reply(status=500)} | {f"/{n}": page(title=n) for n in "abc"}
    )
    await crawl(site, settings=SITEMAP)
    site.pages["/"] = page("/a", "/c", "/crash")
    del site.pages["/b"]
    found = await crawl(site, settings=SITEMAP)
    assert (found.exit_status, listed(), "/b" in found) == (0, 3, False)
    site.pages["/"] = page("/a", "/crash")  # /c is still there, and the page that fails may be what links to it
    assert ((await crawl(site, settings=SITEMAP)).exit_status, listed()) == (3, 3)
    assert Path("sitemap.partial.xml").read_text().count("<loc>") == 2
    assert ((await crawl(site, settings=SITEMAP, exclude="/c$")).exit_status, listed()) == (0, 2)


@pytest.mark.parametrize(
    ("answer", "status"),
    [(lambda asked: page(title="Back soon", more=asked.path), 3), (moved("/", 302), 3), (Reply(status=404), 0)],
    ids=["holding-page", "redirect", "gone"],
)
@in_reactor
async def test_a_holding_page_from_the_first_request_is_told_from_a_site_of_one_page(serve, answer, status):
    site = serve(tree(12))
    await crawl(site, settings=SITEMAP)
    site.pages = {"/": page(title="Back soon"), "*": answer}
    assert ((await crawl(site, settings=SITEMAP)).exit_status, listed()) == (status, 12 if status else 1)


@pytest.mark.parametrize(
    "down",
    [
        {"*": page(title="Back soon")},
        {"*": moved("/down", 302), "/down": page("/status", title="Back soon"), "/status": page(title="Status")},
    ],
    ids=["holding-page", "redirect"],
)
def test_a_holding_page_from_the_first_request_fixes_nothing_and_replaces_nothing(serve, down):
    site = serve({**tree(12), "/robots.txt": Reply(status=404)})
    sitemapper("crawl", site.url(), "-o", "sitemap.xml")
    sitemapper("check", site.url(), "--write-baseline", "known.json")
    known, site.pages = Path("known.json").read_text(), {**down, "/robots.txt": Reply(status=404)}
    sitemapper("crawl", site.url(), "-o", "sitemap.xml", "--sitemaps", "off", status=3)
    sitemapper("check", site.url(), "--write-baseline", "known.json", "--sitemaps", "off", status=3)
    assert (listed(), Path("known.json").read_text()) == (12, known)
    done = sitemapper("check", site.url(), "--baseline", "known.json", "--sitemaps", "off", status=3)
    assert "Fixed" not in done.stdout


@in_reactor
async def test_a_blank_start_page_replaces_no_sitemap(serve):
    site = serve(tree(8))
    await crawl(site, settings=SITEMAP)
    site.pages["/"] = Reply("\n")
    assert ((await crawl(site, settings=SITEMAP)).exit_status, listed()) == (3, 8)


@in_reactor
async def test_force_accepts_a_site_that_has_changed_for_good(serve):
    site = serve(tree(8))
    await crawl(site, db="site.db")
    site.pages = {"/en/": page(title="New"), "/robots.txt": Reply(status=404), "*": moved("/en/")}
    assert "--force" in await crawl(site, db="site.db", patience=0, fails=True)
    assert (await crawl(site, db="site.db", patience=0, force=True)).exit_status == 0


def test_a_page_that_now_leads_to_a_login_is_not_fixed(serve):
    site = serve({**tree(4), "/p1": page("/dead"), "/login": page(title="Log in")})
    sitemapper("check", site.url(), "--write-baseline", "known.json")
    site.pages["/p1"] = moved("/login", 302)
    assert "Fixed" not in sitemapper("check", site.url(), "--baseline", "known.json").stdout


@pytest.mark.parametrize(("options", "times"), [({}, 4), ({"max_depth": 2}, 4), ({"retries": 0}, 1)])
@in_reactor
async def test_a_passing_failure_is_asked_for_once_more_at_the_end(serve, options, times):
    site = serve({"/": page("/hub", "/crash"), "/leaf": page(), "/crash": Reply(status=500)})
    site.pages["/hub"] = in_turn(*[Reply(status=502)] * 3, page("/leaf"))
    found = await crawl(site, **options)
    assert ("/leaf" in found, site.paths().count("/crash")) == (times > 1, times)


@pytest.mark.parametrize(
    ("pages", "url"),
    [
        ({"/": page("/docs"), "/docs": CHALLENGE}, "/docs"),
        ({"/": page("/docs"), "/docs": Reply(status=429)}, "/docs"),
        ({"/": page(), "/robots.txt": CHALLENGE}, "/robots.txt"),
        ({"/": page(), "/sitemap.xml": Reply(status=503)}, "/sitemap.xml"),
        (
            {
                "/": page(),
                "/sitemap.xml": lambda asked: sitemap(f"http://{asked.headers['Host']}/docs"),
                "/docs": CHALLENGE,
            },
            "/docs",
        ),
    ],
    ids=["challenge", "rate-limit", "robots", "sitemap", "listed-only"],
)
@in_reactor
async def test_a_page_that_the_site_refuses_fails_a_check_until_it_is_accepted(serve, pages, url):
    await crawl(serve(pages), db="site.db", retries=0)
    with open_result("site.db") as result:
        audit = run_audit(result)
        assert (audit.complete, audit.count("error")) == (False, 0)
        assert run_audit(result, ignored=Ignored([url])).complete
        assert run_audit(result, baseline=audit.known).complete


def test_a_check_begins_anew_after_a_signal_with_conditional_requests(serve):
    site = serve({"/": page("/a"), "/a": Reply(page("/slow"), headers={"ETag": '"1"'}), "/slow": Reply(delay=60)})
    process = start("check", site.url(), "--db", "site.db")
    wait_until(lambda: "/slow" in site.paths())
    process.terminate()
    assert "resume" not in process.communicate()[1]
    site.pages |= {"/": page("/a", "/typo"), "/slow": page()}
    site.asked = []
    assert "/typo" in sitemapper("check", site.url(), "--db", "site.db", status=1).stdout
    assert [asked.headers["If-None-Match"] for asked in site.asked if asked.path == "/a"] == ['"1"']


def test_an_empty_shell_replaces_neither_an_output_nor_the_last_crawl(serve):
    site = serve({"/": page("/a"), "/a": page()})
    command = ("crawl", site.url(), "--db", "site.db", "-o", "map.json")
    sitemapper(*command)
    site.pages["/"] = "<div id=app></div><script src=/app.js></script>"
    assert "render=auto" in sitemapper(*command, status=3).stderr
    assert [len(json.loads(Path(name).read_text())) for name in ("map.json", "map.partial.json")] == [2, 1]
    assert query("site.db", "SELECT ended FROM crawls") == [(1,)]
    sitemapper(*command, "--render", "never")


@pytest.mark.parametrize(
    "output", ["public/index.html", "public/data.csv", "public/_redirects:csv", "sitemapper.toml:txt"]
)
def test_no_output_replaces_a_file_that_a_folders_crawl_reads(output):
    Path("public").mkdir()
    files = {
        "public/index.html": page("data.csv"),
        "public/data.csv": "1",
        "public/_redirects": "#",
        "sitemapper.toml": "#",
    }
    for name, text in files.items():
        Path(name).write_text(text)
    assert "this run reads that file" in sitemapper("crawl", "public", "-o", output, status=2).stderr
    assert {name: Path(name).read_text() for name in files} == files


def test_an_option_with_no_effect_is_named_unless_a_config_file_gave_it(serve):
    Path("public").mkdir()
    Path("public/index.html").write_text(page())
    Path("sitemapper.toml").write_text("timeout = 5")
    log = sitemapper("check", "public", "--delay", 1, "--keep", 2, "-L", "DEBUG").stderr
    assert [name for name in ("--delay", "--keep", "--timeout", "Scrapy") if name in log] == ["--delay", "--keep"]
    unused = ("--clean-urls", "--crawl=1", "--bodies=always", "--baseline=old.json")
    log = sitemapper("check", serve({"/": page()}).url(), *unused, "--write-baseline", "new.json").stderr
    assert [flag for flag in unused if flag.partition("=")[0] + " " not in log] == []


def test_an_audit_of_a_plain_crawl_names_the_translations_that_were_never_requested(serve):
    site = serve({"/": page(more="<link rel=alternate hreflang=fr href=/fr>")})
    sitemapper("crawl", site.url(), "--db", "site.db")
    assert f"not checked, such as {site.url('/fr')}" in sitemapper("audit", "site.db").stderr
