"""Real crawls of random graphs, with redirects and random delays, against a plain breadth-first search."""

import random
from collections import deque

import pytest

from tests.crawling import crawl, in_reactor
from tests.web import Reply, moved, page


class RandomSite:
    def __init__(self, seed):
        chance = random.Random(seed)
        paths = ["/", *(f"/p{n}" for n in range(1, 40))]
        self.redirects = {path: chance.choice(paths) for path in paths[1:] if chance.random() < 0.25}
        missing = {path for path in paths[1:] if chance.random() < 0.1}
        pages = [path for path in paths if path not in self.redirects and path not in missing]
        self.links = {path: chance.choices(paths, k=chance.randint(3 if path == "/" else 0, 4)) for path in pages}
        self.replies = {path: moved(target) for path, target in self.redirects.items()}
        self.replies |= {path: Reply(page(*links, title=path[1:])) for path, links in self.links.items()}
        for reply in self.replies.values():
            reply.delay = chance.choice([0, 0, 0.005, 0.04])

    def depths(self):
        depths, queue = {}, deque([("/", 0)])
        while queue:
            path, depth = queue.popleft()
            if path not in depths:
                depths[path] = depth
                if path in self.redirects:
                    queue.appendleft((self.redirects[path], depth))
                queue.extend((link, depth + 1) for link in self.links.get(path, ()))
        return depths

    def sources(self, target, visited):
        """A page for each of its links that reaches the target."""
        others = (path for path in visited if path != target)
        return [path for path in others for link in self.links.get(path, ()) if target in self._hops(link, visited)]

    def _hops(self, path, visited):
        hops = []
        while path in visited and path not in hops:
            hops.append(path)
            path = self.redirects.get(path)
        return hops


@pytest.mark.parametrize("max_depth", [None, 2])
@pytest.mark.parametrize("seed", range(12))
@in_reactor
async def test_depths_and_counts(serve, seed, max_depth):
    model = RandomSite(seed)
    site = serve(model.replies)
    found = await crawl(site, max_depth=max_depth)
    depths = {path: depth for path, depth in model.depths().items() if max_depth is None or depth <= max_depth}
    assert list(found.column("depth").items()) == sorted(depths.items(), key=lambda pair: pair[::-1])
    assert set(site.paths()) == set(depths) and len(site.paths()) <= len(depths) + 3  # like redirects cost a probe
    assert found.column("references") == {path: len(model.sources(path, depths)) for path in depths}
    assert found.column("inlinks") == {path: len(set(model.sources(path, depths))) for path in depths}
    for path, parent in list(found.column("parent").items())[1:]:
        linked = path in model.links.get(parent, ()) and depths[parent] == depths[path] - 1
        assert linked or (model.redirects.get(parent) == path and depths[parent] == depths[path])


@pytest.mark.parametrize("seed", range(6))
@in_reactor
async def test_max_pages_takes_the_nearest_whatever_the_concurrency(serve, seed):
    model = RandomSite(seed)
    site, depths = serve(model.replies), model.depths()
    found = await crawl(site, max_pages=9)
    assert len(set(site.paths())) == len(found) == min(9, len(depths))
    assert sorted(found.column("depth").values()) == sorted(depths.values())[:9]
    assert (await crawl(site, max_pages=9, concurrency=1)).comparable() == found.comparable()


@in_reactor
async def test_lookalikes_merge_only_on_evidence(serve):
    site = serve(
        {
            "/": page("/a", "/a/", "/a/index.html", "/b", "/b/", "/c", "/C", "/copy"),
            **dict.fromkeys(["/a", "/a/", "/a/index.html", "/copy"], page("/", title="A")),
            **dict.fromkeys(["/b", "/b/"], page("x")),  # the same body, but other links
            "/c": page(title="lower"),
            "/C": page(title="upper"),
        }
    )
    found = await crawl(site)
    assert found.facts("/", "links", "inlinks") == (["/a", "/b", "/b/", "/c", "/C", "/copy"], 2)
    assert found.facts("/a", "aliases", "inlinks", "references") == (["/a/", "/a/index.html"], 1, 3)
    assert {path: first for path, first in found.column("duplicate_of").items() if first} == {
        "/b/": "/b",
        "/copy": "/a",
    }


@in_reactor
async def test_of_several_parents_the_first_in_sort_order_is_named(serve):
    site = serve({"/": page("/b", "/a", "/r2", "/r1"), "/a": Reply(page("/c"), delay=0.1), "/b": page("/c", title="B")})
    site.pages |= {"/r1": moved("/d"), "/r2": moved("/d"), "/c": page(title="C"), "/d": page(title="D")}
    found = await crawl(site)
    assert (found.column("parent")["/c"], found.column("parent")["/d"]) == ("/a", "/r1")


@in_reactor
async def test_merged_spellings_keep_the_start_else_the_canonical_else_the_shortest(serve):
    home = page("/", "/a", "/a/index.html", "/b/", "/b")
    site = serve(dict.fromkeys(["/", "/index.html"], home) | dict.fromkeys(["/b", "/b/"], page(title="B")))
    site.pages |= dict.fromkeys(["/a", "/a/index.html"], page(more="<link rel=canonical href=/a/index.html>"))
    found = await crawl(site, start=site.url("/index.html"))
    assert found.column("aliases") == {"/index.html": ["/"], "/a/index.html": ["/a"], "/b": ["/b/"]}
