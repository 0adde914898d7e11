import re
import subprocess
import sys
from pathlib import Path

import pytest

import sitemapper
from tests.crawling import in_reactor
from tests.programs import ROOT
from tests.web import page


@in_reactor
async def test_crawls_run_within_a_loop_and_an_earlier_result_stays_as_it_was(serve):
    site = serve({"/": page("/a", "/gone"), "/a": page(title="A")})
    first = sitemapper.crawl(site.url(), db=Path("site.db"), header={"X-Key": "1"}, exclude=["x", "y"], quiet=True)
    rows = first.links()
    assert next(rows)["target"] == site.url("/a")  # half read, as a notebook leaves it
    site.pages["/"] = page("/a")
    second = sitemapper.crawl(site.url(), db="site.db", exclude=["x", "y"], max_pages=1)
    assert ([finding["rule"] for finding in first.findings()], first.complete) == (["broken-link"], True)
    assert (len(list(second.pages())), len(list(second.pages(skipped=True))), second.complete) == (1, 2, False)
    assert site.asked[0].headers["X-Key"] == "1"


def test_whatever_fails_raises_the_one_error(serve):
    with pytest.raises(sitemapper.Error, match="did you mean max_depth"):
        sitemapper.crawl("site.test", max_deep=1)
    with pytest.raises(sitemapper.Error, match=r"^http\S+ gave no page \(404"):
        sitemapper.crawl(serve({}).url())
    with pytest.raises(sitemapper.Error, match="keeps no map"):
        sitemapper.crawl(ROOT, fetch_only=True)
    with pytest.raises(sitemapper.Error, match="no such file"):
        sitemapper.load("none.db")
    with pytest.raises(sitemapper.Error, match="unknown format"):
        sitemapper.load(ROOT / "tests/store/released/crawl-v1.db").export("map.docx")
    assert list(Path().iterdir()) == []


def test_the_manuals_example_runs(serve):
    site = serve({"/": page("/a", "/gone"), "/a": page("/gone", title="A")})
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)
    program = "".join(blocks).replace("https://example.com/", site.url())
    ran = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert re.search(r"/gone +2", ran.stdout)
    assert Path("map.html").exists()
