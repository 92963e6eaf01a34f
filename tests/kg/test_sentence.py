import pytest
from benefitgraph.kg.schema import schema
from benefitgraph.kg.sentence import sentence
from benefitgraph.kg.terminology import Terminology
from benefitgraph.ontology.term import Term
from rule_records import cap_rule

TERMS = Terminology([Term("service", "D1110", "cleaning"), Term("service", "D4341", "scaling")])
NOT_COVERED = {"type": "non_coverage", "max_units": None}
EXCLUSION = {
    "type": "mutual_exclusion",
    "service": None,
    "max_units": None,
    "not_payable_service": ["D1110"],
    "payable_service": ["D4341"],
}


@pytest.mark.parametrize(
    ("fields", "statement"),
    [
        ({"period_unit": "calendar_year"}, "at most 2 units per calendar year"),
        ({"max_units": 1, "per": ["tooth"]}, "at most 1 unit per tooth per lifetime"),
        (
            {"period_amount": 6, "period_unit": "month", "max_age": 20},
            "at most 2 units in any 6 months, through age 20",
        ),
        (
            {"max_units": None, "max_amount": 1500, "period_unit": "plan_year"},
            "at most $1,500 per plan year",
        ),
        ({"max_units": None, "min_age": 5, "max_age": 15}, "covered only from age 5 through 15"),
        (
            {"max_units": None, "requires": ["prior_authorization"], "min_units": 4},
            "requires prior authorization beyond 4 units per lifetime",
        ),
        (
            NOT_COVERED | {"unless": ["medical_necessity"]},
            "not covered, unless there is medical necessity",
        ),
        (EXCLUSION, "not payable on the same date as scaling (D4341)"),
        (
            EXCLUSION | {"period_amount": 30, "period_unit": "day", "direction": "either"},
            "not payable before or after scaling (D4341), within 30 days",
        ),
    ],
)
def test_a_rule_reads_as_a_plain_sentence(fields, statement):
    assert sentence(cap_rule(**fields), TERMS) == f"Cleaning (D1110): {statement}."


@pytest.mark.parametrize("name", schema().conditions)
def test_no_condition_is_left_unsaid(name):
    condition = schema().conditions[name]
    samples = {"date": "2026-01-01", "boolean": True, "integer": 7, "decimal": 7}
    value = [*condition.choices][-1] if condition.choices else samples.get(condition.value_type)
    base = {"period_unit": "plan_year", "min_age": 1}
    if "service_limitation" in condition.rule_types:
        base |= {"requires": ["documentation"], "counted_item": "hours"}
    else:
        base |= EXCLUSION
    changed = cap_rule(**base | {name: value or "07-01"})
    assert sentence(changed, TERMS) != sentence(cap_rule(**base), TERMS)
