"""What a broken link meant, and when that is certain."""

import random
import subprocess
from pathlib import Path

import pytest

from sitemapper.analysis.result import CrawlResult
from sitemapper.audit.fixes.names import Names
from sitemapper.audit.result import run_audit
from sitemapper.store.reading import read_runs
from sitemapper.store.visits import Visits
from tests.inputs.folder.building import build, check, links
from tests.web import Reply, page

pytestmark = pytest.mark.slow


def sure(report):
    found = [o for f in report["findings"] for source in f["sources"] for o in source["occurrences"]]
    return {o["href"]: o["suggestion"] if o["confidence"] == "high" else None for o in found}


def anchors(cases):
    return "".join(f'<a href="{href}">{text}</a>' for href, text, _ in cases)


def ids(*names):
    return "".join(f"<h2 id={name}>{name}</h2>" for name in names)


def git(*words):
    subprocess.run(["git", "-c", "user.name=a", "-c", "user.email=a@a.test", *words], check=True, capture_output=True)


PAGES = {
    "guide/install.html": ids("on-linux", "ssl-errors", "retry-policy"), "exceptions.html": "", "http2.html": "",
    "async.html": "", "sql-createrule.html": "", "v2/setup.html": "", "a/twin.html": ids("only-here"),
    "b/twin.html": "", "faq.html": ids("usage", "returns"), "new-name.html": "<title>Billing plans | Site</title>",
    "advanced/proxies.html": ids("tunnels"), "advanced/timeouts.html": "",
    "other.html": ids("web-apps", "clients", "str", "on-linux-format"),
    "compat.html": ids("sessions") + '<a href="guide/install.html#sessions">x</a>', "img/chart.png": "",
    "2024-report.pdf": "", "part-2/quiz.html": "", "03-tour.html": "",
    "views.html": "<h1>Class-based Views</h1>",
    "api.html": ids("db.Prefetch", "db.Model.save", "db.Case.mock", "db.mock"),
    "linux/upgrade.html": "", "windows/upgrade.html": "", "windows/drivers.html": "",
    "ruby/testing.html": "<h1>Testing in Ruby</h1>",
}  # fmt: skip
CASES = [
    ("install.html#on-linux", "x", "/guide/install.html#on-linux"),
    ("Guide/Install.html?a=1", "x", "/guide/install.html?a=1"),
    ("guide/install.html#On_Linux", "x", "/guide/install.html#on-linux"),
    ("guide/install.html#on-linxu", "x", "/guide/install.html#on-linux"),
    ("guide/install.html#retries", "Retry policy", "/guide/install.html#retry-policy"),
    ("guide/install.html#returns", "x", "/faq.html#returns"),
    ("merged.html#returns", "x", "/faq.html#returns"),
    ("exeptions.html", "x", "/exceptions.html"),
    ("old-name.html", "Billing plans", "/new-name.html"),
    ("twin.html#only-here", "x", "/a/twin.html#only-here"),
    ("old/b/twin.html", "x", "/b/twin.html"),
    ("advanced.html#tunnels", "x", "/advanced/proxies.html#tunnels"),
    ("advanced.html#timeouts", "x", "/advanced/timeouts.html"),
    ("billing_plans.html", "x", "/new-name.html"),
    ("02-tour.html", "x", "/03-tour.html"),
    ("old/views.html", "The Class-Based Views", "/views.html"),
    ("api.html#db.query.Prefetch", "x", "/api.html#db.Prefetch"),
    ("old/drivers.html", "x", "/windows/drivers.html"),
    ("chart.png", "x", "/img/chart.png"),
    # Each of these has a look-alike that is something else.
    ("twin.html", "x", None),
    ("2023-report.pdf", "x", None),
    ("part-1/quiz.html", "x", None),
    ("http3.html", "x", None),
    ("sync.html", "x", None),
    ("sql-createrole.html", "CREATE ROLE", None),
    ("v1/setup.html", "x", None),
    ("linux/drivers.html", "x", None),
    ("python/testing.html", "tests in Python", None),
    ("install.html#gone", "x", None),
    ("guide/install.html#ssl", "x", None),
    ("guide/install.html#usage", "x", None),
    # As in Debian's manuals of Django and SQLite.
    ("/usr/share/doc/stdtypes.html#returns", "x", None),
    ("guide/install.html#str", "x", None),
    ("guide/install.html#on-linux-format", "x", None),
    ("/usr/share/doc/library/exceptions.html", "x", None),
    ("api.html#db.Form.save", "x", None),
    # As in the docs of Flask, with one of its two pages on views deleted.
    ("tutorial/views.html", "Blueprints and Views", None),
    # As in the docs of Starlette, with its page on requests deleted.
    ("requests.html#request-files", "x", None),
    ("requests.html#retry-policy", "x", None),
    ("guide/faq.html#retry-policy", "x", None),
    # As in the docs of HTTPX, after one page was split into nine.
    ("advanced.html#web-apps", "x", None),
    ("guide/install.html#sessions", "x", None),
    ("guide/install.html#clients", "x", None),
]


