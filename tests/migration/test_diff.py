import csv
import json
import random
import re
import shlex
import shutil
from pathlib import Path

import openpyxl
import pytest

from sitemapper.cli.main import main
from tests.crawling import crawl, in_reactor, sitemapper
from tests.migration.servers import nginx
from tests.programs import ROOT
from tests.web import Reply, moved, page

pytestmark = pytest.mark.slow

NOINDEX = "<meta name=robots content=noindex>"


def site_of(serve, pages, *more_links):
    return serve({"/": page(*pages, *more_links), **pages})


def titled(**titles):
    return {f"/{name}": page(title=title) for name, title in titles.items()}


def by_path(printed):
    """The sections that have entries, each by its URL's path and without its link score."""
    sections = json.loads(re.sub(r"http://127\.0\.0\.\d:\d+", "", printed))
    return {
        name: {entry["url"]: {key: entry[key] for key in entry.keys() - {"url", "link_score"}} for entry in entries}
        for name, entries in sections.items()
        if entries
    }


def live(*words, status):
    return by_path(sitemapper("diff", *words, "--format", "json", status=status).stdout)


@pytest.fixture
def saved(capfd, caplog):
    """`sitemapper diff` in this process, which serves where it does not crawl."""

    def run(*words, status):
        capfd.readouterr()
        caplog.clear()
        assert main(["diff", *words]) == status
        printed = capfd.readouterr()  # pytest takes the log, which a user sees on stderr
        return printed._replace(err=printed.err + "".join(f"{line}\n" for line in caplog.messages))

    return run


def lost(detail="404 Not Found", suggestion=None, confidence=None):
    return {"detail": detail, "suggestion": suggestion, "confidence": confidence}


@in_reactor
async def test_two_plain_crawls_on_two_hosts(serve, saved):
    before = {path: page(title=path) for path in ("/same", "/removed", "/moved", "/broken", "/changed")}
    after = {path: page(title=path) for path in ("/same", "/added", "/fixed", "/target")}
    after |= {"/moved": moved("/target"), "/changed": page(title="Other")}
    await crawl(site_of(serve, before, "/fixed"), db="old.db")
    await crawl(new := site_of(serve, after, "/broken"), db="new.db")
    printed = saved("old.db", "new.db", "--format", "json", status=1)
    found = by_path(printed.out)
    assert {name: list(entries) for name, entries in found.items()} == {name: [f"/{name}"] for name in found}
    assert len(found) == 6
    retitled = {"title": {"old": "/moved", "new": "/target"}}
    assert found["moved"]["/moved"] == {"to": "/target", "status": 301, "hops": 1, "changes": retitled, "problems": []}
    assert found["changed"]["/changed"]["changes"] == {"title": {"old": "/changed", "new": "Other"}}
    assert "not asked for" in found["removed"]["/removed"]["detail"]
    assert f"To ask for them: sitemapper diff old.db {new.url()}\n" in printed.err
    assert saved("old.db", "old.db", status=0) == ("No differences.\n", "")


@in_reactor
async def test_the_command_that_asks_finds_the_redirect(serve, saved):
    site = site_of(serve, titled(old="Opening hours"))
    await crawl(site, db="site.db")
    site.pages |= {"/": page("/new"), "/old": moved("/new"), **titled(new="Opening hours")}
    await crawl(site, db="site.db")
    command = shlex.split(saved("site.db", status=1).err.rpartition("To ask for them: ")[2])
    assert list(live(*command[2:], status=0)) == ["moved"]


@in_reactor
async def test_lost_pages_are_ranked_by_link_score_or_by_clicks(serve, saved):
    site = site_of(serve, {"/a": page("/z", title="A"), "/m": page("/z", title="M"), **titled(z="Z")})
    await crawl(site, db="site.db")
    site.pages = {"/": site.pages["/"]}
    await crawl(site, db="site.db")
    Path("visits.csv").write_text("Path,Visits\n/m,5\n")
    for more, order in (((), ["/z", "/a", "/m"]), (("--urls", "visits.csv"), ["/m", "/z", "/a"])):
        assert list(by_path(saved("site.db", "--format", "json", *more, status=1).out)["broken"]) == order


