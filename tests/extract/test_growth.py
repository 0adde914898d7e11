"""Reading a page takes work in proportion to its size. `python -m tests.bench.growth` times whole commands."""

import sys

import pytest

from sitemapper.analysis.content import SiteContent
from sitemapper.extract.document import Document
from sitemapper.extract.page import read_page
from sitemapper.model.parse_options import ParseOptions
from sitemapper.model.secrets import redact
from tests.bench.growth import SHAPES

URL = "http://s.test/"
EVERYTHING = ParseOptions(is_start=True, inline_css=True, anchors=True, phrases=True, content=True)
ONE_PAGE = [name for name, files in SHAPES.items() if len(files(1)) == 1]


def read(markup):
    return read_page(URL, 200, {"content-type": ["text/html"]}, markup.encode(), EVERYTHING)


def content_of(markup):
    return SiteContent(lambda url: Document(url, markup), [])


def lines_run(markup):
    count, earlier = 0, sys.gettrace()

    def trace(frame, event, argument):
        nonlocal count
        count += 1
        return trace

    sys.settrace(trace)
    try:
        read(markup)
        content_of(markup).sections(URL)
    finally:
        sys.settrace(earlier)
    return count


@pytest.mark.parametrize("shape", ONE_PAGE)
def test_four_times_the_page_runs_about_four_times_the_lines(shape):
    _, small, large = (lines_run(SHAPES[shape](count)["index.html"]) for count in (1, 150, 600))
    assert large < 4.6 * small


def test_a_link_that_holds_all_later_ones_has_the_start_of_their_text():
    texts = [link.text for link in read("<a href=a><table><tr><td>Some words. " * 200).references]
    assert (len(texts), texts[0][:20], texts[1][:20], texts[-1]) == (200, *["Some words. Some wor"] * 2, "Some words.")


def test_of_nested_main_elements_the_outermost_is_the_content():
    assert content_of("<main>a</main><main><p>b<main><p>c").text(URL) == "b\nc"


def test_long_runs_of_one_sign_are_read_in_one_pass():
    """Each of these would take a backtracking pattern minutes or hours."""
    run = 200_000
    markup = f"<script type='{' ' * run}x'></script><img data-src='{'.' * run}{{'>"
    assert read(markup).references == []
    assert "`" * 3000 in content_of(f"<p><code>{'`' * 3000}</code> a").markdown(URL)
    for url in (f"//{':' * run}/@", f"?{'csrf' * run}{{=", f"?{'_' * run}{{="):
        assert redact(url) == url
