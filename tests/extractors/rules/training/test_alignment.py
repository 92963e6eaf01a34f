import pytest
from benefitgraph.extractors.rules.neural.model import RuleModel
from benefitgraph.extractors.rules.neural.network import Tag
from benefitgraph.extractors.rules.training.bench import Bench
from benefitgraph.extractors.rules.training.gold import GoldPassage
from benefitgraph.extractors.rules.training.lessons import UNKNOWN, lessons_of
from benefitgraph.kg.files.rule_records import rule_from_record
from benefitgraph.kg.passage import Passage
from benefitgraph.kg.terminology import Terminology
from benefitgraph.ontology.term import Term

TERMS = Terminology(
    [
        Term("service", "D1206", "fluoride varnish"),
        Term("service", "D1110", "adult cleaning"),
        Term("service", "D7961", "frenectomy of the lip"),
    ]
)


def aligned(text, *records):
    rules = [rule_from_record({"id": "r", "type": "service_limitation", **r}) for r in records]
    (example,) = Bench([GoldPassage(Passage("p", text), tuple(rules))], TERMS, None).examples()
    return example, {(m.label, text[m.start : m.end]) for m in example.mentions}


def test_values_are_found_by_what_their_words_mean():
    rule = {"service": ["D1206"], "max_units": 2, "period_unit": "year", "max_age": 18}
    example, spans = aligned("Fluoride varnish is payable twice in 12 months under age 19.", rule)
    assert example.complete
    assert spans == {
        ("service", "Fluoride varnish"),
        ("max_units", "twice"),
        ("period", "in 12 months"),
        ("max_age", "under age 19"),
    }


def test_one_span_takes_its_role_in_each_rule():
    example, spans = aligned(
        "Fluoride varnish is payable once per year. It is not payable with an adult cleaning.",
        {"service": ["D1206"], "max_units": 1, "period_unit": "year"},
        {
            "type": "mutual_exclusion",
            "not_payable_service": ["D1206"],
            "payable_service": ["D1110"],
            "period_unit": "day",
        },
    )
    assert example.complete
    assert {("service", "Fluoride varnish"), ("not_payable_service", "Fluoride varnish")} <= spans


def test_a_value_that_stands_twice_goes_to_the_rule_that_it_is_near():
    text = "Fluoride varnish is paid once a year. An adult cleaning is paid once every 6 months."
    example, _ = aligned(
        text,
        {"service": ["D1110"], "max_units": 1, "period_amount": 6, "period_unit": "month"},
        {"service": ["D1206"], "max_units": 1, "period_unit": "year"},
    )
    counts = [[m.start for m in rule if m.label == "max_units"] for rule in example.rules]
    assert counts == [[text.rindex("once")], [text.index("once")]]


@pytest.mark.parametrize(
    ("text", "service", "words"),
    [
        ("We stop at 3 for any lip frenectomy.", {"service": ["D7961"]}, "lip frenectomy"),
        ("We stop at 3 for E0114.", {"service": ["E0114"]}, "E0114"),
        ("We stop at 3 for gum tattoos.", {"unlinked": {"service": ["Gum tattoo"]}}, "gum tattoos"),
    ],
)
def test_wording_that_no_pattern_knows_is_aligned(text, service, words):
    assert aligned(text, {**service, "max_units": 3})[1] == {("service", words), ("max_units", "3")}


def test_a_value_without_words_is_not_taught_as_absent():
    rule = {"service": ["D1206"], "max_units": 2, "max_age": 12}
    example, _ = aligned("Fluoride varnish is payable twice for schoolgoers.", rule)
    assert example.unaligned == {"max_age"}
    model = RuleModel.untrained()
    (lesson,) = lessons_of(model, example)
    assert Tag.BEGIN in lesson.tags
    assert Tag.OUTSIDE not in lesson.tags
    assert (lesson.roles[..., model.labels.index("max_age")] == UNKNOWN).all()


def test_a_passage_without_rules_has_no_spans():
    example, spans = aligned("Fluoride varnish is payable twice per year.")
    assert (example.rules, example.complete, spans) == ((), True, set())
