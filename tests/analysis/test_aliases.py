from hypothesis import given
from hypothesis import strategies as st

from sitemapper.analysis.aliases import refine

URLS = [f"{letter}{n}" for n in range(4) for letter in "abc"]


def by_rounds(groups, links):
    """Split every group, again and again, until none changes."""
    while True:
        leaders = {url: min(group) for group in groups for url in group}
        parts = {}
        for url, leader in leaders.items():
            parts.setdefault((leader, frozenset(leaders[link] for link in links[url])), set()).add(url)
        if len(parts) == len(groups):
            return {frozenset(part) for part in parts.values() if len(part) > 1}
        groups = list(parts.values())


@given(st.fixed_dictionaries({url: st.lists(st.sampled_from(URLS), max_size=1).map(tuple) for url in URLS}))
def test_refinement_agrees_with_splitting_by_rounds(links):
    groups = [URLS[n : n + 3] for n in range(0, len(URLS), 3)]
    assert set(map(frozenset, refine(groups, links))) == by_rounds(groups, links)


def test_twin_folders_that_differ_at_their_far_end_are_looked_at_a_few_times_each():
    class Counted(dict):
        reads = 0

        def __getitem__(self, url):
            self.reads += 1
            return super().__getitem__(url)

    groups = [[f"docs/{n}", f"Docs/{n}"] for n in range(500)]
    links = Counted({url: (f"{url[:5]}{n + 1}",) for n, group in enumerate(groups) for url in group})
    assert refine(groups, links) == []
    assert links.reads < 10 * len(links)
