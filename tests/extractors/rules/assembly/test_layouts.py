"""Limits as insurers' summaries and schedules lay them out."""

from random import Random

import pytest
from benefitgraph.extractors.rules.asides import text_to_read
from marked_predictions import rules_from
from rule_reading import extract, passage, rules_of

LIMITS = "H: Dental\nC: Service | Limit\n"
NETWORKS = "C: Service | In-network | Out-of-network\n"
SCHEDULE = "C: Code | Description | Enrollee pays\n"


@pytest.mark.parametrize(
    ("source", "rules"),
    [
        (
            f"{LIMITS}X-rays: bitewing | 1 per year",
            ["max_units=1; period=1 year; service=bitewings"],
        ),
        (
            f"{LIMITS}Fluoride | 1 per year; under age 14",
            ["covered_only=True; max_age=13; max_units=1; period=1 year; service=fluoride"],
        ),
        (
            f"H: Benefits for children\n{LIMITS}Fluoride | 1 per year; under age 14",
            ["max_age=13; max_units=1; period=1 year; service=fluoride"],
        ),
        (
            f"{LIMITS}Crowns and onlays | 1 per tooth per 5 years",
            [f"max_units=1; per=tooth; period=5 year; service={s}" for s in ("crowns", "onlays")],
        ),
        (
            f"{LIMITS}Periodontal maintenance | 4 per year, combined with cleanings",
            ["max_units=4; period=1 year; service=D4910,cleanings"],
        ),
        (f"{NETWORKS}Veneers | Not covered | Not covered", ["non_coverage; service=veneers"]),
        (f"{NETWORKS}Veneers | 50% | Not covered", []),
        (
            f"{SCHEDULE}D4341 | Root planing, four or more teeth - 1 per quadrant per year | $50",
            ["max_units=1; per=quadrant; period=1 year; service=D4341"],
        ),
        (f"{SCHEDULE}D4342 | Root planing - one to three teeth per quadrant | $50", []),
        (
            "D0272 Bitewings, two images; D0274 Bitewings, four images Limited to one set per year",
            ["max_units=1; period=1 year; service=D0272,D0274"],
        ),
        (
            "H: Class II: Basic\nC: Service | Limit\nDental implants | Age 18 and older",
            ["min_age=18; service=implants"],
        ),
        (
            "We do not pay for the following: veneers; bleaching; and dental implants.",
            [f"non_coverage; service={s}" for s in ("veneers", "bleaching", "implants")],
        ),
        (
            "Periodontal maintenance, which includes scaling, is payable twice a year.",
            ["max_units=2; period=1 year; service=D4910"],
        ),
        (
            "Prophylaxis, but not more than twice in a calendar year.",
            ["max_units=2; period=1 calendar_year; service=cleanings"],
        ),
        (
            "Four cleanings a year are covered for members who are pregnant or have diabetes.",
            ["diagnosis=diabetes,pregnancy; max_units=4; period=1 year; service=cleanings"],
        ),
        ("H: Dental\nNoncovered services. No payment shall be made for:", []),
    ],
)
def test_what_the_patterns_read(source, rules):
    assert rules_of(source) == rules


def test_a_listed_age_confines_nothing_where_another_row_is_for_other_ages():
    rows = ("Fluoride | 2 per year; under age 14", "Fluoride | 1 per year; age 14 and older")
    found = extract(*(LIMITS + row for row in rows)).rules
    assert [(rule.get("max_units"), rule.get("covered_only")) for rule in found] == [
        (2, None),
        (1, None),
    ]


CAP = "[1]{a max_units=1} [per year]{a period=1 year}"
ONCE = "max_units=1; period=1 year"


@pytest.mark.parametrize(
    ("marked", "rules"),
    [
        (
            f"{SCHEDULE}[D3330]{{a service}} | Root canal - {CAP} | [$275]{{a max_amount=275}}",
            [f"{ONCE}; service=D3330"],
        ),
        (
            f"C: Service | Type | Limit\n[Sealants]{{a service}} | [1]{{a body_part}} | {CAP}",
            [f"{ONCE}; service=D1351"],
        ),
        (
            f"{LIMITS}[X-rays]{{a service}} (routine) | [Bitewings]{{a service}}: {CAP}",
            [f"{ONCE}; service=bitewings"],
        ),
        (
            "C: Benefit | In-network | Out-of-network | Frequency\n[Frames]{a service} | $0 | "
            "Up to [$70]{a max_amount=70} | [Every 12 months]{a period=12 month}",
            [],
        ),
        (
            "H: Summary of [Plan 300]{a program}\n[Veneers]{a service} are "
            "[not covered]{a type=non_coverage}.",
            ["non_coverage; service=veneers"],
        ),
        (f"H: Limits\n[Corvane]{{a service}} allows {CAP}.", []),
    ],
)
def test_marks_that_the_layout_rules_out(marked, rules):
    assert rules_from(marked) == rules


