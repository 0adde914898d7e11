"""Pages that look quiet before they are done, as any page may on a busy machine."""

import pytest

from tests.crawling import crawl, in_reactor
from tests.middlewares.render.apps import SHOWS_WHEN_SEEN, TALL, app, javascript
from tests.web import Reply, page

pytestmark = pytest.mark.usefixtures("chromium")

# As React's scheduler renders: in slices, with no timer, and no change until the last.
WORKS_IN_SLICES = """
    const {port1, port2} = new MessageChannel(), end = Date.now() + 1500;
    port1.onmessage = () => Date.now() < end ? port2.postMessage(0) : link('/found');
    port2.postMessage(0);
"""
STALLS = """setTimeout(() => {
    for (const end = Date.now() + 3200; Date.now() < end; );
    setTimeout(() => link('/found'), 1000);
}, 1500)"""
RELOADS = """fetch('/slow').then(response => response.text()).then(href => {
    if (name) link(href); else { name = 'again'; location.reload() }
})"""


@in_reactor
async def test_a_page_is_not_read_or_scrolled_while_it_waits_or_works(serve):
    pages = {
        "/slices": app(WORKS_IN_SLICES),
        "/stalls": app(STALLS),
        "/lazy": app("onload = () => setTimeout(() => import('/lazy.js'), 1000)", TALL),
        "/prefetched": app("fetch('/next.js').then(response => response.text()).then(() => import('/next.js'))"),
        "/reloads": app(RELOADS),
    }
    site = serve({"/": page(*pages), **pages, "/found": page()})
    site.pages["/lazy.js"] = javascript(SHOWS_WHEN_SEEN, delay=1.5)
    site.pages["/next.js"] = javascript("link('/found')", delay=1.5)
    site.pages["/slow"] = Reply("/found", delay=4)
    links = (await crawl(site, render="always")).column("links")
    assert {path: links[path] for path in pages} == {path: ["/found"] for path in pages}


@in_reactor
async def test_a_page_that_is_read_without_its_data_is_named(serve, caplog):
    site = serve({"/": app("fetch('/data')"), "/data": Reply("", delay=12)})
    await crawl(site, render="always", timeout=10)
    assert f"its scripts did not get {site.url('/data')}: it did not answer in time" in caplog.text


@in_reactor
async def test_a_reload_loses_nothing_whenever_it_comes(serve, caplog):
    """The more tabs are busy, the longer Playwright takes to learn that a document has gone."""
    script = "if (name) link('/found'); else { name = 'again'; setTimeout(() => location.reload(), %d) }"
    pages = {f"/after-{delay}": app(script % delay) for delay in range(0, 600, 25)}
    links = (await crawl(serve({"/": page(*pages), **pages, "/found": page()}), render="always")).column("links")
    assert [path for path in pages if links[path] != ["/found"]] == []
    assert "Rendering" not in caplog.text
