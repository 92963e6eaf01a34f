"""Seeded random rules and claim lines over a small world, so that they often meet."""

from datetime import date, timedelta
from decimal import Decimal

from benefitgraph.kg.rule import Rule
from benefitgraph.kg.terminology import Terminology
from benefitgraph.ontology.term import Term

TERMS = Terminology(
    [
        Term("service", "care", "care"),
        Term("service", "visits", "visits", parents=("care",), ranges=("A100-A199",)),
        Term("service", "A101", "short visit", parents=("visits",)),
        Term("service", "B200", "filling", parents=("care",)),
        Term("service", "B201", "upper denture", parents=("care",), body_part="upper-arch"),
        Term("body_part", "back", "back teeth"),
        *(Term("body_part", tooth, tooth, parents=("back",)) for tooth in ("3", "14", "30")),
        Term("place", "hospital", "hospital"),
        *(Term("place", code, code, parents=("hospital",)) for code in ("21", "22")),
        Term("risk_category", "high", "high risk"),
        Term("risk_category", "very-high", "very high risk", parents=("high",)),
        Term("diagnosis", "diabetes", "diabetes", ranges=("icd9cm:250", "icd10cm:E11")),
    ]
)
CODES = ["A101", "A150", "B200", "B201"]
REQUIREMENTS = ["prior_authorization", "prior_authorization", "medical_necessity", "prescription"]
SERVICES = [*CODES, "care", "visits"]
SCOPES = {
    "body_part": ["3", "A", "back", "UR", "upper-arch", "left"],
    "place": ["11", "21", "hospital"],
    "modifier": ["59", "LT"],
    "risk_category": ["high", "very-high"],
    "program": ["waiver"],
    "diagnosis": ["diabetes", "icd9cm:250.0", "icd9cm:401", "icd10cm:I48.91"],
    "no_diagnosis": ["diabetes", "icd9cm:401", "icd9cm:786"],
    "prior_service": SERVICES,
    "no_prior_service": SERVICES,
}
PER = [
    "tooth",
    "tooth",
    "surface",
    "quadrant",
    "arch",
    "side",
    "provider",
    "rendering_provider",
    "code",
]
PERIODS = [
    "day",
    "week",
    "month",
    "year",
    "calendar_month",
    "calendar_year",
    "plan_year",
    "lifetime",
]
# What a cell can hold when it is known.
CELLS = {
    "birth_date": [date(2004, 2, 29), date(2006, 7, 1), date(2019, 1, 31), date(1970, 5, 5)],
    "tooth": ["3", "3", "4", "14", "30", "A", "3|14", "3|4"],
    "surface": ["O", "MO"],
    "place": ["11", "21", "22"],
    "provider_id": ["p1", "p2"],
    "rendering_provider_id": ["q1", "q2"],
    "prior_auth": [True, False, False],
    "modifiers": ["", "", "59", "LT", "59|RT"],
    "programs": ["", "waiver"],
    "risk_categories": ["", "high", "very-high"],
    "diagnoses": [
        *(["icd9cm:272.4"] * 4),
        *(
            "icd9cm:250.01|icd9cm:401.9",
            "icd9cm:250",
            "icd9cm:401.9",
            "icd10cm:E11.9",
            "icd10cm:I10",
            "icd10cm:R06.02",
            "icd10cm:R05.1",
            "icd9cm:427.31|icd9cm:786.05",
        ),
    ],
    "amount_cents": [0, 1, 3333, 5000, 9999],
}


def _some(rng, values):
    return tuple(sorted(set(rng.choices(values, k=rng.choice([1, 1, 2])))))


def random_rules(rng):
    ids = [f"r{number}" for number in range(rng.randint(1, 6))]
    richness = rng.choice([0.3, 1, 1.6])
    shared = {"period_unit": rng.choice(PERIODS), "service": _some(rng, SERVICES)}
    return [_random_rule(rng, rule_id, ids, shared, richness) for rule_id in ids]


