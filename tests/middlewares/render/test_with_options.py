"""Rendering together with other options."""

import json
from pathlib import Path

import pytest

from tests.crawling import crawl, in_reactor, sitemapper
from tests.middlewares.render.apps import app
from tests.web import Reply, page

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("chromium")]


@in_reactor
async def test_only_the_start_pages_cookies_last_and_selectors_read_the_dom(serve):
    def shows_cookies(name, link):
        return app(f"app.textContent = document.cookie; document.cookie = '{name}=1'; link('{link}')")

    site = serve({"/": Reply(shows_cookies("start", "/a"), headers={"Set-Cookie": "server=1"})})
    site.pages |= {"/a": shows_cookies("later", "/b"), "/b": shows_cookies("last", "/")}
    found = await crawl(site, render="always", cookies="start", extract="cookies=#app", concurrency=1)
    for seen in (found["/b"]["extracted"]["cookies"][0], site.asked[-1].headers["Cookie"]):
        assert sorted(seen.split("; ")) == ["server=1", "start=1"]


def test_a_folder_is_rendered_from_disk():
    files = {
        "index.html": app("import('/menu.js'); location = '/kit.zip'"),
        "menu.js": "fetch('/menu.json').then(reply => reply.json()).then(all => all.forEach(href => link(href)))",
        "menu.json": '["/there.html", "/missing.html"]',
        "there.html": page(),
        "kit.zip": "PK",
    }
    Path("public").mkdir()
    for name, text in files.items():
        Path("public", name).write_text(text)
    ran = sitemapper("check", "public", "--render", "always", "--format", "json", status=1)
    [finding] = json.loads(ran.stdout)["findings"]
    assert (finding["rule"], finding["url"].rpartition("/")[2]) == ("broken-link", "missing.html")
