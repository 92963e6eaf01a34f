import random

import pytest
import rdflib
from benefitgraph.api import BenefitGraph, InputError, Term
from benefitgraph.ontology.namespaces import PREFIXES
from benefitgraph.reasoning import consistency
from benefitgraph.reasoning.violations import Refused
from pyoxigraph import RdfFormat, parse
from rule_records import cap

HEADER = "".join(f"@prefix {name}: <{iri}> .\n" for name, iri in PREFIXES.items())
HEADER += "@prefix : <urn:own#> .\n"
COSTLY = """
    :Costly a owl:Class ; rdfs:subClassOf bg:Service .
    :CostlyRule a owl:Class ; owl:equivalentClass
        [ a owl:Restriction ; owl:onProperty bg:service ; owl:someValuesFrom :Costly ] ."""


def triples(turtle):
    return [quad.triple for quad in parse(HEADER + turtle, RdfFormat.TURTLE)]


def change(graph, add="", remove=""):
    return graph.ontology.change(add=triples(add), remove=triples(remove), reason="edit")


@pytest.fixture
def small(tmp_path):
    with BenefitGraph(tmp_path / "small", bare=True) as graph:
        graph.terms.add([Term("service", "care", "care"), Term("service", "D1110", "cleaning")])
        graph.rules.add("p", [cap()])
        yield graph


@pytest.fixture
def without_java(monkeypatch):
    monkeypatch.setenv("PATH", "")


@pytest.mark.parametrize("suffix", [".ttl", ".owl"])
def test_an_export_saved_by_another_program_changes_nothing(small, tmp_path, suffix):
    change(small, COSTLY + ":Costly rdfs:label 'costly'@en . service:care a :Costly .")
    path = tmp_path / f"ontology{suffix}"
    path.write_bytes(small.ontology.export(like=path))
    saved = rdflib.Graph().parse(path)
    saved.parse(
        data=HEADER
        + "service:care a owl:NamedIndividual . skos:notation a owl:AnnotationProperty ."
    )
    saved.serialize(path, format="xml")
    effect = small.ontology.import_file(path)
    assert (effect.added, effect.removed) == ([], [])


def test_an_edited_export_brings_back_its_edits_and_undoes_no_others(small, tmp_path):
    text = small.ontology.export().decode().replace('"cleaning"', '"scale and polish"')
    text += """<urn:own#laser> a bg:Service, owl:NamedIndividual ;
        rdfs:label "laser care"@en ; skos:broader service:care ."""
    path = tmp_path / "edited.ttl"
    path.write_text(text)
    small.terms.add([Term("service", "added-since", "since")])

    assert small.ontology.import_file(path, dry_run=True).touched_rules == [("p", "r1")]
    assert small.terms.find("D1110").label == "cleaning"
    small.ontology.import_file(path)
    assert small.terms.find("D1110").label == "scale and polish"
    assert small.terms.find("laser") == Term("service", "laser", "laser care", parents=("care",))
    assert small.terms.get("service", "added-since")


def test_a_new_shape_is_checked_against_what_is_stored_and_then_gates(small, tmp_path):
    path = tmp_path / "shape.ttl"
    path.write_text(
        HEADER
        + """:dated a sh:NodeShape ; sh:targetClass bg:Rule ; sh:property
            [ sh:path bg:effectiveFrom ; sh:minCount 1 ; sh:message "it needs a first date" ] ."""
    )
    with pytest.raises(Refused, match="rule:p:r1: it needs a first date") as refusal:
        small.ontology.import_file(path)
    assert any("MinCountConstraint" in str(triple) for triple in refusal.value.report())
    small.rules.edit("p", "r1", {"effective_from": "2026-01-01"})
    small.ontology.import_file(path)
    with pytest.raises(InputError, match="it needs a first date"):
        small.rules.add("p", [cap("r2")])

    exported = small.ontology.export(shapes=True).decode()
    path.write_text(exported.replace("sh:minCount 1", "sh:minCount 0"))
    small.ontology.import_file(path)
    assert small.rules.add("p", [cap("r2")]).added == 1


