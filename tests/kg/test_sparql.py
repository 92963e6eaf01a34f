import socket

import pytest
from benefitgraph.api import BenefitGraph, InputError
from rdflib import SKOS, URIRef
from rule_records import cap


def test_a_plain_query_sees_each_triple_once(graph):
    graph.rules.add("p", [cap(passage="p1", evidence={"text": 'a "b"\nc'})])
    every, distinct = (
        graph.query(f"SELECT (COUNT(*) AS ?n) {{ SELECT {word} * {{ ?s ?p ?o }} }}").records()
        for word in ("", "DISTINCT")
    )
    assert every == distinct
    assert graph.query("ASK { ?r a bg:Rule, prov:Entity ; prov:wasDerivedFrom/bg:id 'p1' }")
    assert graph.query("ASK { bg:maxAge a owl:FunctionalProperty . shape:maxAge sh:maxCount 1 }")


def test_history_is_seen_only_when_asked_for(graph):
    assert graph.query("ASK { ?c a bg:Commit }") is False
    assert graph.query("ASK FROM graph:history { ?c a bg:Commit }") is True
    assert graph.query("ASK { GRAPH ?g { ?c a bg:Commit } }") is True


@pytest.mark.parametrize(
    "query",
    [
        "SELECT * {{ SERVICE <{url}> {{ ?s ?p ?o }} }}",
        "ASK {{ ?a ?b ?c.service silent<{url}>{{}} }}",
        "PREFIX x: <{url}> ASK {{ SERVICEx:sparql{{ ?s ?p ?o }} }}",
        "ASK {{ \\u0053ERVICE <{url}> {{}} }}",
        "LOAD <{url}>",
    ],
)
def test_no_query_opens_a_connection(graph, query):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        with pytest.raises(InputError):
            graph.query(query.format(url=f"http://127.0.0.1:{server.getsockname()[1]}/"))
        with pytest.raises(BlockingIOError):
            server.accept()


def test_the_word_service_is_free_to_use_in_names(graph):
    query = "SELECT ?service { service:D1110 a bg:Service ; skos:notation ?service } # SERVICE <x>"
    assert graph.query(query).records() == [{"service": "D1110"}]


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("SELECT * {\n ?s ?p }", "line 2, column"),
        ("SELECT * { SERVICE <urn:x> {} }", "SERVICE is not allowed"),
        ("DELETE WHERE { ?s ?p ?o }", "cannot change the graph"),
        ("ASK " + "{" * 5000 + "}" * 5000, "deeper than the limit"),
        ("ASK {#\r" + "{" * 5000, "deeper than the limit"),
        ("ASK { FILTER(?a<'>' || " + "(" * 5000 + "'x'", "deeper than the limit"),
        ("ASK {" + "<< " * 5000, "deeper than the limit"),
        ("ASK { FILTER(" + "?a = 1 || " * 50_000 + "true) }", "VALUES or IN"),
        ("ASK {" + "{} UNION " * 50_000 + "{} }", "VALUES or IN"),
        ("ASK { ?rule acme:weight 'a:b' }", "the prefix acme: is not declared"),
    ],
    ids=lambda text: text[:24],
)
def test_a_bad_query_gets_a_clear_error(graph, query, message):
    with pytest.raises(InputError, match=message):
        graph.query(query)


def test_the_value_of_a_stored_query_stays_text(graph):
    assert graph.query("group-members", value='x" "cleanings').rows == []


def test_rdflib_reads_a_copy(tmp_path):
    graph = BenefitGraph(tmp_path, bare=True)
    graph.rules.add("p", [cap(service=["00100"])])
    code = graph.as_rdflib().value(URIRef("urn:benefitgraph:service:00100"), SKOS.notation)
    assert str(code) == "00100"


def test_a_long_list_of_values_is_no_chain(graph):
    rows = "(service:a-b -1 <urn:a/b>) " * 5000
    assert graph.query(f"ASK {{ VALUES (?a ?b ?c) {{ {rows} }} }}") is True
