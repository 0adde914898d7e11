import subprocess
import sys
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import structs

from sitemapper.extract.document import Document
from sitemapper.extract.html import HtmlReader
from sitemapper.extract.page import read_page
from sitemapper.model.parse_options import ParseOptions

HERE = "http://site.test/dir/"


def read(markup, *, xhtml=False):
    """The facts, with the references and their targets by role."""
    headers = {"content-type": ["application/xhtml+xml" if xhtml else "text/html; charset=utf-8"]}
    reading = read_page(HERE, 200, headers, markup.encode(), ParseOptions(anchors=True, inline_css=True))
    roles = {"links": "link", "invalid_links": "invalid", "stylesheets": "stylesheet", "scripts": "script"}
    roles |= {"media": "media", "others": "other"}
    lists = {name: [found.target for found in reading.references if found.role == role] for name, role in roles.items()}
    return SimpleNamespace(**structs.asdict(reading.facts), **lists, references=reading.references)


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
        "<link rel=canonical href=c><svg><title>icon</title></svg><title> A\n b </title><meta name=ROBOTS content=none>"
        "<a href=a#one><img alt=Logo></a><a name=old href=#two>Down</a><p id=new>"
    )
    assert (visit.title, visit.canonical, visit.noindex, visit.anchors) == ("A b", f"{HERE}c", True, ["new", "old"])
    named = [(found.target, found.fragment, found.text) for found in visit.references if found.fragment]
    assert named == [(f"{HERE}a", "one", "Logo"), (HERE, "two", "Down")]


def test_reading_a_page_imports_no_scrapy():
    program = "import sys, sitemapper.extract.page, sitemapper.extract.robots; sys.exit('scrapy' in sys.modules)"
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize(
    ("markup", "region"),
    [
        ("<link rel=stylesheet href=a>", "head"),
        ("<p><a href=a>", "body"),
        ("<header><nav><ul><li><a href=a>", "nav"),
        ("<div role='Banner'><a href=a>", "header"),
        ("<main><aside><img src=a>", "aside"),
        ("<main><article><footer><a href=a>", "main"),
        ("<nav></nav><footer><span role=note><a href=a>", "footer"),
    ],
)
def test_the_region_is_the_nearest_landmark(markup, region):
    assert [found.region for found in read(markup).references] == [region]


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<a href=a> Green\n<b>tea</b></a>", "Green tea"),
        ("<a href=a aria-label='Close it'>x</a>", "Close it"),
        ("<a href=a aria-labelledby='h no' aria-label=x>y</a><h2 id=h>Heading</h2>", "Heading"),
        ("<a href=a><img src='' alt=Acme>shop</a>", "Acme shop"),
        ("<a href=a>Next<span aria-hidden=true>→</span></a>", "Next"),
        ("<a href=a><svg><title>Search</title><style>p{}</style></svg></a>", "Search"),
        ("<a href=a title=Home></a>", "Home"),
        ("<map><area href=a alt=Kitchen></map>", "Kitchen"),
        ("<a href=a>One</a><img alt=Outside>", "One"),
    ],
)
def test_a_links_text_is_its_accessible_name(markup, text):
    assert read(markup).references[0].text == text


def test_marked_elements_and_their_children_are_ignored():
    markup = "<a href=a data-proofer-ignore></a><p data-sitemapper-ignore><b><img src=b></b></p><a href=c></a>"
    assert [found.ignored for found in read(markup).references] == [True, True, False]


def test_every_file_that_a_page_needs_but_no_connection_hint():
    visit = read(
        "<link rel=modulepreload href=m.js><link rel=preload as=style href=s.css><link rel=preload as=font href=f.woff>"
        "<link rel=manifest href=app.json><link rel=alternate type=application/atom+xml href=feed>"
        "<link rel=alternate hreflang=de href=de><link rel=preconnect href=no><link rel=dns-prefetch href=no>"
        "<meta property=og:image content=og.png><img data-src=lazy.png data-srcset='l2.png 2x' data-original='{w}.png'>"
        "<a href='/cdn-cgi/l/email-protection#1a7b'>mail</a><p style='background: url(bg.png)'>"
    )
    assert (local(visit.scripts), local(visit.stylesheets), visit.links) == (["m.js"], ["s.css"], [])
    assert local(visit.others) == ["f.woff", "app.json", "feed", "og.png", "bg.png"]
    assert local(visit.media) == ["lazy.png", "l2.png"]


@pytest.mark.parametrize(
    ("head", "encoding", "title"),
    [
        ("<meta charset=koi8-r>", "koi8-r", "Чай"),
        ("", "cp1252", "Crème brûlée à 5 €"),
        ("", "cp1251", "Съешь же ещё этих мягких французских булок"),
        ("", "utf-8", "£5"),
        ("<?xml version='1.0' encoding='iso-8859-2'?>", "latin2", "Č"),
    ],
)
def test_encodings_are_chosen_as_by_a_browser(head, encoding, title):
    body = f"{head}<title>{title}</title>".encode(encoding)
    assert read_page(HERE, 200, {"content-type": ["text/html"]}, body, ParseOptions()).facts.title == title


def test_a_page_on_which_the_decoder_panics_is_a_failed_record(monkeypatch):
    def panic(*_, **__):
        raise BaseException("as pyo3's PanicException")

    monkeypatch.setattr("sitemapper.extract.encoding.html_to_unicode", panic)
    facts = read_page(HERE, 200, {"content-type": ["text/html"]}, b"<p><meta", ParseOptions()).facts
    assert (facts.outcome, facts.reason) == ("failed", "decode")


@pytest.mark.parametrize(("status", "outcome"), [(300, "http_error"), (301, "redirect"), (308, "redirect")])
def test_only_a_redirect_status_makes_location_count(status, outcome):
    assert read_page(HERE, status, {"location": ["a"]}, b"", ParseOptions()).facts.outcome == outcome


def test_a_self_closed_script_in_xhtml_hides_nothing():
    assert local(read("<script src='s.js'/><a href='a'/>", xhtml=True).links) == ["a"]


@pytest.mark.parametrize("tag", ["<div>", "<b>", "<ul><li>", "<span><div></span>"])
def test_nesting_that_would_stall_the_parser_is_refused(tag):
    assert read(tag * 60_000).reason == "too_large"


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
        ("<div id=root></div><a href=//licence.test/>Licence 123</a><script src=a.js></script>", True),
        ("<a href=//social.test/jane>Follow me</a><script src=a.js></script>", False),
        ("<map><area href=/a></map><script src=a.js></script>", False),
        ("<h1>Jane Doe</h1><p>Plumber. Call 555 1234.</p><script src=a.js></script>", False),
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
    assert read(markup).reason == "too_large"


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


def test_a_preload_with_only_a_srcset_and_a_feed_type_with_parameters():
    markup = """<link rel=preload as=image imagesrcset="a.png 1x">
        <link rel=alternate type="application/rss+xml; charset=utf-8" href=feed>"""
    reader = HtmlReader(Document("http://s.test/", markup))
    reader.read()
    assert [(found.href, found.role) for found in reader.references] == [("a.png", "media"), ("feed", "other")]