def test_a_shape_that_looks_far_is_kept_when_a_distant_node_changes(small):
    change(
        small,
        """:short a sh:PropertyShape ; sh:targetClass bg:Rule ; sh:maxLength 10 ;
            sh:path ( bg:service skos:broader skos:prefLabel ) .
        service:D1110 skos:broader service:care .""",
    )
    with pytest.raises(InputError, match="rule:p:r1"):
        small.terms.add([Term("service", "care", "a much longer label")])


@pytest.mark.filterwarnings("ignore:Java was not found")
def test_own_axioms_keep_their_inferences_current(small, without_java):
    change(
        small,
        COSTLY
        + """:near a owl:ObjectProperty, owl:TransitiveProperty ; owl:inverseOf :far .
        :likes a owl:ObjectProperty ; rdfs:range :Liked .""",
    )
    change(small, "service:D1110 a :Costly .")
    assert small.query("ASK { rule:p:r1 a <urn:own#CostlyRule> }")
    change(small, remove="service:D1110 a :Costly .")
    assert not small.query("ASK { rule:p:r1 a <urn:own#CostlyRule> }")

    rng, stated = random.Random(0), set()
    for _ in range(25):
        a, b = rng.sample("abcd", 2)
        link = f":{a} :{rng.choice(['near', 'far', 'likes'])} :{b} ."
        link = rng.choice([link, *sorted(stated)[:1]])
        change(small, **{"remove" if link in stated else "add": link})
        stated ^= {link}
        assert small.history.validate() == []


@pytest.mark.parametrize(
    ("turtle", "message"),
    [
        (
            ":Odd a owl:Class ; rdfs:subClassOf bg:Service, bg:Place ."
            ":Fine rdfs:subClassOf bg:Term .",
            "Odd> can have no members. The axioms at fault: [^;]*Odd> rdfs:subClassOf bg:Place; "
            "[^;]*Odd> rdfs:subClassOf bg:Service; bg:Service owl:disjointWith bg:Place.\n",
        ),
        (
            ":Never a owl:Class ; rdfs:subClassOf owl:Nothing . service:care a :Never .",
            "the ontology is inconsistent.*service:care rdf:type <urn:own#Never>",
        ),
    ],
    ids=["unsatisfiable", "inconsistent"],
)
def test_hermit_names_the_axioms_at_fault(small, turtle, message):
    with pytest.raises(Refused, match=message):
        change(small, turtle)


def test_hermit_is_stopped_at_its_time_limit(small, monkeypatch):
    monkeypatch.setattr(consistency, "TIME_LIMIT_SECONDS", 0.05)
    with pytest.raises(InputError, match="HermiT did not decide"):
        change(small, COSTLY)


def test_without_java_owl_rl_still_gates_and_the_missing_check_is_named(small, without_java):
    with pytest.warns(match="OWL DL consistency"), pytest.raises(Refused, match="exclude each"):
        change(small, ":Odd rdfs:subClassOf bg:Policy . service:care a :Odd .")


@pytest.mark.parametrize(
    ("add", "remove", "message"),
    [
        ("", "bg:maxAge a owl:FunctionalProperty .", "built-in ontology cannot be changed"),
        ("", "rule:p:r1 a bg:Rule .", "inferred triple cannot be deleted"),
        (
            ":s sh:targetClass bg:Rule ; sh:sparql [ sh:select 'x' ] .",
            "",
            "sparql is not supported",
        ),
        (":s sh:targetClass bg:Rule ; sh:path bg:id ; sh:minCount 'a' .", "", "not valid SHACL"),
        ("shape:maxAge sh:deactivated true ; sh:targetClass :x .", "", "built-in shape cannot"),
        ("<urn:benefitgraph:store> bg:defaultRuleModel '/x' .", "", "holds settings"),
        pytest.param(
            ":a :b " + "[ :b " * 60 + "1" + "]" * 60 + ".", "", "nest deeper", id="nested"
        ),
        (":x a bg:Service ; skos:prefLabel 'x' .", "", "must be <urn:benefitgraph:service:"),
        ("service:x a bg:Service ; skos:prefLabel 'x' .", "", "needs skos:inScheme"),
        (
            "rule:p:r1 bg:id 'r2' .",
            "rule:p:r1 bg:id 'r1' .",
            "must be <urn:benefitgraph:rule:p:r2>",
        ),
    ],
)
def test_triples_that_would_break_the_store_are_refused(small, add, remove, message):
    with pytest.raises(InputError, match=message):
        change(small, add, remove)


