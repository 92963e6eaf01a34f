import re
from dataclasses import replace

import pytest
from benefitgraph.api import Budget, InputError, Note, Term
from benefitgraph.kg.codings import coding_node
from benefitgraph.kg.nodes import BG, term_node
from benefitgraph.reasoning.violations import Refused
from pyoxigraph import Triple
from scored_notes import SPAN, TEXT, scored

FIRST = {"428.0": 0.9, "486": 0.6, "00.30": 0.5}


def codings(scores=FIRST, **options):
    return scored(scores, **options).choose(Budget(top_k=len(scores)))


def statuses(graph):
    return {entry.code: entry.status for entry in graph.coding.get("n1").codes}


def test_a_coding_comes_back_with_scores_offsets_and_model_but_without_text(graph):
    (coding,) = codings()
    assert graph.coding.commit([coding]).codings == [replace(coding, text=None)]
    assert graph.coding.commit([coding]).commit is None
    assert graph.query('ASK { ?s ?p ?o FILTER CONTAINS(STR(?o), "with edema") }') is False
    assert graph.coding.get("n1", text=TEXT).record() == coding.record()
    with pytest.raises(InputError, match="not the one that was coded"):
        graph.coding.get("n1", text=f" {TEXT}")


@pytest.mark.parametrize("bound", [{"max_codes": 2, "min_codes": None}, {"min_codes": 4}])
def test_the_gate_refuses_proposals_outside_the_budgets_bounds(graph, bound):
    with pytest.raises(Refused, match="proposes 3 codes, which is outside the bounds"):
        graph.coding.commit([*codings(ids=["sound"]), replace(codings()[0], **bound)])
    assert graph.coding.stored() == []


def test_the_gate_refuses_a_batch_that_is_over_its_average(graph):
    first, second = scored(FIRST, {"311": 0.7}).choose(Budget(average_k=1))
    with pytest.raises(Refused, match=r"proposes 3 codes.*\(average-k 1\)"):
        graph.coding.commit([replace(first, codes=codings()[0].codes), second])


def test_the_shapes_hold_against_any_editor(graph):
    graph.coding.commit(codings())
    graph.coding.review("n1", accept=["486"])

    def triple(predicate, code):
        return Triple(
            coding_node("icd9cm", "n1"), predicate, term_node("diagnosis", f"icd9cm:{code}")
        )

    for change, message in [
        ({"remove": [triple(BG.code, "420-429")]}, "lacks that ancestor"),
        ({"remove": [triple(BG.code, "428.0")]}, "neither rejected nor among"),
        ({"remove": [triple(BG.proposedCode, "486")]}, "proposes 2 codes"),
        ({"add": [triple(BG.acceptedCode, "311")]}, "accepted but is not among"),
        ({"add": [triple(BG.rejectedCode, "486")]}, "both accepted and rejected"),
    ]:
        with pytest.raises(Refused, match=message):
            graph.ontology.change(**change, reason="edit")


def test_reviews_are_not_bound_by_the_budget_and_keep_the_closure(graph):
    graph.coding.commit(codings())
    added = {"401.1": [(0, 8)], "311": []}
    (coding,) = graph.coding.review("n1", accept=["4280"], reject=["486"], add=added).codings
    assert [(e.code, e.status, e.reviewed_by, e.evidence) for e in coding.codes] == [
        ("311", "accepted", "tester", ()),
        ("401.1", "accepted", "tester", ((0, 8),)),
        ("428.0", "accepted", "tester", (SPAN,)),
        ("486", "rejected", "tester", (SPAN,)),
        ("00.30", "proposed", None, (SPAN,)),
    ]
    assert "401-405" in coding.ancestors and "480-488" not in coding.ancestors
    graph.coding.review("n1", reset=["486", "311"])
    assert statuses(graph)["486"] == "proposed" and "311" not in statuses(graph)
    for decision, message in [
        ({"accept": ["250.00"]}, "not among the codes"),
        ({"add": ["428.99"]}, "has no code 428.99"),
        ({"accept": ["486"], "reject": ["486"]}, "two decisions"),
    ]:
        with pytest.raises(InputError, match=message):
            graph.coding.review("n1", **decision)


