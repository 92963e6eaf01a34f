"""The terse wordings of benefit summaries, by the patterns or from a model's marks."""

from dataclasses import replace

import pytest
from marked_predictions import extract_marked, rules_from
from rule_reading import BY_PATTERNS, extract, extractor, in_brief, passage, rules_of

DENTAL = "H: Dental plan\n"
ROW = f"{DENTAL}C: Service | Limit\n"
NETWORKS = f"{DENTAL}C: Service | In network | Out of network\n"
BRACES = "max_amount=1200; period=1 lifetime; service=orthodontics"
CHECKUPS_AND_BRACES = ("dental-diagnostic", "dental-preventive", "orthodontics")
SEALANTS = f"{DENTAL}Sealants are payable once per tooth per lifetime on permanent molars."
ON_MOLARS = "body_part=permanent-molars; {}max_units=1; per=tooth; period=1 lifetime; service=D1351"


def read(*sources):
    passages = [replace(passage(s, f"p{n}"), end=len(s)) for n, s in enumerate(sources)]
    return sorted(map(in_brief, extractor().extract(passages, {}, BY_PATTERNS).rules))


@pytest.mark.parametrize(
    ("source", "rules"),
    [
        (
            f"{ROW}X-rays (full mouth or panoramic) | 1 every 5 years",
            ["max_units=1; period=5 year; service=D0210,D0330"],
        ),
        (
            f"{DENTAL}Endodontics (root canals 1 per tooth per lifetime)",
            ["max_units=1; per=tooth; period=1 lifetime; service=root-canals"],
        ),
        (
            f"{DENTAL}Periodontics (surgery 1 per quadrant every 3 years)",
            ["max_units=1; per=quadrant; period=3 year; service=periodontal-surgery"],
        ),
        (
            f"{DENTAL}Exams and cleanings, each 2 per calendar year",
            ["max_units=2; per=code; period=1 calendar_year; service=cleanings,oral-exams"],
        ),
        (
            f"{DENTAL}C: Service | Frequency\nPanoramic x-rays | At 5-year intervals",
            ["max_units=1; period=5 year; service=D0330"],
        ),
        (
            f"{ROW}Exams and cleanings | Two of each in a calendar year",
            ["max_units=2; per=code; period=1 calendar_year; service=cleanings,oral-exams"],
        ),
        (
            f"{DENTAL}The plan provides no benefits for bleaching. Ask us for the whole list.",
            ["non_coverage; service=bleaching"],
        ),
        (
            f"{DENTAL}Payment shall not exceed $750 per calendar year. Extractions are not counted "
            "toward this limit.",
            [
                "excluded_service=extractions; max_amount=750; period=1 calendar_year; "
                "service=all-dental-services"
            ],
        ),
        (
            f"{DENTAL}L: The following are not paid unless authorized by the department before "
            "they are given:\n(a) Complete dentures.",
            ["non_coverage; service=complete-dentures; unless=prior_authorization"],
        ),
        (
            f"{ROW}Periodontal maintenance | Two per year in addition to routine prophylaxis",
            ["max_units=2; period=1 year; service=D4910"],
        ),
        (
            f"{DENTAL}Periodic or routine oral exams are covered twice per year.",
            ["max_units=2; period=1 year; service=D0120"],
        ),
        (f"{ROW}Class D Orthodontics | Not covered", ["non_coverage; service=orthodontics"]),
        (f"{DENTAL}Space maintainers (under age 14)", ["max_age=13; service=space-maintainers"]),
        (f"{DENTAL}Space maintainers (free under age 14)", []),
        (
            f"N: [1] Any combination of cleanings and periodontal maintenance.\n{DENTAL}"
            "Cleanings (two per calendar year) [1]",
            ["max_units=2; period=1 calendar_year; service=D4910,cleanings"],
        ),
        (
            f"{DENTAL}Sealants are limited to permanent molars, and to one per tooth per lifetime.",
            [ON_MOLARS.format("covered_only=True; ")],
        ),
        (
            f"{DENTAL}The first 15 minutes (D9222) are limited to one unit per day.",
            ["max_units=1; period=1 day; service=D9222"],
        ),
        (
            "H: Dental plan\nH: Exclusions\nWork done only for appearance, including bleaching.",
            ["non_coverage; service=bleaching"],
        ),
    ],
)
def test_a_terse_entry_is_read(source, rules):
    assert rules_of(source) == rules