def test_asides_move_no_character():
    random = Random(0)
    words = ["D0274 Bitewings, four images", "; ", " Limited to", ", which includes polishing,"]
    words += [" is payable", "Crowns", " [2]", "†", " .......", ", whether upper or lower,", ". "]
    changed = 0
    for _ in range(500):
        one = passage("".join(random.choices(words, k=8)))
        read = text_to_read(one)
        assert len(read) == len(one.full_text)
        changed += "(" in read
    assert changed > 20


@pytest.mark.parametrize(
    ("source", "rule"),
    [
        (
            "L: The Program covers the following services only for recipients under age 21:\n"
            "(2) Sealants;",
            "max_age=20; service=D1351",
        ),
        (
            "Cleanings are covered twice a year. Periodontal maintenance may replace a cleaning "
            "and counts toward the same limit.",
            "max_units=2; period=1 year; service=D4910,cleanings",
        ),
        (
            "Cleanings are payable twice a year, and D4910 is counted as a cleaning.",
            "max_units=2; period=1 year; service=D4910,cleanings",
        ),
        (
            "Porcelain and porcelain-fused-to-metal crowns are not covered.",
            "non_coverage; service=D2740,porcelain-metal-crowns",
        ),
        (
            "Crowns and onlays are covered, but not more than one such restoration per tooth in 60 "
            "months.",
            "max_units=1; per=tooth; period=60 month; service=crowns,onlays",
        ),
        (
            "C: Code | Teeth covered | Limit\nD4341 | Per quadrant (UR, UL, LL, LR) | One per 24 "
            "months per quadrant.",
            "max_units=1; per=quadrant; period=24 month; service=D4341",
        ),
    ],
)
def test_what_a_list_or_a_neighbour_adds_to_a_rule(source, rule):
    assert rules_of(source) == [rule]


@pytest.mark.parametrize(
    ("marked", "service"),
    [
        (f"[Bitewing X-rays]{{a service}} ({CAP})", "bitewings"),
        (f"[Periodontics]{{a service}}, [osseous surgery]{{a service}} {CAP}", "osseous-surgery"),
        (f"D2930 [Prefabricated stainless steel crown]{{a service}} - {CAP}", "D2930"),
        (f"[Orthodontics]{{a service}} (braces): {CAP}", "orthodontics"),
        (f"[D1110]{{a service}} Prophylaxis - [adult]{{a min_age=21}}. {CAP}", "D1110"),
        (
            f"[Space maintainers]{{a service}} for [prematurely lost primary teeth]{{a body_part}}"
            f" are paid {CAP}",
            "space-maintainers",
        ),
    ],
)
def test_a_terse_name_is_neither_widened_nor_narrowed(marked, service):
    assert rules_from(marked) == [f"max_units=1; period=1 year; service={service}"]


def test_teeth_that_are_listed_under_a_limit_confine_the_service():
    marked = "L: [Sealants]{a service} are limited to:\n(i) [Teeth numbered 3 and 14]{a body_part};"
    assert rules_from(marked) == ["body_part=14,3; service=D1351"]


def test_one_of_this_or_one_of_that_is_one_in_all():
    assert rules_from(
        "[One]{a max_units=1} [D0210]{a service} or [one]{b max_units=1} [D0330]{b service} is "
        "covered [in 36 months]{a period=36 month; b period=36 month}."
    ) == ["max_units=1; period=36 month; service=D0210,D0330"]


@pytest.mark.parametrize(
    ("lead_in", "rules"),
    [
        ("The dental plan pays nothing for:", ["non_coverage; service=crowns"]),
        ("The dental plan provides no benefits for:", ["non_coverage; service=crowns"]),
        (
            "Payment shall not be made for the following unless the provider obtained prior "
            "authorization:",
            ["non_coverage; service=crowns; unless=prior_authorization"],
        ),
        (
            "The following are covered only when medically necessary:",
            ["requires=medical_necessity; service=crowns"],
        ),
        ("Implants are covered if the following are documented as necessary:", []),
    ],
)
def test_a_lead_in_that_states_its_condition_lists_services(lead_in, rules):
    assert rules_of(f"H: Dental care\nL: {lead_in}\nCrowns") == rules


def test_teeth_by_number_are_no_clinical_criterion():
    assert rules_of("Sealants are reimbursable only when applied to teeth 2, 3 and 14.") == [
        "body_part=14,2,3; service=D1351"
    ]


def test_films_every_six_months_are_a_set():
    assert rules_from(
        "We cover [bitewing]{a service} [films]{a counted_item} "
        "[every six months]{a max_units=1; a period=6 month}."
    ) == ["max_units=1; period=6 month; service=bitewings"]


def test_abutments_beside_implants_are_theirs():
    (rule,) = rules_of("Dental implants, including abutments, are not covered.")
    assert "~" not in rule
