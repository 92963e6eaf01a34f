"""What becomes of the model's statements, be its marks right or a little off."""

import pytest
from marked_predictions import extract_marked, rules_from

REFUSED = "[are not covered]{a type=non_coverage}"
APART = "[is not payable with]{a type=mutual_exclusion}"
YEARLY = "[once]{a max_units=1} [a year]{a period=1 year}"


def test_each_statement_is_a_rule_and_they_may_share_words():
    marked = (
        "[Bitewings]{ab service} are paid [twice]{a max_units=2} [a year]{ab period=1 year} "
        "[under age 14]{a max_age=13} and [once]{b max_units=1} [from age 14]{b min_age=14}."
    )
    assert rules_from(marked) == [
        "max_age=13; max_units=2; period=1 year; service=bitewings",
        "max_units=1; min_age=14; period=1 year; service=bitewings",
    ]


def test_a_caveat_withholds_its_own_rule_alone_and_is_quoted():
    found = extract_marked(
        f"[Sealants]{{a service}} are paid {YEARLY}. [Crowns]{{b service}} are paid "
        "[twice]{b max_units=2} [a year]{b period=1 year} [for each accident]{b caveat}."
    )
    assert [rule.get("service") for rule in found.rules] == [("D1351",)]
    assert '"for each accident"' in found.possibly_missed["p"]


@pytest.mark.parametrize(
    ("marked", "rule"),
    [
        (
            f"Code [11042]{{a not_payable_service}} {APART} codes "
            "[15002]{a payable_service}-15005, 15100 (thin graft) or 15120.",
            "mutual_exclusion; not_payable_service=11042; payable_service=15002-15005,15100,15120",
        ),
        (
            "[Bitewings]{a service} are paid [twenty]{a max_units=20}-two times "
            "[per]{a period=1 year} calendar year.",
            "max_units=22; period=1 calendar_year; service=bitewings",
        ),
        (
            f"[Glitter]{{a service}} inlaid [dentures]{{a service}} {REFUSED}.",
            "non_coverage; service=~Glitter inlaid dentures",
        ),
        (
            f"[Fillings due to acid erosion]{{a service}} {REFUSED}.",
            "non_coverage; diagnosis=~acid erosion; service=fillings",
        ),
        (
            f"[Dentures, including their clasps]{{a service}} are paid {YEARLY}.",
            "max_units=1; period=1 year; service=dentures",
        ),
        (
            f"[65400]{{a not_payable_service}} {APART} [65420]{{a payable_service}} in the "
            "ipsilateral eye.",
            "mutual_exclusion; not_payable_service=65400; payable_service=65420; per=side",
        ),
        (
            "See [97110]{a service} and [97112]{a service}. "
            f"Each of these codes is paid {YEARLY}.",
            "max_units=1; per=code; period=1 year; service=97110,97112",
        ),
        (
            f"[Replacement of dentures]{{a service}} is paid {YEARLY}.",
            "max_units=1; per=arch; period=1 year; service=dentures",
        ),
        (
            f"H: [Silver Plan]{{a program}}\n[Bitewings]{{a service}} are paid {YEARLY}.",
            "max_units=1; period=1 year; service=bitewings",
        ),
        (
            f"[Fillings]{{a service}} are paid {YEARLY} [per surface]{{a per=surface}}.",
            "max_units=1; per=surface,tooth; period=1 year; service=fillings",
        ),
    ],
)
def test_marks_are_fitted_to_whole_values_and_names(marked, rule):
    assert rules_from(marked) == [rule]


@pytest.mark.parametrize(
    "marked",
    [
        "The deductible [does not apply]{a type=non_coverage} to [sealants]{a service}.",
        "C: Service | Prior authorization\n[sealants]{a service} | [No]{a type=non_coverage}",
        f"[Crowns]{{a service}} ordered from a dentist who is not enrolled {REFUSED}.",
        "L: [Approval is needed]{a requires=prior_authorization} for:\n"
        "(2) [Crowns]{a service} placed for appearance after an accident;",
        "L: The following records [must be sent]{a requires=documentation}:\n"
        "(1) [Bitewings]{a service};",
        f"Use [61781]{{a payable_service}} alone: [61781]{{a not_payable_service}} {APART} more.",
        "L: We [do not cover]{a type=non_coverage}:\nB. The following [dentures]{a service}:",
        f"L: [Crowns]{{a service}} {REFUSED}.\nAsk us about fillings.",
        f"H: Crowns\n[Crowns]{{a service}} are paid {YEARLY[: YEARLY.index(' [a year')]}.",
    ],
)
def test_marks_that_the_words_do_not_bear_out_give_no_plain_rule(marked):
    assert all(rule.unlinked for rule in extract_marked(marked).rules)


def test_with_both_the_model_adds_a_wording_that_no_pattern_knows():
    marked = "[Sealants]{a service} need [our sign-off]{a requires=prior_authorization}."
    assert rules_from(marked, "rule") == []
    assert rules_from(marked, "both") == ["requires=prior_authorization; service=D1351"]


def test_with_both_a_statement_is_proposed_once_and_the_patterns_fill_gaps():
    marked = f"[Sealants]{{a service}} are paid {YEARLY} per tooth. Veneers are not covered."
    assert rules_from(marked, "both") == [
        "max_units=1; per=tooth; period=1 year; service=D1351",
        "non_coverage; service=veneers",
    ]


def test_with_both_a_caveat_overrules_the_patterns():
    marked = f"[Sealants]{{a service}} are paid {YEARLY}. [Schools are different]{{a caveat}}."
    assert len(rules_from(marked, "rule")) == 1
    assert rules_from(marked, "both") == []


def test_a_rule_that_the_model_is_unsure_of_is_kept_as_possibly_missed():
    found = extract_marked(f"[Sealants]{{a service}} are paid {YEARLY}.", min_model_confidence=1)
    assert found.rules == [] and "confidence" in found.possibly_missed["p"]


@pytest.mark.parametrize(
    ("marked", "rule"),
    [
        (
            "[Sealants]{a service} are a benefit. We pay for [two]{a max_units=2} cleanings "
            "[a year]{a period=1 year}.",
            "max_units=2; period=1 year; service=cleanings",
        ),
        (
            "[D0274]{a service} is a benefit. We pay for [two]{a max_units=2} bitewings "
            "[a year]{a period=1 year}.",
            "max_units=2; period=1 year; service=D0274",
        ),
        (
            "[D1110]{a service} is covered [3]{a max_units=3} times [a year]{a period=1 year} for "
            "members who have [diabetes]{a no_diagnosis}.",
            "diagnosis=diabetes; max_units=3; period=1 year; service=D1110",
        ),
        (
            "[D1206]{a service} is for members [under 6]{a max_age=5}, and is "
            "[not covered]{a type=non_coverage} for [older children]{a risk_category}.",
            "non_coverage; min_age=6; service=D1206",
        ),
    ],
)
def test_the_words_beside_a_mention_overrule_the_model(marked, rule):
    assert rules_from(marked) == [rule]