@pytest.mark.parametrize(
    ("row", "rules"),
    [
        ("Lifetime Orthodontic Max | $1,200 | $1,000", [BRACES]),
        ("Ortho maximum (separate from the annual maximum) | $1,200 lifetime | N/A", [BRACES]),
        ("Lifetime orthodontic deductible maximum | $100 | $100", []),
        (
            "Maximum (network and non-network combined) | $900 per benefit period | $900",
            ["max_amount=900; period=1 plan_year; service=all-dental-services"],
        ),
        ("Implants | Not covered | ", ["non_coverage; service=implants"]),
        ("Implants | Not covered | 50%", []),
        ("Implants |  | Not covered", []),
    ],
)
def test_a_row_for_both_networks(row, rules):
    assert rules_of(NETWORKS + row) == rules


def test_a_service_that_one_of_two_plans_pays_for_is_not_refused():
    assert rules_of(f"{DENTAL}C: Service | Low | High\nImplants | Not covered | 50%") == []


@pytest.mark.parametrize(
    ("source", "rules"),
    [
        ("H: Orthodontics\nDependent children under age 19", ["max_age=18; service=orthodontics"]),
        ("H: Orthodontics\nDependent children to age 26", []),
        ("H: Orthodontics\nAdults and children under age 19", []),
        ("H: Orthodontics\nC: Item | Pays\nIndividual lifetime maximum | $1,200", [BRACES]),
        (
            "C: Item | Non-orthodontics | Orthodontics\n"
            "Maximum | $900 a year | $1,200 per lifetime",
            [
                "excluded_service=orthodontics; max_amount=900; period=1 plan_year; "
                "service=all-dental-services",
                BRACES,
            ],
        ),
    ],
)
def test_the_limits_on_orthodontics(source, rules):
    assert read(DENTAL + source) == rules


@pytest.mark.parametrize(
    "note",
    ["Individual lifetime maximum | $800", "Payments are made quarterly and do not reduce it"],
)
def test_what_is_paid_apart_from_the_yearly_maximum_is_orthodontics(note):
    (rule,) = extract(f"N: {note}\n{NETWORKS}Annual maximum | $900 | $900").rules
    assert rule.get("excluded_service") == ("orthodontics",)


@pytest.mark.parametrize(
    "source",
    [
        f"{ROW}• Crowns • Implants | Once per tooth in 7 years. Once per tooth per lifetime.",
        f"{DENTAL}Prosthodontics is covered once in 7 years.",
    ],
)
def test_a_limit_whose_own_service_is_unclear_is_withheld(source):
    found = extract(source)
    assert found.rules == []
    assert found.possibly_missed


def test_a_requirement_after_a_terse_refusal_is_for_every_age():
    assert read(f"{ROW}Implants | Not a benefit under age 16. Prior authorization required.") == [
        "non_coverage; max_age=15; service=implants",
        "requires=prior_authorization; service=implants",
    ]


@pytest.mark.parametrize(
    "entry",
    [
        "Annual maximum | $900 Excludes Class I & Orthodontics",
        "Annual maximum, applies to Class II & III | $900",
        "Annual maximum | $900 | Class II & III",
    ],
)
def test_a_maximum_leaves_out_the_classes_that_it_is_not_for(entry):
    (rule,) = extract(ROW + entry).rules
    assert rule.get("excluded_service") == CHECKUPS_AND_BRACES