@in_reactor
async def test_an_incomplete_crawl_removes_nothing_and_replaces_no_rules(serve, saved):
    site = site_of(serve, titled(a="A", b="B"))
    await crawl(site, db="old.db")
    await crawl(site, db="new.db", max_pages=2)
    Path("_redirects").write_text("/x /y")
    printed = saved("old.db", "new.db", "-o", "_redirects", status=3)
    assert printed.out == "No differences.\n"
    assert "did not reach 1 old page" in printed.err
    assert Path("_redirects").read_text() == "/x /y"


@in_reactor
async def test_what_a_migration_loses_and_the_rules_for_it(serve, saved):
    pages = titled(kept="Same as ever", lost="Blue garden chairs", home="Our story", gone="Closed shop", vague="Tea")
    pages |= titled(linked="Gift cards", **{"dir/": "A folder", "dir/index.html": "A folder"})
    pages |= {"/older": moved("/lost"), "/latest": moved("/kept", 302), "/shop": moved("http://shop.test/")}
    pages["/lost?print"] = page(title="Blue garden chairs", more="<link rel=canonical href=/lost>")
    await crawl(old := site_of(serve, pages), db="old.db")
    pages = titled(kept="Same as ever", p1="Blue garden chairs", p2="Our story", p3="Tea", p4="Gift cards")
    new = site_of(serve, pages | titled(p5="A folder", **{"blog/orphan": "Found by search"}), "/linked")
    new.pages["/home"] = moved("/")
    Path("clicks.csv").write_text(
        f"Page,Clicks\n{old.url('/gone')},7\n{old.url('/vague')},90\n{old.url('/orphan')},3\n"
    )
    found = live("old.db", new.url(), "--db", "new.db", "--urls", "clicks.csv", status=1)
    assert found == by_path(saved("old.db", "new.db", "--format", "json", status=1).out)
    clicks = [(path, entry.pop("clicks")) for name in ("removed", "broken") for path, entry in found[name].items()]
    assert clicks[:2] == [("/vague", 90), ("/gone", 7)]
    assert found["removed"] == {
        **dict.fromkeys(("/lost", "/older", "/lost?print"), lost(suggestion="/p1", confidence="high")),
        **dict.fromkeys(("/dir/", "/dir/index.html"), lost(suggestion="/p5", confidence="high")),
        "/home": lost("redirects to the home page", "/p2", "high"),
        "/latest": lost(suggestion="/kept", confidence="high"),
        "/shop": lost("404 Not Found; it redirected to http://shop.test/"),
        "/vague": lost(suggestion="/p3", confidence="low"),
        "/gone": lost(),
    }
    assert found["broken"] == {
        "/orphan": lost("404 Not Found (not in the old crawl)", "/blog/orphan", "low"),
        "/linked": lost(suggestion="/p4", confidence="high"),
    }

    printed = saved("old.db", "new.db", "-o", "r.csv", "-o", "r.xlsx", "--format", "apache", "-o", "r.conf", status=1)
    assert re.match(
        r"removed \(10\)\n  \S+/vague  \[404 Not Found]  redirect it to \S+/p3\? \(low\)  90 clicks\n", printed.out
    )
    assert "RewriteEngine On" in Path("r.conf").read_text()
    rows = list(csv.reader(Path("r.csv").read_text().splitlines()))
    assert {row[0]: f"{row[2]} {row[1]}" for row in rows[1:] if row[1]} == {
        **dict.fromkeys(("/lost", "/older", "/lost?print"), "301 /p1"),
        **dict.fromkeys(("/dir/", "/dir/index.html"), "301 /p5"),
        "/home": "301 /p2",
        "/linked": "301 /p4",
        "/latest": "302 /kept",
        "/shop": "301 http://shop.test/",
    }
    assert [(row[0], row[3]) for row in rows if not row[1]] == [
        ("/vague", "/p3"),
        ("/gone", ""),
        ("/orphan", "/blog/orphan"),
    ]
    book = openpyxl.load_workbook("r.xlsx")
    assert next(book["Removed"].iter_rows(min_row=2, values_only=True))[2:5] == (new.url("/p3"), "low", 90)
    assert book["Redirects"].max_row == len(rows)


