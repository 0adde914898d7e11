"""These fail when scrapy-playwright or Playwright moves a name that sitemapper/compat/playwright.py leans on."""

import inspect
import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest
from scrapy_playwright import handler, provider

from tests.crawling import Map, crawl, in_reactor, sitemapper
from tests.middlewares.render.apps import app
from tests.programs import BIN, require
from tests.web import Reply, page

pytestmark = pytest.mark.slow


def test_scrapy_playwright_still_reads_the_names_that_are_set():
    source = inspect.getsource(handler.ScrapyPlaywrightDownloadHandler)
    for name in ("browser_provider_cls(", "config.target_closed_max_retries", "context_wrappers[name] ="):
        assert f"self.{name}" in source
    assert "launch(**self.config.launch_options)" in inspect.getsource(provider.PlaywrightBrowserProvider)


@in_reactor
async def test_the_driver_starts_only_for_a_page_that_needs_it(serve, chromium, monkeypatch):
    monkeypatch.setenv("PLAYWRIGHT_NODEJS_PATH", "/no/such/node")
    assert (await crawl(serve({"/": page()}), render="auto")).column("rendered") == {"/": False}


@in_reactor
async def test_the_second_loop_of_windows_serves_one_crawl_after_another(serve, chromium, caplog):
    script = "document.cookie = 'script=1'; fetch('/data').then(reply => reply.text()).then(link)"
    site = serve({"/": Reply(app(script), headers={"Set-Cookie": "server=1"}), "/data": "/next", "/next": page()})
    for _ in range(2):
        found = await crawl(site, render="always", settings={"_PLAYWRIGHT_THREADED_LOOP": True})
        assert found.column("rendered") == {"/": True, "/next": True}
        assert sorted(site.asked[-1].headers["Cookie"].split("; ")) == ["script=1", "server=1"]
    assert not [record for record in caplog.records if record.levelname == "ERROR"]


def test_playwrights_only_shell_install_is_found_and_used(serve, tmp_path):
    shell = require("chromium-headless-shell", "chrome-headless-shell")
    env = os.environ | {"PLAYWRIGHT_BROWSERS_PATH": str(tmp_path), "PATH": str(tmp_path)}
    # Playwright names the file that it misses.
    job = "from playwright.sync_api import sync_playwright as s; s().start().chromium.launch()"
    missed = subprocess.run([BIN / "python", "-c", job], env=env, capture_output=True, text=True).stderr
    own = Path(re.search(r"Executable doesn't exist at (\S+)", missed)[1])
    own.parent.mkdir(parents=True)
    own.write_text(f'#!/bin/sh\nPATH={shlex.quote(os.environ["PATH"])} exec {shell} "$@"\n')
    own.chmod(0o755)
    site = serve({"/": app("")})
    sitemapper("crawl", site.url(), "--render", "always", "-o", "out.json", env=env)
    assert Map.read("out.json", site)["/"]["rendered"]
