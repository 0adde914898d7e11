import pytest

from sitemapper.analysis import near_duplicates
from sitemapper.analysis.near_duplicates import FingerprintIndex, find_near_duplicates, fingerprint_of, likeness
from sitemapper.extract.content.main_text import read_main_text
from sitemapper.extract.content.template import Template
from sitemapper.extract.document import Document
from tests.prose import prose


def fingerprints(bodies):
    texts = [read_main_text(Document("http://s.test/", body)) for body in bodies]
    template = Template(texts)
    return [fingerprint_of(text, template) for text in texts]


def test_a_template_without_landmarks_is_left_out():
    def page(text):
        return f"<div>{prose('menu', 900)}</div><table><tr><td>{text}</table>{prose('legal', 50)}"

    found = fingerprints(map(page, [prose(0), prose(1), prose(2), prose(1) + " and milk", "Soon", "Later", prose(3)]))
    assert [fingerprint.words for fingerprint in found] == [300, 300, 300, 302, 1, 1, 300]
    assert find_near_duplicates(found) == {3: 1}


def test_a_sections_own_menu_is_left_out():
    menu = "".join(f"<li><a href=/{n}>{prose(f'item{n}', 3)}</a>" for n in range(50))
    found = fingerprints([(f"<ul>{menu}</ul>" if n < 10 else "") + f"<p>{prose(n, 20)}" for n in range(60)])
    assert {fingerprint.words for fingerprint in found} == {20}


def test_prose_that_every_main_repeats_is_content():
    found = fingerprints(f"<main><h1>Town {n}</h1><p>{prose(0)}<p>Share this</main>" for n in range(30))
    assert found[0].words == 302
    assert find_near_duplicates(found) == dict.fromkeys(range(1, 30), 0)


@pytest.mark.parametrize("length", [100, 3000])
@pytest.mark.parametrize("shared", [0.0, 0.5, 0.8, 0.97])
def test_likeness_is_the_share_in_common(length, shared):
    words, kept = prose(0, length).split(), int(length * shared)
    found = fingerprints([" ".join(words), " ".join(words[:kept]) + " " + prose(1, length - kept)])
    assert likeness(*found) == pytest.approx(shared, abs=0.07)
    assert bool(find_near_duplicates(found)) == (shared > 0.9)


def test_a_lower_limit_finds_texts_that_are_less_alike():
    found = fingerprints(f"<main>{prose(n % 20, 200)} {prose(f'own{n}', 100)}</main>" for n in range(40))
    assert find_near_duplicates(found) == {}
    assert find_near_duplicates(found, 0.5) == {n + 20: n for n in range(20)}


def test_pages_are_not_compared_with_all_others(monkeypatch):
    compared = []
    monkeypatch.setattr(near_duplicates, "likeness", lambda *pair: compared.append(pair) or likeness(*pair))
    found = fingerprints(f"<main>{prose(n % 200, 60)} {n}</main>" for n in range(400))
    assert find_near_duplicates(found) == {n + 200: n for n in range(200)}
    assert len(compared) < 400


def test_empty_pages_are_like_nothing():
    assert find_near_duplicates(fingerprints(["<p>", "<p>", "<img src=a>"])) == find_near_duplicates([]) == {}


def test_the_index_finds_a_half_alike_text():
    *known, wanted = fingerprints([*map(prose, range(20)), prose(7, 150) + " " + prose("new", 150)])
    [(position, share)] = FingerprintIndex(known).nearest(wanted)
    assert (position, share) == (7, pytest.approx(0.5, abs=0.1))
    assert FingerprintIndex([]).nearest(wanted) == []


@pytest.mark.parametrize("around", ["<div>{}</div>", "<main>{}</main>"])
def test_the_text_of_a_few_near_duplicates_is_no_template(around):
    shared = "".join(f"<p>{prose(f'part{n}', 30)}" for n in range(10))
    texts = [prose(0), *(f"<h1>Town {n}</h1>{shared}" for n in range(4))]
    found = fingerprints(f"<div>{prose('menu')}</div>{around.format(text)}" for text in texts)
    assert [fingerprint.words for fingerprint in found] == [300, 302, 302, 302, 302]
    assert find_near_duplicates(found) == {2: 1, 3: 1, 4: 1}
