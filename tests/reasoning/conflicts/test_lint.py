import random

import pytest
from benefitgraph.kg.terminology import Terminology
from benefitgraph.ontology.builtin import builtin_terms
from benefitgraph.ontology.term import Term
from benefitgraph.reasoning.conflicts.lint import Linter, lint
from rule_records import cap, cap_rule

TERMS = Terminology(
    [
        *builtin_terms(),
        Term("service", "empty-group", "empty"),
        Term("service", "X1", "old", successor="X2"),
    ]
)
YEAR = {"period_unit": "year"}
NEVER = {"type": "non_coverage", "max_units": None}
AUTH = {"max_units": None, "requires": ["prior_authorization"]}
NO_AUTH = {"max_units": None, "does_not_require": ["prior_authorization"]}
PAIR = NEVER | {"type": "mutual_exclusion", "service": None, "payable_service": ["D4341"]}
GROUP = {"service": ["cleanings"]}


def problems(*rules):
    found = lint(
        [cap_rule(name, **fields) for name, fields in zip("ab", rules, strict=False)], TERMS
    )
    return [f"{problem.kind} {''.join(rule.id for rule in problem.rules)}" for problem in found]


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        (YEAR, YEAR, "duplicate ab"),
        (YEAR, {"period_unit": "month", "period_amount": 12}, "duplicate ab"),
        (NEVER, NEVER | GROUP, "redundant ba"),
        (GROUP | YEAR, {"max_units": 3, "period_unit": "calendar_year"}, "redundant ab"),
        (AUTH | GROUP, AUTH | {"max_age": 20}, "redundant ab"),
        (
            NEVER | {"diagnosis": ["icd9cm:250"]},
            NEVER | {"diagnosis": ["icd9cm:250.01"]},
            "redundant ab",
        ),
        (
            PAIR | {"not_payable_service": ["cleanings"]} | YEAR,
            PAIR | {"not_payable_service": ["D1110"]},
            "redundant ab",
        ),
        (YEAR, NEVER | GROUP, "contradiction ab"),
        (YEAR | {"max_age": 20}, NEVER | {"min_age": 18}, "contradiction ab"),
        (AUTH | GROUP, NO_AUTH, "contradiction ab"),
        (GROUP | {"overrides": ["b"], "max_units": 9}, YEAR, "never_applies ab"),
    ],
)
def test_a_pair_with_a_problem(first, second, expected):
    assert problems(first, second) == [expected]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (YEAR, {"max_units": 1, "period_unit": "month"}),
        (YEAR, YEAR | {"max_units": 4, "risk_category": ["high-risk"]}),
        (YEAR, YEAR | {"max_units": 4, "max_age": 5}),
        (YEAR | {"max_age": 20}, NEVER | {"min_age": 21}),
        (YEAR | {"effective_to": "2025-12-31"}, NEVER | {"effective_from": "2026-01-01"}),
        (YEAR, NEVER | {"unless": ["medical_necessity"]}),
        ({"service": ["all-dental-services"], "max_units": None, "max_amount": 1000}, NEVER),
        (AUTH, NO_AUTH | {"max_age": 20}),
        (NEVER | GROUP | {"unless": ["prior_authorization"]}, NEVER),
        (YEAR, NEVER | {"unlinked": {"diagnosis": ["a rare condition"]}}),
    ],
)
def test_a_pair_that_policies_mean(first, second):
    assert problems(first, second) == []


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"service": ["empty-group"]}, ["never_applies a"]),
        ({"excluded_service": ["cleanings"]}, ["never_applies a"]),
        ({"diagnosis": ["icd9cm:250.01"], "no_diagnosis": ["diabetes"]}, ["never_applies a"]),
        ({"service": ["D5110"], "body_part": ["lower-arch"]}, ["never_applies a"]),
        ({"service": ["D5110", "D5120"]}, ["lacks_per a"]),
        ({"service": ["D5110", "D5120"], "per": ["arch"]}, []),
        ({"service": ["D1351"], "body_part": ["molars"]}, ["lacks_per a"]),
        ({"service": ["D2740"]}, ["lacks_per a"]),
        ({"service": ["D2740"], "body_part": ["3"]}, []),
        ({"service": ["X1"]}, ["deprecated a"]),
    ],
)
def test_one_rule(fields, expected):
    assert problems(fields) == expected


def test_the_command_quotes_both_passages(graph, cli):
    rules = [
        cap("a", evidence={"text": "Two cleanings."}),
        cap("b", evidence={"text": "None."}, **NEVER),
    ]
    graph.rules.add("p", rules)
    shown = cli("rules", "lint", "--policy", "p").stdout
    assert all(
        words in shown for words in ("Contradiction: for D1110", "> Two cleanings.", "> None.")
    )


def test_a_linter_that_follows_edits_finds_what_a_new_one_finds():
    rng, linter, rules, kinds = random.Random(0), Linter(TERMS), {}, set()
    for _ in range(300):
        name = rng.choice("abcdefgh")
        services = {"service": [rng.choice(["D1110", "D1120", "cleanings", "D0120"])]}
        rules[name] = cap_rule(name, **services, **rng.choice([YEAR, NEVER, AUTH, NO_AUTH, {}]))
        rules.pop(rng.choice("abcdefghxyz"), None)
        current = [rules[name] for name in sorted(rules)]
        found = linter.problems(current)
        assert found == lint(current, TERMS)
        kinds |= {problem.kind for problem in found}
    assert kinds >= {"contradiction", "duplicate", "redundant"}
