import ada_url
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitemapper.model import urls
from sitemapper.model.scope import Scope

PIECES = ["/", "//", ".", "..", "?", "#", "&", "=", ";", "%", "%7e", "%2F", "%2e", "%41", "a", "B", "é", " ", ":", "@"]
PIECES += ["\\", "\t", "utm_x", ";jsessionid=1", "http:", "https://other.test", "#/"]
hrefs = st.lists(st.sampled_from(PIECES), max_size=8).map("".join)
bases = st.sampled_from(["http://site.test/", "https://site.test:8443/a/b.html?q=/1", "http://site.test/a//"])


@given(bases, hrefs)
def test_the_resolver_and_its_cache_agree_with_the_url_standard(base, href):
    try:
        expected = ada_url.join_url(base, href)
    except ValueError:
        expected = None
    assert urls.Resolver(base).resolve(href) == expected


@given(bases, hrefs, st.booleans())
def test_a_normal_url_is_valid_and_stays_as_it_is(base, href, routes):
    url = urls.Resolver(base).resolve(href)
    if url and url.startswith(urls.WEB_SCHEMES):
        normal = urls.normalize(url, routes=routes)
        assert urls.normalize(normal, routes=routes) == normal
        assert ada_url.normalize_url(normal) == normal


@pytest.mark.parametrize(
    ("href", "expected"),
    [
        ("HTTP://Site.Test:80/a/../%7euser#top", "http://site.test/~user"),
        ("/a%2fb", "http://site.test/a%2Fb"),
        ("//ann:secret@site.test/", "http://site.test/"),
        ("/?b=2&utm_source=mail&a=1&GCLID=x", "http://site.test/?b=2&a=1"),
        ("/cart;jsessionid=F00?fbclid=1", "http://site.test/cart"),
        ("/?", "http://site.test/?"),
        ("/100%%34%31", "http://site.test/100%%34%31"),
    ],
)
def test_normal_spelling(href, expected):
    assert urls.normalize(urls.Resolver("http://site.test/").resolve(href)) == expected


def test_a_query_is_encoded_as_its_page_is():
    assert urls.Resolver("http://site.test/", "cp1252").resolve("é?é") == "http://site.test/%C3%A9?%E9"


def test_lookalikes_share_a_key():
    alike = ["http://s.test/a?x=1&y=2", "https://s.test/A/?y=2&x=1", "http://s.test/a/index.html?x=1&y=2"]
    assert len(set(map(urls.lookalike_key, alike))) == 1
    assert urls.lookalike_key("http://s.test/a?x=2&y=1") != urls.lookalike_key(alike[0])


@pytest.mark.parametrize(
    ("url", "in_scope", "trusted"),
    [
        ("https://site.test/x", True, True),
        ("http://site.test:81/", False, False),
        ("http://www.site.test/", False, True),
        ("http://site.test.evil.test/", False, False),
        ("http://named.test/", True, True),
        ("http://a.wild.test/", True, False),
        ("http://notwild.test/", False, False),
    ],
)
def test_scope(url, in_scope, trusted):
    scope = Scope("http://site.test/", ["named.test", "*.wild.test"])
    assert (url in scope, scope.trusts(url)) == (in_scope, trusted)


def test_drop_params_leaves_other_sites_alone():
    scope = Scope("http://site.test/", drop_params=["v"])
    assert scope.normalize("http://site.test/?v=1&w=2") == "http://site.test/?w=2"
    assert scope.normalize("http://video.test/?v=1") == "http://video.test/?v=1"
