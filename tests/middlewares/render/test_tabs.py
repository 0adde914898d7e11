"""Reusing tabs. With `concurrency=1` all pages go through one."""

import pytest

from sitemapper.extract.document import Document
from sitemapper.middlewares.render import page_load, tab
from sitemapper.middlewares.render.page_load import may_run_script
from tests.crawling import crawl, in_reactor
from tests.middlewares.render.apps import app
from tests.web import page

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("chromium")]

TELLS_AND_LEAVES_TRACES = """
    const store = () => localStorage.seen = sessionStorage.seen = window.name = document.cookie = 'seen=1';
    const tell = async () => {
        const databases = await indexedDB.databases(), cached = await caches.keys();
        const folder = await navigator.storage.getDirectory(), files = await Array.fromAsync(folder.keys());
        const buckets = await navigator.storageBuckets.keys(), locks = (await navigator.locks.query()).held;
        const traces = [localStorage, sessionStorage, databases, cached, files, buckets, locks, history].map(
            each => each.length);
        document.title = JSON.stringify([...traces, window.name, document.cookie, history.state]);
        store(); indexedDB.open('seen'); await caches.open('seen'); history.pushState('seen', '');
        await folder.getFileHandle('seen', {create: true}); await navigator.storageBuckets.open('seen');
        const holdsLock = "navigator.locks.request('seen', () => new Promise(() => {}))";
        for (const Kind of [Worker, SharedWorker]) new Kind(URL.createObjectURL(new Blob([holdsLock])));
        onpagehide = store; setInterval(store, 5000);
    };
    const {port1, port2} = new MessageChannel(); // keeps the page busy
    port1.onmessage = () => port2.postMessage(0);
    port2.postMessage(0);
    tell().then(() => port1.close());
"""


@in_reactor
async def test_no_page_sees_what_an_earlier_one_left(serve):
    paths = ["/a", "/a#/route", "/plain", "/b"]
    site = serve({"/": app(TELLS_AND_LEAVES_TRACES, page(*paths).partition("</title>")[2]), "/plain": page()})
    site.pages["*"] = app(TELLS_AND_LEAVES_TRACES)
    found = await crawl(site, render="always", concurrency=1, settings={"COOKIES_ENABLED": False})
    titles = found.column("title")
    assert [titles[path] for path in ("/", "/a", "/a#/route", "/b")] == ['[0,0,0,0,0,0,0,2,"","",null]'] * 4
    assert found.stats["playwright/page_count"] == 1


@pytest.mark.parametrize(
    ("script", "limit"),
    [
        ("onpagehide = () => { while (true); }", {"CLOSE_TIMEOUT": 2}),
        ("", {"MAX_HEAP_BYTES": 1}),
        ("", {"MAX_PAGES": 1}),
        ("Object.assign(document.createElement('a'), {href: 'about:blank', target: 'other'}).click()", {}),
    ],
)
@in_reactor
async def test_a_tab_that_hangs_grows_ages_or_opens_another_is_replaced(serve, monkeypatch, script, limit):
    for name, value in limit.items():
        monkeypatch.setattr(tab, name, value)
    site = serve({"/": app(f"link('/next'); {script}"), "/next": app("document.title = 'Next'")})
    found = await crawl(site, render="always", concurrency=1)
    assert found.facts("/next", "title") == ("Next",)
    assert found.stats["playwright/page_count"] == 2


@in_reactor
async def test_a_page_without_scripts_is_rendered_with_nothing_fetched_for_it(serve):
    site = serve({"/": page("/next", more="<link rel=stylesheet href=/site.css>"), "/next": page(title="Next")})
    found = await crawl(site, render="always", concurrency=1)
    assert found.column("rendered") == {"/": True, "/next": True}
    assert site.paths() == ["/", "/next"]


@in_reactor
async def test_a_page_with_scripts_is_laid_out_though_the_one_before_it_was_not(serve):
    tells = "document.title = [document.documentElement.offsetWidth, document.referrer]"
    site = serve({"/": page("/plain"), "/plain": page("/app"), "/app": app(tells)})
    found = await crawl(site, render="always", concurrency=1)
    assert found.facts("/app", "title") == ("1280,",)
    assert found.stats["playwright/page_count"] == 1


@in_reactor
async def test_a_page_taken_to_have_no_scripts_is_not_laid_out(serve, monkeypatch):
    monkeypatch.setattr(page_load, "may_run_script", lambda document: False)
    tells = "<script>document.title = document.documentElement.offsetWidth</script>"
    site = serve({"/": page("/next", more=tells), "/next": page(more=tells)})
    assert (await crawl(site, render="always", concurrency=1)).column("title") == {"/": "0", "/next": "0"}


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<p>Turn it on = off<script type=application/ld+json>{}</script>", False),
        ("<script type=text/jscript></script>", True),
        ("<meta http-equiv='Refresh' content=5>", True),
        ("<svg><script>go()</script></svg>", True),
        ("<p><template shadowrootmode=open><script>go()</script></template>", True),
        ("<img src='x'ONERROR = go()>", True),
        ("<iframe srcdoc='&lt;script>parent.go()&lt;/script>'></iframe>", True),
        ("<h:script xmlns:h='http://www.w3.org/1999/xhtml'>go()</h:script>", True),
    ],
)
def test_what_may_run_a_script(markup, expected):
    assert may_run_script(Document("http://site.test/", markup)) is expected