@pytest.mark.parametrize(
    ("members", "ages"), [("an adult", [21]), ("an adult or a child", [None]), ("children", [])]
)
def test_a_maximum_for_adults_is_not_on_children(members, ages):
    source = f"{DENTAL}The plan pays a maximum of $900 per calendar year for {members}."
    found = [rule for rule in extract(source).rules if not rule.get("max_age")]
    assert [rule.get("min_age") for rule in found] == ages


@pytest.mark.parametrize(
    "source",
    [
        f"N: [1] Dependent children are covered to age 26.\n{NETWORKS}Exams [1] | 100% | 80%",
        "H: Dental plan\nH: Exclusions\n8. Periodontal services:",
        f"{NETWORKS}Preventive services | Not covered | Not covered",
    ],
)
def test_words_beside_a_service_that_do_not_limit_it(source):
    assert rules_of(source) == []


def test_a_number_in_an_employers_name_is_no_diagnosis():
    source = "H: Dental benefits for Pipe Trades Local 618\nCleanings are covered twice a year."
    assert rules_of(source) == ["max_units=2; period=1 year; service=cleanings"]


@pytest.mark.parametrize(
    "above", [f"{ROW}Oral evaluations | ", f"{DENTAL}L: 3. Oral evaluations:\n"]
)
def test_an_entry_takes_its_noun_from_its_row_or_lead_in(above):
    entry = (
        "[Comprehensive and periodic]{a service} - [two]{a max_units=2} [a year]{a period=1 year}"
    )
    assert rules_from(above + entry) == ["max_units=2; period=1 year; service=D0120,D0150"]


def test_a_rows_code_is_not_refused_beside_its_own_name():
    marked = (
        "C: Code | Service | Limit\n[D5410]{a payable_service} | [Denture adjustment]"
        "{a not_payable_service} | [Not covered]{a type=mutual_exclusion} "
        "[within six months]{a period=6 month} of placement"
    )
    assert rules_from(marked) == []


def test_a_higher_cap_is_for_all_with_the_condition_that_it_names():
    marked = (
        "[Cleanings]{ab service} are paid [twice]{a max_units=2} [a year]{ab period=1 year}, or "
        "[three]{b max_units=3} times for members [under care during pregnancy]{b risk_category}."
    )
    assert "diagnosis=pregnancy; max_units=3; period=1 year; service=cleanings" in rules_from(
        marked
    )


def test_a_row_may_answer_that_check_ups_do_not_count_toward_the_maximum():
    source = f"N: D&P counts toward maximum? | No\n{ROW}Annual maximum | $900"
    (rule,) = extract(source).rules
    assert rule.get("excluded_service") == CHECKUPS_AND_BRACES[:2]


def test_a_refused_service_may_stand_beside_the_members_whole_share():
    columns = "C: Class | In network | In network | Non-network | Non-network\n"
    row = "Orthodontia | Not covered | 100% | Not covered | 100%"
    assert set(rules_of(DENTAL + columns + row)) == {"non_coverage; service=orthodontics"}


def test_what_is_related_to_a_refused_service_is_not_refused_by_itself():
    marked = (
        f"{DENTAL}We [do not cover]{{a type=non_coverage}} [implants]{{a service}} and any related "
        "[surgery]{a service} or [restoration]{a service}."
    )
    assert "fillings" not in "".join(rules_from(marked))


def test_the_ages_of_one_column_are_not_those_of_a_cap_in_another():
    marked = (
        "C: Code | Covered [21 and older]{a min_age=21} | Limit\n"
        "[D3330]{a service} | No | [Once]{a max_units=1} [per lifetime]{a period=1 lifetime}"
    )
    assert rules_from(marked) == ["max_units=1; per=tooth; period=1 lifetime; service=D3330"]


