"""Robots directives and canonicals, as Google reads them."""

import pytest

from sitemapper.extract.page import read_again, read_page
from sitemapper.model.parse_options import ParseOptions

HERE = "http://site.test/"


def read(markup="", **headers):
    sent = {"content-type": ["text/html"]} | {name.replace("_", "-"): [value] for name, value in headers.items()}
    return read_page(HERE, 200, sent, markup.encode(), ParseOptions(content=True))


@pytest.mark.parametrize(
    ("value", "noindex"),
    [
        ("NoIndex", True),
        ("max-snippet: 0, none", True),
        ("max-snippets:-1, noindex", True),
        ("max-snippet:-1 noindex", True),
        ("rating: adult, noindex", True),
        ("max-image-preview: none", False),
        ("max-image-preview:none, noindex", True),
        ("index, noimageindex", False),
        ("unavailable_after: 2020-09-21", True),
        ("unavailable_after: 2020-09-21T10:00:00Z", True),
        ("unavailable_after: 25 Jun 2010 15:00:00 PST", True),
        ("unavailable_after: 2020-09-21 10:00:00 UTC", True),
        ("unavailable_after: 2020-09-21T10:00:00 PST", True),
        ("unavailable_after: 2020-09-21 10:00:00 +0000 UTC", True),
        ("unavailable_after: 21-Sep-2020 10:00:00 UTC", True),
        ("unavailable_after: 25-Aug-2007", True),
        ("follow, unavailable_after: Wed, 03 Dec 2025 13:09:53 GMT", True),
        ("unavailable_after: Sunday, 06-Nov-94 08:49:37 GMT, follow", True),
        ("unavailable_after: 2999-01-01", False),
        ("unavailable_after: Tue, 01 Jan 2999 00:00:00 GMT, noindex", True),
        ("unavailable_after: soon", False),
    ],
)
def test_directives_in_a_tag_and_in_a_header(value, noindex):
    for name in ("robots", "GoogleBot"):
        assert read(f"<meta name={name} content='{value}'>").facts.noindex is noindex
    assert read(x_robots_tag=value).facts.noindex is noindex
    assert read(x_robots_tag=f"bingbot: noindex, googlebot: {value}").facts.noindex is noindex
    assert not read(f"<meta name=googlebot-news content='{value}'>").facts.noindex


def test_only_a_header_names_a_crawler():
    assert not read(x_robots_tag="otherbot: nofollow, noindex").facts.noindex
    assert read("<meta name=robots content='otherbot: nofollow, noindex'>").facts.noindex


def test_this_crawler_heeds_nofollow_under_its_own_name():
    facts = read("<meta name=sitemapper content=none>").facts
    assert (facts.nofollow, facts.noindex) == (True, False)


def test_an_unchanged_page_expires():
    earlier = read("<meta name=robots content='unavailable_after: 2999-01-01'>")
    earlier.facts.markup_directives = [each.replace("2999", "1999") for each in earlier.facts.markup_directives]
    assert read_again(HERE, earlier, {}, ParseOptions()).facts.noindex


@pytest.mark.parametrize("attribute", ["hreflang=de", "lang=de", "media=print", "type=text/html"])
def test_a_canonical_that_suggests_an_alternate_is_ignored(attribute):
    markup = f"<link rel=canonical {attribute} href=/a><link rel=canonical href=/b>"
    facts = read(markup, link=f"</c>; rel=canonical; {attribute}").facts
    assert (facts.canonical, facts.content.canonicals) == (f"{HERE}b", [f"{HERE}b"])


@pytest.mark.parametrize(
    ("before", "counts"), [("<body>", False), ("<div></div>", False), ("<noscript><img src=p></noscript>", True)]
)
def test_a_canonical_counts_only_in_head(before, counts):
    assert bool(read(f"<head>{before}<link rel=canonical href=/a></head>").facts.canonical) is counts


def test_canonicals_that_differ_are_all_ignored():
    one = "<link rel=canonical href=/a>"
    assert read(f"{one}<link rel=canonical href=/b>").facts.canonical is None
    assert read(one, link="</b>; rel=canonical").facts.canonical is None
    assert read(f"{one}<link rel=canonical href=a#top>", link="</a>; rel=canonical").facts.canonical == f"{HERE}a"


def test_the_canonical_among_several_links():
    link = '</a,b>; rel=preload; title="x, y"; crossorigin, </c;v=1>; REL="alternate Canonical"'
    assert read(link=link).facts.canonical == f"{HERE}c;v=1"
