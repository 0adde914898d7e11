"""Faults in one page's markup, each beside a harmless twin."""

import json

import pytest

from sitemapper.analysis.structured_values import unreadable_values
from sitemapper.extract.content import read_content
from sitemapper.extract.document import Document
from tests.audit.sites import audited, found, good, verdict_of, with_home
from tests.crawling import in_reactor

LINK = "<a href=https://spam.test/>pills</a>"


def content_of(markup):
    return read_content(Document("http://a.test/", markup), {})


def json_ld(**values):
    return json.dumps({"@context": "https://schema.org", "@type": "Thing", "offers": [values]})


@in_reactor
async def test_each_is_a_finding(serve):
    pages = {
        "/titles": good("titles", "<title>Old theme</title>"),
        "/descriptions": good("descriptions", "<meta name=Description content=Again>"),
        "/icon": good("icon", body="<svg><title>Leaf</title></svg>"),
        "/filler": good("filler", body="<p>Lorem ipsum dolor sit amet"),
        "/price": good("price", f"<script type=application/ld+json>{json_ld(price='£5')}</script>"),
        "/relative": good("relative", "<link rel=alternate hreflang=en href=/relative>"),
        "/spam": good("spam", body=f"<div style='display:none'>{LINK}<a href=https://bets.test/>bets</a></div>"),
        "/untitled": good("untitled", title="Untitled Document"),
        "/brewing": good("brewing", title="Home brewing"),
    }
    site = serve(with_home(pages))
    site.pages["/icon"] += f"<div style='display:none'><a href={site.url('/spam')}>Own</a></div>"
    site.pages["/brewing"] = good(
        "brewing", f"<link rel=alternate hreflang=en href={site.url('/brewing')}>", title="Home brewing"
    )
    await audited(site)
    assert found(site) == {
        "repeated-head-tag": {"/titles", "/descriptions"},
        "placeholder-text": {"/filler"},
        "invalid-structured-data": {"/price"},
        "relative-hreflang": {"/relative"},
        "hidden-link": {"https://spam.test/", "https://bets.test/"},
        "generic-title": {"/untitled"},
    }
    with verdict_of() as audit:
        assert [cause.rule for cause in audit.causes].count("hidden-link") == 1


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<title>%%title%% | Tea</title>", '"%%title%%" in the title'),
        ("<title>undefined - Tea</title>", '"undefined" in the title'),
        ("<meta name=description content='{{ page.summary }}'>", '"{{ page.summary }}" in the description'),
        ("<p>Hello {% include menu %}", '"{% include menu %}" in the text'),
        ("<p>[gallery ids=&#8221;1&#8243;]", '"[gallery ids=\u201d1\u2033]" in the text'),
        ("<p>[gallery id=5]", '"[gallery id=5]" in the text'),
        ("<p>Hi &lt;%= user.name %&gt;", '"<%= user.name %>" in the text'),
        ("<img src=/wp-content/a.png><p>[woocommerce_cart]", '"[woocommerce_cart]" in the text'),
        ("<p>VACUUM [table_name]", None),
        ("<p>By [object Object]", '"[object Object]" in the text'),
        ("<title>Undefined behaviour</title><p>It is 100%% sure [sic], see [1] and [a=b].", None),
        ("<p>Write <code>{{ title }}</code>, since {{ title }} is filled in.", None),
        ("<p><code>lorem</code> gives Lorem ipsum dolor sit amet.", None),  # as in Django's manual
        ("<div v-if=user>{{ user.name }}</div>", None),
        ("<script>let a = '{{ x }}'</script><textarea>{{ x }}</textarea><p hidden>{{ x }}", None),
        ("<p data-sitemapper-ignore>Lorem ipsum dolor", None),
    ],
)
def test_placeholders(markup, expected):
    assert content_of(markup).placeholder == expected


@pytest.mark.parametrize(
    ("markup", "is_hidden"),
    [
        (f"<div class=x style='position:absolute; left:-9999px'><p>{LINK}</div>", True),
        (f"<div style='overflow:hidden;height:1px'>{LINK}</div>", True),
        ("<a style='font-size:0' href=https://spam.test/>pills</a>", True),
        (f"<p style='font-size:1px'>{LINK}", True),
        (f"<p style='opacity:0.0'>{LINK}", True),
        (f"<div id=dialog style='display:none'>{LINK}</div>", False),
        (f"<nav><ul style='display:none'><li>{LINK}</ul></nav>", False),
        (f"<div style='opacity:0.8; font-size:0.9em; line-height:1; overflow:hidden'>{LINK}</div>", False),
        (f"<div style='overflow:hidden;height:0;padding-bottom:56%'>{LINK}</div>", False),
        ("<a rel=me style='display:none' href=https://social.test/@ada>Mastodon</a>", False),
    ],
)
def test_hidden_links(markup, is_hidden):
    assert bool(content_of(markup).hidden_links) == is_hidden


@pytest.mark.parametrize(
    ("name", "bad", "fine"),
    [
        ("price", ["1,299.00", "12,50", "free"], ["12.50", 12.5, "0", ""]),
        ("priceCurrency", ["£", "Euro"], ["GBP"]),
        ("validFrom", ["31/01/2025", "2025-02-30", "May 2025"], ["2025", "2025-01", "2025-01-31T09:00+01:00"]),
        ("availability", ["in stock", "https://schema.org/Available"], ["InStock", "http://schema.org/SoldOut"]),
    ],
)
def test_values_in_structured_data(name, bad, fine):
    assert [value for value in bad + fine if unreadable_values([json_ld(**{name: value})])] == bad
