import subprocess
import sys
from pathlib import Path

import pytest

from tests.app.client import App
from tests.web import page

pytestmark = pytest.mark.slow


def files_in(package):
    return {path.relative_to(package) for path in package.rglob("*") if path.is_file()}


def test_the_wheel_holds_every_file_and_runs_outside_the_checkout(serve, checkout, tmp_path, monkeypatch):
    offline = ["--no-deps", "--no-index", "--no-build-isolation", "--no-compile"]
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", *offline, "--target", "lib", checkout], check=True)
    assert files_in(tmp_path / "lib/sitemapper") == files_in(checkout / "sitemapper")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "lib"))
    start = serve({"/": page()}).url()
    subprocess.run(["lib/bin/sitemapper", "crawl", start, "-o", "map.html"], check=True)
    assert 'role="tree"' in Path("map.html").read_text()
    with (tmp_path / "lib/sitemapper/app/page/main.js").open("a") as script:
        script.write("// from the wheel")
    with App("sites", program="lib/bin/sitemapper") as app:
        assert app.ask("GET", "/page/main.js").body.endswith(b"// from the wheel")
        assert app.json(f"{app.crawl(start=start)}/pages")["total"] == 1
