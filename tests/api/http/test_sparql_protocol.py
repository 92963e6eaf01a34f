import io
import re
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psutil
import pytest
import rdflib
from benefitgraph.api import BenefitGraph
from benefitgraph.api.http.limits import Limits
from benefitgraph.api.http.sparql.formats import negotiate
from benefitgraph.api.http.sparql.queries import Queries
from benefitgraph.api.http.sparql.tasks import Query
from benefitgraph.kg.errors import InputError
from rdflib.plugins.stores.sparqlstore import SPARQLStore, SPARQLUpdateStore
from rule_records import cap
from serving import serving
from SPARQLWrapper import JSON, POST, SPARQLWrapper
from w3c_protocol import Manifest

IDS = "SELECT ?id { rule:p:r1 bg:id ?id }"
RUNAWAY = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l }"

# Each of these begins with CLEAR ALL or DROP ALL, which would erase the ontology and the history.
CLEAR_EVERYTHING = {
    "update_dataset_default_graph",
    "update_dataset_default_graphs",
    "update_dataset_named_graphs",
    "update_dataset_full",
    "update_post_form",
    "update_post_direct",
}


def test_the_w3c_protocol_tests_pass_but_for_those_that_clear_everything(shared, client):
    manifest = Manifest(shared / "data" / "w3c-protocol")
    assert len(manifest.tests) == 34
    for name in manifest.tests:
        if name in CLEAR_EVERYTHING:
            with pytest.raises(AssertionError, match="cannot be cleared"):
                manifest.run(name, client)
        else:
            manifest.run(name, client)


def test_the_other_w3c_tests_pass_when_they_clear_only_their_own_graphs(shared, client):
    manifest = Manifest(shared / "data" / "w3c-protocol")
    own = """DELETE { GRAPH ?g { ?s ?p ?o } }
        WHERE { GRAPH ?g { ?s ?p ?o } FILTER STRSTARTS(STR(?g), "http") }"""
    for name in sorted(CLEAR_EVERYTHING):
        client.update(own)
        manifest.run(name, client, rewrite=lambda body: re.sub(r"(CLEAR|DROP)[ +]ALL", own, body))


def test_sparqlwrapper_works_with_its_defaults(client):
    wrapper = SPARQLWrapper(f"{client.url}/sparql?token={client.token}")
    wrapper.setQuery(IDS)
    assert wrapper.queryAndConvert().getElementsByTagName("literal")[0].firstChild.data == "r1"
    wrapper.setQuery("DESCRIBE rule:p:r1")
    assert (None, None, rdflib.Literal("r1")) in wrapper.queryAndConvert()
    wrapper.setReturnFormat(JSON)
    wrapper.setMethod(POST)
    wrapper.setQuery("INSERT DATA { rule:p:r1 rdfs:comment 'wrapped' }")
    assert wrapper.queryAndConvert()["added"]["total"] >= 1


def test_rdflib_reads_and_writes_with_its_defaults(client):
    endpoint = f"{client.url}/sparql?token={client.token}"
    graph = rdflib.Graph(SPARQLStore(endpoint))
    assert [str(row.id) for row in graph.query(IDS)] == ["r1"]
    assert len(list(graph.predicate_objects(rdflib.URIRef("urn:benefitgraph:rule:p:r1")))) > 5
    store = SPARQLUpdateStore(*[f"{client.url}/sparql"] * 2, auth=("anyone", client.token))
    mine = rdflib.Graph(store, identifier=rdflib.URIRef("urn:x:mine"))
    mine.add((rdflib.URIRef("urn:x:a"), rdflib.RDFS.label, rdflib.Literal("A")))
    assert len(mine) == 1


@pytest.mark.parametrize("form", ["json", "xml", "csv", "tsv"])
def test_each_result_format_holds_the_answer(client, form):
    answer = client.get("/sparql", params={"query": IDS, "format": form}, status=200)
    assert [str(row[0]) for row in rdflib.query.Result.parse(io.BytesIO(answer.content), form)] == [
        "r1"
    ]


