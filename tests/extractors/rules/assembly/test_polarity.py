"""A rule that is denied, recalled, advised or asked about is not proposed, by either finder."""

import pytest
from marked_predictions import rules_from
from rule_reading import rules_of

TWO_A_YEAR = "[two]{a max_units=2} [per year]{a period=1 year}"
APPROVAL = "[prior authorization]{a requires=prior_authorization}"


@pytest.mark.parametrize("method", ["learn", "both"])
@pytest.mark.parametrize(
    "marked",
    [
        "There is no [annual]{a max_units=1; a period=1 year} limit on [fillings]{a service}.",
        f"[Cleanings]{{a service}} were formerly limited to {TWO_A_YEAR}.",
        f"The bill would limit [cleanings]{{a service}} to {TWO_A_YEAR}.",
        "Dentists recommend [two]{a max_units=2} [cleanings]{a service} [a year]{a period=1 year}.",
        f"[Cleanings]{{a service}} are offered at least {TWO_A_YEAR}.",
        f"[Cleanings]{{a service}} are limited to {TWO_A_YEAR} "
        "(three if [pregnant]{a diagnosis}).",
        f"[Cleanings]{{a service}} are limited to {TWO_A_YEAR}. Veterans are exempt.",
        "[Posts]{a not_payable_service} are not considered [part of]{a type=mutual_exclusion} "
        "[crowns]{a payable_service}.",
        "[Batteries]{a service} come in packs of [six]{a max_units=6} [a month]{a period=1 month}.",
        "[Two]{a max_units=2} [cleanings]{a service} [a year]{a period=1 year} have no copayment.",
        "[Crowns]{a service} are covered at any age, including those [under 9]{a max_age=8}.",
        "[Crowns]{a service} are [not covered]{a type=non_coverage} just because a tooth is dark.",
        "Members [do not lose coverage]{a type=non_coverage} for [fillings]{a service}.",
        "L: Aides are [excluded]{a type=non_coverage} from providing:\n(a) [Sealants]{a service};",
        "Only [one]{a max_units=1} type of [walker]{a service} is paid [a year]{a period=1 year}.",
        f"We decide on [crowns]{{a service}} that require {APPROVAL} within a week.",
        f"Not all [crowns]{{a service}} require {APPROVAL}.",
        f"Do [crowns]{{a service}} require {APPROVAL}?",
        f"Ask us whether [crowns]{{a service}} require {APPROVAL}.",
        "[Veneers]{a service} are no longer [excluded]{a type=non_coverage}.",
        "[Hearing aids]{a service}: [two]{a max_units=2} brushes [per year]{a period=1 year}.",
        f"[Cleanings]{{a service}} are limited to {TWO_A_YEAR}, except for "
        "[veterans]{a risk_category}.",
        "L: This does not apply to members [under "
        f"6]{{a max_age=5}}:\n[Cleanings]{{a service}}, {TWO_A_YEAR}.",
        "A hygienist may give [cleanings]{a service} to [ten]{a max_units=10} patients [a "
        "day]{a period=1 day}.",
    ],
)
def test_what_is_not_asserted_gives_no_rule(marked, method):
    assert rules_from(marked, method) == []


@pytest.mark.parametrize(
    ("marked", "rules"),
    [
        (
            f"Neither [walkers]{{a service}} nor [canes]{{a service}} require {APPROVAL}.",
            ["does_not_require=prior_authorization; service=canes,walkers"],
        ),
        (
            "[Canes]{a service} [need no approval]{a does_not_require=prior_authorization}, but "
            "[walkers]{a service} do.",
            ["does_not_require=prior_authorization; service=canes"],
        ),
        (
            "[Crowns]{a service} are covered, but not on [third molars]{a body_part}.",
            ["non_coverage; body_part=third-molars; service=crowns"],
        ),
        (
            "[Crowns]{a service} are covered except for members [over 18]{a min_age=19}.",
            ["max_age=18; service=crowns"],
        ),
        (
            "[Walkers]{a service} are covered only for members with [diabetes]{a diagnosis} or "
            "for members [under 19]{a max_age=18}.",
            ["diagnosis=diabetes; service=walkers", "max_age=18; service=walkers"],
        ),
        (
            "[Bitewings]{a service} are paid [once]{a max_units=1} [in 2 years]{a period=2 year}, "
            "or twice for members with [diabetes]{a diagnosis}.",
            ["max_units=1; period=2 year; service=bitewings"],
        ),
        (
            "Members with [diabetes]{a diagnosis} may have a [third]{a max_units=3} "
            "[dental cleaning]{a service} [a year]{a period=1 year} on top of the usual two.",
            ["diagnosis=diabetes; max_units=3; period=1 year; service=cleanings"],
        ),
        (
            "[Sealants]{a service} are limited [to ages 6 and up]{a min_age=6}.",
            ["min_age=6; service=D1351"],
        ),
        (
            "A [full mouth series]{a service} made up of [bitewings]{a service} and more is paid "
            "[once]{a max_units=1} [a year]{a period=1 year}.",
            ["max_units=1; period=1 year; service=D0210"],
        ),
        (
            f"[Crowns]{{a service}} require {APPROVAL} and are limited to members "
            "[under 19]{a max_age=18}.",
            ["covered_only=True; max_age=18; requires=prior_authorization; service=crowns"],
        ),
    ],
)
def test_words_that_turn_a_statement_round_are_heeded(marked, rules):
    assert rules_from(marked) == rules


