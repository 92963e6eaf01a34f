import random
from collections import Counter
from datetime import date

import pyshacl
import pytest
from benefitgraph.api import BenefitGraph, InputError
from benefitgraph.kg.change import Change, by_subject
from benefitgraph.kg.nodes import BG, RDF, RDFS, XSD, mint, statements, term_node
from benefitgraph.kg.nodes import SH as SHACL
from benefitgraph.kg.policies import Policy, policy_triples
from benefitgraph.kg.rule_triples import rule_triples
from benefitgraph.kg.rules import rule_node
from benefitgraph.kg.store import ASSERTED, INFERRED, SCHEMA
from benefitgraph.kg.terms import term_triples
from benefitgraph.ontology.term import Term
from benefitgraph.reasoning import gate, validation
from benefitgraph.reasoning.consistency import logical_axioms
from benefitgraph.reasoning.neighbourhood import Neighbourhood
from benefitgraph.reasoning.owl import Reasoner
from benefitgraph.reasoning.rdf import rdflib_triples, store_triples
from benefitgraph.reasoning.validation import Validator
from benefitgraph.reasoning.violations import Refused
from pyoxigraph import BlankNode, Literal, NamedNode, Triple
from rdflib import OWL, SH, Graph
from rdflib import SKOS as RDFLIB_SKOS
from rule_records import cap, cap_rule

SERVICES = ["S1", "S2", "S3", "S4"]
DIAGNOSES = ["a", "b", "c"]
RULES = ["r1", "r2", "r3"]


def coding(*codes):
    facts = [(RDF.type, BG.Coding), *((BG.code, term_node("diagnosis", code)) for code in codes)]
    return statements(mint("coding", "note"), facts)


class WholeGraph:
    """Validates everything at once with pySHACL's own entry point."""

    def __init__(self, schema):
        self.schema = rdflib_triples(schema)
        self.reasoner = Reasoner(rdflib_triples(logical_axioms(schema)))
        self.early, self.late = self.graph(), self.graph()
        late_shapes = set(self.late.subjects(SH.group))
        for shape in set(self.late.subjects(SH.message)):
            (self.early if shape in late_shapes else self.late).remove((shape, None, None))
        self.vocabulary = [t for t in self.schema if "shape:" not in t[0]]

    def graph(self, triples=None):
        graph = Graph()
        graph += self.schema if triples is None else triples
        return graph

    def inferred(self, triples):
        """None if the triples are not valid."""
        facts = rdflib_triples(triples)
        data = self.graph([*self.vocabulary, *facts])
        if not pyshacl.validate(data, shacl_graph=self.early)[0]:
            return None
        inferred = self.reasoner.infer(facts)
        data += inferred
        overrides = rdflib_triples([Triple(BG.x, BG.overrides, BG.x)])[0][1]
        loops = data.subject_objects(RDFLIB_SKOS.broaderTransitive | (overrides * "+"))
        if any(a == b for a, b in loops) or not pyshacl.validate(data, shacl_graph=self.late)[0]:
            return None
        return {t for t in store_triples(inferred) if t.subject in by_subject(triples)}


def random_edit(rng, change):
    def some(values, most=2):
        return rng.sample(values, rng.randint(0, most))

    kind, ids = rng.choice([("service", SERVICES), ("diagnosis", DIAGNOSES)])
    node = rng.choice([term_node(kind, rng.choice(ids)), rule_node("p", rng.choice(RULES))])
    match rng.choice(["term", "term", "rule", "rule", "coding", "delete", "retype"]):
        case "term":
            change.put(term_triples(Term(kind, rng.choice(ids), "x", parents=tuple(some(ids, 1)))))
        case "rule":
            ages = {name: rng.choice([None, None, 5, 30]) for name in ("min_age", "max_age")}
            links = {"overrides": some(RULES, 1) * rng.randint(0, 1), "diagnosis": some(DIAGNOSES)}
            rule = cap_rule(rng.choice(RULES), service=[rng.choice(SERVICES)], **ages, **links)
            change.put(rule_triples("p", rule))
        case "coding":
            change.put(coding(*some(DIAGNOSES, 3)))
        case "delete":
            change.delete([node])
        case "retype":
            classes = [BG.Service, BG.Diagnosis, BG.Place]
            triples = term_triples(Term(kind, rng.choice(ids), "x"))
            change.put([*triples, Triple(triples[0].subject, RDF.type, rng.choice(classes))])


