from array import array

import networkx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sitemapper.analysis import link_score

graphs = st.integers(1, 25).flatmap(lambda n: st.lists(st.sets(st.integers(0, n - 1)), min_size=n, max_size=n))


def as_arrays(graph):
    return [array("I", targets) for targets in graph]


@given(graphs)
@settings(max_examples=60, derandomize=True, deadline=None)
def test_agrees_with_networkx(graph):
    expected = networkx.pagerank(networkx.DiGraph(dict(enumerate(map(list, graph)))), 0.85, max_iter=500, tol=1e-10)
    assert link_score.page_rank(as_arrays(graph)) == pytest.approx([expected[n] for n in range(len(graph))], abs=1e-5)


def test_chunks_do_not_change_the_result(monkeypatch):
    edges = as_arrays([range(n % 7, 40, n % 5 + 1) if n % 3 else [] for n in range(40)])
    whole = link_score.page_rank(edges)
    monkeypatch.setattr(link_score, "_CHUNK", 1)
    assert link_score.page_rank(edges) == pytest.approx(whole)


def test_scores_span_0_to_100():
    assert link_score.link_scores(link_score.page_rank(as_arrays([[1], [0], [0]]))) == [100, 98, 0]
    assert link_score.link_scores(link_score.page_rank(as_arrays([[1], [0]]))) == [100, 100]
    assert link_score.link_scores(link_score.page_rank([])) == []
