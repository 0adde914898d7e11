"""Rendering, beside a bare Playwright loop of four reused tabs and Crawlee's PlaywrightCrawler, all in one browser.

Needs nginx, npm, GNU time, chromium-headless-shell and Debian's postgresql-doc-15 and python3.11-doc.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

from tests.bench.measure import in_turn, print_table, run
from tests.bench.sites import NGINX, Site, debian_docs
from tests.programs import BIN, ROOT, free_port, require, server

PAGES = 200
SHELVES, ITEMS_A_SHELF, BATCH = 4, 24, 8  # as shop/ expects
RATE = {"pages a second": lambda result: f"{len(result.pages) / result.seconds:.1f}"}


def compare(peers, runs):
    """`peers` is the folder of the peers' virtual environment."""
    peers, browser = Path(peers).absolute(), require("chromium-headless-shell", "chrome-headless-shell")
    if not peers.exists():
        subprocess.run([sys.executable, "-m", "venv", peers], check=True)
    subprocess.run([peers / "bin/pip", "install", "-q", "crawlee[playwright]"], check=True)

    def contenders(site, wait_until, output="out.json"):
        ours = [BIN / "sitemapper", "crawl", site.url, "-q", "--render", "always", "--max-pages", PAGES, "-o", output]
        script = [peers / "bin/python", Path(__file__).with_name("rendering_peers.py")]
        return {
            "sitemapper": partial(run, site, [*ours, "-s", f"SITEMAPPER_BROWSER={browser}"]),
            "bare Playwright loop": partial(run, site, [*script, "loop", site.url, browser, PAGES, wait_until]),
            "Crawlee": partial(run, site, [*script, "crawlee", site.url, browser, PAGES, wait_until]),
        }

    for manual in ("postgresql-doc-15", "python3.11-doc"):  # without scripts, and with them
        with debian_docs(manual) as site:
            print_table(f"Rendering {PAGES} pages of {manual}", in_turn(contenders(site, "load"), runs), RATE)
    with shop() as (site, expected), tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "shop.json")
        print_table("Rendering a React app", in_turn(contenders(site, "networkidle", output), runs), RATE)
        lost = expected - links_in(output)
        print(f"\nsitemapper lost {len(lost)} of the app's {len(expected)} links. {sorted(lost)[:3] or ''}")


def links_in(output):
    records = json.loads(output.read_text())
    return {(urlsplit(page["url"]).path, urlsplit(link).path) for page in records for link in page["links"]}


@contextmanager
def shop():
    """The app in shop/, built and served, and each of its links as a pair of paths."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(shutil.copytree(Path(__file__).with_name("shop"), Path(name, "shop")))
        packages = ("react@19", "react-dom@19", "react-router-dom@7", "esbuild")
        subprocess.run([require("npm"), "install", "--silent", "--prefix", folder, *packages], check=True)
        build = "main.jsx --bundle --minify --splitting --format=esm --jsx=automatic --outdir=site --log-level=error"
        subprocess.run([folder / "node_modules/.bin/esbuild", *build.split()], cwd=folder, check=True)
        links = stock_shop(folder / "site")
        with served(folder / "site") as site:
            yield site, links


@contextmanager
def served(root):
    port, log = free_port(), root.with_name("access.log")
    root.with_name("nginx.conf").write_text(NGINX.format(port=port, root=root))

    def take_log():
        paths = [line.split()[1] for line in log.read_text().splitlines()]
        log.write_text("")
        return {"pages": [path for path in paths if path.endswith(".html")]}

    with server(["nginx", "-p", root.parent, "-c", "nginx.conf"], port):
        yield Site(f"http://127.0.0.1:{port}/index.html", take_log)


def stock_shop(root):
    files, links, count = {}, set(), SHELVES * ITEMS_A_SHELF
    for item in range(count):
        shelf, place = divmod(item, ITEMS_A_SHELF)
        related = [(item + step) % count for step in (1, 2)] if place < BATCH // 2 else []
        files[f"/api/{item}.json"] = json.dumps(related)
        if place % BATCH == 0:
            files[f"/api/{shelf}-{place}.json"] = json.dumps(list(range(item, item + BATCH)))
        links |= {("/index.html", f"/shelf/{shelf}.html"), (f"/shelf/{shelf}.html", f"/item/{item}.html")}
        links |= {(f"/item/{item}.html", to) for to in ("/index.html", *(f"/item/{other}.html" for other in related))}
    shell = "<!doctype html><div id=app></div><script type=module src=/main.js></script>"
    for path, text in (files | {page: shell for page, _ in links}).items():
        (root / path[1:]).parent.mkdir(exist_ok=True)
        (root / path[1:]).write_text(text)
    return links


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m tests.bench.rendering", description=__doc__)
    parser.add_argument("--runs", type=int, default=3, help="of each crawler that takes under a minute (default: 3)")
    parser.add_argument("--peers", default=ROOT / ".venv/peers", help="the peers' virtual environment, made if missing")
    compare(**vars(parser.parse_args()))
