"""Which of the model's marks are believed, and what stands in for those that it left out."""

import pytest
from marked_predictions import rules_from

YEARLY = "[once]{a max_units=1} [a year]{a period=1 year}"
NEEDS_APPROVAL = "{a requires=prior_authorization}"


@pytest.mark.parametrize(
    "marked",
    [
        f"Write to the [Approval Unit]{NEEDS_APPROVAL}, Box 12, Dover, DE [19901]{{a service}}.",
        "[Nurse advice]{a service} is open [24]{a max_units=24} hours [a day]{a period=1 day}.",
        f"[Bitewings]{{a service}} are usually taken {YEARLY}.",
        "Spare [dentures]{a service} [will not be "
        "authorized]{a does_not_require=prior_authorization}.",
        "H: [Physical therapy]{a service}\nThe following services [are "
        "excluded]{a type=non_coverage}:",
        "[Head office costs]{a service} [are not allowable]{a type=non_coverage}.",
        "Varnish is the only [fluoride treatment]{a service} paid [under age 6]{a max_age=5}.",
        "[Sealants]{a service} may also be covered for members with [diabetes]{a diagnosis}.",
        "[Dentures]{a service} are covered more than [once]{a max_units=1} [a "
        "year]{a period=1 year}.",
        "[Nursing home care]{a service} is paid for [90]{a max_units=90} [days]{a counted_item} "
        "[per benefit period]{a period=1 plan_year}.",
    ],
)
def test_what_only_looks_like_a_rule_gives_none(marked):
    assert rules_from(marked) == []


@pytest.mark.parametrize(
    ("marked", "rule"),
    [
        (
            "No [crowns]{a service} are paid [unless approved "
            "first]{a unless=prior_authorization}.",
            "requires=prior_authorization; service=crowns",
        ),
        (
            "[Crowns]{a service} [are not covered]{a type=non_coverage} [due to "
            "bruxism]{a caveat}.",
            "non_coverage; diagnosis=bruxism; service=crowns",
        ),
        (
            "[Speech therapy]{a service} given to a group [is not covered]{a type=non_coverage}.",
            "non_coverage; service=~Speech therapy given to a group",
        ),
        (
            "For [eligible members]{a risk_category} (such as [smokers]{a risk_category}), "
            f"[bitewings]{{a service}} are paid {YEARLY}.",
            "max_units=1; period=1 year; service=bitewings",
        ),
        (
            f"[Bitewings]{{a service}} are paid {YEARLY} after the last "
            "[bitewings]{a prior_service}.",
            "max_units=1; period=1 year; service=bitewings",
        ),
        (
            "[Relines]{a not_payable_service} are paid starting [3 months after]{a period=3 month} "
            "[dentures]{a payable_service}.",
            "mutual_exclusion; not_payable_service=relines; payable_service=dentures; per=arch; "
            "period=3 month",
        ),
        (
            "The [MUE]{a period=1 day} of [97110]{a service} and [97112]{a service} is "
            "[6]{a max_units=6}.",
            "max_units=6; per=code; period=1 day; service=97110,97112",
        ),
        (
            "Code [97110]{a service} is billed with [one]{a max_units=1} unit.",
            "max_units=1; per=line; service=97110",
        ),
        (
            f"H: Personal Care Services\n[PCS]{{a service}} is paid {YEARLY}.",
            "max_units=1; period=1 year; service=personal-care",
        ),
        (
            f"H: Glaucoma screening\nWe pay for a [screening exam]{{a service}} {YEARLY}.",
            "max_units=1; period=1 year; service=glaucoma-screenings",
        ),
    ],
)
def test_marks_are_read_for_what_the_words_mean(marked, rule):
    assert rules_from(marked) == [rule]


def test_a_statement_with_no_service_takes_the_one_before_it():
    marked = (
        "[Dentures]{b service} require [approval]{b requires=prior_authorization}. They "
        f"are paid {YEARLY}."
    )
    assert rules_from(marked) == [
        "max_units=1; period=1 year; requires=prior_authorization; service=dentures"
    ]


def test_one_period_in_two_units_is_one_rule():
    marked = (
        "[Crowns]{ab service} are paid [once]{ab max_units=1} [in 3 years]{a period=3 year} "
        "([36 months]{b period=36 month})."
    )
    assert len(rules_from(marked)) == 1


def test_a_group_that_opens_a_sentence_is_that_of_each_rule_in_it():
    marked = (
        "For members with [diabetes]{a diagnosis}, [two]{a max_units=2} [eye exams]{a service} and "
        "[four]{b max_units=4} [walkers]{b service} are paid [each year]{ab period=1 year}."
    )
    assert all(rule.startswith("diagnosis=diabetes") for rule in rules_from(marked))
    assert len(rules_from(marked)) == 2


def test_a_heading_narrows_a_name_to_the_kind_that_it_speaks_of():
    marked = f"H: Partial Dentures\n[Dentures]{{a service}} are paid {YEARLY}."
    assert rules_from(marked) == ["max_units=1; period=1 year; service=partial-dentures"]


def test_a_cap_for_one_tier_is_no_cap_for_all():
    assert rules_from(f"Tier 2: [Bitewings]{{a service}} are paid {YEARLY}.") == []


def test_a_denial_of_two_places_stays_one_phrase():
    marked = (
        "[Crowns]{a service} [outside Ohio]{a place} or [Utah]{a place} [are "
        "excluded]{a type=non_coverage}."
    )
    assert rules_from(marked) == ["non_coverage; place=~outside Ohio or Utah; service=crowns"]


def test_a_cap_on_what_one_therapist_bills_is_counted_for_each():
    marked = f"A speech therapist may bill [97110]{{a service}} only {YEARLY}."
    (rule,) = rules_from(marked)
    assert "per=rendering_provider" in rule


def test_a_second_group_of_members_is_no_requirement_on_the_first():
    marked = (
        "[Walkers]{ab service} are covered only for members [under 19]{a max_age=18} and for "
        "members who have [diabetes]{b requires=medical_necessity}."
    )
    assert rules_from(marked) == [
        "diagnosis=diabetes; service=walkers",
        "max_age=18; service=walkers",
    ]


def test_teeth_that_are_named_and_numbered_are_given_as_their_group():
    marked = (
        "[Crowns]{a service} are covered only on [third molars, teeth 1, 16, 17, 32]{a body_part}."
    )
    assert rules_from(marked) == ["body_part=third-molars; service=crowns"]


def test_an_age_to_join_a_programme_confines_its_services():
    marked = "[Harbor waiver]{a program} members must be [19 years of age or older]{a min_age=19}."
    assert rules_from(marked) == ["min_age=19; service=~Harbor waiver"]
