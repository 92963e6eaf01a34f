"""The engine beside the plain reference, and both beside what unknown cells could hold."""

import random
from datetime import timedelta
from unittest.mock import patch

import pytest
from benefitgraph.reasoning.claims import batch
from benefitgraph.reasoning.claims.batch import findings_alone
from benefitgraph.reasoning.claims.kernel.scan import scan_members
from checking import frame, plan_of
from claims_reference import Reference
from random_claims import CELLS, TERMS, random_lines, random_rules

# For each round, the limits that a line refused in it does not use up.
LATER_LIMITS = {1: {"min_units", "max_units", "max_amount"}, 2: {"max_amount"}, 3: set()}


def interpreted(plan, lines):
    with patch.object(batch, "scanner", lambda steps: scan_members):
        return batch.check_batch(plan, lines).findings


def keyed(findings):
    rows = findings.select("claim_id", "line", "rule_id", "outcome", "amount_at_risk").rows()
    found = {row[:3]: (row[3], None if row[4] is None else int(row[4] * 100)) for row in rows}
    assert len(found) == len(rows), "one row per line and rule"
    return found


def random_case(seed, **shape):
    rng = random.Random(seed)
    options = {
        "plan_year_start": rng.choice([None, "10-01"]),
        "history_complete": rng.random() < 0.5,
    }
    shape.setdefault("unknown", rng.choice([0, 0.1, 0.3]))
    return rng, random_rules(rng), random_lines(rng, **shape), options


@pytest.mark.parametrize(
    ("check", "seeds"),
    [
        pytest.param(interpreted, range(60), id="as Python"),
        pytest.param(findings_alone, [*range(60, 300), 1888], id="compiled"),
    ],
)
def test_findings_and_amounts_equal_the_reference(check, seeds):
    seen = set()
    for seed in seeds:
        _, rules, lines, options = random_case(seed)
        found = check(plan_of(rules, **options), frame(lines))
        assert keyed(found) == Reference(rules, TERMS, **options).check(lines), f"seed {seed}"
        seen.update(found["reason_code"])
    assert seen >= {6, 35, 96, 97, 119, 197}


def test_a_large_batch_gives_what_its_members_give_one_by_one():
    for seed in range(4):
        _, rules, lines, options = random_case(seed, members=130)
        found = findings_alone(plan_of(rules, **options), frame(lines))
        assert keyed(found) == Reference(rules, TERMS, **options).check(lines), f"seed {seed}"


def test_the_order_of_a_file_never_matters():
    for seed in range(15):
        rng, rules, lines, options = random_case(seed)
        for line in lines:  # so that some lines have the same claim id and number
            line["line"] = 1
        plan = plan_of(rules, **options)
        shuffled = rng.sample(lines, len(lines))
        assert findings_alone(plan, frame(lines)).equals(findings_alone(plan, frame(shuffled)))


def changes_later_rounds(rules, before, after):
    """A line under review stays in the later rounds, and so uses up limits that it might not."""
    rounds = {n for line, n in after.refused_in.items() if before.refused_in.get(line, 4) > n}
    stated = {name for rule in rules for name in rule.conditions}
    return any(LATER_LIMITS[n] & stated for n in rounds)


def test_a_blank_cell_neither_accuses_nor_hides(seeds=range(200)):
    """A violation holds whatever the cell held, and a line that may be one has a finding."""
    tried = 0
    for seed in seeds:
        rng, rules, lines, options = random_case(seed, members=1, unknown=0)
        *others, line = lines
        column = rng.choice(["tooth", *CELLS])
        blanked = [*others, line | {column: None}]
        unsure = keyed(findings_alone(plan_of(rules, **options), frame(blanked)))
        proven = {key[:2] for key, (outcome, _) in unsure.items() if outcome == "violation"}
        before = Reference(rules, TERMS, **options)
        before.check(blanked)
        for value in dict.fromkeys(CELLS[column]):
            if column == "tooth" and not set(value.split("|")) <= before.possible_teeth(
                blanked[-1]
            ):
                continue  # the line's code or modifier rules that tooth out
            after = Reference(rules, TERMS, **options)
            sure = after.check([*others, line | {column: value}])
            if not changes_later_rounds(rules, before, after):
                accused = {key[:2] for key, (outcome, _) in sure.items() if outcome == "violation"}
                assert proven <= accused <= {key[:2] for key in unsure}, (seed, column, value)
                tried += bool(proven)
    assert tried > len(seeds)


def on_one_day(rng, lines, *, keep_order):
    """The lines, each on some day of its span. Counts are kept in the order of the first days."""
    lines = sorted(
        lines, key=lambda x: (x["service_date"], not x["is_history"], x["claim_id"], x["line"])
    )
    placed = []
    for number, line in enumerate(lines):
        first, last = line["service_date"], line["service_end"]
        if keep_order:
            first = max([first, *(each["service_date"] for each in placed)])
            last = min(each["service_end"] for each in lines[number:])
        day = rng.choice([first, last, first + timedelta(rng.randint(0, (last - first).days))])
        placed.append(line | {"placed": line["service_date"], "service_date": day})
    return placed


def test_a_span_of_days_neither_accuses_nor_hides(seeds=range(150)):
    """A violation holds on whichever days the services were, and a possible one has a finding."""
    tried = 0
    for seed in seeds:
        rng, rules, lines, options = random_case(seed, members=1, unknown=0)
        rules = rules[: rng.choice([1, 2, 6])]
        for line in lines:
            line["service_end"] = line["service_date"] + timedelta(rng.choice([0, 0, 2, 40, 200]))
        unsure = keyed(findings_alone(plan_of(rules, **options), frame(lines)))
        proven = {key[:2] for key, (outcome, _) in unsure.items() if outcome == "violation"}
        doubted = {key[:2] for key, (outcome, _) in unsure.items() if outcome == "review"}
        stated = {name for rule in rules for name in rule.conditions}
        counts = stated & LATER_LIMITS[1]
        for _ in range(6):
            world = Reference(rules, TERMS, **options)
            sure = world.check(on_one_day(rng, lines, keep_order=bool(counts)))
            accused = {key[:2] for key, (outcome, _) in sure.items() if outcome == "violation"}
            # A line under review stays in the later rounds, which a violation would have left.
            early = {line for line, n in world.refused_in.items() if LATER_LIMITS[n] & stated}
            if early <= proven - doubted:
                assert proven <= accused <= {key[:2] for key in unsure}, seed
                tried += bool(proven)
    assert tried > len(seeds)
