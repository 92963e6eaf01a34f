import subprocess
import sys
from dataclasses import replace

import pytest
from benefitgraph.extractors.rules.neural.model import RuleModel
from benefitgraph.extractors.rules.options import METHODS, ExtractionOptions
from benefitgraph.extractors.rules.pipeline import extract_rules
from benefitgraph.kg.rule import content_id
from hypothesis import given, settings
from hypothesis import strategies as st
from marked_predictions import extract_marked
from rule_reading import BY_PATTERNS, extract, extractor, in_brief, passage, terminology

CAP = "H: Members under 21\nBitewings are payable twice per benefit year."


@pytest.fixture(scope="module")
def model():
    return RuleModel.load()


@pytest.mark.parametrize("method", METHODS)
def test_each_method_gives_rules_with_their_evidence(method, model):
    source = passage("Bitewings are payable twice per calendar year for members under 21.")
    found = extract_rules([source], terminology(), options=ExtractionOptions(method), model=model)
    (rule,) = found.rules
    assert in_brief(rule) == "max_age=20; max_units=2; period=1 calendar_year; service=bitewings"
    assert rule.id == content_id(rule) and rule.passage == source
    assert rule.origin.startswith(method) and 0 < rule.confidence < 1
    assert {span.condition for span in rule.spans} == set(rule.conditions)
    assert all(source.full_text[span.start : span.end] == span.text for span in rule.spans)


def test_embeddings_link_a_rewording_and_rank_the_rest(model):
    sources = [
        passage("Salivary analysis is not a covered dental service.", "a"),
        passage("Glittering dentures are limited to one per lifetime.", "b"),
    ]
    options = ExtractionOptions("rule", rule_threshold=0)
    found = extract_rules(sources, terminology(), options=options, model=model)
    assert [bool(rule.unlinked) for rule in found.rules] == [False, True]
    assert "denture" in found.suggestions["service", "Glittering dentures"][0][0]


def test_patterns_alone_need_no_torch():
    script = (
        "import sys; sys.path.insert(0, 'tests/support'); import rule_reading;"
        "assert rule_reading.rules_of('Sealants are not covered.');"
        "assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_the_classifier_withholds_and_says_so():
    found = extract_marked(CAP, "rule", rule_probability=0.01)
    assert found.rules == [] and "not read like" in found.possibly_missed["p"]
    assert extract_marked(CAP, "rule", rule_probability=0.01, classifier=False).rules


def test_the_shipped_model_tells_the_rules_of_a_paragraph_apart(model):
    source = passage(
        "Bitewings are allowed twice a year for members under 14 and once a year for members "
        "14 and older. They are not payable on the same day as a panoramic x-ray. Keep all films "
        "for six years."
    )
    found = extract_rules([source], terminology(), options=ExtractionOptions("learn"), model=model)
    assert sorted(map(in_brief, found.rules)) == [
        "max_age=13; max_units=2; period=1 year; service=bitewings",
        "max_units=1; min_age=14; period=1 year; service=bitewings",
        "mutual_exclusion; not_payable_service=bitewings; payable_service=D0330; period=1 day",
    ]


def test_without_unknown_values_the_whole_rule_is_withheld():
    text = "Cleanings are limited to four per year for XYZ members."
    assert extract(text).rules[0].unlinked == {"program": ("XYZ",)}
    found = extract(text, options=replace(BY_PATTERNS, unknown_values=False))
    assert found.rules == [] and "XYZ" in found.possibly_missed["p0"]


def test_consolidation_and_the_least_confidence_can_be_set():
    text = "Crowns are payable once in five years. They require prior authorization."
    assert len(extract(text, options=replace(BY_PATTERNS, consolidate=False)).rules) == 2
    doubted = extract(text, options=replace(BY_PATTERNS, min_confidence=0.99))
    assert doubted.rules == [] and "confidence" in doubted.possibly_missed["p0"]


def test_a_document_that_repeats_a_rule_gives_it_once():
    places = [replace(passage(CAP, f"p{n}"), document="d", start=n, end=n + 9) for n in (10, 90)]
    (rule,) = extractor().extract(places, {}, BY_PATTERNS).rules
    assert rule.passage.id == "p10"


@pytest.mark.parametrize(
    ("definitions", "start"),
    [
        (["The benefit year runs from July 1 through June 30."], "07-01"),
        (['"Plan year" means the calendar year.'], "01-01"),
        (["The plan year begins on March 1.", "The contract year begins on May 1."], None),
    ],
)
def test_the_plan_year_is_taken_from_its_definition(definitions, start):
    assert extract(CAP, *definitions).plan_year_start == start


def test_an_endless_passage_is_reported_and_not_read():
    found = extract("Crowns are not covered. " * 1000)
    assert found.rules == [] and "Split it" in found.possibly_missed["p0"]


def test_a_code_that_the_document_names_becomes_a_term():
    rows = ["C: Code | Description\nT9999 | Moon boot", "C: Code | Description\nD1110 | Cleaning"]
    ((term, passage_id),) = extract(*rows).defined_terms
    assert (term.id, term.label, passage_id) == ("T9999", "Moon boot", "p0")


PIECES = [
    "crowns",
    "D1110-D1120",
    "is",
    "not covered",
    "once",
    "two",
    "per year",
    "under 21",
    "for",
    "and",
    "with",
    "unless",
    "(",
    ")",
    ":",
    ".",
    ",",
    "•",
    "prior authorization",
    "requires",
    "$5",
    "only",
    "when",
    "part of",
    "includes",
    "modifier 59",
    "within 6 months",
    "\n",
    " ",
    " ",
]


@settings(max_examples=150)
@given(st.lists(st.sampled_from(PIECES), max_size=16))
def test_any_text_gives_only_whole_rules_whose_spans_quote_it(words):
    for rule in extract(" ".join(words)).rules:
        named = {*rule.conditions, *rule.unlinked}
        assert named & {"service", "not_payable_service"}
        assert (
            rule.type != "service_limitation" or len(named - {"period_amount", "period_unit"}) > 1
        )
        assert all(rule.passage.full_text[s.start : s.end] == s.text for s in rule.spans)


def test_a_passage_that_gave_a_rule_is_listed_where_another_sentence_gave_none():
    found = extract_marked(
        "Bitewings are payable twice a year. For [veneers]{a service} the ceiling stands at "
        "[two]{a max_units=2} [a decade]{a period=10 year}.",
        method="rule",
    )
    assert [rule.values("service") for rule in found.rules] == [("bitewings",)]
    assert found.possibly_missed["p"].startswith('No rule was read from "For veneers')
