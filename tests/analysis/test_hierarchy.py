import random

import pytest

from sitemapper.analysis.hierarchy import OutlinePage, find_ups


def ups(links, named=(), broken=()):
    """`links` maps each path to those that it links to. The first is the start."""
    paths = list(dict.fromkeys([*links, *(target for targets in links.values() for target in targets)]))
    named = {path: paths.index(up) for path, up in dict(named).items()}
    pages = [
        OutlinePage(
            f"http://s.test{path}", [*map(paths.index, links.get(path, []))], named.get(path), path not in broken
        )
        for path in paths
    ]
    return {path: None if up is None else paths[up] for path, up in zip(paths, find_ups(pages, 0), strict=True)}


def test_the_named_page_wins_over_the_path_unless_it_is_broken():
    links = {"/": ["/a/", "/a/x", "/b", "/gone", "/a/y"]}
    found = ups(links, {"/a/x": "/b", "/a/y": "/gone"}, broken=["/gone"])
    assert (found["/a/x"], found["/a/y"]) == ("/b", "/a/")


@pytest.mark.parametrize("above", ["/shop", "/shop/", "/shop/index.html", "/shop.html"])
def test_the_nearest_page_above_in_the_path(above):
    assert ups({"/": [above, "/shop/mugs/blue"]})["/shop/mugs/blue"] == above


def test_a_query_is_under_its_path_but_the_start_is_no_evidence():
    found = ups({"/": ["/list", "/?cat=1"], "/list": ["/list?page=2"], "/?cat=1": ["/?p=5"]})
    assert (found["/list?page=2"], found["/?p=5"]) == ("/list", "/?cat=1")


def test_an_index_of_everything_comes_last_though_it_is_nearer():
    leaves = [f"/leaf{n}" for n in range(20)]
    found = ups({"/": ["/all", "/part"], "/all": leaves, "/part": ["/chapter"], "/chapter": leaves[:3]})
    assert (found["/leaf0"], found["/leaf9"]) == ("/chapter", "/all")


def test_of_linkers_equally_near_the_one_with_fewest_links_wins():
    assert ups({"/": ["/many", "/few"], "/many": ["/x", "/y"], "/few": ["/x"]})["/x"] == "/few"


@pytest.mark.parametrize("seed", range(30))
def test_any_evidence_gives_a_tree_rooted_at_the_start(seed):
    chance = random.Random(seed)
    paths = list({"/" + "/".join(chance.choices("abc", k=chance.randint(0, 3))): 0 for _ in range(25)})
    named = {path: chance.choice(paths) for path in paths if chance.random() < 0.5}
    found = ups({path: chance.sample(paths, 2) for path in paths}, named, chance.sample(paths, 3))
    assert found[paths[0]] is None
    for path in paths:
        for _ in paths:
            path = found[path] or path
        assert path == paths[0]