def test_each_kind_of_evidence_and_its_look_alike():
    build(PAGES | {"index.html": anchors(CASES) + '<a href="other.html#clients">their clients</a>'})
    assert sure(check()) == {href: meant for href, _, meant in CASES}
    assert set(sure(check("--max-pages", "20")).values()) == {None}


def test_a_guess_is_the_likeliest_candidate():
    guesses = {"api.html#db.utils.mock": "/api.html#db.mock", "advanced.html#http-proxying": "/advanced/proxies.html"}
    build(PAGES | {"index.html": links(*guesses, "install.html#gone")})
    sources = [source for f in check()["findings"] for source in f["sources"] if source["url"] == "/"]
    found = {o["href"]: o for source in sources for o in source["occurrences"]}
    assert {href: o["suggestion"] for href, o in found.items() if o["confidence"] == "low"} == guesses


def test_only_a_harmless_redirect_is_certain(serve):
    moves = {
        "/old": ("/new", 301), "/today": ("/new", 302), "/edit": ("/login", 301), "/gone": ("/", 301),
        "/latest/a": ("/2.1/a", 301), "/new/part": ("/new", 308), "/chain": ("/old", 308), "/via": ("/today", 301),
        "/lost": ("/404.html", 301), "/file": ("/new?signature=1", 301),
    }  # fmt: skip
    pages = {path: Reply(status=status, headers={"Location": to}) for path, (to, status) in moves.items()}
    pages |= {
        path: page(title=path, more=ids("a")) for path in ("/new", "/login", "/2.1/a", "/404.html", "/new?signature=1")
    }
    site = serve(pages | {"/": page(*(f"{path}#a" for path in moves), more=ids("a"))})
    found = sure(check(target=site.url(), status=0))
    assert {href: url for href, url in found.items() if url} == dict.fromkeys(
        ["/old#a", "/chain#a"], site.url("/new#a")
    )


def test_an_earlier_crawl_tells_a_move_from_a_namesake():
    home = anchors([(href, "x", None) for href in ("one.html", "api/auth.html")])
    build({"index.html": home, "one.html": "<title>Prices</title>", "api/auth.html": "", "guide/auth.html": ""})
    check("--db", "s.db", status=0)
    Path("public/one.html").unlink()
    Path("public/api/auth.html").unlink()
    build({"two.html": "<title>Prices</title>New words"})
    assert sure(check("--db", "s.db")) == sure(check(target="s.db")) == {"one.html": "/two.html", "api/auth.html": None}


@pytest.mark.parametrize("is_committed", [False, True])
def test_git_tells_renames_of_files_and_headings_from_namesakes(is_committed):
    names = ["one.md", "api/auth.md", "faq.md#postage", "faq.md#returns", "client.md"]
    texts = {name: f"# {name}\n\n" + f"Words of {name}.\n" * 9 for name in ("one.md", "api/auth.md", "guide/auth.md")}
    texts |= {"client.md": "", "clients.md": "x", "shop.md": "## Returns\n", "a/index.md": "# A\n"}
    texts |= {"faq.md": "## Postage\n\nFree.\n\n## Returns\n\nNone.\n", "a/note.md": "[up](index.md)\n"}
    build(texts | {"index.md": "".join(f"[x]({name})\n" for name in names)}, "docs")
    git("init")
    git("add", ".")
    git("commit", "-m", "First")
    git("mv", "docs/one.md", "docs/two.md")
    git("commit", "-m", "Rename")
    git("mv", "docs/two.md", "docs/three.md")
    git("mv", "docs/a/note.md", "docs/guide/note.md")
    git("rm", "docs/api/auth.md", "docs/client.md")
    Path("docs/faq.md").write_text("## Delivery costs\n\nFree.\n")
    if is_committed:
        git("commit", "-am", "Reorganise")
    meant = {"one.md": "/three.md", "faq.md#postage": "/faq.md#delivery-costs", "index.md": "/a/index.md"}
    assert sure(check(target="docs")) == dict.fromkeys(names) | meant


