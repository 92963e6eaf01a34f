import shutil

import pytest
from benefitgraph.api import BenefitGraph, Budget
from benefitgraph.kg.mappings import match_triples
from benefitgraph.kg.nodes import term_node
from benefitgraph.kg.terms import term_triples
from benefitgraph.ontology.term import Term
from benefitgraph.queries.catalog import stored_queries
from rule_records import cap
from scored_notes import scored

YEARLY = {"period_amount": 1, "period_unit": "calendar_year"}
RULES = [
    cap("often", service=["cleanings"], excluded_service=["D1120"], per=["provider"], **YEARLY),
    cap("money", service=["D2740"], max_units=None, max_amount=600, confidence=0.4, **YEARLY)
    | {"passage": "p1", "evidence": {"text": "Crowns up to $600."}},
    cap("auth", service=["D3410"], max_units=None, requires=["prior_authorization"], max_age=20),
    {"id": "never", "type": "non_coverage", "service": ["D1351"], "diagnosis": ["icd9cm:250"]}
    | {"unlinked": {"service": ["glitter"]}},
    {"id": "pair", "type": "mutual_exclusion", "payable_service": ["D4341"]}
    | {"not_payable_service": ["D1110"]},
    cap("wrong", max_age=3),
]

# For each query: its value, the columns to look at, and all the rows.
EXPECTED = {
    "age-limits": (None, "rule max_age", [("auth", 20)]),
    "commits": (None, "revision", [(n,) for n in range(7, 0, -1)]),
    "corrected-codes": (None, "code correction", [("311", "added"), ("428.1", "rejected")]),
    "frequency-limits": (None, "rule period per", [("often", "1 calendar year", "provider")]),
    "group-members": ("bitewings", "code", [(f"D027{n}",) for n in (0, 2, 3, 4, 7)]),
    "icd-matches": ("250.00", "match other", [("approximate", "E11.9")]),
    "icd9-ancestors": ("003.0", "ancestor", [("001-009",), ("001-139",), ("003",)]),
    "least-certain": (None, "rule text", [("money", "Crowns up to $600.")]),
    "money-limits": (None, "rule max_amount", [("money", 600)]),
    "not-covered": (None, "rule code", [("never", None), ("never", "D1351")]),
    "not-payable-together": (None, "rule period", [("pair", "1 day")]),
    "notes-for-code": ("428", "note assigned status", [("n1", "428.0", "accepted")]),
    "policies": (None, "policy proposed accepted rejected", [("p", 4, 1, 1)]),
    "prior-authorization": (None, "rule code", [("auth", "D3410")]),
    "reviews": (None, "reviewer", [("ann",), ("ann",)]),
    "rules-by-diagnosis": (None, "rule condition", [("never", "diagnosis")]),
    "rules-for-code": ("D1110", "rule", [("often",), ("pair",)]),
    "unlinked-phrases": (None, "rule phrase", [("never", "glitter")]),
}


@pytest.fixture(scope="module")
def reviewed(seeded_store, tmp_path_factory):
    folder = shutil.copytree(seeded_store, tmp_path_factory.mktemp("queries") / "store")
    with BenefitGraph(folder, author="ann") as graph:
        graph.rules.add("p", RULES)
        graph.rules.accept("p", ["often"])
        graph.rules.reject("p", ["wrong"])
        graph.coding.commit(
            scored({"428.0": 0.9, "428.1": 0.2, "486": 0.5}).choose(Budget(top_k=3))
        )
        graph.coding.review("n1", accept=["428.0"], reject=["428.1"], add=["311"])
        term = Term("diagnosis", "icd10cm:E11.9", "Type 2 diabetes")
        matches = match_triples(term_node(term.kind, term.id), {"icd9cm:250.00": False})
        graph.ontology.change(add=term_triples(term) + matches, reason="map")
        yield graph


@pytest.mark.parametrize("name", stored_queries())
def test_each_stored_query_answers_its_question(reviewed, name):
    value, columns, rows = EXPECTED[name]
    records = reviewed.query(name, value=value).records()
    assert [tuple(record[column] for column in columns.split()) for record in records] == rows
    assert "?" in stored_queries()[name].question


def test_an_excluded_code_is_not_listed_under_its_groups_rule(reviewed):
    assert reviewed.query("rules-for-code", value="D1120").rows == []


def test_ranges_count_as_members_and_as_exclusions(tmp_path):
    with BenefitGraph(tmp_path, bare=True) as graph:
        codes = [Term("service", code, code) for code in ("00100", "00150", "0012U", "00300")]
        graph.terms.add([*codes, Term("service", "all", "all", ranges=("00300",))])
        graph.terms.add([Term("service", "low", "low", parents=("all",), ranges=("00100-00199",))])
        graph.rules.add("p", [cap(service=["all"], excluded_service=["00140-00160"])])
        members = graph.query("group-members", value="all").records()
        assert [row["code"] for row in members] == ["00100", "00150", "00300"]
        judged = [c.id for c in codes if graph.query("rules-for-code", value=c.id).rows]
        assert judged == ["00100", "00300"]
        assert graph.terms.rules_using(codes[0]) == ([], [("p", "r1")])
