"""A rule that cannot run is listed, accuses no one, and lets no other rule accuse in its place."""

import pickle

import pytest
from benefitgraph.kg.schema import schema
from benefitgraph.reasoning.claims.batch import check_batch
from benefitgraph.reasoning.claims.plan import readiness
from checking import frame, line, outcomes, plan_of, rule

OK, BAD, ASK = "payable", "violation", "review"
TWICE = [line(place="11", programs="", prior_auth=False)] * 2
ONCE = rule("general", max_units=1)


def listed(rules):
    return {entry.rule_id: entry for entry in plan_of(rules).not_checked}


@pytest.mark.parametrize(
    ("broken", "cause"),
    [
        (rule(max_units=1, service=[], unlinked={"service": ["sinus closure"]}), "sinus closure"),
        (rule(max_units=1, service=["empty-group"]), "empty-group"),
        (rule(max_units=1, unlinked={"excluded_service": ["urgent care"]}), "urgent care"),
        (rule(max_units=1, excluded_service=["empty-group"]), "empty-group"),
        (rule(max_units=1, unlinked={"program": ["gold card"]}), "gold card"),
        (rule(max_units=1, body_part=["knee"]), "knee"),
        (rule(max_units=1, counted_item="strips"), "strips"),
        (rule(max_units=1, moon_phase="full"), "moon_phase"),
        (rule(max_units=1, per=["household"]), "household"),
        (rule(max_units=1, period_unit="fortnight"), "fortnight"),
        (rule(max_units=1, period_amount=2), "no unit"),
        (rule(unlinked={"requires": ["a second opinion"]}), "second opinion"),
        (rule(unlinked={"place": ["a ship"]}), "a ship"),
        (rule(kind="non_coverage", max_units=1), "max_units"),
        (rule(kind="copayment"), "copayment"),
    ],
)
def test_a_rule_that_cannot_run_is_listed_and_silent(broken, cause):
    entry = listed([broken])["r1"]
    assert entry.wholly and cause in entry.reason
    assert outcomes([broken], TWICE) == [OK, OK]


@pytest.mark.parametrize(
    ("partial", "expected"),
    [
        (rule(max_units=1, unlinked={"service": ["sinus closure"]}), [OK, BAD]),
        (rule(max_units=1, place=["11"], unlinked={"place": ["a ship"]}), [OK, BAD]),
        (rule(place=["21"], unlinked={"place": ["a ship"]}), [ASK, ASK]),
        (rule(max_units=1, unlinked={"unless": ["an emergency"]}), [OK, ASK]),
        (rule(max_units=9, counted_item="strips", requires=["prior_authorization"]), [BAD, BAD]),
    ],
)
def test_a_rule_runs_as_far_as_it_can(partial, expected):
    assert not listed([partial])["r1"].wholly
    assert outcomes([partial], TWICE) == expected


@pytest.mark.parametrize(
    ("general", "other", "expected"),
    [
        (ONCE, rule(max_units=4, unlinked={"risk_category": ["frail"]}), [OK, ASK]),
        (ONCE, rule(max_units=4, place=["21"], unlinked={"risk_category": ["frail"]}), [OK, BAD]),
        (ONCE, rule(max_units=4, overrides=["general"], counted_item="hours"), [OK, OK]),
        (
            ONCE,
            rule(max_units=4, overrides=["general"], service=[], unlinked={"service": ["x"]}),
            [OK, ASK],
        ),
        (rule("general", place=["21"]), rule(unlinked={"program": ["gold card"]}), [ASK, ASK]),
        (
            rule("general", requires=["prior_authorization"]),
            rule(does_not_require=["prior_authorization"], unlinked={"place": ["a ship"]}),
            [ASK, ASK],
        ),
    ],
)
def test_a_rule_that_cannot_run_still_shields_the_lines_it_may_cover(general, other, expected):
    assert list(listed([general, other])) == ["r1"]
    assert outcomes([general, other], TWICE) == expected


def test_the_engine_knows_all_of_the_ontology():
    for name, condition in schema().conditions.items():
        assert all(name in readiness._KNOWN[rule_type] for rule_type in condition.rule_types)
        assert set(condition.choices) == readiness._CHOICES.get(name, set())


def test_a_plan_can_be_pickled():
    plan = plan_of([rule(max_units=1, place=["11"], no_prior_service=["care"])])
    copy = pickle.loads(pickle.dumps(plan))
    assert check_batch(copy, frame(TWICE)).findings.equals(check_batch(plan, frame(TWICE)).findings)
