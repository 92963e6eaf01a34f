from dataclasses import replace

import pytest
from benefitgraph.api import Budget
from benefitgraph.extractors.codes.audit import LEAST_READING, audit_coding, sentence_around
from scored_notes import scored

SCORES = {"428.0": 0.9, "250.01": 0.8, "401.9": 0.7, "486": 0.2, "96.04": 0.9, "311": 0.03}


def audit(*billed, source=None, **statuses):
    source = source or scored(SCORES)
    (coding,) = source.choose(Budget(threshold=LEAST_READING))
    decided = {code: status for status, code in statuses.items()}
    codes = [replace(entry, status=decided.get(entry.code, "proposed")) for entry in coding.codes]
    return audit_coding(source.notes[0], replace(coding, codes=codes), billed, source)


@pytest.mark.parametrize(
    ("billed", "expected"),
    [
        ("428.0", ("supported", "428.0", None)),
        ("250", ("supported", "250.01", None)),
        ("428.23", ("supported_at_parent", "428.0", "428")),
        ("250.03", ("supported_at_parent", "250.01", "250.0")),
        ("427.31", ("unsupported", None, None)),
        ("486", ("uncertain", "486", None)),
        ("311", ("unsupported", "311", None)),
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


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        (scored(SCORES, would_find=lambda note, code: False), "could not have found"),
        (scored(SCORES, text=" "), "no text"),
    ],
)
def test_silence_is_no_ground_where_nothing_could_have_been_found(source, reason):
    line = audit("427.31", source=source)[0]
    assert line.verdict == "uncertain" and reason in line.reason


def test_a_sentence_runs_over_a_wrapped_line_and_an_abbreviation():
    text = "PLAN:\nGiven 2.5 mg p.o. for his\nchronic gout today. Seen by Dr. Li."
    span = text.index("gout"), text.index(" today")
    assert sentence_around(text, span) == "Given 2.5 mg p.o. for his chronic gout today."
