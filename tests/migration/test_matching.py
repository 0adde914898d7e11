import random

import pytest

from sitemapper.migration.features import MatchPage
from sitemapper.migration.matching import match_pages
from tests.bench.migration import migrate, read, tally


def matched(old, new, reached=None):
    def pages(site):
        return [
            MatchPage(f"http://site.test{path}", title, is_indexable="noindex" not in path)
            for path, title in site.items()
        ]

    ends = {f"http://site.test{was}": f"http://site.test{now}" for was, now in (reached or {}).items()}
    found = match_pages(pages(old), pages(new), ends)
    return {
        url.removeprefix("http://site.test"): (now.removeprefix("http://site.test"), sure)
        for url, (now, sure) in found.items()
    }


def prose(seed, words=120):
    dice = random.Random(seed)
    return " ".join(f"w{dice.randrange(3000)}" for _ in range(words))


def test_what_a_site_adds_to_every_title_does_not_count():
    names = ["Opening hours", "Our story", "Garden chairs", "Gift cards"]
    old = {f"/{n}.php": f"{name} - Acme Garden Supplies" for n, name in enumerate(names)}
    new = {f"/p/{9 - n}": f"Acme Garden Supplies | {name}" for n, name in enumerate([*names[:3], "Jobs"])}
    assert matched(old, new) == {f"/{n}.php": (f"/p/{9 - n}", "high") for n in range(3)}


def test_a_deleted_page_gets_none():
    old = {"/2024/11/frost/": "First frost", "/page/11/": "Blog - Page 11", "/r/41": "Release notes 41"}
    new = {"/blog/2024/11/": "November 2024", "/r/42": "Release notes 42"}
    assert matched(old, new) == {}


def matched_by_text(old, new):
    def site(pages):
        filler = {f"/other/{n}": (f"Other {n}", prose(n)) for n in range(6)}
        return read(
            {
                f"http://s.test{path}": f"<title>{title}</title><p>{text}"
                for path, (title, text) in (pages | filler).items()
            }
        )

    found = match_pages(site(old), site(new), {})
    return {path: found[url].confidence for path in old if (url := f"http://s.test{path}") in found}


def test_a_deleted_page_does_not_share_its_siblings_successor():
    text = prose("notes")
    old = {"/a": ("Kettles", f"{text} {prose('a', 4)}"), "/b": ("Teapots", f"{text} {prose('b', 4)}")}
    assert matched_by_text(old, {"/1": ("Article", old["/a"][1])}).keys() == {"/a"}


@pytest.mark.parametrize(
    ("path", "title", "confidence"),
    [("/shipping/faq", "FAQ", "low"), ("/shipping/faq", "Parcels", None), ("/help/billing/faq", "FAQ", "high")],
)
def test_another_sections_page_with_other_text_is_not_the_same(path, title, confidence):
    found = matched_by_text({"/billing/faq": ("FAQ", prose("old"))}, {path: (title, prose("new"))})
    assert found.get("/billing/faq") == confidence


def test_a_page_that_another_old_page_became_is_taken():
    kept = {"/billing/faq": "Billing FAQ"}
    assert matched(kept | {"/shipping/faq": "FAQ"}, kept, {"/billing/faq": "/billing/faq"}).keys() == kept.keys()


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ({"/a": "Getting started"}, {"/1": "Getting started", "/2": "Getting started"}),
        ({"/a": "Getting started", "/b": "Getting started"}, {"/1": "Getting started"}),
        ({"/a": "Overview"}, {"/1": "Overview"}),
        ({"/a": "Tea"}, {"/x/a": "Bicycles"}),
    ],
)
def test_a_close_call_or_thin_evidence_is_low(old, new):
    assert matched(old, new)["/a"][1] == "low"


def test_a_sign_can_be_all_that_tells_two_titles_apart():
    assert matched({"/a": "Learn C++"}, {"/1": "Learn C#"}) == {}


def test_only_an_indexable_page_is_suggested():
    old = {"/post": "Brewing green tea"}
    assert matched(old, {"/noindex/post": "Brewing green tea", "/2": "Brewing green tea"}) == {"/post": ("/2", "high")}
    assert matched(old, {"/noindex/post": "Brewing green tea", "/2": "Brewing green tea cold"}) == {}


def test_a_redirect_is_questioned_only_if_a_much_closer_page_exists():
    old = {"/kona": "Roasting kona", "/java": "Grinding java", "/gone": "Closed shop"}
    new = {"/about": "About us", "/blog/kona": "Roasting kona", "/blog/java": "Grinding java well"}
    reached = {"/kona": "/about", "/java": "/blog/java", "/gone": "/about"}
    assert matched(old, new, reached) == {"/kona": ("/blog/kona", "high"), "/java": ("/blog/java", "high")}


@pytest.mark.parametrize(("arrival", "title"), [("/tag/kona", "Kona"), ("/posts/kona", "This page has moved")])
def test_a_like_path_does_not_hide_a_much_closer_page(arrival, title):
    new = {arrival: title, "/p/1": "Roasting kona"}
    assert matched({"/posts/kona": "Roasting kona"}, new, {"/posts/kona": arrival}) == {"/posts/kona": ("/p/1", "high")}


def test_text_finds_pages_whose_paths_titles_and_template_all_changed(tmp_path):
    for n in range(150):
        shared = prose(f"family {n // 3}")  # each page has two that are half like it
        paragraphs = "".join(f"<p>{prose(f'{n} {k}', 12)}" for k in range(10))
        (tmp_path / f"{n}.html").write_text(
            f"<title>{prose(n, 3)}</title><nav>Old menu</nav><div>{shared}</div>{paragraphs}"
        )
    old, new, went = migrate(tmp_path, seed=1)
    counts = tally(read(old), read(new), went)
    assert counts.pop("surviving: right, high") >= 0.99 * len(went)
    assert counts.keys() <= {"deleted: none", "deleted: wrong, low", "surviving: right, low"}


def test_the_order_of_pages_changes_no_sure_match():
    old = {f"/{n}": prose(n % 40, 3) for n in range(50)}
    new = {f"/p/x{n}": prose(n, 3) for n in range(45)}
    found, backwards = matched(old, new), matched(dict(reversed(old.items())), dict(reversed(new.items())))
    assert found == backwards
    assert sum(sure == "high" for _, sure in found.values()) == 30
