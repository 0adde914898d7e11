"""How quickly the app answers on a large site, at rest and while it crawls.

python -m tests.bench.app [--pages 100000]
"""

import argparse
import tempfile
import time
from statistics import median

from tests.app.client import App
from tests.bench.generated import path_of
from tests.bench.sites import generated

REPEATS = 9


def seconds_for(app, path):
    began = time.monotonic()
    answer = app.ask("GET", path)
    assert answer.status == 200, answer.body
    return time.monotonic() - began


def measure(app, paths):
    found = {name: [seconds_for(app, path) for _ in range(REPEATS)] for name, path in paths.items()}
    return {name: f"{median(times) * 1000:,.0f} ms, {max(times) * 1000:,.0f} ms" for name, times in found.items()}


def main(pages):
    # The second site is large enough to outlast the measurement, however small the first is.
    with (
        tempfile.TemporaryDirectory() as folder,
        generated(pages) as site,
        generated(100_000) as other,
        App(folder) as app,
    ):
        began = time.monotonic()
        crawl = app.start(start=site.url)
        app.wait(crawl, lambda state: state["phase"] in ("auditing", None), seconds=7200)
        crawled = time.monotonic()
        result = app.wait(crawl, seconds=7200)["result"]
        audited, findings = time.monotonic(), app.json(f"{crawl}/findings?limit=0")["total"]
        assert result["urls"] == pages
        paths = {
            "the list of sites": "/api/crawls",
            "the first 100 pages": f"{crawl}/pages",
            "the last 100 pages": f"{crawl}/pages?offset={max(pages - 100, 0)}",
            "the last 100 findings": f"{crawl}/findings?offset={max(findings - 100, 0)}",
            "the causes": f"{crawl}/causes",
            "a search that few pages match": f"{crawl}/search?q={pages - 1}",
            "a search that every page matches": f"{crawl}/search?q=river",
            "a page's Markdown": f"{crawl}/markdown?url={path_of(pages - 1)}",
        }
        at_rest = measure(app, paths)
        running = app.start(start=other.url)
        app.wait(running, lambda state: state["done"] > 100)
        busy = measure(app, paths)
        assert app.json(running)["phase"] == "crawling"
    print(f"\n### The app, on {pages:,} generated pages with {findings:,} findings\n")
    print(f"The crawl took {crawled - began:.0f} s, and its audit and index {audited - crawled:.0f} s.")
    print(f"Each cell has the median and the slowest of {REPEATS} requests.\n")
    print("| | at rest | while another site is crawled |\n| --- | --- | --- |")
    for name in paths:
        print(f"| {name} | {at_rest[name]} | {busy[name]} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m tests.bench.app", description=__doc__)
    parser.add_argument("--pages", type=int, default=100_000)
    main(parser.parse_args().pages)
