from functools import cache

import pytest
from benefitgraph.api import BenefitGraph, Budget, InputError, Term
from benefitgraph.kg import classifications
from benefitgraph.kg.nodes import BG, RDFS, SKOS, named, term_node
from benefitgraph.kg.store import ASSERTED, INFERRED
from benefitgraph.reasoning import shipped
from code_systems import code_system
from pyoxigraph import Triple
from rule_records import cap
from scored_notes import scored

E119 = term_node("diagnosis", "icd10cm:E11.9")


@cache
def sample():
    """Diabetes whole, and codes from all over ICD-10-CM, with their ancestors."""
    system = code_system("icd10cm")
    codes = {*list(system)[::4000], *(code for code in system if code.startswith("E11.6")), "E11.9"}
    codes |= {above for code in codes for above in system.ancestors(code)}
    return [system.term(code) for code in sorted(codes)]


@pytest.fixture(autouse=True)
def only_a_sample_is_shipped(monkeypatch):
    for module in (classifications, shipped):
        monkeypatch.setattr(module, "shipped_terms", lambda system: sample())
    monkeypatch.setattr(classifications, "_shipped_digest", lambda system: "first edition")


@pytest.fixture
def local(tmp_path):
    with BenefitGraph(tmp_path / "store", bare=True) as graph:
        yield graph


def content(graph):
    with graph:
        return [set(graph.workspace.store.about(None, part)) for part in (ASSERTED, INFERRED)]


def test_the_first_coding_installs_what_the_gate_would_have_accepted_and_inferred(bare):
    assert "E11.9" in bare.coding.system("icd10cm") and bare.revision == 1
    bare.coding.commit(scored({"E11.9": 0.9}, system="icd10cm").choose(Budget(top_k=1)))
    assert [commit.reason for commit in bare.history.log()][:2] == [
        "Code 1 note",
        "Install ICD-10-CM",
    ]
    assert bare.history.validate() == []
    assert bare.coding.install("icd10cm") is None
    assert (
        Triple(E119, SKOS.closeMatch, term_node("diagnosis", "icd9cm:250.00")) in content(bare)[0]
    )
    assert len(bare.history.diff(2).added) == 1


def test_a_server_holds_the_installation_and_no_staged_graph(server_url, tmp_path, monkeypatch):
    writer = BenefitGraph(server_url, bare=True)
    writer.coding.install("icd10cm")
    monkeypatch.setenv("BENEFITGRAPH_CACHE", str(tmp_path / "another machine"))
    assert content(BenefitGraph(server_url)) == content(writer)
    graphs = writer.workspace.store._endpoint.select("SELECT DISTINCT ?g { GRAPH ?g { ?s ?p ?o } }")
    assert not any("staging" in graph.value for (graph,) in graphs)


def test_terms_that_rules_and_editors_brought_are_merged_and_the_past_stays_as_it_was(local):
    local.rules.add("p", [cap(diagnosis=["icd10cm:E11", "icd10cm:E11.99"])])
    local.terms.add(
        [
            Term("diagnosis", "watched", "watched"),
            Term("diagnosis", "icd10cm:E11.6", "icd10cm:E11.6", ("sugar trouble",), ("watched",)),
            Term("diagnosis", "brittle", "brittle", parents=("icd10cm:E11",)),
        ]
    )
    before, listed = content(local), local.coding.system("icd10cm")
    local.coding.install("icd10cm")
    assert local.history.validate() == []
    assert local.terms.find("icd10cm:E11").label == "Type 2 diabetes mellitus"
    assert local.query("ASK { icd10cm:E11.65 skos:broaderTransitive diagnosis:watched }") is True
    assert local.coding.system("icd10cm").term("E11.6") == listed.term("E11.6")
    assert "sugar trouble" in listed.synonyms("E11.6") and "E11.99" not in listed

    local.terms.set_synonyms("icd10cm:E11.9", add=["mild sugar"])
    local.terms.remove("icd10cm:E11.69")
    assert "E11.69" not in local.coding.system("icd10cm")
    with local.at(3) as past:
        assert content(past) == before
    with local.at(4) as past:
        assert past.history.validate() == [] and past.terms.find("icd10cm:E11.69")


def test_the_installation_stays_but_a_rule_from_before_it_can_be_reverted(local):
    local.rules.add("p", [cap(diagnosis=["icd10cm:E11"])])
    local.coding.install("icd10cm")
    with pytest.raises(InputError, match="installed a classification"):
        local.history.revert(3)
    local.history.revert(2)
    assert local.policies() == [] and local.terms.find("icd10cm:E11").level == "category"


def test_an_editors_axiom_about_diagnoses_is_applied_to_every_term(local):
    condition = named("https://example.org/Condition")
    local.ontology.change(add=[Triple(BG.Diagnosis, RDFS.subClassOf, condition)], reason="axiom")
    local.coding.install("icd10cm")
    assert local.query(f"ASK {{ icd10cm:E11.9 a {condition} }}") is True


def test_an_interrupted_installation_leaves_the_store_as_it_was(local, monkeypatch):
    def interrupted(*arguments):
        raise KeyboardInterrupt

    before = content(local)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("benefitgraph.reasoning.gate.QUADS_PER_LOAD", 1000)
        patch.setattr(shipped, "closure_quads", interrupted)
        local.coding.install("icd10cm")
    assert content(local) == before
    assert local.coding.install("icd10cm").revision == 2


def test_the_graph_prevails_over_another_shipped_edition(local, monkeypatch):
    local.coding.install("icd10cm")
    monkeypatch.setattr(classifications, "_shipped_digest", lambda system: "second edition")
    monkeypatch.setattr(classifications, "shipped_terms", lambda system: [])
    assert len(local.coding.system("icd10cm")) == len(sample())


def test_an_editor_can_change_a_mapping(local):
    local.coding.install("icd10cm")
    old = term_node("diagnosis", "icd9cm:250.00")
    assert local.coding.edited_matches() == {}
    change = {"add": [Triple(E119, SKOS.exactMatch, old)], "reason": "the same to us"}
    local.ontology.change(remove=[Triple(E119, SKOS.closeMatch, old)], **change)
    assert local.coding.edited_matches() == {"icd10cm:E11.9": {"icd9cm:250.00": True}}