@pytest.mark.parametrize("seed", range(3))
def test_the_incremental_verdict_equals_validation_of_the_whole_graph(seed, tmp_path, monkeypatch):
    monkeypatch.setattr(validation, "NODES_PER_CHUNK", 2)
    rng, verdicts = random.Random(seed), Counter()
    with BenefitGraph(tmp_path / "store", bare=True) as graph:
        store = graph.workspace.store
        whole = WholeGraph(store.about(None, SCHEMA))
        graph.terms.add(Term("service", name, name) for name in SERVICES)
        graph.terms.add(Term("diagnosis", name, name) for name in DIAGNOSES)
        graph.workspace.commit(Change(policy_triples(Policy("p"))), "policy")
        for _ in range(40):
            change = Change()
            for _ in range(rng.randint(1, 2)):
                random_edit(rng, change)
            before = set(store.about(None))
            after = set().union(*(by_subject(before) | change.asserted).values())
            expected = whole.inferred(after)
            verdicts[expected is not None] += 1
            if expected is None:
                with pytest.raises(Refused):
                    graph.workspace.commit(change, "edit")
                assert set(store.about(None)) == before
            else:
                graph.workspace.commit(change, "edit")
                assert set(store.about(None)) == after
                assert set(store.about(None, INFERRED)) == expected
    assert min(verdicts[True], verdicts[False]) >= 10


def test_the_built_in_terms_pass_the_gate_and_have_its_inferences(graph):
    with graph:
        store = graph.workspace.store
        asserted = by_subject(store.about(None, ASSERTED))
        validator = Validator(store.about(None, SCHEMA))
        verdict = validator.judge(Neighbourhood(store, asserted), list(asserted))
        assert verdict.violations == set()
        assert set().union(*verdict.inferred.values()) == set(store.about(None, INFERRED))


OWN = NamedNode("urn:own#shape")
EXTENSIONS = [
    [],
    statements(OWN, [(SHACL.targetClass, BG.Rule), (SHACL.path, BG.effectiveTo)]),
    statements(OWN, [(SHACL.targetClass, BG.Rule), (SHACL.path, BG.id), (SHACL.pattern, "[^7]$")]),
    statements(OWN, [(SHACL.targetClass, BG.Rule), (SHACL.pattern, "[^7]$")]),
    statements(OWN, [(RDFS.subPropertyOf, BG.service)])
    + statements(BG.passage, [(RDFS.range, OWN)]),
]


@pytest.mark.filterwarnings("ignore:NotImplemented")
@pytest.mark.parametrize("extension", EXTENSIONS, ids=["none", "dates", "values", "iris", "axioms"])
def test_judging_one_node_for_its_like_equals_judging_each(extension, tmp_path):
    rng, days = random.Random(1), ["2026-01-01", "2026-03-01", "2027-01-01"]
    faults = [
        (BG.id, "x" * 301),
        (BG.id, ""),
        (BG.service, term_node("place", "11")),
        (BG.service, term_node("service", "unknown")),
        (BG.effectiveTo, date(2020, 1, 1)),
        (BG.effectiveTo, Literal("2030-02-30", datatype=XSD.date)),
        (BG.effectiveTo, "2030-01-01"),
        (BG.passage, term_node("service", "S1")),
        (RDF.type, BG.NonCoverage),
    ]
    with BenefitGraph(tmp_path, bare=True) as graph:
        store = graph.workspace.store
        graph.terms.add([*(Term("service", s, s) for s in SERVICES), Term("place", "11", "office")])
        records = [
            cap(f"r{n}", service=rng.sample(SERVICES, rng.randint(1, 2)), evidence={"text": f"{n}"})
            | dict(
                zip(["effective_from", "effective_to"], sorted(rng.choices(days, k=2)), strict=True)
            )
            for n in range(40)
        ]
        graph.rules.add("p", records)
        validator = Validator(store.about(None, SCHEMA), extension)
        for fault in [None, *faults]:
            proposed = by_subject(store.about(None))
            for node in [rule_node("p", f"r{n}") for n in rng.sample(range(40), 3) if fault]:
                kept = {triple for triple in proposed[node] if triple.predicate != fault[0]}
                proposed[node] = kept | set(statements(node, [fault]))
            around, nodes = Neighbourhood(store, proposed, validator.links), list(proposed)
            quick, plain = validator.judge(around, nodes), validator.judge_each(around, nodes)
            assert quick.violations == plain.violations
            assert plain.violations or (not fault and quick.inferred == plain.inferred)


