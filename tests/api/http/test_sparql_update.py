import secrets

import pytest
import rdflib
from benefitgraph.api import BenefitGraph, InputError
from benefitgraph.kg.update_syntax import operations
from concurrent_clients import run_clients
from rdflib.namespace import SH
from rule_records import cap


@pytest.fixture
def rule(client):
    """The prefixed name of a new rule, with max_units 2."""
    policy = "p" + secrets.token_hex(4)
    client.post(f"/api/policies/{policy}/rules", json=[cap()], status=200)
    return f"rule:{policy}:r1"


def test_an_update_is_a_commit_by_the_tokens_name(client, with_role, rule):
    done = with_role("editor", "Eve").update(
        f"""DELETE {{ ?r bg:maxUnits ?old }} INSERT {{ ?r bg:maxUnits ?new }}
        WHERE {{ BIND({rule} AS ?r) ?r a bg:Rule ; bg:maxUnits ?old BIND(?old + 1 AS ?new) }}""",
        reason="One more",
    )
    assert done.json()["commit"].items() >= {"author": "Eve", "reason": "One more"}.items()
    assert client.select(f"SELECT ?n ?v {{ {rule} bg:maxUnits ?n ; bg:version ?v }}") == [
        ["3", "2"]
    ]


def test_a_refusal_is_a_shacl_report_and_stores_nothing(client, rule):
    refused = client.update(
        f"INSERT DATA {{ {rule} bg:minAge 21 }} ; INSERT DATA {{ {rule} bg:maxAge 18 }}", 422
    )
    (message,) = rdflib.Graph().parse(data=refused.text).objects(None, SH.resultMessage)
    assert "21" in message
    assert not client.select(f"ASK {{ {rule} bg:minAge ?age }}")


@pytest.mark.parametrize(
    ("update", "message"),
    [
        ("INSERT DATA { GRAPH graph:history { <urn:x:a> rdfs:label 'a' } }", "cannot be written"),
        ("INSERT DATA { GRAPH graph:refused { <urn:x:a> rdfs:label 'a' } }", "cannot be written"),
        ("WITH graph:schema INSERT { <urn:x:a> rdfs:label 'a' } WHERE {}", "cannot be written"),
        ("DROP GRAPH <urn:benefitgraph:commit:2>", "cannot be written"),
        ("CLEAR GRAPH graph:inferred", "cannot be written"),
        ("DELETE DATA { rule:p:r1 a bg:Rule }", "An inferred triple cannot be deleted"),
        ("DELETE WHERE { bg:maxAge ?p ?o }", "built-in ontology cannot be changed"),
        ("CLEAR DEFAULT", "cannot be cleared"),
        ("INSERT DATA { <urn:benefitgraph:store> bg:defaultRuleModel 'folder' }", "settings"),
        ("INSERT DATA {} ;\nINSERT DATA { ?x ?y }", "line 2, column"),
        ("INSERT { ?a ?b ?f } WHERE { ?a ?b ?c . ?d ?e ?f }", "more than the limit"),
    ],
)
def test_what_may_not_be_written(client, update, message):
    before = client.get("/api").json()["revision"]
    assert message in client.update(update, 400).json()["detail"]
    assert client.get("/api").json()["revision"] == before


def test_only_an_editor_may_update(with_role):
    with_role("reviewer").update("INSERT DATA {}", 403)


def test_an_operation_sees_those_before_it(client, rule):
    client.update(
        f"""INSERT DATA {{ {rule} rdfs:comment "draft; {{" }} ; # a comment; }}
        PREFIX x: <urn:x:>
        DELETE {{ ?r rdfs:comment ?text }} INSERT {{ ?r rdfs:seeAlso x:y }}
        WHERE {{ ?r rdfs:comment ?text ; a bg:Rule FILTER (?text = "draft; {{") }} ;
        INSERT {{ ?r rdfs:comment "final" }} WHERE {{ ?r rdfs:seeAlso x:y }}"""
    )
    assert client.select(f"SELECT ?text {{ {rule} rdfs:comment ?text }}") == [["final"]]


def test_where_is_evaluated_once_for_both_templates(client):
    client.update(
        """INSERT { GRAPH <urn:x:1> { ?id a <urn:x:T> } GRAPH <urn:x:2> { ?id a ?b } }
        WHERE { BIND(UUID() AS ?id) BIND(BNODE() AS ?b) }"""
    )
    assert client.select("ASK { GRAPH <urn:x:1> { ?id a ?t } GRAPH <urn:x:2> { ?id a ?u } }")


def test_a_graph_of_ones_own_is_kept_apart_reverted_and_backed_up(client, folder, tmp_path):
    stated = "ASK {{ GRAPH <urn:x:{}> {{ rule:p:r1 bg:maxUnits 99 }} }}".format
    client.update("INSERT DATA { GRAPH <urn:x:draft> { rule:p:r1 bg:maxUnits 99 } }")
    assert not client.select("ASK { rule:p:r1 bg:maxUnits 99 }")
    moved = client.update("MOVE <urn:x:draft> TO GRAPH <urn:x:kept>").json()["commit"]
    assert [client.select(stated(name)) for name in ("draft", "kept")] == [False, True]
    client.post(f"/api/commits/{moved['revision']}/revert", status=200)
    client.update("COPY <urn:x:draft> TO <urn:x:draft>")
    assert [client.select(stated(name)) for name in ("draft", "kept")] == [True, False]
    BenefitGraph(folder).backup(tmp_path / "backup.nq")
    restored = BenefitGraph(tmp_path / "restored")
    restored.restore(tmp_path / "backup.nq")
    assert restored.query(stated("draft"))


def test_a_record_cannot_stand_for_one_of_our_graphs(client):
    record = "<urn:benefitgraph:named-graph:urn%3Abenefitgraph%3Agraph%3Ahistory>"
    client.update(f"INSERT DATA {{ {record} rdf:value '<urn:x:forged> <urn:x:b> <urn:x:c> .' }}")
    assert not client.select("ASK { GRAPH ?g { <urn:x:forged> ?p ?o } }")


@pytest.mark.parametrize(
    ("update", "parts"),
    [
        ("insertdata{<a#b> <b> ';}'}", ("", "<a#b> <b> ';}'", None, None, (), ())),
        ("DELETE # {\n WHERE{?s ?p ?o};", ("?s ?p ?o", "", "?s ?p ?o", None, (), ())),
        (
            "PREFIX named: <n:> WITH<g>DELETE{}INSERT{}USING named:a USING NAMED<b>WHERE{{}}",
            ("", "", "{}", "<g>", ("named:a",), ("<b>",)),
        ),
    ],
)
def test_an_update_is_taken_apart_however_it_is_spaced(update, parts):
    (found,) = operations(update)
    assert (found.delete, found.insert, found.where) == parts[:3]
    assert (found.with_graph, found.using, found.using_named) == parts[3:]


@pytest.mark.parametrize("update", ["INSERT DATA {", "INSERT DATA {} }", "SELECT * {}", "x"])
def test_a_malformed_update_is_refused(update):
    with pytest.raises(InputError, match="line 1"):
        operations(update)


def test_sixteen_clients_lose_no_update(client, folder):
    tally = run_clients(client, folder, clients=16, goes_on=lambda rounds: rounds < 3)
    assert tally.failures == []
    assert all(tally.requests[kind, 200] for kind in ("update", "edit", "beside"))
    assert tally.stored == tally.acknowledged
