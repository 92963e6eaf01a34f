"""The SPARQL 1.1 Service Description."""

from pyoxigraph import BlankNode, NamedNode, Triple

from ....kg.nodes import RDF, Vocabulary
from ....kg.store import HISTORY, REFUSED, VISIBLE
from .formats import RDF_FORMATS, RESULT_FORMATS

SD = Vocabulary("http://www.w3.org/ns/sparql-service-description#")


def service_description(endpoint: str) -> list[Triple]:
    service, dataset, default = BlankNode(), BlankNode(), BlankNode()
    facts = [
        (service, RDF.type, SD.Service),
        (service, SD.endpoint, NamedNode(endpoint)),
        (service, SD.supportedLanguage, SD.SPARQL11Query),
        (service, SD.supportedLanguage, SD.SPARQL11Update),
        *((service, SD.resultFormat, NamedNode(f.iri)) for f in (*RESULT_FORMATS, *RDF_FORMATS)),
        (service, SD.defaultDataset, dataset),
        (dataset, RDF.type, SD.Dataset),
        (dataset, SD.defaultGraph, default),
        (default, RDF.type, SD.Graph),
    ]
    for name in (*VISIBLE, REFUSED, HISTORY):
        graph = BlankNode()
        facts += [(dataset, SD.namedGraph, graph), (graph, RDF.type, SD.NamedGraph)]
        facts += [(graph, SD.name, name)]
    return [Triple(*fact) for fact in facts]
