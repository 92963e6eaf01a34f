import shutil
from itertools import count

import pytest
from benefitgraph.api import BenefitGraph
from benefitgraph.kg.memo import MOST_KEPT, remembered
from rule_records import cap


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("BENEFITGRAPH_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def recall():
    """Gives the number of the read whose result it got."""
    reads = count(1)

    def ask(graph, subject="rules"):
        with graph:
            return remembered(graph.workspace.store, subject, lambda: next(reads))

    return ask


def test_a_read_is_kept_until_the_next_commit(bare, recall):
    assert [recall(bare), recall(bare), recall(bare, "terms")] == [1, 1, 2]
    bare.rules.add("p", [cap()])
    assert [recall(bare), recall(bare)] == [3, 3]


def test_a_database_that_is_put_back_by_hand_is_read_again(tmp_path, recall):
    graph, database = BenefitGraph(tmp_path / "store", bare=True), tmp_path / "store" / "graph"
    graph.rules.add("p", [cap()])
    shutil.copytree(database, tmp_path / "earlier")
    graph.rules.accept("p")
    assert recall(graph) == 1
    shutil.rmtree(database)
    shutil.copytree(tmp_path / "earlier", database)
    assert recall(graph) == 2


def test_the_cache_may_be_damaged_full_or_unwritable(tmp_path, cache, recall):
    graph = BenefitGraph(tmp_path / "store", bare=True)
    assert recall(graph) == 1
    (file,) = (cache / "policies").iterdir()
    file.write_bytes(file.read_bytes()[:-2] + b"\x07.")
    assert recall(graph) == 2
    with graph:
        for number in range(MOST_KEPT + 2):
            recall(graph, str(number))
    assert len(list(file.parent.iterdir())) == MOST_KEPT
    shutil.rmtree(cache)
    cache.touch()
    assert recall(graph) != recall(graph)
