"""Language tags and structured data."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitemapper.analysis.languages import hreflang_problem, lang_problem
from sitemapper.analysis.structured_data import missing_properties, syntax_error


@pytest.mark.parametrize(
    "tag", ["en", "EN-gb", "zh-Hant-TW", "es-419", "fil", "cmn", "uk", "uk-UA", "de-CH-1996", "und"]
)
def test_valid_lang(tag):
    assert lang_problem(tag) is None


@pytest.mark.parametrize("tag", ["english", "en_US", "en-UK", "jp", "eng", "ger", "en-", "{{ lang }}", "é", "en, de"])
def test_invalid_lang(tag):
    assert lang_problem(tag)


def test_hreflang_is_narrower():
    assert not any(map(hreflang_problem, ["x-default", "X-Default", "de", "en-gb", "zh-Hans", "zh-Hans-US", "uk"]))
    assert all(map(hreflang_problem, ["", "es-419", "fil", "en-EU", "en-UK", "us", "gb-en", "de-CH-1996"]))


@given(st.lists(st.sampled_from(["en", "GB", "x", "i", "419", "Hant", "und", "qaa", "u", "", "é", " "])).map("-".join))
def test_what_is_no_lang_is_no_hreflang(tag):
    assert hreflang_problem(tag) or not lang_problem(tag)


def test_syntax():
    assert "line 1, column 6" in syntax_error('{"a" 1}')
    assert all(map(syntax_error, ['{"a": NaN}', "{}{}", '"text"', "{'a': 1}", '{"a": "line\nbreak"}']))
    assert not any(map(syntax_error, ["{}", "", "//<![CDATA[\n{}\n//]]>", "<!-- [] -->", "[" * 100_000]))


def missing(*things):
    return missing_properties(json.dumps({"@context": "https://schema.org", **thing}) for thing in things)


def test_only_required_properties_are_missed():
    assert missing({"@type": "Product", "name": "Tea"}) == ["Product lacks offers or review or aggregateRating"]
    assert missing({"@graph": [{"@type": ["Thing", "Recipe"], "name": ""}]}) == ["Recipe lacks name, image"]
    assert "offers.price" in missing({"@type": "Product", "name": "Tea", "offers": [{"price": 1}, {"url": "/"}]})[0]
    assert not missing({"@type": "Product", "name": "Tea", "offers": {"price": 0}}, {"@type": "Article"})
    assert not missing_properties(['{"@context": "https://other.test/", "@type": "Event"}', "{,}"])


def test_items_that_are_only_named_or_described_in_parts_are_complete():
    review = {"@type": "Review", "author": "A", "reviewRating": {"ratingValue": 5}}
    assert not missing({**review, "itemReviewed": {"@type": "Product", "name": "Tea"}})
    assert not missing({"@type": "Recipe", "@id": "#r", "name": "Tea"}, {"@id": "#r", "image": "/tea.png"})
    assert not missing(
        {"@graph": [{"@type": "Product", "name": "T", "review": {"@id": "#v"}}, {**review, "@id": "#v"}]}
    )


def test_the_last_crumb_needs_no_item():
    first, last = {"position": 1, "item": {"@id": "/", "name": "Home"}}, {"position": 2, "name": "Tea"}
    assert not missing({"@type": "BreadcrumbList", "itemListElement": [first, last]})
    assert missing({"@type": "BreadcrumbList", "itemListElement": [{"position": 1}, last]}) == [
        "BreadcrumbList lacks itemListElement.name, itemListElement.item"
    ]
    assert missing({"@type": "BreadcrumbList", "itemListElement": [{**first, "position": 3}, last]})


def test_a_reference_needs_no_properties_and_changes_no_type():
    assert not missing({"@graph": [{"@type": "Product", "@id": "/tea#product"}]})
    about = {"@type": "Article", "mainEntityOfPage": {"@type": "WebPage", "@id": "/tea"}}
    assert missing({"@type": "Recipe", "@id": "/tea", "name": "Tea"}, about) == ["Recipe lacks image"]


@pytest.mark.parametrize("tag", ["ru-SU", "sr-YU", "sr-CS", "de-DD", "nl-AN", "es-IC"])
def test_a_region_that_iso_does_not_assign_is_no_hreflang(tag):
    assert hreflang_problem(tag)
    assert not any(map(hreflang_problem, ["ru-RU", "sq-XK", "nb-NO", "en-BH"]))


def test_subtypes_need_what_their_supertype_needs():
    assert missing({"@type": "schema:Plumber", "name": "Pipes"}) == ["Plumber lacks address"]
    event = {"@type": "DanceEvent", "name": "Ball", "startDate": "2027-05-01"}
    assert missing({**event, "location": {"name": "Hall"}}) == ["DanceEvent lacks location.address"]
    assert not missing({**event, "location": {"@type": "VirtualLocation", "url": "/live"}}, {"@type": "FAQPage"})


def test_a_profile_may_be_named_by_its_person():
    profile = {"@type": "ProfilePage", "@id": "/ada", "name": "Posts by Ada"}
    for page in ({"@id": "/ada"}, "/ada"):
        assert not missing({"@graph": [profile, {"@type": "Person", "name": "Ada", "mainEntityOfPage": page}]})
    assert missing({"@graph": [profile, {"@type": "Person", "name": "Ada"}]}) == ["ProfilePage lacks mainEntity"]


TEA = {"@type": "Product", "name": "Tea"}
JOB = {"@type": "JobPosting", **dict.fromkeys(("title", "description", "datePosted", "hiringOrganization"), "x")}


@pytest.mark.parametrize(
    ("thing", "name", "whole", "partial", "lacking"),
    [
        ({"@type": "QAPage"}, "mainEntity", {"name": "?", "answerCount": 0}, {"name": "?", "answerCount": 1}, "Answer"),
        (
            {"@type": "ProductGroup", "name": "Tea"},
            "hasVariant",
            [{"@type": "Product", "offers": {"price": 1}}, {"@type": "Product", "url": "/green"}],
            {"@type": "Product", "sku": "1"},
            "Product lacks offers",
        ),
        (TEA, "review", {"author": "A"}, {"author": "A", "reviewRating": {"bestRating": 5}}, "ratingValue"),
        (TEA, "offers", {"priceSpecification": [{"price": 1}]}, {"priceSpecification": {"name": "x"}}, "offers.price"),
        (
            {"@type": "Bakery", "name": "B", "address": "1"},
            "aggregateRating",
            {"ratingValue": 4, "reviewCount": 1},
            {"ratingValue": 4},
            "ratingCount",
        ),
        (JOB, "jobLocation", {"address": "1"}, {"name": "Hall"}, "jobLocation.address"),
        (
            {"@type": "Event", "name": "E", "startDate": "2027"},
            "location",
            {"@type": "https://schema.org/VirtualLocation", "url": "/"},
            {"url": "/"},
            "location.address",
        ),
        ({"@type": "WebPage"}, "breadcrumb", "Home > Tea", {"@type": "BreadcrumbList"}, "itemListElement"),
        ({"@type": "Article"}, "video", {"@id": "#v"}, {"@type": "VideoObject", "name": "V"}, "thumbnailUrl"),
    ],
)
def test_what_the_parts_of_an_item_need(thing, name, whole, partial, lacking):
    assert not missing(thing | {name: whole})
    [problem] = missing(thing | {name: partial})
    assert lacking in problem
