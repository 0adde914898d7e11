import json

import msgspec
import numpy
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitemapper.extract.content import read_content
from sitemapper.extract.document import Document
from sitemapper.extract.outline import read_outline
from sitemapper.model.content import Content, Image, Outline

SITE = "http://s.test"


def outline(markup):
    return read_outline(Document(f"{SITE}/a/b", markup))


def content(markup, **headers):
    return read_content(Document(f"{SITE}/a/b", markup), headers)


def test_the_outline_has_the_first_of_each():
    markup = """<html lang=" de "><meta name=Description content=" Tea\n pots"><meta name=description content=Other>
        <h1>Tea <b>pots</b><a href=#t>¶</a></h1><h1>Other</h1>"""
    assert outline(markup) == Outline("Tea pots", "Tea pots", "de")
    assert outline("<h1><img alt=''><img alt=Logo></h1>").h1 == "Logo"
    assert outline("<html lang=''><meta name=description content=''><h1> </h1>") == Outline()


CRUMBS = [{"position": 2, "item": {"@id": "/up"}}, {"position": 1, "item": "/"}, {"position": 3, "item": "/a/b"}]
TRAIL = {"@type": "BreadcrumbList", "itemListElement": CRUMBS}


@pytest.mark.parametrize(
    "markup",
    [
        "<link rel=up href=/up#part><a href=/x>Up</a>",
        "<a href=/x>Next</a><a accesskey=U href=/up>Part II</a>",
        "<a href=/x>Sign Up</a><a href=#top>Up</a><a href=/up> ↑ Up </a>",
        "<a href=/up><img alt=Up></a>",
        "<body class=has-breadcrumbs><ol class=breadcrumb><li><a href=/>H</a><li><a href=/up>U</a><li><a href=b>B</a>",
        "<ul class=wy-breadcrumbs><li><a href=/up>U</a><li class=wy-breadcrumbs-aside><a href=/b.txt>Source</a></ul>",
        "<a accesskey=u href=/x>Upload file</a><link rel=canonical href=b><a href=/up>Up</a>",
        "<p><span class=breadcrumb-item><a href=/>H</a></span><span class=breadcrumb-item><a href=/up>U</a></span>",
        "<p><a class=breadcrumb href=/>H</a> / <a class=breadcrumb href=/up>U</a>",
        f"<script type=application/ld+json>{json.dumps(TRAIL)}</script>",
    ],
)
def test_up(markup):
    assert outline(markup).up == f"{SITE}/up"


@pytest.mark.parametrize(
    ("markup", "words"),
    [
        ("<nav>a b</nav><main>one <i>tw</i>o<script>x</script><p>three</p>four<br>five</main><p>c", 5),
        ("<header>a</header><article><header>one</header>don\u2019t | two</article><footer>b</footer><p hidden>c", 3),
        ("<p>one two<p>one two", 4),
        ("<p>東京は、Python の町。", 6),
        ("<p><ruby>東京<rp>(</rp><rt>とうきょう</rt></ruby>", 2),
        ("<p>नमस्ते दुनिया Привет", 3),
        ("<p>ฉันชอบกินข้าวผัดทุกวัน", 7),
        ("".join(f"<p>word {n}" for n in range(2500)), 5000),
    ],
    ids=range(8),
)
def test_words(markup, words):
    assert numpy.frombuffer(content(markup).text.words, "<u4").sum() == words


@pytest.mark.parametrize(
    "spaced", ["ภาษา ไทย เป็น ภาษา ราชการ ของ ประเทศ ไทย", "ພາສາ ລາວ ເປັນ ພາສາ ທາງການ"], ids=["thai", "lao"]
)
def test_words_without_spaces_are_estimated(spaced):
    estimate = numpy.frombuffer(content(spaced.replace(" ", "")).text.words, "<u4").sum()
    assert 0.5 <= estimate / len(spaced.split()) <= 2


def test_reading_leaves_the_document_as_it_was():
    document = Document(SITE + "/", "<nav><a href=/>Home</a></nav><p>Text")
    before = document.select("html")[0].html
    read_content(document, {})
    assert document.select("html")[0].html == before


SOUP = [
    *(f"<{tag}>" for tag in ("main", "/main", "nav", "svg", "table", "h1", "li", "noscript", "frameset", "template")),
    *("<a href>", "<a href=' '>", "</a>", "<img src>", "<p hidden>", "<p role=main>", "<ol class=breadcrumb>"),
    *("<link rel=canonical href=//[>", "<link rel=alternate hreflang href=a>", "<meta name>", "<script type>"),
    *("<a href=a aria-labelledby>", "<i aria-hidden>", "word ", "\x01", "\x02", "\x03", "\x00", "字", "Up"),
]


