import pytest
from benefitgraph.api import BenefitGraph, InputError
from benefitgraph.kg.change import by_subject
from benefitgraph.kg.nodes import BG, OWL, RDF, RDFS, SKOS, Description, Vocabulary, named
from benefitgraph.kg.schema import schema
from benefitgraph.ontology import namespaces
from benefitgraph.reasoning.seed import schema_triples
from rule_records import cap

SH = Vocabulary(namespaces.SH)
EXCLUSION = {"type": "mutual_exclusion", "service": None, "max_units": None}


@pytest.fixture(scope="module")
def bare(tmp_path_factory):
    with BenefitGraph(tmp_path_factory.mktemp("shapes") / "store", bare=True) as graph:
        yield graph


@pytest.fixture(scope="module")
def described():
    return {node: Description(triples) for node, triples in by_subject(schema_triples()).items()}


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"min_age": 21, "max_age": 18}, "minimum age 21 is above maximum age 18"),
        ({"max_age": -1}, "from 0 to 130, not -1"),
        ({"min_age": 2.5}, "one whole number of years from 0 to 130, not 2.5"),
        ({"max_units": -1}, "maximum units must be one number"),
        ({"max_amount": "10.005"}, "dollars and cents"),
        ({"period_amount": 0, "period_unit": "day"}, "from 1 to 10000, not 0"),
        ({"period_amount": 6}, "a period of 6 needs its unit"),
        ({"period_unit": "plan_year", "period_start": "02-30"}, "written MM-DD, not 02-30"),
        ({"period_unit": "year", "period_start": "07-01"}, "needs period_unit plan_year"),
        (
            {"effective_from": "2026-05-01", "effective_to": "2026-04-30"},
            "date 2026-05-01 is after last effective date 2026-04-30",
        ),
        ({"service": None}, "names no service"),
        ({"service": ["cleanigs"]}, '"cleanigs" is not a known service'),
        ({"service": ["D0277-D0270"]}, "is not a known service"),
        ({"body_part": ["99"]}, '"99" is not a known body part'),
        ({"max_units": None}, "limits nothing"),
        ({"min_units": 1}, "the rule requires nothing"),
        ({"min_units": 3, "requires": ["documentation"]}, "above the maximum of 2"),
        ({"items_per_unit": 50}, "needs the name of the item"),
        (
            {"requires": ["prescription"], "does_not_require": ["prescription"]},
            "prescription is both required and not required",
        ),
        ({"type": "non_coverage"}, "only a service limitation can have a cap"),
        ({"direction": "either"}, "only a mutual exclusion"),
        (EXCLUSION | {"payable_service": ["D4341"]}, "needs the service that is not payable"),
        (EXCLUSION | {"not_payable_service": ["D4341"]}, "needs the service that is payable"),
        ({"overrides": ["r9"]}, 'overrides "r9", which is not a rule of this policy'),
        ({"overrides": ["r1"]}, "override itself: r1 > r1"),
        ({"confidence": 1.5}, "from 0 to 1, not 1.5"),
    ],
)
def test_a_faulty_rule_is_refused_and_kept_apart_with_its_reason(bare, fields, reason):
    with pytest.raises(InputError, match=reason):
        bare.rules.add("p", [cap(**fields)])
    (refusal,) = bare.rules.refused("p")
    assert any(reason in text for text in refusal.reasons)
    assert bare.rules.sentences([refusal.rule])[0].endswith(".")
    assert bare.revision == 1


@pytest.mark.parametrize("name", schema().conditions)
def test_the_shapes_enforce_what_the_ontology_says_of_a_condition(described, name):
    condition = schema().conditions[name]
    predicate, about = named(condition.iri), described[named(condition.iri)]
    shapes = [shape for shape in described.values() if predicate in shape.all(SH.targetSubjectsOf)]
    on_values = [shape for shape in shapes if shape.one(SH.path) == predicate]
    on_subjects = [shape for shape in shapes if shape.one(SH.path) is None]
    class_of = getattr(SH, "class")

    kinds = [shape.one(class_of) or shape.one(SH.datatype) for shape in on_values]
    assert about.one(RDFS.range) in kinds
    assert any(shape.one(SH.maxCount) == 1 for shape in on_values) == (not condition.many)
    assert [shape.one(class_of) for shape in on_subjects] == about.all(RDFS.domain)
    for other in about.all(OWL.propertyDisjointWith):
        assert any(
            (shape.one(SH.path), shape.one(SH.disjoint)) == (other, predicate)
            for shape in described.values()
        )


def test_every_shape_has_a_message_and_every_name_a_definition(described):
    for node, about in described.items():
        if about.one(RDF.type) in (SH.NodeShape, SH.PropertyShape):
            assert about.one(SH.message), node
        if node.value.startswith(namespaces.BG):
            assert about.one(RDFS.label) and about.one(SKOS.definition), node
    assert BG.Rule in described
