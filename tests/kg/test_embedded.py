import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pyoxigraph
import pytest
from benefitgraph.api import BenefitGraph, InputError
from benefitgraph.kg.embedded import EmbeddedStore
from rule_records import cap

ADD_RULE = """
import sys
from benefitgraph.api import BenefitGraph
BenefitGraph(sys.argv[1], bare=True).rules.add(
    "p", [{"id": sys.argv[2], "type": "non_coverage", "service": ["D1351"]}])
"""


def test_programs_that_start_together_wait_for_each_other(tmp_path):
    folder = tmp_path / "store"
    programs = [subprocess.Popen([sys.executable, "-c", ADD_RULE, folder, name]) for name in "abc"]
    assert [program.wait() for program in programs] == [0, 0, 0]
    assert [rule.id for rule in BenefitGraph(folder).rules.of("p")] == ["a", "b", "c"]


def test_threads_share_one_graph(graph):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: graph.rules.add("p", [cap(f"r{n}")]), range(8)))
    assert graph.revision == 9


def test_a_folder_of_other_files_is_not_made_a_store(tmp_path):
    (tmp_path / "notes.txt").touch()
    with pytest.raises(InputError, match="holds other files"):
        BenefitGraph(tmp_path).policies()
    assert [entry.name for entry in tmp_path.iterdir()] == ["notes.txt"]


def test_an_interrupted_creation_leaves_no_half_made_store(tmp_path):
    def interrupted():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), EmbeddedStore(tmp_path, interrupted).session():
        pass
    assert BenefitGraph(tmp_path, bare=True).revision == 1


def test_a_store_of_a_later_format_is_refused(graph):
    pyoxigraph.Store(graph.workspace.store.folder / "graph").update(
        """PREFIX bg: <urn:benefitgraph:ontology#>
        DELETE { GRAPH ?g { ?s bg:formatVersion ?v } }
        INSERT { GRAPH ?g { ?s bg:formatVersion 99 } }
        WHERE { GRAPH ?g { ?s bg:formatVersion ?v } }"""
    )
    with pytest.raises(InputError, match="store format 99"):
        graph.policies()


def test_a_store_that_is_kept_open_and_busy_yields_to_another_program(tmp_path):
    graph = BenefitGraph(tmp_path, bare=True)
    store = graph.workspace.store
    with store.kept_open():
        revision, stamp = graph.revision, store.stamp()
        program = subprocess.Popen([sys.executable, "-c", ADD_RULE, tmp_path, "a"])
        while program.poll() is None:
            with graph:
                time.sleep(0.01)
        assert store.stamp() != stamp
        assert graph.revision == revision + 1
