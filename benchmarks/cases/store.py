"""The store as a whole: creating, querying, validating, copying, and its terms and ontology."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pyoxigraph
from benefitgraph.api import BenefitGraph
from benefitgraph.api.answers import AnswerFormat, format_answer
from benefitgraph.kg.store import SCHEMA, VISIBLE
from benefitgraph.ontology.namespaces import PREFIXES
from benefitgraph.queries.catalog import stored_queries

from ..feature import Feature
from ..inputs import new_number, new_path
from ..inputs.stores import library, term_table
from ..server import Server


class Help(Feature):
    def stocked(self) -> None:
        return None

    def command(self) -> list:
        return ["--help"]


class Create(Help):
    def command(self) -> list:
        return ["init"]

    def python(self, graph: BenefitGraph) -> None:
        with graph:
            pass


class Install(Help):
    def prepare(self) -> None:
        with BenefitGraph(self.store):
            pass

    def command(self) -> list:
        return ["codings", "install", "icd10cm"]

    def python(self, graph: BenefitGraph) -> None:
        graph.coding.install("icd10cm")


@dataclass(kw_only=True)
class InLibrary(Feature):
    usual: int = 200
    unit: str = "rules"
    # Without ICD-9 and the built-in terms, which would outweigh the rules.
    bare: bool = False

    def stocked(self) -> Path | None:
        return library(self.size, bare=self.bare)


@dataclass(kw_only=True)
class Query(InLibrary):
    """Every way ends with the answer as JSON."""

    sparql: str
    repeats: int = 5
    baseline_name: str = "bare Oxigraph"

    def command(self) -> list:
        return ["query", self.sparql, "--format", "json"]

    def python(self, graph: BenefitGraph) -> None:
        format_answer(graph.query(self.sparql), AnswerFormat.JSON)

    def http(self, server: Server) -> None:
        server.sparql(self.sparql)

    def baseline(self) -> None:
        found = _database(self.store).query(
            self.sparql, prefixes=PREFIXES, default_graph=list(VISIBLE)
        )
        assert isinstance(found, pyoxigraph.QuerySolutions)
        found.serialize(format=pyoxigraph.QueryResultsFormat.JSON)


@cache
def _database(store: Path) -> pyoxigraph.Store:
    return pyoxigraph.Store.read_only(str(store / "graph"))


class SearchTerms(Feature):
    def command(self) -> list:
        return ["terms", "search", "diabetes", "renal"]

    def python(self, graph: BenefitGraph) -> None:
        graph.terms.search("diabetes renal")

    def http(self, server: Server) -> None:
        server.get("/api/terms", q="diabetes renal")


class ExportOntology(Feature):
    def command(self) -> list:
        return ["ontology", "export"]

    def python(self, graph: BenefitGraph) -> None:
        graph.ontology.export()

    def http(self, server: Server) -> None:
        server.get("/api/ontology.ttl")


class ImportOntology(Feature):
    """An export in which an editor has added a synonym."""

    def prepare(self) -> None:
        edit = f'<{PREFIXES["service"]}D1110> <{PREFIXES["skos"]}altLabel> "name {new_number()}" .'
        self.file = new_path("ontology.ttl")
        self.file.write_bytes(BenefitGraph(self.store).ontology.export() + edit.encode())

    def command(self) -> list:
        return ["ontology", "import", self.file]

    def python(self, graph: BenefitGraph) -> None:
        graph.ontology.import_file(self.file)

    def http(self, server: Server) -> None:
        server.job("/api/ontology/imports", {"file": self.file})


class ImportTerms(Feature):
    def prepare(self) -> None:
        self.file = term_table(self.size, new_number())

    def command(self) -> list:
        return ["terms", "import", self.file]

    def python(self, graph: BenefitGraph) -> None:
        graph.terms.import_file(self.file)

    def http(self, server: Server) -> None:
        server.job("/api/terms/imports", {"file": self.file})


class Validate(InLibrary):
    def command(self) -> list:
        return ["validate"]

    def python(self, graph: BenefitGraph) -> None:
        assert not graph.history.validate()

    def http(self, server: Server) -> None:
        server.job("/api/validations", {})

    def baseline(self) -> None:
        """Also what a gate without neighbourhoods would run on each commit."""
        import pyshacl
        import rdflib
        import reasonable
        from benefitgraph.reasoning.rdf import rdflib_triples

        shapes, data = rdflib.Graph(), rdflib.Graph()
        with BenefitGraph(self.store) as graph:
            shapes += rdflib_triples(graph.workspace.store.about(None, SCHEMA))
            data += rdflib_triples(graph.workspace.store.about(None))
        data += shapes
        data.remove((None, None, rdflib.OWL.FunctionalProperty))
        pyshacl.validate(data, shacl_graph=shapes)
        reasoner = reasonable.PyReasoner()
        reasoner.from_graph(data)
        reasoner.reason()


class Backup(InLibrary):
    def prepare(self) -> None:
        self.file = new_path("store.nq.gz")

    def command(self) -> list:
        return ["backup", self.file]

    def python(self, graph: BenefitGraph) -> None:
        graph.backup(self.file)


class Restore(InLibrary):
    def stocked(self) -> None:
        return None

    def prepare(self) -> None:
        self.file = _backup_of(library(self.size, bare=self.bare))

    def command(self) -> list:
        return ["restore", self.file]

    def python(self, graph: BenefitGraph) -> None:
        graph.restore(self.file)


@cache
def _backup_of(store: Path) -> Path:
    BenefitGraph(store).backup(file := new_path("store.nq.gz"))
    return file


_LABEL = "SELECT ?label { service:D1110 skos:prefLabel ?label }"
_LIMITS = stored_queries()["frequency-limits"]
_WHOLE = "pySHACL and OWL RL on the whole graph"

FEATURES = [
    Help(name="help"),
    Create(name="init", warms_up=False),
    Install(name="install-icd10", warms_up=False, by_default=False),
    Query(name="query-label", sparql=_LABEL, is_flat=True, repeats=200),
    Query(name="query-one-policy", sparql=_LIMITS.about("p0"), is_flat=True),
    Query(name="query-all-policies", sparql=_LIMITS.sparql, repeats=2),
    *(
        Query(name=f"stored-{name}", sparql=stored.sparql, by_default=False)
        for name, stored in stored_queries().items()
    ),
    *(
        Query(name=f"stored-{name}-of-one", sparql=s.about("p0"), is_flat=True, by_default=False)
        for name, s in stored_queries().items()
        if s.parameter == "policy"
    ),
    SearchTerms(name="terms-search"),
    ExportOntology(name="ontology-export"),
    ImportOntology(name="ontology-import"),
    ImportTerms(name="terms-import", usual=100, unit="terms"),
    Validate(name="validate", bare=True, usual=100, baseline_name=_WHOLE),
    Validate(name="validate-with-icd", baseline_name=_WHOLE, warms_up=False, by_default=False),
    Backup(name="backup", bare=True, usual=100),
    Restore(name="restore", bare=True, usual=100),
]