def test_a_concession_requires_nothing():
    marked = (
        "[Veneers]{a service} [are excluded]{a type=non_coverage}, even if ordered by a dentist."
    )
    assert rules_from(marked, "rule") == ["non_coverage; service=veneers"]


def test_a_refusal_of_what_lacks_approval_does_not_lift_the_requirement():
    marked = f"No payment is made for [crowns]{{a service}} that require {APPROVAL} and lack it."
    assert not any("does_not_require" in rule for rule in rules_from(marked))


def test_a_clinical_need_may_be_stated_in_a_relative_clause():
    marked = (
        "[Crowns]{a service} are covered [on teeth that need one]{a requires=medical_necessity}."
    )
    assert rules_from(marked) == ["requires=medical_necessity; service=crowns"]


@pytest.mark.parametrize(
    "sentence",
    [
        "It once needed [approval]{a requires=prior_authorization}; that requirement was removed.",
        "No other service needs [approval]{a unless=prior_authorization}.",
    ],
)
def test_a_cap_takes_no_requirement_that_is_not_in_force(sentence):
    cap = "[Crowns]{a service} are paid [once]{a max_units=1} [a year]{a period=1 year}."
    (rule,) = rules_from(f"{cap} {sentence}")
    assert "authorization" not in rule


def test_what_no_other_service_needs_is_not_asked_of_its_examples():
    marked = (
        "No other service, including [braces]{a service}, needs "
        "[approval]{a requires=prior_authorization}."
    )
    assert rules_from(marked) == []


@pytest.mark.parametrize(
    "marked",
    [
        "Remember to [replace]{a max_units=1} your [night guard]{a service} "
        "[every two years]{a period=2 year}.",
        "[Periapical x-rays]{a service} are covered [as needed]{a requires=medical_necessity}.",
        "You must call us first, or [no benefit is payable]{a type=non_coverage} for "
        "[crowns]{a service}.",
        "Until now, we paid [one]{a max_units=1} [D1110]{a service} [a year]{a period=1 year}.",
        "[Sealants]{a service} are [not considered]{a type=non_coverage} restorations.",
        "[D7140]{a service} is covered for [14]{a max_units=14; a period=14 day} days.",
    ],
)
def test_advice_a_penalty_or_a_length_of_time_is_no_limit(marked):
    assert rules_from(marked) == []


def test_a_rule_that_is_effective_until_a_day_ends_then():
    assert rules_from(
        "[Effective until May 31, 2027]{a effective_from=2027-05-31}, [veneers]{a service} are "
        "[not covered]{a type=non_coverage}."
    ) == ["non_coverage; effective_to=2027-05-31; service=veneers"]


def test_a_refusal_by_telehealth_is_of_that_place():
    expected = ["non_coverage; place=telehealth; service=physical-therapy"]
    assert rules_of("Physical therapy by telehealth is not covered.") == expected
    assert expected == rules_from(
        "[Physical therapy via telehealth]{a service} is [not covered]{a type=non_coverage}."
    )


@pytest.mark.parametrize(
    "marked",
    [
        "A [replacement]{a max_units=1} [crown]{a service} is not covered unless "
        "[5 years have passed]{a period=5 year} [on that tooth]{a per=tooth}.",
        "[D2740]{a service} Crown - any, [1]{a max_units=1} crown [per tooth]{a per=tooth} "
        "[in 5 years]{a period=5 year}",
    ],
)
def test_a_cap_that_names_its_service_again_or_waits_stands(marked):
    (rule,) = rules_from(marked)
    assert rule.startswith("max_units=1; per=tooth; period=5 year; service=")


def test_an_interval_allows_one():
    assert rules_of("Cleanings are covered at 4-month intervals.") == [
        "max_units=1; period=4 month; service=cleanings"
    ]