def test_an_own_condition_is_never_dropped_and_a_note_is_no_condition(small):
    change(small, "rule:p:r1 :minWeight 40 ; rdfs:comment 'asked the plan' .")
    rule = small.rules.edit("p", "r1", {"max_units": 3})
    assert (list(rule.extra), rule.version) == (["urn:own#minWeight"], 3)
    assert "urn:own#minWeight" in small.rules.sentences([rule])[0]
    assert small.query("ASK { rule:p:r1 rdfs:comment 'asked the plan' ; <urn:own#minWeight> 40 }")


@pytest.mark.filterwarnings("ignore:Java was not found")
def test_an_own_condition_with_a_field_is_written_like_any_other(small, without_java):
    change(small, ":w a owl:DatatypeProperty ; rdfs:range xsd:decimal ; bg:field 'max_weight' .")
    change(small, ":light sh:targetSubjectsOf :w ; sh:path :w ; sh:maxInclusive 200 .")
    small.rules.add("p", [cap("r2", max_weight=90.5)])
    assert small.rules.add("p", [cap("r2", max_weight="90.50")]).unchanged == 1
    assert "urn:own#w is 90.5" in small.rules.sentences([small.rules.get("p", "r2")])[0]
    with pytest.raises(InputError, match="200"):
        small.rules.edit("p", "r2", {"max_weight": "300"})
    assert small.rules.edit("p", "r2", {"max_weight": None}).extra == {}


def test_one_export_can_be_edited_and_imported_again_and_again(small, tmp_path):
    path, text = tmp_path / "edited.ttl", small.ontology.export().decode()
    parent = "service:D1110 skos:broader service:care ."
    for label, more in [("polish", parent), ("scale", ""), ("cleaning", "")]:
        path.write_text(text.replace('"cleaning"', f'"{label}"') + more)
        small.ontology.import_file(path)
        assert small.terms.find("D1110") == Term(
            "service", "D1110", label, (), ("care",) * bool(more)
        )


@pytest.mark.filterwarnings("ignore:Java was not found")
def test_axioms_that_come_and_go_leave_no_inference_behind(small, without_java):
    change(small, "service:D1110 :under service:care . :a :likes :b . :c a :Kind .")
    statements = [
        ":under rdfs:subPropertyOf skos:broaderTransitive .",
        ":likes rdfs:range :Kind .",
        ":likes owl:inverseOf :likedBy .",
        ":Kind rdfs:subClassOf :Wider .",
        "bg:Rule rdfs:subClassOf :Kind .",
        "bg:service rdfs:range :Wider .",
        "prov:wasDerivedFrom rdfs:domain :Kind .",
    ]
    rng, stated = random.Random(0), set()
    for statement in rng.choices(statements, k=16):
        change(small, **{"remove" if statement in stated else "add": statement})
        stated ^= {statement}
        assert small.history.validate() == []


def test_a_hierarchy_past_the_limit_of_depth_is_refused(small):
    line = [Term("service", f"g-{n + 1}", "g", parents=(f"g-{n}",)) for n in range(120)]
    with pytest.raises(InputError, match='"g-120": it lies deeper than the limit'):
        small.terms.add([Term("service", "g-0", "g"), *line])