@given(st.lists(st.sampled_from(SOUP), max_size=12).map("".join))
def test_any_markup_gives_content_that_can_be_stored(markup):
    found = content(markup)
    assert msgspec.json.decode(msgspec.json.encode(found), type=Content) == found
    assert outline(markup).up in (None, f"{SITE}/a/a")


def test_head_tags_come_from_markup_and_headers():
    found = content(
        "<link rel=canonical href=/c><link rel=alternate hreflang=de href=/de>"
        "<link rel=alternate hreflang=de type=application/rss+xml href=/feed>"
        "<img src=x alt><link rel=canonical href=/late><meta name=robots content=all>",
        link=['</fr>; rel="alternate"; hreflang="fr", </c>; rel=canonical', "</d>; rel=canonical"],
    )
    assert found.canonicals == [f"{SITE}/c", f"{SITE}/d"]
    assert found.hreflang == [("de", f"{SITE}/de"), ("fr", f"{SITE}/fr")]
    assert found.outside_head == ["canonical", "robots"]


def test_a_pixel_in_noscript_does_not_end_the_head():
    found = content("<head><noscript><img src=p style=display:none></noscript><link rel=canonical href=/c></head>")
    assert (found.outside_head, found.canonicals) == ([], [f"{SITE}/c"])


def test_images_follow_the_accessible_name_rules():
    found = content(
        """<img src=bare width=4 height=3><img src=a alt=""><img src=b aria-label=B><img src=c title=C>
        <img src=d role=presentation><p hidden><img src=e></p><img src=f aria-hidden=true><i id=l>L</i>
        <img src=g aria-labelledby=l><img src=dangling aria-labelledby=none><img src=h style="display: none">
        <p data-proofer-ignore><img src=i></p><noscript><img src=j></noscript>"""
    )
    assert [image.src for image in found.images if image.lacks_name] == ["bare", "dangling"]
    assert found.images[0] == Image("bare", None, "4", "3", lacks_name=True)


def test_links_follow_the_accessible_name_rules():
    found = content(
        """<a href=empty> </a><a href=decorated><img src=i alt=""></a><a href=muted><i aria-hidden=true>x</i></a>
        <a href=a><b>Text</b></a><a href=b><img alt=B></a><a href=c><svg><title>C</title></svg></a><a id=d></a>
        <a href=e title=E></a><a href=f aria-hidden=true></a><a href=g><i aria-label=G></i></a><area href=h alt=H>"""
    )
    assert found.unnamed_links == ["empty", "decorated", "muted"]


def test_empty_references_that_are_meant_are_left_alone():
    found = content(
        """<title>Tea - Shop</title><script src=""></script><img src="" alt><a href="">Pricing</a>
        <a href="">Tea</a><a href="" onclick=go()>Go</a><iframe src="" data-src=/x></iframe><script></script>"""
    )
    assert found.empty_references == ['<script src="">', '<img src="">', '<a href=""> (Pricing)']


def test_a_menus_entry_for_this_page_may_be_empty():
    menu = "<a href=''>Home</a><a class=is-active href=''>Here</a><li class=current><a href=''>Now</a>"
    assert content(menu).empty_references == ['<a href=""> (Home)']
    assert read_content(Document(f"{SITE}/", menu), {}).empty_references == []


def test_an_image_may_be_named_by_what_is_around_it():
    found = content(
        """<head><noscript><img src="pixel?a&amp;b"></noscript></head><input type=image src=button>
        <figure><img src=a><figcaption>Tea</figcaption></figure><p role=img aria-label=Stars><img src=b></p>
        <figure><img src=one><img src=two><figcaption>Teas</figcaption></figure>
        <img data-src=lazy><noscript><img src=lazy></noscript>"""
    )
    assert [image.src for image in found.images if image.lacks_name] == ["button", "one", "two", "lazy"]


def test_text_that_nobody_hears_names_no_link():
    found = content(
        """<a href=deep><b><i aria-hidden=true>x</i></b></a><a href=styled><i style="display:none">x</i></a>
        <a href=drawn><svg><style>.a{}</style></svg></a><a href=blank aria-labelledby=e></a><i id=e></i>
        <a href=a><b><i aria-hidden=true>x</i></b> Next</a><a href=b><i style="border:none">B</i></a>"""
    )
    assert found.unnamed_links == ["deep", "styled", "drawn", "blank"]


def test_a_campaign_is_a_parameter_of_the_link_itself():
    tracked = ["/a?utm_source_platform=x", "/a?b=1&gclid=2"]
    hrefs = [*tracked, "/go?to=https://x.test/?utm_source=a", "/a#b?utm_source=a"]
    assert content("".join(f"<a href='{href}'>A</a>" for href in hrefs)).tracked_links == tracked
