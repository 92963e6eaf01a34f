from dataclasses import replace

import pytest
from benefitgraph.api import Budget
from benefitgraph.extractors.codes.audit import audit_coding, sentence_around
from code_systems import code_system
from scored_notes import scored

SCORES = {"428.0": 0.9, "250.01": 0.8, "401.9": 0.7, "486": 0.2, "96.04": 0.9}


def audit(*billed, **statuses):
    (coding,) = scored(SCORES).choose(Budget(threshold=0.1))
    decided = {code: status for status, code in statuses.items()}
    codes = [replace(entry, status=decided.get(entry.code, "proposed")) for entry in coding.codes]
    return audit_coding(replace(coding, codes=codes), billed, code_system("icd9cm"), 0.5)


@pytest.mark.parametrize(
    ("billed", "expected"),
    [
        ("428.0", ("supported", "428.0", None)),
        ("250", ("supported", "250.01", None)),
        ("428.23", ("supported_at_parent", "428.0", "428")),
        ("250.03", ("supported_at_parent", "250.01", "250.0")),
        ("427.31", ("unsupported", None, None)),
        ("486", ("unsupported", "486", None)),
    ],
)
def test_a_billed_code_gets_its_verdict(billed, expected):
    line = audit(billed)[0]
    assert (line.verdict, line.documented, line.parent) == expected
    assert line.sentence == (line.documented and "Congestive heart failure with edema.")


def test_documented_diagnoses_that_explain_no_billed_one_are_listed():
    lines = audit("428.23", "401.9")
    assert [line.code for line in lines if line.verdict == "not_billed"] == ["250.01"]


def test_a_coders_decision_counts_before_the_score():
    lines = audit("486", "428.0", accepted="486", rejected="428.0")
    assert [(line.verdict, line.status) for line in lines[:2]] == [
        ("supported", "accepted"),
        ("unsupported", "rejected"),
    ]


def test_a_sentence_runs_over_a_wrapped_line_and_an_abbreviation():
    text = "PLAN:\nGiven 2.5 mg p.o. for his\nchronic gout today. Seen by Dr. Li."
    span = text.index("gout"), text.index(" today")
    assert sentence_around(text, span) == "Given 2.5 mg p.o. for his chronic gout today."
