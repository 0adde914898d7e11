import random
from html import escape

import pytest
from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

from sitemapper.extract.content.blocks import read_blocks
from sitemapper.extract.document import Document
from sitemapper.extract.markdown.pieces import joined, to_pieces
from sitemapper.extract.markdown.sections import MAX_LENGTH, to_sections
from tests.extract.markdown.test_content import site
from tests.prose import prose

URL = "http://s.test/a/b"
READER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def pieces(markup):
    document = Document(URL, markup)
    return list(to_pieces(document, read_blocks(document).blocks))


def markdown(markup):
    return joined(pieces(markup))


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<h2 id=x>Title<a class=headerlink href=#x>¶</a></h2>", "## Title"),
        ("<h2 id=x><a href=#x>One<br>two</a></h2>", "## One two"),
        ("<p>An x-ray, a_b, C++ (1) and 3.11 = R&amp;D", "An x-ray, a_b, C++ (1) and 3.11 = R&D"),
        ("<p>a<b> b </b><i>c</i> <code>d  e</code>", "a **b** *c* `d e`"),
        ("<p><b>Note:</b>it is 10<sup>6</sup>", "Note:it is 10^6"),
        ("<p>a<br>b<br><br>c", "a  \nb\n\nc"),
        ("<a href='../c (d)'>e</a>", "[e](http://s.test/c%20%28d%29)"),
        ("<base href=/z/><img src=i.png alt='<b>[x]'>", "![b x](http://s.test/z/i.png)"),
        ("<img src='data:image/gif,x' data-src=/i.png><img src='data:image/gif,x'>", "![](http://s.test/i.png)"),
        ("<a href=' JavaScript:go()'>a</a> <a href=mailto:b@s.test>b</a>", "a [b](mailto:b@s.test)"),
        ("<a href=//me:secret@s.test/>a</a>", "[a](http://s.test/)"),
        ("<a href=/x><div>a</div><p>b</p></a>", "[a](http://s.test/x)\n\n[b](http://s.test/x)"),
        ("<ul><li>a<ul><li>b<li>c</ul><li>d</ul>", "- a\n  - b\n  - c\n- d"),
        ("<ol start=3><li>a<pre>x</pre>b<li>c</ol>", "3. a\n\n```\nx\n```\n\nb\n\n4. c"),
        ("<ul><li><h2>a</h2><p>b<p>c<li><h2>d</h2><ul><li>e</ul></ul>", "## a\n\nb\n\nc\n\n## d\n\n- e"),
        ("<ol><li><h2>a</h2>b<li><h2>c</h2>d</ol>", "## a\n\n1. b\n\n## c\n\n2. d"),
        ("<blockquote><p>a<p>b</blockquote>", "> a\n>\n> b"),
        ("<pre><code class='x language-c++'>\ta  \n\n```\n</code></pre>", "````c++\n\ta  \n\n```\n````"),
        ("<div class='highlight-sql x'><div class=highlight><pre>a</pre></div></div>", "```sql\na\n```"),
        ("<pre data-language='`x'><div>a</div><div>b<br>c</div><button>Copy</button></pre>", "```\na\nb\nc\n```"),
        ("<pre><span class=linenos>1</span>a\n<span class=linenos>2</span>b</pre>", "```\na\nb\n```"),
        ("<table><tr><td class=linenos><pre>1</pre><td><pre>a</pre></table>", "```\na\n```"),
        ("<div role=tabpanel hidden>a</div><div hidden>b</div><p>c<span hidden>d</span>", "a\n\nc"),
        (
            "<table><caption>T</caption><tr><th>a<th>b<tr><td rowspan=2><p>c|<p>d<td><code>e|</code><tr><td></table>",
            "T\n\n| a | b |\n| --- | --- |\n| c\\| d | `e\\|` |\n| c\\| d |  |",
        ),
        ("<table><tr><td><h1>a</h1><td>b</table>", "# a\n\nb"),
    ],
)
def test_conversion(markup, expected):
    assert markdown(markup) == expected


@pytest.mark.parametrize(
    "around",
    [
        "<p>{}</p>",
        "<p>a<br>{}</p>",
        "<h2>{}</h2>",
        "<ul><li>{}</ul>",
        "<blockquote>{}</blockquote>",
        "<p><code>{}</code></p>",
        "<p><a href=/x>{}</a></p>",
        "<p>{}<a href=/x>y</a></p>",
        "<p><a href=/x><code>{}</code></a> <code>z</code> &lt;b></p>",
        "<table><tr><td>{}<td>b<tr><td><code>{}</code><td><a href=/x>{}</a></table>",
    ],
)
def test_text_stays_text(around):
    chance = random.Random(around)
    signs = [*"\\`*_[]()<>#-+=.!|~&;: a1", "<b>", "&amp;", "```", "](javascript:x)", "1. ", "---", "<http://x>"]
    for _ in range(150):
        text = escape("".join(chance.choices(signs, k=chance.randint(1, 6))).strip() or "a")
        source = LexborHTMLParser(markup := around.replace("{}", text))
        read = LexborHTMLParser(READER.render(written := markdown(markup)))
        assert "".join(read.text().split()) == "".join(source.text().split()), written
        assert len(read.css("a,img,b")) == len(source.css("a")), written


@pytest.mark.parametrize("opening", ["<div>", "<span>", "<ul><li>", "<blockquote>", "<table><tr><td>", "<form><h2><p>"])
def test_deep_nesting_loses_no_text(opening):
    page = f"{opening}word " * 2000
    assert markdown(page).count("word") == 2000
    assert "word" in site([page]).markdown("http://s.test/0")


def test_a_ragged_table_is_not_padded_to_a_square():
    assert len(markdown(f"<table><tr>{'<td>a' * 500}{'<tr><td>b' * 500}")) < 5000


def test_sections_name_their_place():
    found = to_sections(
        URL,
        pieces("<p>0<h1>A</h1><section id=b><h2>B</h2><p>1<h3 id='c d'>C</h3><p>2</section><a name=e></a> <h2>B</h2>3"),
    )
    ids, *rest = zip(*found, strict=True)
    assert len(set(ids)) == 4
    assert rest == [
        (URL, f"{URL}#b", f"{URL}#c%20d", f"{URL}#e"),
        ([], ["A", "B"], ["A", "B", "C"], ["A", "B"]),
        ("0", "## B\n\n1", "### C\n\n2", "## B\n\n3"),
    ]


def test_an_id_stays_while_its_page_and_headings_do():
    [before] = to_sections(URL, pieces("<h2>B</h2>old"))
    new, after = to_sections(URL, pieces("<h2>A</h2>new<h2>B</h2>changed"))
    [elsewhere] = to_sections(f"{URL}2", pieces("<h2>B</h2>old"))
    assert before.id == after.id and len({before.id, new.id, elsewhere.id}) == 3


def test_a_long_section_is_split_between_blocks():
    code = "\n\n".join(prose(n, 10) for n in range(100))
    page = pieces(f"<h2>A</h2><pre>{code}</pre>" + "".join(f"<p>{prose(n, 100)}" for n in range(20)))
    first, *rest = sections = list(to_sections(URL, page))
    assert first.text == f"## A\n\n```\n{code}\n```"
    assert max(len(section.text) for section in rest) <= MAX_LENGTH
    assert "\n\n".join(section.text for section in sections) == joined(page)
    assert len({section.id for section in sections}) == len(sections)
