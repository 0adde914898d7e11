import pytest

from sitemapper.exporters.folding import DrawnPage, fold
from sitemapper.exporters.titles import TitleSample


def drawn_page(path, up=None, kind="page"):
    home = "http://site.test"
    return DrawnPage(home + path, "", "ok", "200", f"{home}/everything", 1, up and home + up, kind)


@pytest.mark.parametrize("spelling", ["/{}.html", "/{}/", "/{}/index.html"])
def test_a_site_with_flat_paths_folds_by_its_outline(spelling):
    path = spelling.format
    pages = [drawn_page("/"), drawn_page("/everything", "/"), *(drawn_page(path(part), "/") for part in "ab")]
    pages += [drawn_page(path(n), path("a" if n < 30 else "b")) for n in range(50)]
    pages += [drawn_page(f"/images/{n}.png", kind="asset") for n in range(100)]
    sizes = {branch.page.url[16:] if branch.page else branch.name: branch.size for branch in fold(pages, 12).shown}
    assert sizes == {"assets": 100, path("a"): 31, path("b"): 21, "/everything": 1}


def test_a_site_with_folders_folds_by_them():
    pages = [drawn_page("/"), *(drawn_page(f"/{'ab'[n % 2]}/{n}", "/") for n in range(50))]
    assert [(branch.name, branch.size) for branch in fold(pages, 3).shown] == [("a/", 25), ("b/", 25)]


@pytest.mark.parametrize(
    ("titles", "labels"),
    [
        (["A - B — Acme 1.0", "C — Acme 1.0", "D — Acme 1.0", "Acme 1.0"], ["A - B", "C", "D", "Acme 1.0"]),
        (["Acme: A", "Acme: B: C", "Acme: D"], ["A", "B: C", "D"]),
        (["A | Docs | Acme", "B | Docs | Acme", "C | Docs | Acme", "D | Acme"], ["A", "B", "C", "D"]),
        (["A | Acme", "B | Acme"], None),
        (["A | Blog", "B | Blog", "C | Blog", "D", "E", "F"], None),
    ],
)
def test_labels_drop_what_most_titles_repeat(titles, labels):
    sample = TitleSample()
    for title in titles:
        sample.add({"title": title, "kind": "page", "outcome": "ok"})
    assert list(map(sample.site_name().drop_from, titles)) == (labels or titles)