def _random_rule(rng, rule_id, ids, shared, richness):
    stated = {}

    def maybe(chance, name, value):
        if rng.random() < chance:
            stated[name] = value

    kind = rng.choice(["service_limitation"] * 6 + ["mutual_exclusion"] * 2 + ["non_coverage"])
    if kind == "mutual_exclusion":
        stated["payable_service"] = _some(rng, SERVICES)
        stated["not_payable_service"] = _some(rng, SERVICES)
        maybe(0.6, "direction", rng.choice(["earlier", "same_or_earlier", "either"]))
    else:
        stated["service"] = rng.choice([shared["service"], _some(rng, SERVICES)])
    if kind == "service_limitation":
        maybe(0.6, "max_units", rng.choice([0, 1, 1, 2, 3, Decimal("2.5")]))
        maybe(0.25, "max_amount", rng.choice([50, 100, Decimal("133.33")]))
        maybe(0.2, "requires", _some(rng, REQUIREMENTS))
        if "requires" in stated:
            maybe(0.5, "min_units", rng.choice([1, 2]))
        else:
            maybe(0.15, "does_not_require", _some(rng, REQUIREMENTS))
        maybe(0.1, "covered_only", True)
        if rng.random() < 0.08:
            stated |= {"counted_item": "strips", "items_per_unit": Decimal("0.5")}
        elif rng.random() < 0.2:
            stated["counted_item"] = "visits"
    maybe(0.75, "period_unit", rng.choice([shared["period_unit"], rng.choice(PERIODS)]))
    if "period_unit" in stated:
        maybe(0.4, "period_amount", rng.choice([2, 3, 6]))
        maybe(0.3, "period_start", rng.choice(["07-01", "03-15"]))
    maybe(0.4, "per", _some(rng, PER if kind == "mutual_exclusion" else [*PER, "line"]))
    maybe(0.2, "min_age", rng.choice([0, 5, 18]))
    maybe(0.2, "max_age", rng.choice([18, 20, 64]))
    for name, values in SCOPES.items():
        maybe(0.08 * richness, name, _some(rng, values))
    maybe(0.1, "excluded_service", _some(rng, CODES))
    maybe(0.12 * richness, "unless", _some(rng, REQUIREMENTS))
    maybe(0.08 * richness, "unless_modifier", ("59",))
    maybe(0.1, "effective_from", date(2024, 6, 1))
    maybe(0.1, "effective_to", date(2025, 1, 31))
    if others := [other for other in ids if other != rule_id]:
        maybe(0.12, "overrides", _some(rng, others))
    return Rule(rule_id, kind, stated, status="accepted")


def random_lines(rng, *, members=3, unknown=0.15):
    absent = {name for name in CELLS if rng.random() < unknown / 2}
    lines = []
    for member in range(members):
        born = rng.choice(CELLS["birth_date"])
        first = rng.choice([date(2024, 1, 31), date(2024, 2, 27), date(2024, 6, 29)])
        gaps = rng.choice([[0, 0, 1, 2, 7], [0, 1, 29, 30, 31], [0, 30, 91, 182, 365]])
        day = first
        for claim in rng.sample(range(20), rng.randint(1, 6)):
            day += timedelta(rng.choice(gaps))
            is_history = rng.random() < 0.1
            for number in range(1, rng.choice([2, 2, 3, 4])):
                line = {name: rng.choice(values) for name, values in CELLS.items()}
                line |= {
                    "member_id": f"m{member}",
                    "claim_id": f"c{member}-{claim}",
                    "line": number,
                    "service_date": day + timedelta(rng.choice([0, 0, 0, 3])),
                    "code": rng.choice(CODES),
                    "units": rng.choice([1.0, 1.0, 1.0, 1.0, 2.0, 3.0, 0.5, 0.0]),
                    "birth_date": born,
                    "billed_cents": rng.choice([None, 10_000]),
                    "member_diagnoses": rng.choice([None] * 9 + ["icd9cm:250.01"]),
                    "is_history": is_history,
                }
                line |= {name: None for name in CELLS if rng.random() < unknown}
                if line["tooth"] is None and unknown:
                    line["quadrant"] = rng.choice([None, None, "UR", "LL"])
                    line["arch"] = rng.choice([None, None, "upper", "lower"])
                lines.append({name: line[name] for name in line if name not in absent})
    rng.shuffle(lines)
    return lines
