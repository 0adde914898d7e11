"""Outages that give no error, and sites that only look like one."""

import itertools
import random
import uuid
from urllib.parse import quote

import pytest
from scrapy.http import Response

from sitemapper.middlewares.probe.likeness import fingerprint_of
from tests.crawling import Map, crawl, finish, in_reactor, start
from tests.middlewares.download.test_outages import Outage
from tests.programs import free_port, redis_server
from tests.web import Reply, maze, moved, page

pytestmark = pytest.mark.slow

_COUNT = itertools.count()
HOLDING = page("/status", title="Back soon")
HOLDING_ANSWERS = {
    "page": HOLDING,
    "empty": Reply(""),
    "text": Reply("Down for maintenance", type="text/plain"),
    "missing": Reply("Not found", 404),
    "redirect": lambda asked: HOLDING if asked.path.startswith("/m?") else moved(f"/m?from={quote(asked.path)}", 302),
    "echo": lambda asked: (
        f"<title>Sorry: {asked.path}</title>{asked.path} is down. Ref {uuid.uuid4()}, #{next(_COUNT)}"
    ),
    "large": lambda asked: page(title="Back soon", more=f"<p nonce={uuid.uuid4()}>{asked.path}" * 100),
}


@pytest.mark.parametrize("kind", HOLDING_ANSWERS)
@in_reactor
async def test_a_holding_answer_fails_the_crawl_and_a_resume_keeps_none(serve, kind):
    site = serve(maze(40))
    undisturbed, maintenance = await crawl(site), Outage(site)
    maintenance.begin(random.Random(kind).randint(12, 30), HOLDING_ANSWERS[kind])
    assert "even for a page that had worked" in await crawl(site, db="site.db", patience=0, fails=True)
    assert "is down" in await crawl(site, db="site.db", patience=0, fails=True)
    maintenance.end()
    assert (await crawl(site, db="site.db")).comparable() == undisturbed.comparable()


@pytest.mark.parametrize("kind, concurrency", [("page", 1), ("redirect", 8), ("echo", 8)])
@in_reactor
async def test_short_maintenance_is_waited_out_and_leaves_no_trace(serve, kind, concurrency):
    site = serve(maze(40))
    undisturbed = await crawl(site)
    Outage(site).begin(20, HOLDING_ANSWERS[kind], seconds=1.5)
    assert (await crawl(site, concurrency=concurrency)).comparable() == undisturbed.comparable()


@in_reactor
async def test_two_holding_pages_at_the_end_of_a_small_site_are_enough(serve):
    site = serve({"/": page("/a", "/b"), "/a": page(title="A"), "/b": page(title="B")})
    Outage(site).begin(2, Reply("Back soon"))
    assert "one page for every URL" in await crawl(site, sitemaps="off", patience=0, fails=True)


@pytest.mark.parametrize("kind, after", [("page", 0), ("empty", 0), ("redirect", 0), ("echo", 0), ("empty", 3)])
@in_reactor
async def test_with_an_earlier_crawl_even_the_first_or_the_last_page_shows_it(serve, kind, after):
    site = serve({"/": page("/a", title="Home"), "/a": page("/b", title="A"), "/b": page("/", title="B")})
    options = {"db": "site.db", "sitemaps": "off", "patience": 0}
    undisturbed, maintenance = await crawl(site, **options), Outage(site)
    maintenance.begin(after, HOLDING_ANSWERS[kind])
    assert "is down" in await crawl(site, fails=True, **options)
    maintenance.end()
    assert (await crawl(site, **options)).comparable() == undisturbed.comparable()


@in_reactor
async def test_a_site_that_was_redesigned_or_shrank_is_no_outage(serve):
    site = serve({"/": page("/a", "/b", title="Old"), "/a": page("/", title="A"), "/b": page("/", title="B")})
    await crawl(site, db="site.db")
    site.pages = {"/": page(title="All on one page")}
    assert list(await crawl(site, db="site.db", patience=0)) == ["/"]


@pytest.mark.parametrize(
    "same", [page(title="Sold out"), moved("/", 302), Reply(status=404)], ids=["page", "redirect", "404"]
)
@in_reactor
async def test_many_like_answers_are_mapped_with_few_probes(serve, same):
    site = serve({"/": page(*(f"/{n}" for n in range(100))), "/robots.txt": "", "*": same})
    for _ in range(2):
        site.asked = []
        assert len(await crawl(site, db="site.db", sitemaps="off", patience=0)) == 101
        assert len(site.paths()) <= 112


@in_reactor
async def test_one_shell_for_every_url_needs_no_probe_even_after_a_deploy(serve):
    site = serve({})
    for version in ("One", "Another"):
        # Relative links: a fingerprint leaves out a page's own path, so with /0, /1... each page would differ.
        site.pages, site.asked = {"*": page(*map(str, range(30)), title=version)}, []
        assert len(await crawl(site, db="site.db", sitemaps="off", patience=0)) == 31
        assert len(site.paths()) == 31


def test_workers_keep_no_holding_page(serve, tmp_path):
    site = serve(maze(40))
    Outage(site).begin(25, HOLDING, seconds=1.5)
    with redis_server(port := free_port(), tmp_path):
        shared = ("--redis", f"redis://127.0.0.1:{port}/0", "--job", "one", "--delay", "0.03")
        for worker in [start("crawl", site.url(), *shared, "-o", f"{n}.json") for n in (0, 1)]:
            finish(worker)
    for found in (Map.read(f"{n}.json", site) for n in (0, 1)):
        assert all(found[f"/{n}"]["title"] == f"Page {n}" for n in range(40)) and "/status" not in found


def fingerprint(path, markup):
    return fingerprint_of(
        Response(f"http://site.test{path}", headers={"Content-Type": "text/html"}, body=markup.encode())
    )


def test_no_echo_of_a_url_changes_a_fingerprint():
    chance = random.Random(1)
    parts = ["a", "p", "title", "docs/", "12", "caf%C3%A9", ".html", "?q=a&b=1"]
    paths = ["/", *("/" + "".join(chance.sample(parts, chance.randint(1, 3))) for _ in range(200))]
    template = (
        '<title>{0}</title><p>"http://site.test{0}" is down.</p><a href="/in?next={1}">In</a><a href={0}>Again</a>'
    )
    found = {fingerprint(path, template.format(path.replace("&", "&amp;"), quote(path))) for path in paths}
    assert len(found) == 1


def test_pages_differ_by_their_titles_words_and_links():
    pages = [page(title="Page 1"), page(title="Page 2"), "<p>Rye", "<p>Spelt", page("/1"), page("/2")]
    assert len({fingerprint("/x", markup) for markup in pages}) == len(pages)
