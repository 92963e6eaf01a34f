"""No rule may accuse more than its text does."""

import pytest
from marked_predictions import rules_from
from rule_reading import extract, rules_of


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("Crowns are not covered when the member has moved abroad.", "when the member has moved"),
        ("L: Root canals are not covered if:\nthe member missed two visits.", None),
        ("Root canals are not covered if:", "if"),
        ("L: We do not cover:\nB. The following dentures:", None),
        ("Sealants are not covered, except as provided in section 4.", "except as provided"),
        ("Physical therapy is limited to 10 visits per injury.", "per injury"),
        ("Cleanings are limited to two per year per family.", "per family"),
        ("Prior authorization may be required for dental implants.", "may be required"),
        ("Certain crowns require prior authorization.", "Certain"),
        ("Veneers are not covered. However, the director may approve them.", "exception"),
        ("Pulp capping is not separately payable.", "does not name the service"),
        ("A reline is not payable after a complete denture.", "for how long"),
        ("L: The plan does not cover:\nL: Replacement of:\n(a) dentures", "Replacement of"),
        ("Pregnant members may have one additional cleaning per year.", "adds to an allowance"),
        ("More than two cleanings per year may be paid for members with diabetes.", "no maximum"),
    ],
)
def test_what_cannot_be_expressed_is_withheld_with_its_reason(text, reason):
    found = extract(text)
    assert found.rules == []
    assert reason is None or reason in found.possibly_missed["p0"]


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        (
            "L: The dental plan does not cover:\nSedation as a separate charge;",
            "non_coverage; service=~Sedation as a separate charge",
        ),
        (
            "Crowns ordered by a dentist who is not enrolled are not covered.",
            "non_coverage; service=~Crowns ordered by a dentist who is not enrolled",
        ),
        (
            "Crowns placed for appearance are not covered.",
            "non_coverage; service=~Crowns placed for appearance",
        ),
        (
            "Bitewings are payable once a year for members not at high risk.",
            "max_units=1; period=1 year; risk_category=~not at high risk; service=bitewings",
        ),
        (
            "Fillings due to acid erosion are not covered.",
            "non_coverage; diagnosis=~acid erosion; service=fillings",
        ),
        (
            "For members who wear braces, cleanings are limited to four per year.",
            "max_units=4; period=1 year; risk_category=~members who wear braces; service=cleanings",
        ),
    ],
)
def test_a_qualifier_with_no_term_stays_in_the_rule_unlinked(text, rule):
    assert rules_of(text) == [rule]


def test_coverage_for_some_is_no_limit_where_others_are_covered_too():
    children = "Sealants are covered for members under 16."
    adults = "L: For members age 21 and older, the plan covers:\nSealants"
    assert len(extract(children).rules) == 1
    assert extract(children, adults).rules == []
    assert "not only for them" in extract(children, adults).possibly_missed["p0"]


def test_only_is_kept_when_a_scope_and_a_cap_become_one_rule():
    text = "Sealants are covered only for members under 16. They are payable once per tooth."
    assert rules_of(text) == [
        "covered_only=True; max_age=15; max_units=1; per=tooth; service=D1351"
    ]


def test_a_pronoun_does_not_reach_past_another_subject():
    text = "Crowns are a benefit. Travel to the clinic is up to you. It is not covered."
    assert extract(text).rules == []


def test_contradictory_ages_are_left_for_the_gate():
    assert rules_of("Sealants are covered only for ages 21 to 18.") == [
        "max_age=18; min_age=21; service=D1351"
    ]


def test_alternative_groups_of_members_give_a_rule_each():
    text = "Fluoride is covered only for members under 19 or for members with xerostomia."
    assert rules_of(text) == [
        "max_age=18; service=fluoride",
        "diagnosis=dry-mouth; service=fluoride",
    ]


def test_restrictions_in_two_sentences_must_both_hold():
    text = "Sealants are payable only on molars. Sealants are limited to members under 16."
    assert rules_of(text) == ["body_part=molars; max_age=15; service=D1351"]


def test_a_service_that_is_payable_on_terms_is_not_also_refused_outright():
    found = extract("Onlays require a narrative and may not be payable.")
    assert [rule.type for rule in found.rules] == ["service_limitation"]


