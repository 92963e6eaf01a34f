import csv
from collections import Counter
from importlib.resources import files

import pytest
import xlsxwriter
from benefitgraph import ontology
from benefitgraph.kg.errors import InputError
from benefitgraph.kg.files.terms import read_terms
from benefitgraph.kg.terms import term_triples
from benefitgraph.ontology.builtin import builtin_terms
from benefitgraph.ontology.term import Term
from hypothesis import given
from hypothesis import strategies as st
from pyoxigraph import RdfFormat, serialize

HEADER = "kind,id,label,synonyms,parents,ranges\n"
PREFIXES = """
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix bg: <urn:benefitgraph:ontology#> .
@prefix : <http://example.org/plan#> .
"""
XML = """<?xml version="1.0" encoding="ISO-8859-1"?>
<!DOCTYPE rdf:RDF [{entities}]>
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"
         xmlns:skos="http://www.w3.org/2004/02/skos/core#">
  <skos:Concept rdf:about="&plan;D2962"><skos:prefLabel>façade</skos:prefLabel></skos:Concept>
</rdf:RDF>"""


@pytest.fixture
def read(tmp_path):
    def read(text, name="terms.csv", encoding="utf-8", **options):
        (tmp_path / name).write_text(text, encoding=encoding)
        return [term for _, term in read_terms(tmp_path / name, **options)]

    return read


def test_a_row_gives_a_term_and_its_place(tmp_path):
    path = tmp_path / "terms.csv"
    path.write_text(HEADER + "\nservice,d1110,Cleaning, polish | scale |,hygiene\n")
    term = Term("service", "D1110", "Cleaning", ("polish", "scale"), ("hygiene",))
    assert read_terms(path) == [(f"{path}, row 3", term)]


@pytest.mark.parametrize(
    ("row", "term"),
    [
        ("Place of service,3,School,,1", Term("place", "03", "School", parents=("01",))),
        ("body_part,3,Molar,,ur", Term("body_part", "3", "Molar", parents=("UR",))),
        ("modifier,xs,", Term("modifier", "XS", "XS")),
        ("diagnosis,ICD10CM:e119,Sugar", Term("diagnosis", "icd10cm:E11.9", "Sugar")),
        ("diagnosis,E11.9,Sugar", Term("diagnosis", "E11.9", "Sugar", ranges=("icd10cm:E11.9",))),
        ("diagnosis,V22,Either system", Term("diagnosis", "V22", "Either system")),
        ("service,a,A,,,d0100 – d0199", Term("service", "a", "A", ranges=("D0100-D0199",))),
    ],
)
def test_spellings(read, row, term):
    assert read(HEADER + row) == [term]


def test_an_id_may_recur_in_another_kind_or_for_another_parent(read):
    rows = "place,11,Office\nbody_part,11,Canine,,UL\nbody_part,11,Canine,,canines\nservice,,\n"
    assert read(HEADER + rows) == [
        Term("place", "11", "Office"),
        Term("body_part", "11", "Canine", parents=("UL", "canines")),
    ]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("", "holds no terms"),
        ("drug,a,A", 'row 2: "drug" is not a kind of term'),
        ("service,,Nameless", "row 2: the id is blank"),
        ("service,D0120,A\n,D0140,B", "row 3: nothing says what kind"),
        ("service,a,A,,,D0999-D0100", "row 2: the range .* holds no code"),
        ("service,a,A,,,D0100-199", "row 2: the range .* holds no code"),
        ("service,a,A,,,x-rays and more!", "row 2: .* is not a range"),
        (
            "service,D0120,A\nservice,d0120,B",
            'row 3: service "D0120" is "B" here and "A" in .*row 2',
        ),
    ],
)
def test_faults_are_named(read, rows, message):
    with pytest.raises(InputError, match=message):
        read(HEADER + rows)


def test_a_list_of_service_codes_needs_no_kind(read):
    terms = read("Our fees\nCDT Code;Description;Fee\nD0120;Check-up;40\n0001U;Blood type;90\n")
    assert terms == [Term("service", "D0120", "Check-up"), Term("service", "0001U", "Blood type")]


def test_another_list_needs_its_kind_stated(read):
    with pytest.raises(InputError, match="--kind"):
        read("Code,Name\n2,Remote\n")
    assert read("Code,Name\n2,Remote\n", kind="place") == [Term("place", "02", "Remote")]


