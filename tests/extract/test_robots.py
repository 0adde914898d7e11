import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitemapper.extract.robots import MAX_BYTES, RobotsFile

CLEAN = """User-agent: *
Disallow: /

User-agent: sitemapper
Disallow: /private
Allow: /private/open$
Disallow: /*.pdf
Crawl-delay: 2
Sitemap: http://site.test/map.xml
"""
VARIANTS = {
    "clean": CLEAN.encode(),
    "BOM and CRLF": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "CR": CLEAN.replace("\n", "\r").encode(),
    "UTF-16": CLEAN.encode("utf-16"),
    "capitals": CLEAN.replace("User-agent", "USER-AGENT").replace("sitemapper", "SiteMapper/1.0").encode(),
    "comments": CLEAN.replace("\n", " # caf\xe9\n").encode("latin-1"),
}


def allows(body, path):
    return RobotsFile(body).allowed(f"http://site.test{path}", "sitemapper")


@pytest.mark.parametrize("variant", VARIANTS)
def test_variants_read_like_the_clean_file(variant):
    body = VARIANTS[variant]
    verdicts = [allows(body, path) for path in ("/", "/private/open", "/private/open2", "/a/b.pdf")]
    assert verdicts == [True, True, False, False]
    assert RobotsFile(body).crawl_delay("sitemapper") == 2
    assert RobotsFile(body).sitemaps() == ["http://site.test/map.xml"]


@pytest.mark.parametrize("agent", ["site", "mapper", "sitemapper-pro", "us"])
def test_another_crawlers_group_does_not_bind(agent):
    assert allows(f"User-agent: {agent}\nDisallow: /".encode(), "/")


def test_a_rule_cut_by_the_size_limit_is_dropped():
    head = b"User-agent: *\nDisallow: /early\n"
    body = head + b"#" * (MAX_BYTES - len(head) - 12) + b"\nDisallow: /late"
    assert (allows(body, "/"), allows(body, "/early")) == (True, False)


@given(st.binary(max_size=40))
def test_a_damaged_line_does_not_undo_an_earlier_rule(noise):
    assert not allows(b"User-agent: *\nDisallow: /private\n" + noise, "/private")


@pytest.mark.parametrize("line", ["Noindex: /x", "Crawl-delay: 1", "Sitemap: /map.xml", "Clean-param: ref"])
def test_another_line_between_two_user_agents_does_not_end_the_group(line):
    assert not allows(f"User-agent: sitemapper\n{line}\nUser-agent: other\nDisallow: /".encode(), "/")


@pytest.mark.parametrize(("allowed", "forbidden", "expected"), [("/a?", "/a*b", False), ("/a*bc", "/a?&", True)])
def test_a_delimiter_counts_as_one_octet(allowed, forbidden, expected):
    assert allows(f"User-agent: *\nAllow: {allowed}\nDisallow: {forbidden}".encode(), "/a?&bc") is expected


@pytest.mark.parametrize("body", VARIANTS.values(), ids=VARIANTS)
def test_the_rules_against_a_url_are_those_of_the_crawlers_own_group(body):
    file = RobotsFile(body)
    assert file.rules_against("http://site.test/private/a.pdf", "sitemapper") == ["/private", "/*.pdf"]
    assert file.rules_against("http://site.test/public", "sitemapper") == []
    assert file.rules_against("http://site.test/public", "googlebot") == ["/"]