@in_reactor
async def test_the_home_page_is_never_sent_elsewhere(serve, saved):
    await crawl(serve({"/": page(title="The kettle manual")}), db="old.db")
    await crawl(serve({"/": page("/manual", title="Welcome"), **titled(manual="The kettle manual")}), db="new.db")
    assert "redirect it" not in saved("old.db", "new.db", "--fail-on", "warning", status=0).out


@in_reactor
async def test_a_file_is_known_by_its_bytes(serve, saved):
    def pdf(text):
        return Reply(f"%PDF {text}", type="application/pdf")

    await crawl(site_of(serve, {"/a.pdf": pdf("prices"), "/terms.pdf": pdf("2023")}), db="old.db")
    await crawl(site_of(serve, {"/media/17": pdf("prices"), "/media/terms.pdf": pdf("2024")}), db="new.db")
    removed = by_path(saved("old.db", "new.db", "--format", "json", status=1).out)["removed"]
    assert {path: (entry["suggestion"], entry["confidence"]) for path, entry in removed.items()} == {
        "/a.pdf": ("/media/17", "high"),
        "/terms.pdf": ("/media/terms.pdf", "low"),
    }


@in_reactor
async def test_a_change_of_domain_is_proved_from_the_old_one(serve):
    old = site_of(serve, titled(a="Opening hours", b="Our story"))
    await crawl(old, db="old.db")
    new = serve(
        {"/": page("/hours", "/story"), "/a": moved("/hours"), **titled(hours="Opening hours", story="Our story")},
        host="127.0.0.2",
    )
    old.pages = {"/": moved(new.url()), "/a": moved(new.url("/a")), "/b": moved(new.url("/story"))}
    found = live("old.db", old.url(), "--hosts", new.host, "--fail-on", "warning", status=1)
    assert list(found) == ["moved"]
    assert {path: entry["problems"] for path, entry in found["moved"].items()} == {"/": [], "/a": ["chain"], "/b": []}


@in_reactor
async def test_redirects_that_do_harm_are_named_and_fixed(serve, saved):
    names = ("good", "temporary", "chain", "unlike", "hidden", "blocked", "private", "away", "soft", "stays")
    pages = {f"/{name}": page(title=f"All about {name}") for name in names}
    await crawl(site_of(serve, pages | {"/older": moved("/good")}), db="old.db")
    pages = {f"/n/{name}": page(title=f"All about {name}") for name in names[:4]}
    pages |= {"/n/hidden": page(title="All about hidden", more=NOINDEX), **titled(about="Who we are", login="Log in")}
    new = site_of(serve, pages | {"/stays": page(title="All about stays", more=NOINDEX)})
    new.pages |= {f"/{name}": moved(f"/n/{name}") for name in ("good", "hidden", "blocked")}
    new.pages |= {"/temporary": moved("/n/temporary", 307), "/chain": moved("/via"), "/via": moved("/n/chain")}
    new.pages |= {"/unlike": moved("/about"), "/private": moved("/login", 302), "/older": moved("/good")}
    new.pages |= {"/away": moved("http://other.test/"), "*": page(title="Sorry", more="We could not find that page")}
    new.pages["/robots.txt"] = Reply("User-agent: *\nDisallow: /n/blocked", type="text/plain")
    assert list(live("old.db", new.url(), "--db", "all.db", status=1)["removed"]) == ["/soft"]
    found = live("old.db", new.url(), "--db", "new.db", "--exclude", "/soft", status=0)
    assert {path: entry["problems"] for path, entry in (found["moved"] | found["changed"]).items() if path != "/"} == {
        "/good": [],
        "/away": [],
        "/unlike": ["unlike"],
        "/temporary": ["temporary"],
        "/private": ["temporary"],
        "/chain": ["chain"],
        "/older": ["chain"],
        **{path: ["not-indexable"] for path in ("/hidden", "/blocked", "/stays")},
    }
    assert (found["moved"]["/chain"]["hops"], found["moved"]["/unlike"]["suggestion"]) == (2, "/n/unlike")
    printed = saved("old.db", "new.db", "--fail-on", "warning", "--format", "netlify", status=1)
    assert "one permanent redirect" not in saved("old.db", "new.db", status=0).out
    assert "did not read the destination of 2 moved pages" in printed.err
    assert {line for line in printed.out.splitlines() if line.startswith("/")} == {
        *(f"/{name} /n/{name} 301" for name in ("good", "temporary", "chain", "unlike", "hidden", "blocked")),
        *("/older /n/good 301", "/away http://other.test/ 301"),
    }


