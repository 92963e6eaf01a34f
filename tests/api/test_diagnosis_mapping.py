from benefitgraph.api import Term
from benefitgraph.kg.mappings import match_triples
from benefitgraph.kg.nodes import term_node
from benefitgraph.kg.terms import term_triples

RULE = {"id": "r", "type": "non_coverage", "service": ["D1110"], "diagnosis": ["icd9cm:250"]}
LINE = {"member_id": "m", "service_date": "2025-01-10", "code": "D1110", "diagnoses": "E119"}


def test_check_follows_the_shipped_mappings_until_an_editor_changes_one(graph):
    def outcomes():
        return [finding["outcome"] for finding in graph.checker("p").check_claim([LINE])]

    graph.rules.add("p", [RULE])
    graph.rules.accept("p")
    assert outcomes() == ["review"]
    term = Term("diagnosis", "icd10cm:E11.9", "Type 2 diabetes")
    exact = match_triples(term_node(term.kind, term.id), {"icd9cm:250.00": True})
    graph.ontology.change(add=term_triples(term) + exact, reason="the same to us")
    assert outcomes() == ["violation"]
