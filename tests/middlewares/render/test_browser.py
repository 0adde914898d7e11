"""Which browser is taken, and how it is started."""

import os
import sys
from pathlib import Path

import pytest

from sitemapper.middlewares.render.browser import best_browser
from tests.crawling import crawl, in_reactor
from tests.middlewares.render.apps import app

pytestmark = pytest.mark.slow

OWN_SHELL = "own/chromium_headless_shell-7/chrome-headless-shell-linux64/chrome-headless-shell"
OWN_CHROMIUM = "own/chromium-7/chrome-linux64/chrome"
BEST_FIRST = [OWN_SHELL, "bin/chromium-headless-shell", OWN_CHROMIUM, "bin/chromium", "bin/google-chrome"]


@pytest.fixture
def install(tmp_path, monkeypatch):
    def install(paths):
        for path in map(tmp_path.joinpath, paths):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch(0o755)

    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    return install


@pytest.mark.parametrize("best", range(len(BEST_FIRST)))
def test_a_headless_shell_comes_first(install, tmp_path, best):
    install(BEST_FIRST[best:])
    assert best_browser(str(tmp_path / OWN_CHROMIUM)) == (str(tmp_path / BEST_FIRST[best]) if best else None)


def test_a_window_needs_a_full_browser(install, tmp_path):
    install(BEST_FIRST)
    assert best_browser(str(tmp_path / OWN_CHROMIUM), headless=False) == str(tmp_path / OWN_CHROMIUM)


# Only the browser changes its user, since `nobody` may be unable to read this checkout or this Python.
AS_ANOTHER_USER = """
import os, shutil, subprocess, sys, tempfile
open({log!r}, "w").write(" ".join(sys.argv))
user = "nobody" if os.getuid() == 0 else None
with tempfile.TemporaryDirectory(dir="/tmp") as home:
    if user:
        shutil.chown(home, user)
    command = [{browser!r}, *sys.argv[1:], "--user-data-dir=" + home]
    env = os.environ | dict(HOME=home, TMPDIR=home)
    sys.exit(subprocess.run(command, user=user, env=env, cwd=home, pass_fds=(3, 4)).returncode)
"""


def browser_that_runs(code):
    Path("browser").write_text(f"#!{sys.executable}\n{code}")
    Path("browser").chmod(0o755)
    return {"SITEMAPPER_BROWSER": str(Path("browser").absolute())}


@in_reactor
async def test_a_user_other_than_root_has_the_sandbox_or_is_told_how_to_do_without(serve, chromium, monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    log, site = Path("arguments").absolute(), serve({"/": app("document.title = 'Ran'")})
    settings = browser_that_runs(AS_ANOTHER_USER.format(log=str(log), browser=chromium))
    try:
        found = await crawl(site, render="always", settings=settings)
    except AssertionError as failure:  # this machine has no sandbox to give
        found, cause = None, str(failure)
    assert "--no-sandbox" not in log.read_text()
    if not found:
        assert """PLAYWRIGHT_LAUNCH_OPTIONS={"chromium_sandbox": false}""" in cause
        settings["PLAYWRIGHT_LAUNCH_OPTIONS"] = {"chromium_sandbox": False}
        found = await crawl(site, render="always", settings=settings)
    assert found.facts("/", "title") == ("Ran",)


@pytest.mark.parametrize(
    ("last_words", "told"),
    [
        ("[1:FATAL:zygote_host_impl_linux.cc:132] No usable sandbox!", '{"chromium_sandbox": false}'),
        ("[1:FATAL:main.cc:1] no room at the inn", "did not start: no room at the inn"),
    ],
)
@in_reactor
async def test_a_browser_that_cannot_start_is_explained(serve, monkeypatch, last_words, told):
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    settings = browser_that_runs(f"raise SystemExit({last_words!r})")
    assert told in await crawl(serve({"/": app("")}), render="always", settings=settings, fails=True)
