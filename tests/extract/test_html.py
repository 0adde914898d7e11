import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitemapper.extract.document import Document, TooDeepError
from sitemapper.extract.html import HtmlReader
from sitemapper.items import Visit

HERE = "http://site.test/dir/"


def read(markup, **options):
    visit = Visit(HERE, outcome="ok")
    HtmlReader(Document(HERE, markup, **options), visit, fragments=True, routes=False, agent="sitemapper").read()
    return visit


def local(found):
    return [url.removeprefix(HERE) for url in found]


@pytest.mark.parametrize(
    ("markup", "links"),
    [
        ("<A HREF=a>1</A><a href='a#x' rel=nofollow>2</a><map><area href=b.pdf></map>", ["a", "a", "b.pdf"]),
        ("<iframe src=a></iframe><iframe src=b srcdoc=x></iframe>", ["a"]),
        ("<svg><template shadowrootmode=open><a href=a /></template></svg>", ["a"]),
        ("<frameset><frame src=a></frameset>", ["a"]),
        ("<svg><a href=a /><a xlink:href=b /></svg>", ["a", "b"]),
        ("<a href=''></a><a href=#x></a><a href=mailto:a@b></a><a href=' javascript:go()'></a>", []),
        ("<!-- <a href=a> --><script>'<a href=b>'</script><template><a href=c></a></template>", []),
        ("</html><noscript><a href=a></a></noscript>", ["a"]),
        ("<p><template shadowrootmode=open><a href=a></a></template>", ["a"]),
        (f"<a href=a></a>{' ' * 5000}<base target=x><base href=sub/><base href=no/>", ["sub/a"]),
        ("<meta http-equiv=refresh content='5; URL=a'>", ["a"]),
        ("<noscript><meta http-equiv=refresh content='0;url=a'></noscript>", ["a"]),
        ("<a href='a?x=1&copy=2&amp;y'></a>", ["a?x=1&copy=2&y"]),
    ],
)
def test_links(markup, links):
    visit = read(markup)
    assert (local(visit.links), visit.redirect_to) == (links, None)


def test_an_immediate_refresh_is_a_redirect_unless_it_reloads():
    assert read("""<meta http-equiv=Refresh content="0;url='a'">""").redirect_to == f"{HERE}a"
    assert read("<meta http-equiv=refresh content='0;url=./#top'>").redirect_to is None


def test_an_href_that_is_no_url_is_kept_as_written():
    assert read("<a href='http://[x'></a><a href='tel://[x'></a>").invalid_links == ["http://[x"]


def test_assets():
    visit = read(
        "<link rel='Alternate StyleSheet' href=a.css><link rel='shortcut icon' href=i.ico><script src=s.js></script>"
        "<img src=data:, srcset='w,1.png 1x,b.png 2x'><video poster=p.jpg><source src=v.mp4></video><object data=o>"
    )
    assert (local(visit.stylesheets), local(visit.scripts)) == (["a.css"], ["s.js"])
    assert local(visit.media) == ["i.ico", "w,1.png", "b.png", "p.jpg", "v.mp4", "o"]


def test_title_hints_texts_and_fragments():
    visit = read(
        "<svg><title>icon</title></svg><title> A\n b </title><link rel=canonical href=c><meta name=ROBOTS content=none>"
        "<a href=a#one><img alt=Logo></a><a name=old href=#two>Down</a><p id=new>"
    )
    assert (visit.title, visit.canonical, visit.noindex, visit.anchors) == ("A b", f"{HERE}c", True, ["new", "old"])
    assert visit.fragments == {f"{HERE}a": {"one": "Logo"}, HERE: {"two": "Down"}}


def test_a_self_closed_script_in_xhtml_hides_nothing():
    assert local(read("<script src='s.js'/><a href='a'/>", xhtml=True).links) == ["a"]


@pytest.mark.parametrize("tag", ["<div>", "<b>", "<ul><li>", "<span><div></span>"])
def test_nesting_that_would_stall_the_parser_is_refused(tag):
    with pytest.raises(TooDeepError):
        read(tag * 60_000)


@pytest.mark.parametrize("row", ["<li><a href=a>x</a>", "<tr><td><a href=a>x</a>", "<p><a href=a>x</a><br>"])
def test_a_long_page_that_omits_end_tags_is_read(row):
    assert len(read(f"<table><tr><td><ul>{row * 30_000}").links) == 30_000


TOKENS = ["<a href=", "<base href=", "<img srcset=", "<meta http-equiv=refresh content=", "<svg>", "<table>", ">", "'"]
TOKENS += ["<template shadowrootmode=open>", "</template>", "<title>", "x", "0;", "#", "//", "[", ",", " ", "\0", "é"]


@given(st.lists(st.sampled_from(TOKENS), max_size=25).map("".join))
def test_any_markup_gives_only_web_urls(markup):
    visit = read(markup)
    assert all(url.startswith(("http://", "https://")) and url.isascii() for url in visit.links + visit.media)


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<div id=app></div><noscript><a href=/help>Turn it on</a></noscript><script src=a.js></script>", True),
        ("<a href=/a>A</a><script src=a.js></script>", False),
        ("<script type=application/ld+json>{}</script>", False),
    ],
)
def test_empty_shell(markup, expected):
    assert Document(HERE, markup).is_empty_shell() is expected


@pytest.mark.parametrize(
    "markup",
    [
        "<p>text<a " + " ".join(f"a{n}='1'" for n in range(50_000)) + ">",
        "<p>" + "".join(f"<b id={n}>" for n in range(2000)) + "</p><p>x" * 2000,
    ],
    ids=["attributes", "formatting"],
)
def test_other_markup_that_takes_quadratic_time_is_refused(markup):
    with pytest.raises(TooDeepError):
        read(markup)


@pytest.mark.parametrize(
    "markup",
    [
        "<svg><path d='" + "M 1 2 " * 50_000 + "'/></svg>",
        "<script>if (i<n " + "+ x " * 50_000 + ");</script>",
        "<pre>" + "word " * 50_000 + "</pre>",
        "<table>" + "<tr><td><font color=red>x<td><b>y" * 5000 + "</table>",
    ],
    ids=["path", "script", "text", "sloppy table"],
)
def test_large_but_ordinary_markup_is_read(markup):
    assert local(read(f"{markup}<a href=a>").links) == ["a"]
