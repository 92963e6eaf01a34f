"""Reads and runs the manifest of the W3C's SPARQL 1.1 Protocol tests."""

from pyoxigraph import QueryBoolean, QueryResultsFormat, RdfFormat, parse, parse_query_results
from rdflib import RDFS, Graph, Namespace

MF = Namespace("http://www.w3.org/2001/sw/DataAccess/tests/test-manifest#")
HT = Namespace("http://www.w3.org/2011/http#")
CNT = Namespace("http://www.w3.org/2011/content#")
UT = Namespace("http://www.w3.org/2009/sparql/tests/test-update#")


class Manifest:
    def __init__(self, folder):
        self._folder, self._graph = folder, Graph().parse(folder / "manifest.ttl")
        entries = self._graph.items(next(self._graph.objects(None, MF.entries)))
        self.tests = {entry.fragment: entry for entry in entries}

    def run(self, name, client, *, rewrite=lambda body: body):
        """Raises AssertionError where the test fails."""
        graph, test = self._graph, self.tests[name]
        for data in graph.objects(test, UT.graphData):
            triples = (self._folder / graph.value(data, UT.graph).rpartition("/")[2]).read_text()
            client.update(
                f"INSERT DATA {{ GRAPH <{graph.value(data, RDFS.label)}> {{{triples}}} }}"
            )
        for request in graph.items(graph.value(graph.value(test, MF.action), HT.requests)):
            self._check(self._send(request, client, rewrite), graph.value(request, HT.resp))

    def _send(self, request, client, rewrite):
        value = self._graph.value
        fields = self._graph.items(value(request, HT.headers))
        headers = {str(value(f, HT.fieldName)): str(value(f, HT.fieldValue)) for f in fields}
        data = None
        if body := value(request, HT.body):
            data = rewrite(str(value(body, CNT.chars))).encode(value(body, CNT.characterEncoding))
        method, path = (str(value(request, part)) for part in (HT.methodName, HT.absolutePath))
        return client.request(method, path, headers=headers, data=data)

    def _check(self, response, expected):
        classes = {status[-3] for status in self._graph.objects(expected, MF.expectedStatus)}
        assert str(response.status_code)[0] in classes, response.text
        form = str(self._graph.value(expected, MF.expectedFormat, default=""))
        media_type = response.headers["Content-Type"]
        if form == "RDF":
            list(parse(response.content, RdfFormat.from_media_type(media_type)))
        elif form:
            results = QueryResultsFormat.from_media_type(media_type)
            is_boolean = isinstance(parse_query_results(response.content, results), QueryBoolean)
            assert is_boolean == (form == "boolean")
        if (truth := self._graph.value(expected, MF.expectedBoolean)) is not None:
            assert response.json()["boolean"] == truth.toPython()