def test_a_count_is_not_on_the_names_that_follow_its_period():
    marked = (
        f"{DENTAL}Covered: [two]{{a max_units=2}} cleanings [per year]{{a period=1 year}}, "
        "[x-rays]{a service} and [fluoride]{a service}"
    )
    assert rules_from(marked) == []


def test_a_maximum_in_the_column_for_adults_is_not_on_children():
    rules = rules_of(f"{DENTAL}C: Item | Adults | Children\nAnnual maximum | $900 | No maximum")
    assert [rule for rule in rules if "min_age" not in rule] == []


def test_the_days_beside_a_maximum_set_the_policys_year():
    found = extract(f"{ROW}Policy Year Maximum (July 1 through June 30) | $900")
    assert found.plan_year_start == "07-01"
    assert [rule.get("max_amount") for rule in found.rules] == [900]


def test_a_maximum_under_a_title_that_also_names_deductibles():
    source = f"{DENTAL}H: Maximums & Deductibles\nC: Item | Amount\nCalendar year maximum | $900"
    assert rules_of(source) == [
        "max_amount=900; period=1 calendar_year; service=all-dental-services"
    ]


def test_comprehensive_services_are_all_but_check_ups_and_braces():
    source = f"{DENTAL}We pay up to $900 each calendar year for comprehensive dental services."
    (rule,) = extract(source).rules
    assert rule.get("service") == ("all-dental-services",)
    assert rule.get("excluded_service") == CHECKUPS_AND_BRACES


@pytest.mark.parametrize(
    "sentence",
    [
        "No benefit is paid for expenses incurred: for bleaching; for veneers; or for implants.",
        "We do not pay for: bleaching, veneers, implants, or any care that another plan pays for.",
        "No coverage is provided for services that are cosmetic, such as bleaching; veneers; or "
        "implants.",
    ],
)
def test_each_of_a_run_of_exclusions_is_read(sentence):
    refused = {name for rule in extract(DENTAL + sentence).rules for name in rule.values("service")}
    assert refused == {"bleaching", "veneers", "implants"}


@pytest.mark.parametrize(
    "marked",
    [
        "H: [Dental services]{a service}\n"
        "(e) [Prior authorization]{a requires=prior_authorization}.",
        "H: [Dental]{a service} plan\n[Lifetime]{a period=1 lifetime} maximum: "
        "[$1,500]{a max_amount=1500}",
        "H: Dental plan\nH: [Preventive services]{a service}\n"
        "[Once]{a max_units=1} [every 6 months]{a period=6 month}",
        "H: Dental plan\n"
        "[Preventive services]{a payable_service} [include]{a type=mutual_exclusion} "
        "[cleanings]{a not_payable_service} and [fluoride]{a not_payable_service}.",
    ],
)
def test_a_rule_that_would_accuse_a_whole_class_is_withheld(marked):
    found = extract_marked(marked)
    assert found.rules == []
    assert found.possibly_missed


def test_the_plans_maximum_in_a_title_is_none_on_each_service():
    marked = (
        "H: [$1,500]{a max_amount=1500} [calendar-year]{a period=1 calendar_year} benefit maximum\n"
        "[Extractions]{a service}"
    )
    assert rules_from(marked) == []


def test_a_clause_on_missing_teeth_refuses_no_bridge_outright():
    marked = (
        "H: Dental plan\nThe [initial placement of bridges]{a service}, [partials]{a service}, and "
        "[dentures to replace teeth lost earlier]{a service} [is not covered]{a type=non_coverage}."
    )
    assert not any(rule.get("service") for rule in extract_marked(marked).rules)


def test_words_before_an_unless_still_narrow_a_refusal():
    source = "We do not pay for a crown that replaces one lost earlier unless medically necessary."
    assert not any(rule.get("service") for rule in extract(DENTAL + source).rules)


