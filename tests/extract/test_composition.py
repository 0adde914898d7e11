"""Shadow roots, React's streamed parts, srcdoc frames and SVG symbols."""

from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitemapper.extract.document import Document
from sitemapper.extract.relatives import Closest
from tests.extract.test_html import HERE, local, read

HOLE = '<!--$?--><template id="B:0"></template>Wait<!--$-->more<!--/$--><p>still</p><!--/$-->'


def shadow(markup):
    return f"<template shadowRootMode=open>{markup}</template>"


def shown(markup):
    main = Document(HERE, markup).first("main")
    for hidden in main.css("[hidden]"):
        hidden.decompose()
    return main.text(separator=" ").split()


@pytest.mark.parametrize(
    ("root", "children", "words"),
    [
        ("a <slot>no</slot> c", "b", "a b c"),
        ("<slot name=x>no</slot><slot></slot>", "b<i slot=x>a</i>", "a b"),
        ("<slot name=x>a</slot>", "no<i slot=y>no</i>", "a"),
        ("<slot></slot><slot>b</slot>", "a", "a b"),
        (f"<x-b>{shadow('a<slot name=in></slot>c')}<slot slot=in></slot></x-b>", "b", "a b c"),
        ("a<slot></slot>", f"<x-b>{shadow('b<slot></slot>')}c</x-b>", "a b c"),
        ("a<slot></slot>", shadow("no"), "a"),
    ],
)
def test_children_are_shown_in_their_slots(root, children, words):
    assert shown(f"<main><x-a>{shadow(root)}{children}</x-a></main>") == words.split()


def test_a_shadow_root_has_links_but_no_targets_or_hints():
    root = shadow("<title>No</title><meta name=robots content=noindex><a id=in href=a><slot name=t></slot></a>")
    page = read(f"<x-a id=host>{root}<b id=own slot=t>Prices</b><a href=b>Unslotted</a></x-a>")
    assert (local(page.links), page.references[0].text) == (["a", "b"], "Prices")
    assert (page.anchors, page.title, page.noindex) == (["host", "own"], None, False)


@pytest.mark.parametrize(
    ("late", "words"),
    [
        ('<div hidden id="S:5">b</div><script>$RC("B:0","S:5")</script>', "a b c"),
        ('<div hidden id="S:0">b</div><script>$RR("B:0","S:0",[["s.css"]])</script>', "a b c"),
        ('<div hidden id="S:0">b</div><template data-rci data-bid="B:0" data-sid="S:0"></template>', "a b c"),
        (
            '<div hidden id="S:0"><template id="P:1"></template></div><div hidden id="S:1">b</div>'
            '<script>$RS("S:1","P:1");$RC("B:0","S:0")</script>',
            "a b c",
        ),
        ('<div hidden id="S:0">never swapped in</div>', "a Wait more still c"),
    ],
)
def test_what_react_streams_takes_the_place_of_its_fallback(late, words):
    assert shown(f"<main>a{HOLE}c</main>{late}") == words.split()


SOUP = [HOLE, '<div id="S:0">', '<div id="S:1">', '<template id="P:1"></template>', "</div>", "</template>", "<slot>"]
SOUP += ['$RC("B:0","S:0")', '$RS("S:1","P:1")', '$RS("S:0","P:1")', '$RC("B:0","B:0")', "<svg>", "<a href=a>"]
SOUP += ["<template shadowrootmode=open>", "<meta>", "<html id=S:1>"]


@given(st.lists(st.sampled_from(SOUP), max_size=14).map("".join))
def test_moving_content_never_copies_it(markup):
    assert Document(HERE, markup).first("html").html.count("Wait") <= markup.count("Wait")


def test_each_ancestor_is_tested_once_however_deep_the_page():
    tested = []
    closest = Closest(lambda node: tested.append(node) or node.tag == "main")
    links = Document(HERE, "<a></a><main>" + "<div><a></a>" * 100).select("a")
    assert [bool(closest(link)) for link in links] == [False] + [True] * 100
    assert len(tested) == len({node.mem_id for node in tested})


def test_a_srcdoc_frame_has_the_pages_base_and_region_but_its_own_ids_and_hints():
    inner = f'<iframe srcdoc="{escape("<img src=deep.png>")}"></iframe>'
    framed = f"<link rel=canonical href=c><a id=x href=a></a><a href=#x></a><p style='background:url(b.png)'>{inner}"
    page = read(f'<base href=sub/><footer><iframe srcdoc="{escape(framed)}"></iframe></footer>')
    assert local(found.target for found in page.references) == ["sub/a", "sub/deep.png", "sub/b.png"]
    assert ({found.region for found in page.references}, page.anchors, page.canonical) == ({"footer"}, [], None)


@pytest.mark.parametrize(
    ("around", "named"),
    [
        ("", ["#moon"]),
        ("<svg><symbol id=moon /></svg>", []),
        (f"<p>{shadow('<svg><symbol id=moon /></svg>')}</p>", []),
        ("<script src=icons.js></script>", []),
        ("<script src=app.js></script><svg><symbol id=star /></svg>", []),
        ("<script>count()</script>", ["#moon"]),
    ],
)
def test_a_symbol_that_is_not_on_the_page(around, named):
    page = read(f"{around}<svg><use xlink:href=#moon /></svg>")
    assert [found.href for found in page.references if found.role == "fragment"] == named


@pytest.mark.parametrize(
    "content",
    ["<amp-img alt=Cart></amp-img>", "<i title=Cart></i>", "<b title=No><img alt=Cart></b>", "<img title=Cart>"],
)
def test_an_icon_names_its_link(content):
    assert read(f"<a href=a>{content}</a>").references[0].text == "Cart"