@in_reactor
async def test_a_saved_migration_says_what_it_did_not_ask_for(serve, saved):
    """It asked for the paths of one old crawl, and is compared with another."""
    site = site_of(serve, titled(a="Opening hours", b="Our story"))
    await crawl(site, db="first.db")
    site.pages = {"/": page("/a"), **titled(a="Opening hours")}
    await crawl(site, db="second.db")
    live("second.db", site.url(), "--db", "new.db", status=0)
    printed = saved("first.db", "new.db", "--format", "json", status=1)
    assert list(by_path(printed.out)["removed"]) == ["/b"]
    assert "To ask for them" in printed.err


@in_reactor
async def test_a_soft_404_that_was_there_before_is_no_change(serve, saved):
    site = site_of(serve, titled(a="Opening hours"), "/typo")
    site.pages["*"] = page(title="Sorry", more="We could not find that page")
    await crawl(site, db="old.db")
    assert live("old.db", site.url(), "--db", "new.db", status=0) == {}
    assert saved("new.db", "old.db", status=0).out == "No differences.\n"


@in_reactor
async def test_the_redirects_of_listed_urls_are_proved_too(serve, saved):
    await crawl(serve({"/": page()}), db="old.db")
    new = site_of(serve, titled(a="Opening hours"))
    new.pages |= {"/good": moved("/a"), "/weak": moved("/via", 302), "/via": moved("/a"), "/home": moved("/")}
    Path("list.txt").write_text("/good\n/weak\n/home\n")
    found = live("old.db", new.url(), "--urls", "list.txt", "--db", "new.db", "--fail-on", "warning", status=1)
    problems = {path: entry["problems"] for path, entry in found["moved"].items()}
    assert problems == {"/good": [], "/weak": ["temporary", "chain"]}
    assert found["broken"] == {"/home": lost("redirects to the home page (not in the old crawl)")}
    assert "/good,/a,301" in saved("old.db", "new.db", "--format", "csv", status=0).out


@in_reactor
async def test_a_meta_refresh_is_named_and_gets_a_rule(serve, saved):
    await crawl(site_of(serve, titled(a="Opening hours")), db="old.db")
    new = site_of(serve, titled(hours="Opening hours"))
    new.pages["/a"] = page(more='<meta http-equiv=refresh content="0; url=/hours">')
    printed = sitemapper("diff", "old.db", new.url(), "--fail-on", "warning", "-o", "r.csv")
    assert "/hours  (by meta refresh or script)" in printed.stdout
    assert "one permanent redirect" not in printed.stdout
    assert "No HTTP redirect" in printed.stderr
    assert "/a,/hours,301" in Path("r.csv").read_text()


@in_reactor
async def test_a_redirect_to_the_other_sites_host_makes_no_loop_or_chain(serve, saved):
    """The rules are for whichever host the new site ends up on."""
    old = site_of(serve, titled(a="Opening hours", b="Our story", c="Gift cards"), "/shop")
    new = serve({"/": page("/story"), **titled(story="Our story")}, host="127.0.0.2")
    old.pages["/shop"] = moved(new.url("/shop"))
    new.pages |= {"/a": moved(old.url("/a")), "/c": moved(old.url("/b"))}
    await crawl(old, db="old.db")
    rules = sitemapper("diff", "old.db", new.url(), "--format", "csv", status=1).stdout
    rows = {row[0]: row[1] for row in csv.reader(rules.splitlines()[1:])}
    assert rows == {"/b": "/story", "/a": "", "/c": "", "/shop": ""}


