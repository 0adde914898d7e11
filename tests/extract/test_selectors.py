import pytest

from sitemapper.extract.selectors import extract_values
from sitemapper.options.selectors import parse_selectors

PAGE = """<?xml version="1.0" encoding="latin-1"?>
<p class=by>By <b>Ad</b>a<!-- note --> Lövelace<script>track()</script><br>London</p>after
<ul> <li>x</li> <li>y</li> </ul><img alt=""><img alt=" A  cat ">
<table><tr><td>cell</table><script type="application/ld+json">{"a": 1}</script>"""


@pytest.mark.parametrize(
    "selector, values",
    [
        (".by", ["By Ada Lövelace London"]),
        ("ul ::text", ["x", "y"]),
        ("img::attr(alt)", ["", "A cat"]),
        ("li, b", ["Ad", "x", "y"]),
        ("script[type='application/ld+json']", ['{"a": 1}']),
        ("table > tbody > tr > td", ["cell"]),
        ("table > tr > td", ["cell"]),
        ("xpath://li[contains(., ']') or . = 'y']", ["y"]),
        ("xpath:count(//li)", ["2"]),
        ("xpath:boolean(//video)", ["false"]),
        ("xpath://comment()[contains(., 'note')]", ["note"]),
        (".price", []),
    ],
)
def test_values(selector, values):
    assert extract_values(PAGE, parse_selectors(f"it = {selector}")) == {"it": values}


def test_an_empty_page_has_no_values():
    assert extract_values("", parse_selectors("b=b\n\na=a")) == {"b": [], "a": []}


def test_a_selector_that_fails_only_on_a_page_is_reported(caplog):
    assert extract_values(PAGE, parse_selectors("it=xpath://li[. = 'x' and nosuch()]")) == {"it": []}
    assert "nosuch" in caplog.text


@pytest.mark.parametrize(
    "text, cause",
    [
        (".byline", "name=SELECTOR"),
        ("a[href=x]", "name=SELECTOR"),
        ("a=", "name=SELECTOR"),
        ("a=p[", "no selector"),
        ("a=p::before", "no selector"),
        ("a=//p", "xpath://p"),
        ("a=xpath://li[nosuch()]", "no selector"),
        ("a=xpath://li[contains(.)]", "no selector"),
        ("a=xpath:", "no selector"),
        ("Title=h1", "already has the field title"),
        ("h1=h1", "already has"),
        ("a=p\na=b", "twice"),
    ],
)
def test_refusals(text, cause):
    with pytest.raises(ValueError, match=cause):
        parse_selectors(text)