def test_coding_a_note_again_undoes_no_review(graph):
    graph.coding.commit(codings())
    graph.coding.review("n1", accept=["428.0"], reject=["486"], add=["311"])
    assert graph.coding.commit(codings()).commit is None
    graph.coding.commit(codings({"486": 0.99, "401.9": 0.7}))
    assert statuses(graph) == {
        "311": "accepted",
        "428.0": "accepted",
        "486": "rejected",
        "401.9": "proposed",
    }


def test_reviews_pass_to_another_text_only_when_asked_and_lose_their_old_offsets(graph):
    graph.coding.commit(codings(), keep_text=True)
    graph.coding.review("n1", accept=["428.0"])
    other = codings({"486": 0.5}, text=f"Addendum. {TEXT}")
    with pytest.raises(InputError, match="reviewed with another text"):
        graph.coding.commit(other)
    (coding,) = graph.coding.commit(other, amended=True).codings
    assert (coding.codes[0].status, coding.codes[0].evidence, coding.text) == ("accepted", (), None)


def test_finished_reviews_become_training_notes(graph):
    graph.coding.commit(codings(ids=["kept"]) + codings(ids=["half"]), keep_text=True)
    graph.coding.commit(codings())
    graph.coding.review("half", accept=["486"])
    for note_id in ("kept", "n1"):
        graph.coding.review(note_id, accept=["486"], rest="reject")
    kept = Note("kept", TEXT, ("486",), {"486": (SPAN,)})
    with pytest.warns(UserWarning, match="Left out 1 reviewed"):
        assert graph.coding.reviewed_notes(texts=[Note("n1", "another text")]) == [kept]
    graph.coding.commit(codings({"311": 0.5}))
    assert graph.coding.reviewed_notes(texts=[Note("n1", TEXT)]) == [kept, replace(kept, id="n1")]


def test_an_unlisted_code_hangs_under_its_nearest_ancestor_and_stays_unlisted(graph):
    (coding,) = graph.coding.commit(codings({"428.09": 0.5})).codings
    assert coding.ancestors == ("390-459", "420-429", "428", "428.0")
    assert coding.codes[0].label == "Congestive heart failure, unspecified"
    assert "428.0" in graph.coding.system().leaves


def test_an_editors_change_counts_at_once_and_a_group_breaks_no_coding(graph):
    graph.coding.commit(codings())
    before = graph.coding.system()
    graph.coding.review("n1", accept=["486"])
    assert graph.coding.system() is before
    graph.terms.set_synonyms("icd9cm:428.0", add=["tired pump"])
    assert list(graph.coding.search("pump tired")) == list(graph.coding.search("4280")) == ["428.0"]
    graph.terms.add([Term("diagnosis", "cardiac", "cardiac")])
    graph.terms.move("icd9cm:428", ["icd9cm:420-429", "cardiac"])
    assert graph.coding.system().ancestors("428.0") == ("428", "420-429", "390-459")


def test_a_search_knows_what_clinicians_write_and_heeds_a_dot(graph):
    assert next(iter(graph.coding.search("type 2 diabetes"))) == "250.00"
    assert {code[:4] for code in graph.coding.search("38.9")} == {"38.9"}


def test_an_erased_note_is_in_no_file_of_the_store(graph):
    # The files are compressed, so these words share no four letters with any other.
    note_id, words = "Qz7Xv9Kj3Wq5Zx1Vk8", "Jx4Qw6Zk2Vq0Xz5Kw3Jq"

    def traces():
        files = (path for path in graph.workspace.store.folder.rglob("*") if path.is_file())
        pattern = re.compile(f"{note_id[3:-3]}|{words[3:-3]}".encode())
        return {found for path in files for found in pattern.findall(path.read_bytes())}

    private = {"ids": [note_id], "text": f"{TEXT} {words}"}
    graph.coding.commit(codings(**private) + codings(), keep_text=True)
    graph.coding.review(note_id, add=["311"])
    graph.coding.review(note_id, reset=["311"])
    graph.coding.commit(codings({"401.9": 0.5}, **private))
    assert len(traces()) == 2
    with pytest.raises(InputError, match="Nothing was erased"):
        graph.coding.erase([note_id, "absent"])
    assert graph.coding.erase(note_id) == 1
    assert traces() == set()
    assert [found.note_id for found in graph.coding.stored()] == ["n1"]
    with graph.at(2) as past:
        assert [found.note_id for found in past.coding.stored()] == ["n1"]