@pytest.mark.parametrize(
    ("text", "rules"),
    [
        ("Composite resin (white) restorations are Covered Services on posterior teeth.", []),
        ("For an adult, root canal therapy is covered on anterior teeth only.", []),
        ("L: Preauthorization is required for:\n2. Periodontal services, as follows:", []),
        (
            "Fixed bridges are not covered for an adult.",
            ["non_coverage; min_age=21; service=bridges"],
        ),
        (
            "Loss or theft of dentures or bridgework is not covered.",
            ["non_coverage; service=~Loss or theft of dentures or bridgework"],
        ),
        (
            "Dental implants are not covered for those twenty-one (21) years of age or older.",
            ["non_coverage; min_age=21; service=implants"],
        ),
        (
            "H: Effective January 1, 2026\nCleanings are limited to two a year. Additional "
            "cleanings are denied.",
            ["effective_from=2026-01-01; max_units=2; period=1 year; service=cleanings"],
        ),
        (
            "Dental implants are not covered. A member may be charged if he agreed in writing.",
            ["non_coverage; service=implants"],
        ),
    ],
)
def test_a_statement_on_some_does_not_become_a_rule_on_all(text, rules):
    assert rules_of(text) == rules


@pytest.mark.parametrize(
    "subhead",
    ["under the Basic option", "during the first 12 months", "Late entrants", "Out of network"],
)
def test_a_subhead_in_a_list_of_exclusions_is_never_dropped(subhead):
    found = extract(f"L: The following are not covered:\nL: (2) {subhead}:\n(B) crowns; or")
    assert found.rules == []
    assert subhead in found.possibly_missed["p0"]


@pytest.mark.parametrize(
    ("subhead", "scope"),
    [("for an adult", "min_age=21; "), ("for any recipient", ""), ("Restorative services", "")],
)
def test_a_subhead_that_is_understood_passes_to_its_items(subhead, scope):
    source = f"L: The department shall not pay for:\nL: (2) {subhead}:\n(B) crowns; or"
    assert rules_of(source) == [f"non_coverage; {scope}service=crowns"]


@pytest.mark.parametrize(
    "source",
    ["A. Preauthorization is required for:", "L: We shall not pay for:\n(2) for an adult:"],
)
def test_the_opening_of_a_list_is_no_rule_on_the_service_of_its_heading(source):
    assert rules_of(f"H: Dental services\n{source}") == []


@pytest.mark.parametrize(
    "text",
    [
        "Without prior authorization, the plan won't pay for crowns.",
        "Crowns billed without prior authorization will be denied.",
        "If you do not obtain prior authorization, no benefit will be paid for crowns.",
    ],
)
def test_what_is_refused_without_approval_requires_it(text):
    assert rules_of(text) == ["requires=prior_authorization; service=crowns"]


def test_approval_for_more_than_a_cap_is_not_asked_of_the_first():
    assert rules_of("D9920 is limited to four per SFY. More than four require PA.") == [
        "max_units=4; period=1 plan_year; service=D9920; unless=prior_authorization"
    ]


def test_a_benefit_that_ends_at_an_age_is_for_the_younger():
    assert rules_from(
        "[Sealants]{a service} end when the child [turns 16]{a max_age=15}, and are payable only "
        "until then."
    ) == ["max_age=15; service=D1351"]


def test_a_dental_implant_is_not_taken_for_one_in_the_ear():
    (rule,) = rules_from(
        "H: Dental benefits\n[Surgery to place an implant]{a service} needs "
        "[prior approval]{a requires=prior_authorization}."
    )
    assert rule.endswith("service=~Surgery to place an implant")


def test_what_does_not_count_toward_a_maximum_is_left_out_of_it():
    assert rules_of(
        "H: Dental plan\nThe plan pays up to $2,500 each calendar year. Orthodontia doesn't count "
        "toward that amount."
    ) == [
        "excluded_service=orthodontics; max_amount=2500; period=1 calendar_year; "
        "service=all-dental-services"
    ]