def test_a_workbook_in_the_layout_of_hcpcs(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "codes.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["A notice"])
        sheet.write_row(2, 0, ["HCPC", "SEQNUM", "RECID", "LONG DESCRIPTION", "SHORT DESCRIPTION"])
        sheet.write_row(3, 0, ["   Z1", "0010", 7, "On a Sunday", "Sun"])
        sheet.write_row(4, 0, ["Z1000", "0010", 3, "A long text that", "Long"])
        sheet.write_row(5, 0, ["Z1000", "0020", 4, "goes on"])
    assert [term for _, term in read_terms(tmp_path / "codes.xlsx")] == [
        Term("modifier", "Z1", "On a Sunday"),
        Term("service", "Z1000", "A long text that goes on"),
    ]


def test_a_continuation_away_from_its_code_is_refused(read):
    with pytest.raises(InputError, match="row 3 continues the description of Z1000"):
        read("HCPC,RECID,LONG DESCRIPTION\nZ2000,3,Other\nZ1000,4,goes on\n")


def test_the_built_in_tables_read_as_they_ship():
    tables = sorted((files(ontology) / "terms").glob("*.csv"))
    assert [term for table in tables for _, term in read_terms(table)] == builtin_terms()


NAMES = st.text("abé ,;\"'=", min_size=1, max_size=8).map(lambda name: " ".join(name.split()))


@given(st.dictionaries(st.from_regex(r"D[0-9]{4}", fullmatch=True), NAMES.filter(bool), min_size=1))
def test_any_label_survives(tmp_path, labels):
    with (tmp_path / "terms.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("id", "label"), *labels.items()])
    assert {term.id: term.label for _, term in read_terms(tmp_path / "terms.csv")} == labels


def test_skos(read):
    turtle = """
    :scheme a skos:ConceptScheme ; skos:prefLabel "Ours" .
    :hygiene a skos:Concept ; skos:prefLabel "Higiene"@es, "Hygiene"@en-US ; skos:narrower :c7 .
    :c7 a skos:Concept ; skos:notation "d1110" ; skos:prefLabel "Cleaning" ;
        skos:altLabel "polish"@en, "limpieza"@es ."""
    assert read(PREFIXES + turtle, "plan.ttl") == [
        Term("service", "hygiene", "Hygiene"),
        Term("service", "D1110", "Cleaning", ("polish",), ("hygiene",)),
    ]


def test_owl_classes_and_individuals_take_their_kind_from_above(read):
    turtle = """
    <http://example.org/plan> a owl:Ontology ; owl:imports <urn:example:absent> .
    :age a owl:DatatypeProperty ; rdfs:label "age" .
    :Waiver a owl:Class ; rdfs:label "Waiver" ; rdfs:subClassOf bg:Program, [ a owl:Restriction ] .
    :Seniors a owl:NamedIndividual, :Waiver .
    :Van a owl:Class ; rdfs:subClassOf <urn:benefitgraph:place:15> ."""
    assert read(PREFIXES + turtle, "plan.owl") == [
        Term("program", "Waiver", "Waiver"),
        Term("program", "Seniors", "Seniors", parents=("Waiver",)),
        Term("place", "Van", "Van", parents=("15",)),
    ]


@pytest.mark.parametrize("syntax", [RdfFormat.TURTLE, RdfFormat.N_TRIPLES, RdfFormat.RDF_XML])
def test_our_own_triples_read_back(read, syntax):
    terms = [
        Term("service", "D5110", "Denture", ("plate",), ("dentures",), body_part="upper-arch"),
        Term("diagnosis", "icd9cm:042-042", "A section", ranges=("icd9cm:042",), level="section"),
    ]
    triples = [triple for term in terms for triple in term_triples(term)]
    assert read(serialize(triples, format=syntax).decode(), "export.owl") == terms


SWELLING = '<!ENTITY e0 "aa"><!ENTITY plan "&e12;">' + "".join(
    f'<!ENTITY e{n + 1} "{f"&e{n};" * 9}">' for n in range(12)
)


def test_xml_with_plain_entities_and_its_own_encoding(read):
    text = XML.format(entities='<!ENTITY plan "http://example.org/plan#">')
    assert read(text, "plan.rdf", "latin-1") == [Term("service", "D2962", "façade")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (XML.format(entities=SWELLING), "not valid RDF/XML: .*amplification"),
        (XML.format(entities='<!ENTITY plan SYSTEM "other.txt">'), "Entity 'plan' not defined"),
        (PREFIXES + ":a :b " + "<<( :a :b " * 5000 + ":c" + " )>>" * 5000 + " .", "triple terms"),
        (PREFIXES + ":a a skos:Concept", "not valid Turtle: .*line 7"),
        (PREFIXES + ":a a skos:Concept .", "--kind"),
        (PREFIXES, "holds no terms"),
    ],
    ids=["nested entities", "outside entity", "nested triples", "cut short", "no kind", "empty"],
)
def test_faulty_graphs_are_refused(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text, "plan.owl")


def test_the_hcpcs_workbook(shared):
    terms = [term for _, term in read_terms(shared / "data/codes/HCPC2019_CONTR_ANWEB.xlsx")]
    assert Counter((term.kind, len(term.id)) for term in terms) == {
        ("service", 5): 6440,
        ("modifier", 2): 360,
    }


def test_the_investigators_terminology(shared):
    terms = [term for _, term in read_terms(shared / "data/gold-rules/terms.csv")]
    known = {(term.kind, term.id) for term in terms}
    assert len(known) > 400
    assert {(term.kind, parent) for term in terms for parent in term.parents} <= known