def test_a_commit_in_parts_is_one_commit_or_none(bare, monkeypatch, tmp_path):
    monkeypatch.setattr(gate, "ITEMS_PER_PART", 2)
    phrase = {"unlinked": {"service": ["glitter"]}}
    rules = [cap("r1", overrides=["r5"], **phrase), *(cap(f"r{n}") for n in range(2, 6))]
    with pytest.raises(InputError, match='id "bad"'):
        bare.rules.add("p", [*rules[1:], cap("bad", min_age=9, max_age=3)])
    assert (bare.revision, bare.policies()) == (1, [])
    assert bare.rules.add("p", rules).added == bare.rules.accept("p") == 5
    # The phrase goes with the first part and returns with the last.
    moved = [cap("r1"), *rules[1:4], cap("r5", **phrase)]
    assert str(bare.rules.add("p", moved)) == "0 added, 2 changed, 3 unchanged"
    bare.history.revert(4)
    monkeypatch.setenv("BENEFITGRAPH_CACHE", str(tmp_path / "another machine"))
    with BenefitGraph(str(bare.workspace.store)) as again:
        assert (again.revision, again.history.validate()) == (5, [])
        assert [rule.status for rule in again.rules.of("p")] == ["accepted"] * 5
        assert again.terms.unlinked()[0].rules == [("p", "r1")]


def test_a_coding_must_hold_every_ancestor_of_its_codes(graph):
    closed = ["icd9cm:003.0", "icd9cm:003", "icd9cm:001-009", "icd9cm:001-139"]
    with pytest.raises(Refused, match='below "icd9cm:001-009" but lacks that ancestor'):
        graph.workspace.commit(Change(coding(*closed[:2], closed[3])), "code")
    assert graph.workspace.commit(Change(coding(*closed)), "code").commit.revision == 2


def test_a_node_without_a_type_does_not_escape(graph):
    with pytest.raises(Refused, match="no rule type"):
        graph.workspace.commit(Change(statements(rule_node("p", "r"), [(BG.minAge, 3)])), "edit")


def test_a_range_does_not_lend_its_type_to_a_wrong_value(graph):
    graph.rules.add("p", [cap()])
    triples = rule_triples("p", cap_rule())
    tooth_as_place = Triple(rule_node("p", "r1"), BG.place, term_node("body_part", "11"))
    with pytest.raises(Refused, match='"11" is not a known place of service'):
        graph.workspace.commit(Change([*triples, tooth_as_place]), "edit")


def test_a_term_in_use_cannot_be_deleted(graph):
    graph.rules.add("p", [cap()])
    change = Change()
    change.delete([term_node("service", "D1110")])
    with pytest.raises(Refused, match='"D1110" is not a known service'):
        graph.workspace.commit(change, "delete")


def test_a_change_that_changes_nothing_makes_no_commit(graph):
    graph.rules.add("p", [cap(max_amount="100.50", effective_from="2026-01-01", confidence=0.5)])
    with graph:
        same = Change(rule_triples("p", graph.rules.get("p", "r1")))
        assert graph.workspace.commit(same, "again").commit is None


def test_the_store_holds_no_blank_node_and_no_functional_inference(graph):
    with graph:
        triples = graph.workspace.store.about(None, SCHEMA)
    assert not any(isinstance(node, BlankNode) for triple in triples for node in triple)
    assert graph.query(f"ASK {{ ?a <{OWL.sameAs}> ?b }}") is False