@pytest.mark.parametrize(
    ("name", "rules"),
    [("Crowns", ["max_units=1; per=tooth; period=5 year; service=crowns"]), ("Relines", [])],
)
def test_not_within_years_of_the_previous_placement(name, rules):
    marked = (
        f"H: Dental plan\n[{name}]{{a not_payable_service}} - [not]{{a type=mutual_exclusion}} "
        "[within 5 years of]{a period=5 year} previous placement"
    )
    assert rules_from(marked) == rules


def test_the_ages_of_a_requirement_are_not_those_of_the_cap_before_it():
    marked = (
        "[Crowns]{a service} are paid [twice]{a max_units=2} [a year]{a period=1 year}. [Prior "
        "approval is required]{a requires=prior_authorization} [from age 21]{a min_age=21}."
    )
    assert rules_from(marked) == [
        "max_units=2; period=1 year; service=crowns",
        "min_age=21; requires=prior_authorization; service=crowns",
    ]


def test_the_films_of_a_set_are_no_second_cap():
    marked = (
        "We pay for up to [four]{a max_units=4} [bitewings]{ab service} [twice]{b max_units=2} "
        "[a year]{ab period=1 year}."
    )
    assert rules_from(marked) == ["max_units=2; period=1 year; service=bitewings"]


def test_more_with_approval_lifts_the_cap_up_to_the_total():
    marked = (
        "[Cleanings]{ab service} are paid [twice]{a max_units=2} [a year]{a period=1 year}. "
        "[Two]{b max_units=2} more are allowed [with authorization]{b unless=prior_authorization}"
        " [a year]{b period=1 year}."
    )
    assert rules_from(marked) == [
        "max_units=2; period=1 year; service=cleanings; unless=prior_authorization",
        "max_units=4; period=1 year; service=cleanings",
    ]


@pytest.mark.parametrize(
    ("usual", "total"), [("twice per calendar year", 3), ("once in 4 months", 4)]
)
def test_an_extra_allowance_adds_to_the_cap_of_another_passage(usual, total):
    found = read(
        f"{DENTAL}Cleanings are covered {usual}.",
        f"{DENTAL}For members with diabetes, we cover one additional cleaning per calendar year.",
    )
    special = f"diagnosis=diabetes; max_units={total}; period=1 calendar_year; service=cleanings"
    assert special in found


@pytest.mark.parametrize(
    ("other", "confined"),
    [
        ("Crowns are covered.", "covered_only=True; "),
        ("Sealants on other teeth are considered on request.", ""),
        ("Sealants are also paid after a cavity.", ""),
    ],
)
def test_the_teeth_for_sealants_are_the_only_ones_unless_the_policy_says_more(other, confined):
    assert ON_MOLARS.format(confined) in read(SEALANTS, DENTAL + other)


def test_an_age_limit_in_a_cap_holds_beside_a_limit_on_teeth():
    assert read(
        f"{DENTAL}Sealants are covered on permanent molars only.",
        f"{ROW}Sealants | 1 per tooth every 3 years; under age 16",
    ) == [
        "body_part=permanent-molars; service=D1351",
        "max_age=15; max_units=1; per=tooth; period=3 year; service=D1351",
        "non_coverage; min_age=16; service=D1351",
    ]


def test_a_policy_may_say_that_its_yearly_limits_run_from_january():
    assert read(
        f"{DENTAL}Cleanings (3 per year)",
        f"{DENTAL}Limits shown per year run from January 1 through December 31.",
    ) == ["max_units=3; period=1 calendar_year; service=cleanings"]


@pytest.mark.parametrize(("more", "program"), [("", ""), (" See also our HMO.", "program=~PPO; ")])
def test_the_only_kind_of_plan_picks_no_members(more, program):
    marked = (
        "H: Dental\nH: Benefits for [PPO]{a program}\n[Cleanings]{a service} are paid "
        f"[twice]{{a max_units=2}} [a year]{{a period=1 year}}.{more}"
    )
    assert rules_from(marked) == [f"max_units=2; period=1 year; {program}service=cleanings"]
