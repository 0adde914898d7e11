"""Where links stand in each kind of file."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitemapper.inputs.sources.links import LinkedFile
from sitemapper.inputs.sources.tree import Sources
from tests.inputs.folder.building import build

PAGE = """<link rel=next href=x.html><title><a href=no.html></title>
<!-- <a href="no.html"> --><script>"<a href='no.html'>"</script> no.html <template><a href=no.html></template>
<a title="a > b" data-href=no.html
   HREF = 'x.html'>one</a> <a href=x.html#part>
<a href=" y.html ">two</a><a href="q?a=1&amp;copy=2">
<img srcset="i.png 1x,
  j,1.png 2x" style="background: url(k.png)"><script src=s.js></script>
<style>/* url(no.png) */
b { background: url("k.png"); content: "no" }</style><a href="q?a=1&copy=2">
<meta http-equiv=refresh content="5; URL=r.html">"""

MARKDOWN = """\ufeff---
title: "[no](no.md)"
---
[a [b] `](no.md)`](a.md "title") [![i](i.png)](<b c.md>) [p](p\\(1\\).md) [q](q(1).md)
`[no](no.md)` \\[no](no.md) \\<a href="no.md"> <a href="h.md">h</a> [r][Ré f] [ré F] <https://x.test/a>

    [no](no.md)

> [broken over
> lines](
> c.md) See https://x.test/b_(c). <!-- [no](no.md) <a href=no.md> -->

```
[ré f]: no.md
```

[ré   f]:
  r.md
[ré f]: no.md
"""

MKDOCS = """!!! note "See [no](no.md"

    [a](a.md)

    ```
    [no](no.md)
    ```

=== "Tab"

    ![b](b.png)

<div markdown>
[c](c.md)
</div>

[d]({{ site.baseurl }}/d/) {# [no](no.md) #}

    [no](no.md)
"""

MDX = """import X from './x'

<Tabs>
  <TabItem value={1}>

      [a](a.mdx) <Link to="/b" style={{a: 1}}>b</Link>

      ```jsx
      <Link to="/no">
      ```
  </TabItem>
</Tabs>
{/* [no](no.md) */}
"""

RST = """See `it <a.html>`_, `other <name_>`_ and ``<no.html>`_``::

    `no <no.html>`_

.. code-block:: rst

   `no <no.html>`_

.. a comment on `no <no.html>`_

.. note::

   `b
   <b.html#c>`__ https://x.test/a.

.. image:: /i.png
   :target: t.html

.. _name: n.html

Title
```````

`c <c.html>`_ ``a``
"""

TEMPLATE = """<a href="{{ "/a/" | relURL }}"><a href="{{ base_url }}/b/">
{# <a href="/no/"> #}<a {% if a > b %}class=x{% endif %} href='/c/'>"""


def editable(name, text, *, is_source=True, encoding="utf-8"):
    file = LinkedFile(Path(name), text.encode(encoding), is_source=is_source)
    return " ".join(f"{link.href}:{link.line}" for link in file.links if link.is_editable)


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_built_page(line_end):
    assert editable("a.html", PAGE.replace("\n", line_end), is_source=False) == (
        "x.html:1 x.html:4 x.html#part:4 y.html:5 q?a=1&copy=2:5 i.png:6 j,1.png:7 k.png:7 s.js:7 k.png:9 "
        "q?a=1&copy=2:9 r.html:10"
    )


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.md", MARKDOWN, "a.md:4 b c.md:4 i.png:4 p(1).md:4 q(1).md:4 h.md:5 r.md:18 r.md:18 https://x.test/a:5 "
         "c.md:11 https://x.test/b_(c):11"),
        ("a.md", MKDOCS, "a.md:3 b.png:11 c.md:14 /d/:17"),
        ("a.mdx", MDX, "a.mdx:6 /b:6"),
        ("a.rst", RST, "a.html:1 b.html#c:14 https://x.test/a:14 /i.png:16 t.html:17 n.html:19 c.html:24"),
        ("a.njk", TEMPLATE, "/a/:1 /b/:1 /c/:2"),
        ("a.css", "/* url(no.png) */\nb{x:url(a.png)}\n@import 'b.css';", "a.png:2 b.css:3"),
        ("config.ts", "nav: [{ link: '/a/' }], redirects: { '/no/': '/b/' }", "/a/:1"),
    ],
    ids=["commonmark", "mkdocs", "mdx", "rst", "template", "css", "settings"],
)  # fmt: skip
def test_a_source(name, text, expected, line_end):
    assert editable(name, text.replace("\n", line_end)) == expected


def test_other_encodings_keep_their_offsets_or_are_not_edited():
    [link] = LinkedFile(Path("a.md"), "é à [a](a.md)".encode("cp1252"), is_source=True).links
    assert (link.raw, link.is_editable) == (b"a.md", True)
    [link] = LinkedFile(Path("a.md"), "\n[a](a.md)".encode("utf-16"), is_source=True).links
    assert (link.line, link.is_editable) == (2, False)


PIECES = [*"[]()<>\"'`\\!:=&# \n\r\t", "a.md", "<a href=", "{{", "}}", "!!! ", "```", "é", "\x00", "---\n", ".. ", "::"]


@given(st.lists(st.sampled_from(PIECES), max_size=30), st.sampled_from(["a.md", "a.mdx", "a.rst", "a.html"]))
def test_any_text_gives_ranges_within_it(pieces, name):
    data = "".join(pieces).encode()
    assert all(0 <= k.span.start <= k.span.end <= len(data) for k in LinkedFile(Path(name), data, is_source=True).links)


@pytest.mark.parametrize(
    ("built", "expected"),
    [
        ("index.html", ["docs/index.md"]),
        ("guide/index.html", ["docs/guide/index.md"]),
        ("en/guide/use/index.html", ["docs/guide/02-use.md"]),
        ("use.html", ["docs/use.rst"]),
        ("twin.html", ["docs/a/twin.md", "docs/b/twin.md"]),
        ("foot.html", []),
    ],
)
def test_a_pages_source(built, expected):
    names = ["index.md", "guide/index.md", "guide/02-use.md", "use.rst", "a/twin.md", "b/twin.md"]
    build({f"docs/{name}": "" for name in names} | {"public/foot.html": ""}, ".")
    found = Sources([Path()], Path("public")).origins(built)
    assert [origin.file.relative_to(Path.cwd()).as_posix() for origin in found] == expected