@pytest.mark.parametrize(
    "accept", ["text/turtle", "application/rdf+xml", "application/n-triples", "application/ld+json"]
)
def test_each_rdf_format_holds_the_answer(client, accept):
    query = "CONSTRUCT WHERE { rule:p:r1 bg:id ?id }"
    answer = client.get("/sparql", params={"query": query}, headers={"Accept": accept})
    assert len(rdflib.Graph().parse(data=answer.content, format=accept)) == 1


def test_the_most_wanted_format_is_chosen():
    assert "csv" in negotiate("application/xml;q=0.5, text/csv, */*;q=0.1").results
    assert "xml" in negotiate("*/*, application/sparql-results+json;q=0").results
    assert negotiate("application/sparql-results+json").triples.startswith("text/turtle")
    assert negotiate("image/png") is None


def test_csv_holds_no_formula(client):
    query = "SELECT ('=1+1' AS ?text) (-1 AS ?number) {}"
    assert "'=1+1,-1" in client.get("/sparql", params={"query": query, "format": "csv"}).text


def test_the_service_description_names_the_endpoint_without_the_token(client):
    text = client.get(f"/sparql?token={client.token}", status=200).text
    endpoint = rdflib.URIRef("http://www.w3.org/ns/sparql-service-description#endpoint")
    (named,) = rdflib.Graph().parse(data=text).objects(None, endpoint)
    assert str(named) == f"{client.url}/sparql"


def test_a_query_sees_what_another_program_wrote_beside_the_server(client, folder):
    assert not client.select("ASK { rule:beside:r1 ?p ?o }")
    BenefitGraph(folder).rules.add("beside", [cap()])
    assert client.select("ASK { rule:beside:r1 ?p ?o }")


def test_queries_go_on_while_another_program_holds_the_store(client, folder):
    client.select(IDS)
    with BenefitGraph(folder):
        assert client.select(IDS) == [["r1"]]


@pytest.mark.parametrize(
    ("sent", "status"),
    [
        ({"query": "ASK { SERVICE <URL> {} }"}, 400),
        ({"query": "ASK FROM <URL> { ?s ?p ?o }"}, 200),
        ({"query": "ASK { ?s ?p ?o }", "default-graph-uri": "URL"}, 200),
        ({"update": "LOAD <URL>"}, 400),
        ({"update": "INSERT DATA {};load silent<URL>into graph<urn:x:g>"}, 400),
        ({"update": "PREFIX x: <URL> LOADx:a"}, 400),
        ({"update": "INSERT { ?s ?p ?o } WHERE { SERVICE SILENT <URL> { ?s ?p ?o } }"}, 400),
        ({"update": "INSERT { ?s ?p ?o } USING <URL> WHERE { ?s ?p ?o }"}, 200),
    ],
)
def test_nothing_opens_a_connection(client, sent, status):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        data = {name: text.replace("URL", url) for name, text in sent.items()}
        client.post("/sparql", data=data, status=status)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_a_worker_that_dies_is_replaced(folder, tmp_path):
    with closing(Queries(BenefitGraph(folder).workspace.store, tmp_path, Limits())) as queries:
        with pytest.raises(InputError, match="broke off"):
            # No query is known to crash the engine, but a worker foresees only text.
            queries.run(Query(None))
        assert queries.run(Query("ASK {}")).answer() is True


def test_a_query_is_stopped_at_each_limit_while_others_are_answered(folder):
    def workers():
        return {child.pid for child in psutil.Process().children()}

    def refusal(query):
        return client.post("/sparql", data={"query": query}, status=400).json()["detail"]

    others = workers()
    with serving(folder, query_seconds=2, result_bytes=10_000) as client:
        with ThreadPoolExecutor() as pool:
            runaway = pool.submit(refusal, RUNAWAY)
            while len(workers() - others) == 1 and not runaway.done():
                assert client.select(IDS) == [["r1"]]
            assert "time limit of 2 s" in runaway.result()
        assert len(workers() - others) == 1
        assert "larger than the limit of 0.01 MB" in refusal("SELECT * { ?a ?b ?c . ?d ?e ?f }")
    with serving(folder, query_memory_bytes=100_000_000) as client:
        assert "memory limit" in refusal("SELECT * { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i } ORDER BY ?c")
    assert workers() == others
