import pytest

from sitemapper.extract import css, headers
from sitemapper.model import urls


@pytest.mark.parametrize(
    ("value", "seconds"),
    [("7", 7), ("Fri, 01 Jan 2021 00:00:30 GMT", 30), ("Thu, 01 Jan 1970 00:00:00 GMT", 0), ("-1", None), ("x", None)],
)
def test_retry_after_goes_by_the_servers_clock(value, seconds):
    assert headers.retry_after(value, "Fri, 01 Jan 2021 00:00:00 GMT") == seconds


def test_css_references():
    sheet = """@import "a.css"; @import url(b.css) print; @namespace svg url(http://www.w3.org/2000/svg);
        /* url(no) */ p { content: "url(no)"; fill: url(#id); background: URL( 'c\\2e png' ), url(data:,) }
        @media print { p { background: image-set("d.png" 1x) } }"""
    found = {each.target[14:]: each.role for each in css.read(sheet, urls.Resolver("http://s.test/"))}
    assert found == {"a.css": "stylesheet", "b.css": "stylesheet", "c.png": "media", "d.png": "media"}
