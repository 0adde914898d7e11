from pathlib import Path

import pytest

from sitemapper.inputs.folder.lines import PageLines, lines_in_text
from sitemapper.inputs.folder.sources import Sources
from tests.inputs.folder.building import build

PAGE = """<link rel=next href=x.html><title><a href=x.html></title>
<!-- <a href="x.html"> --><script>"<a href='x.html'>"</script> x.html
<a title="a > b" data-href=x.html
   HREF = 'x.html'>one</a> <a href=x.html#part> <a href=ax.html>
<a href=" x.html">two</a><a href="q?a=1&amp;copy=2">
<img srcset="i.png 1x,
  j.png 2x" style="background: url(k.png)"><script src=s.js></script>
<style>/* url(k.png) */
b { background: url("k.png") }</style><a href="q?a=1&copy=2">"""


@pytest.mark.parametrize(
    ("href", "is_link", "lines"),
    [
        ("x.html", True, [4, 5]), ("x.html", False, [1]), ("q?a=1&copy=2", True, [5, 9]), ("j.png", False, [7]),
        ("k.png", False, [7, 9]), ("s.js", False, [7]), ("absent", True, []),
    ],
)  # fmt: skip
def test_lines_in_a_page(href, is_link, lines):
    assert PageLines(PAGE).of(href, is_link=is_link) == lines


def test_lines_in_a_style_sheet():
    assert lines_in_text("/* a.png */\nb{x:url(aa.png)}\nc{x:url(a.png)}", "a.png") == [3]


SOURCES = {
    "docs/index.md": "[a](gone.md)",
    "docs/guide/index.md": "\n[a](gone.md)",
    "docs/guide/02-use.md": "It is gone\n```\n[a](gone.md)\n```\n[a](gone.md)\n![](img/p.png)\n[b](set.md#x) [c](#y)",
    "docs/api/use.rst": "See `it <gone.html>`_\n\n.. image:: /img/q.png",
    "docs/a/twin.md": "[a](lost.md)",
    "docs/b/twin.md": "[a](lost.md)",
    "layouts/foot.html": '\n<a href="{{ "/legal/" | relURL }}">',
    "public/foot.html": '<a href="/proj/legal/">',
}


@pytest.mark.parametrize(
    ("page", "href", "expected"),
    [
        ("index.html", "gone/", ["index.md:1"]),
        ("guide/index.html", "gone/", ["index.md:2"]),
        ("guide/use/index.html", "../gone/", ["02-use.md:5"]),
        ("guide/use.html", "/proj/guide/img/p.png", ["02-use.md:6"]),
        ("guide/use.html", "set.html#x", ["02-use.md:7"]),
        ("guide/use.html", "set.html#other", []),
        ("guide/use.html", "#y", ["02-use.md:7"]),
        ("api/use.html", "gone.html", ["use.rst:1"]),
        ("api/use.html", "https://docs.test/proj/img/q.png", ["use.rst:3"]),
        ("twin.html", "lost.html", []),
    ],
)
def test_the_line_in_a_pages_source(page, href, expected):
    sources = Sources(build(SOURCES, "."), Path("public"), "/proj/")
    assert [f"{line.file.name}:{line.number}" for line in sources.in_page(page, href)] == expected


def test_the_line_in_a_template():
    sources = Sources(build(SOURCES, "."), Path("public"), "/proj/")
    assert sources.anywhere("/proj/legal/") == (Path("layouts/foot.html"), 2)
    assert sources.anywhere("lost.md") is None