@pytest.mark.parametrize(
    "more",
    [
        "A third or subsequent [cleaning]{b service} needs "
        "[approval]{b requires=prior_authorization}.",
        "Each visit is one unit. Larger quantities may be supplied with prior authorization.",
    ],
)
def test_approval_of_more_waives_the_cap_and_is_not_asked_of_the_first(more):
    cap = "[Cleanings]{a service} are limited to [two]{a max_units=2} [a year]{a period=1 year}. "
    assert rules_from(cap + more) == [
        "max_units=2; period=1 year; service=cleanings; unless=prior_authorization"
    ]


def test_a_count_without_approval_does_not_refuse_more_that_have_it():
    assert rules_from(
        "You may have [12]{a max_units=12} units of [97110]{a service} [a year]{a period=1 year} "
        "[without authorization]{a does_not_require=prior_authorization}."
    ) == ["max_units=12; period=1 year; service=97110; unless=prior_authorization"]


@pytest.mark.parametrize(
    "source",
    [
        "An earlier panoramic x-ray is covered if prior authorization is obtained.",
        "D9110 is not covered in either of those places of service.",
        "H: Dental services\n(2) The Department shall not reimburse, for an adult:",
        "L: Dentures require prior approval. The request shall state:\n(a) a reline.",
    ],
)
def test_a_statement_that_leans_on_other_words_makes_no_rule_alone(source):
    assert rules_of(source) == []


def test_a_kind_in_parentheses_keeps_a_cap_from_all_the_others():
    (rule,) = rules_of("H: Dental\nC: Service | Limit\nX-rays (non-routine) | 1 per 36 months")
    assert rule.endswith("service=~X-rays (non-routine)")


def test_a_maximum_on_some_classes_leaves_out_the_others():
    assert rules_from(
        "H: Dental plan\n[Calendar year]{a period=1 calendar_year} [benefits]{a service} maximum "
        "(Class II and III): [$1,500]{a max_amount=1500}"
    ) == [
        "excluded_service=dental-diagnostic,dental-preventive,orthodontics; max_amount=1500; "
        "period=1 calendar_year; service=all-dental-services"
    ]


def test_the_number_of_a_plan_is_no_code():
    assert not rules_from(
        "H: Plan [P4826]{a service}\nWe pay [$900]{a max_amount=900} [a year]{a period=1 year}."
    )


def test_a_list_that_is_not_paid_without_it_needs_the_approval_spoken_of():
    assert rules_from(
        "L: Ask for prior approval. We [will not pay]{a type=non_coverage} for these without it:\n"
        "[Crowns]{a service}"
    ) == ["requires=prior_authorization; service=crowns"]


@pytest.mark.parametrize(
    "marked",
    [
        "L: We [do not pay]{a type=non_coverage} for:\nCosmetic work. [Crowns]{a service} are not "
        "regarded as such.",
        "L: We [do not pay]{a type=non_coverage} for:\n[Extraction of a tooth]{a service} that is:",
        "[D0230]{a not_payable_service} is paid [exclusive of]{a type=mutual_exclusion} "
        "[D0220]{a payable_service}.",
        "The [authorization]{a requires=prior_authorization} requirement for [crowns]{a service} "
        "has been withdrawn.",
    ],
)
def test_a_remark_near_the_words_of_a_rule_is_no_rule(marked):
    assert rules_from(marked) == []


def test_approval_of_a_second_is_not_asked_of_the_first():
    assert rules_from(
        "[A second]{a max_units=1} [D0330]{a service} [within three years]{a period=3 year} "
        "requires [prior authorization]{a requires=prior_authorization}."
    ) == ["min_units=1; period=3 year; requires=prior_authorization; service=D0330"]


def test_approval_of_a_third_waives_a_cap_of_two():
    assert rules_from(
        "[Cleanings]{a service} are paid [twice]{a max_units=2} [a year]{a period=1 year}. "
        "[A third]{b max_units=2} [cleaning]{b service} requires "
        "[prior authorization]{b requires=prior_authorization}."
    ) == ["max_units=2; period=1 year; service=cleanings; unless=prior_authorization"]


def test_a_service_that_is_refused_after_itself_has_a_cap_of_one():
    assert rules_from(
        "[D0210]{a not_payable_service} shall [not be reimbursed]{a type=mutual_exclusion} if the "
        "enrollee had [D0210]{a payable_service} "
        "[within the preceding 36 months]{a period=36 month}."
    ) == ["max_units=1; period=36 month; service=D0210"]
