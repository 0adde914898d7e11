"""Which browser is taken."""

import pytest

from sitemapper.middlewares.render.browser import best_browser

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
