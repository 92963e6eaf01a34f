"""An exclusion keeps the sides that its sentence gives it, whatever a finder marked."""

import pytest
from marked_predictions import extract_marked, rules_from
from rule_reading import rules_of

NO, YES, CUE = "{a not_payable_service}", "{a payable_service}", "{a type=mutual_exclusion}"
PAIR = "mutual_exclusion; not_payable_service=11042; payable_service=15002"


@pytest.mark.parametrize(
    "marked",
    [
        f"[Grafting]{NO} has several steps. Code [11042]{NO} [is not payable with]{CUE} "
        f"[15002]{YES}.",
        f"See [15100]{YES}. Code [11042]{NO} [is not payable with]{CUE} [15002]{YES}.",
        f"Code [11042]{NO} [is not payable with]{CUE} [15002]{YES}. Nor are [dressings]{NO}.",
        f"Code [15002]{YES} [includes]{CUE} [11042]{NO} [if performed]{{a caveat}}.",
        f"Code [15002]{YES} prepares a wound bed. Code [11042]{NO} [is not paid apart]{CUE}.",
    ],
)
def test_a_name_that_stands_elsewhere_joins_neither_side(marked):
    assert rules_from(marked) == [PAIR]


@pytest.mark.parametrize(
    "marked",
    [
        f"Code [15002]{NO} [includes]{CUE} [11042]{YES}.",
        f"Code [11042]{NO} [shall not be billed]{CUE} to describe [nail trimming]{YES}.",
        f"[Wound cleaning]{NO} (e.g., [11042]{YES}) [is not paid separately]{CUE}.",
        f"Bill [15002]{YES}. [Do not bill]{CUE} [11042]{NO} plus [15100]{NO}.",
        f"Bill [15100]{YES} for a graft. Code [11042]{NO} [is not payable]{CUE} with a visit.",
        f"[Shaving]{YES} is part of surgery. Code [11042]{NO} [is not paid separately]{CUE}.",
        f"Code [15002]{YES} [includes]{CUE} [careful measuring]{NO}.",
    ],
)
def test_sides_that_the_words_do_not_bear_out_give_no_rule(marked):
    found = extract_marked(marked)
    assert not found.rules
    assert "p" in found.possibly_missed


@pytest.mark.parametrize(
    ("exception", "modifiers"),
    [
        ("However, another wound may be billed with modifier 59 or XS.", "59,XS"),
        (
            "If the sites differ, it may be billed with an NCCI bypass modifier.",
            "ncci-bypass-modifiers",
        ),
    ],
)
def test_an_exception_that_a_modifier_shows_is_held_by_the_rule(exception, modifiers):
    wanted = [f"{PAIR}; unless_modifier={modifiers}"]
    assert rules_of(f"Code 11042 is not payable with 15002. {exception}") == wanted
    marked = (
        f"Code [11042]{NO} [is not payable with]{CUE} [15002]{YES} [for the same "
        "wound]{a caveat}."
    )
    assert rules_from(f"{marked} {exception}") == wanted


def test_a_modifier_that_is_forbidden_waives_nothing():
    text = "Code 11042 is not payable with 15002. If both are done, modifier 59 may not be used."
    assert rules_of(text) == [PAIR]


def test_a_rule_that_is_said_twice_is_kept_in_its_more_exact_form():
    text = (
        "Code 11042 is included in 15002. Code 11042 is not payable with 15002 on the same wrist."
    )
    assert rules_of(text) == [f"{PAIR}; per=side"]


def test_two_exclusions_of_one_service_are_both_kept():
    text = "Code 11042 is not payable with a skin flap. Code 11042 is not payable with 15002."
    assert len(rules_of(text)) == 2


def test_no_code_is_lost_from_a_list():
    text = "Since a graft includes cleaning, codes 11042 and 11043 are not payable with 15002."
    assert rules_of(text) == [PAIR.replace("11042", "11042,11043")]
    marked = f"Code [11042]{NO}/11043 [is not payable with]{CUE} code [15002]{YES} or code 15004."
    assert rules_from(marked) == [PAIR.replace("11042", "11042,11043") + ",15004"]


@pytest.mark.parametrize("refused", ["not allowed", "not covered", "not a benefit", "denied"])
def test_a_refusal_beside_another_service_is_never_outright(refused):
    assert rules_of(f"Relines are {refused} with dentures.") == [
        "mutual_exclusion; not_payable_service=relines; payable_service=dentures"
    ]


def test_cannot_leaves_no_word_behind_to_be_taken_for_a_cane():
    text = "Code 11042 is included in the fee for 15002 and cannot be billed separately."
    assert rules_of(text) == [PAIR]


def test_two_unknown_services_make_a_rule_only_where_payment_is_refused():
    assert rules_of("Throat swabs are not payable with nasal swabs.") == [
        "mutual_exclusion; not_payable_service=~Throat swabs; payable_service=~nasal swabs"
    ]
    assert rules_of("Draping is integral to the biopsy.") == []


def test_and_or_does_not_end_a_list():
    text = "They are unproven; therefore, code E0221 and/or code E0225 will be denied."
    assert rules_of(text) == ["non_coverage; service=E0221,E0225"]


def test_a_modifier_that_an_earlier_sentence_allows_for_the_service_waives_too():
    text = "Code 11042 may be billed with modifier XS. Code 11042 is not payable with 15002."
    assert rules_of(text) == [f"{PAIR}; unless_modifier=XS"]


def test_a_later_exception_that_no_modifier_shows_withholds_the_rule():
    marked = f"Code [11042]{NO} [is not payable with]{CUE} [15002]{YES}. Burns differ."
    assert rules_from(marked) == [PAIR]
    assert rules_from(f"{marked} However, 11042 may be billed for a burn.") == []


def test_an_example_keeps_the_side_of_the_statement_before_it():
    text = "Only the same knee counts. For example, code 11042 is not payable with 15002."
    assert rules_of(text) == [f"{PAIR}; per=side"]


@pytest.mark.parametrize(
    ("marked", "sides"),
    [
        (
            "The fee for a [crown]{a payable_service} [takes in]{a type=mutual_exclusion} the "
            "[temporary crown]{a not_payable_service}.",
            "not_payable_service=temporary-crowns; payable_service=crowns",
        ),
        (
            "[No two]{a type=mutual_exclusion} of [D1110 and D4910]{a not_payable_service} are "
            "payable together.",
            "not_payable_service=D1110,D4910; payable_service=D1110,D4910",
        ),
        (
            "The dentist who did the [extraction]{a payable_service} "
            "[may not bill]{a type=mutual_exclusion} for [alveoloplasty]{a not_payable_service}.",
            "not_payable_service=alveoloplasty; payable_service=extractions; per=provider",
        ),
        (
            "We [do not pay for]{a type=mutual_exclusion} [D0330]{a not_payable_service} if we "
            "already paid for [D0210]{a payable_service} [that day]{a period=1 day}.",
            "not_payable_service=D0330; payable_service=D0210; period=1 day",
        ),
    ],
)
def test_wordings_of_what_is_not_paid_beside_what(marked, sides):
    assert rules_from(marked) == [f"mutual_exclusion; {sides}"]