@in_reactor
async def test_a_guess_does_not_undo_a_working_redirect(serve, saved):
    await crawl(site_of(serve, titled(a="Getting started")), db="old.db")
    new = site_of(serve, titled(intro="Welcome", p1="Getting started", p2="Getting started") | {"/a": moved("/intro")})
    await crawl(new, db="new.db")
    assert "[unlike]" in saved("old.db", "new.db", status=0).out
    assert "/a,/intro,301" in saved("old.db", "new.db", "--format", "csv", status=0).out


def test_the_three_commands_of_the_guide(serve):
    """Paths, titles and template all change, and staging names production's pages as its canonicals."""
    dice = random.Random(1)
    texts = [" ".join(f"w{dice.randrange(5000)}" for _ in range(80)) for _ in range(12)]
    paths = [f"/caf%C3%A9/{n}$;.php?a={n}" for n in range(len(texts))]
    old = site_of(
        serve, {path: page(title=text[:9], more=f"<p>{text}") for path, text in zip(paths, texts, strict=True)}
    )
    Path("new").mkdir()
    Path("new/index.html").write_text(page(*(f"/p{n}.html" for n in range(len(texts)))))
    for n, text in enumerate(texts):
        more = f"<link rel=canonical href={old.url(f'/p{n}.html')}><p>{text}<p>Thanks for reading"
        Path(f"new/p{n}.html").write_text(page(title="Article", more=more))
    sitemapper("crawl", old.url(), "--db", "before.db", "--check", "content")
    with nginx("", root="new") as port:
        sitemapper("diff", "before.db", f"http://127.0.0.1:{port}/", "-o", "redirects.conf:nginx", status=1)
    with nginx(Path("redirects.conf").read_text(), root="new") as port:
        found = live(
            "before.db",
            f"http://127.0.0.1:{port}/",
            "--fail-on",
            "warning",
            "-o",
            "again:nginx",
            "-o",
            "proof.txt:text",
            status=0,
        )
    assert {path: entry["to"] for path, entry in found["moved"].items()} == {
        path: f"/p{n}.html" for n, path in enumerate(paths)
    }
    assert Path("proof.txt").read_text().endswith("or one permanent redirect away.\n")
    assert Path("again").read_text() == Path("redirects.conf").read_text()


def test_a_folders_pages_are_named_by_their_paths():
    for folder, name in (("old", "kettle.html"), ("new", "copper-kettle.html")):
        Path(folder).mkdir()
        Path(folder, "index.html").write_text(page(name))
        Path(folder, name).write_text(page(title="Copper kettle"))
    sitemapper("crawl", "old", "--db", "old.db")
    found = json.loads(sitemapper("diff", "old.db", "new", "--format", "json", status=1).stdout)
    assert [entry["url"] for entry in found["added"]] == ["/copper-kettle.html"]
    assert [(entry["url"], entry["suggestion"]) for entry in found["removed"]] == [
        ("/kettle.html", "/copper-kettle.html")
    ]


def test_a_folder_that_the_release_read_at_the_root_lines_up_with_its_base():
    shutil.copytree(ROOT / "tests/inputs/folder/released", ".", dirs_exist_ok=True)
    printed = sitemapper("diff", "folder-v1.db", "public", "--format", "json")
    assert "skipped" not in printed.stderr
    assert by_path(printed.stdout).keys().isdisjoint({"added", "removed", "moved"})


@pytest.mark.parametrize(
    ("output", "error"),
    [
        ("rules.conf", "rules.conf: unknown format; use an extension, or FILE:format"),
        ("rules:caddy", "unknown format"),
        ("old.db:json", "this run reads that file, and the output would replace it"),
    ],
)
def test_a_wrong_output_is_refused_before_any_work(saved, output, error):
    assert error in saved("old.db", "http://127.0.0.1:1/", "-o", output, status=2).err
