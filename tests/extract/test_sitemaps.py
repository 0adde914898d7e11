import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitemapper.extract import sitemaps

HERE = "http://site.test/sitemap.xml"
LISTED = ["http://site.test/a?x=1&y=2", "http://site.test/%C3%A9"]
CLEAN = """<?xml version="1.0" encoding="UTF-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:image="urn:image">
<url><loc>http://site.test/a?x=1&amp;y=2</loc><image:image><image:loc>http://site.test/i</image:loc></image:image></url>
<url><loc>http://site.test/é</loc></url>
</urlset>"""
VARIANTS = {
    "clean": CLEAN.encode(),
    "gzip": gzip.compress(CLEAN.encode()),
    "BOM and CRLF": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "UTF-16": CLEAN.replace("UTF-8", "UTF-16").encode("utf-16"),
    "Latin-1": CLEAN.replace("UTF-8", "ISO-8859-1").encode("latin-1"),
    "bare ampersand": CLEAN.replace("&amp;", "&").encode(),
    "CDATA": CLEAN.replace("&amp;", "&").replace("<loc>", "<loc>\n<![CDATA[").replace("</loc>", "]]> </loc>").encode(),
    "capitals": CLEAN.replace("loc>", "LOC>").replace("url>", "URL>").encode(),
    "a warning first": b"<b>Notice</b>: undefined index\n" + CLEAN.encode(),
    "cut short": CLEAN.removesuffix("</url>\n</urlset>").encode(),
    "text": "http://site.test/a?x=1&y=2\r\n\r\n# more\r\n http://site.test/é ".encode(),
    "RSS": f"<rss><channel>{''.join(f'<item><link>{url}</link></item>' for url in LISTED)}</channel></rss>".encode(),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_variants_read_like_the_clean_file(variant):
    assert sitemaps.read(VARIANTS[variant], HERE) == (LISTED, [], "truncated" if variant == "cut short" else None)


def test_an_index_lists_sitemaps():
    index = b"<sitemapindex><sitemap><loc>/part.xml</loc></sitemap></sitemapindex>"
    assert sitemaps.read(index, HERE) == ([], ["http://site.test/part.xml"], None)


def test_an_html_page_lists_nothing():
    assert sitemaps.read(b"<html>\nhttp://site.test/a\n</html>", HERE) == ([], [], None)


def test_entities_are_not_expanded():
    xml = b"<!DOCTYPE u [<!ENTITY e 'grown'>]><urlset><url><loc>/&e;</loc></url></urlset>"
    assert sitemaps.read(xml, HERE)[0] == ["http://site.test/&e;"]


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("variant", ["clean", "text"])
def test_past_the_size_limit_the_whole_entries_before_it_are_read(monkeypatch, variant, pack):
    body = VARIANTS[variant]
    monkeypatch.setattr(sitemaps, "MAX_BYTES", body.rindex(b"site.test/") + 11)
    assert sitemaps.read(pack(body), HERE) == (LISTED[:1], [], "too_large")


@given(st.sampled_from(list(VARIANTS.values())), st.integers(0, 300), st.binary(max_size=8))
def test_a_damaged_file_gives_only_web_urls(body, place, noise):
    pages, parts, _ = sitemaps.read(body[:place] + noise + body[place + 2 :], HERE)
    assert all(url.startswith(("http://", "https://")) for url in pages + parts)


def test_a_root_that_is_never_closed_is_truncated():
    entry, url = b"<url><loc>http://s.test/a</loc></url>", "http://s.test/sitemap.xml"
    assert sitemaps.read(b"<urlset>" + entry, url) == (["http://s.test/a"], [], "truncated")
    assert sitemaps.read(b"<s:urlset>" + entry + b"</s:URLSET>", url).fault is None
    assert sitemaps.read(b'<urlset xmlns="http://s.test/ns"/>', url).fault is None