@pytest.mark.parametrize("is_committed", [False, True])
def test_git_tells_a_section_that_moved_from_one_that_was_there_or_took_its_place(is_committed):
    words = {name: f"Words of {name}.\n" * 9 for name in ("api", "guide", "fees")}
    names = ["faq.md#returns", "faq.md#refunds", "terms.md#warranty", "list.md#postage", "api/auth.md"]
    build(
        {
            "index.md": "".join(f"[x]({name})\n" for name in names),
            "faq.md": "## Late refunds\n\n## Returns\n\nNone.\n\n## Refunds\n\nAll.\n",
            "shop.md": "## Returns\n\nOf investment.\n",
            "terms.md": "## Warranty\n\n```sh\nTwo years.\n```\n",
            "list.md": f"- Postage\n\n## Fees\n\n{words['fees']}\n## Postage\n",
            "api/auth.md": words["api"],
            "guide/auth.md": words["guide"],
        },
        "docs",
    )
    git("init")
    git("add", ".")
    git("commit", "-m", "First")
    git("rm", "docs/api/auth.md")
    git("mv", "docs/guide", "docs/manual")
    build(
        {
            "faq.md": "## Late refunds\n",
            "shop.md": "## Returns\n\nOf investment.\n\n## Refunds\n\nAll.\n",
            "terms.md": "## Privacy\n\n```sh\nWe keep nothing.\n```\n",
            "list.md": f"- Fees\n\n## Fees\n\n{words['fees']}",
        },
        "docs",
    )
    if is_committed:
        git("commit", "-am", "Reorganise")
    assert sure(check(target="docs")) == dict.fromkeys(names) | {"faq.md#refunds": "/shop.md#refunds"}


def test_a_section_that_was_deleted_stays_so_when_the_linking_page_moves():
    section = "## Query parameters\n\nText.\n"
    build({"index.md": "[x](http.md#query-parameters)\n", "http.md": f"# HTTP\n\n{section}", "ws.md": section}, "docs")
    git("init")
    git("add", ".")
    git("commit", "-m", "First")
    Path("docs/more").mkdir()
    git("mv", "docs/index.md", "docs/more")
    Path("docs/http.md").write_text("# HTTP\n")
    assert sure(check(target="docs")) == {"http.md#query-parameters": None}


def test_a_pages_links_are_read_once_however_many_are_broken(monkeypatch):
    calls, references = [], Visits.references
    names = [f"part-{letter}-{other}" for letter in "abcdefghij" for other in "klmnopqrst"]
    build({"index.html": "".join(links(f"#{name}", f"b.html#{name}") for name in names), "b.html": ids(*names)})
    check("--db", "s.db")
    with read_runs(Path("s.db")) as [run]:
        result = CrawlResult(run)
        monkeypatch.setattr(Visits, "references", lambda *a, **k: calls.append(a) or references(*a, **k))
        findings = run_audit(result).findings
    assert [each.sources[0].occurrences[0].confidence for each in findings] == ["high"] * 100
    assert len(calls) < 10


def test_every_slip_of_one_letter_is_found():
    rng = random.Random(1)
    known = ["".join(rng.choices("abcdef", k=rng.randint(5, 12))) for _ in range(300)]
    names = Names(known)
    for name in known:
        at = rng.randrange(len(name) - 1)
        head, tail = name[:at], name[at:]
        for slip in {head + tail[1:], f"{head}z{tail}", f"{head}z{tail[1:]}", head + tail[1::-1] + tail[2:]} - {name}:
            assert name in [each.name for each in names.slips(slip)]
