import pytest
from rule_reading import rules_of

APPROVAL = "requires=prior_authorization; service="


@pytest.mark.parametrize(
    ("name", "rules"),
    [
        ("An initial denture", [f"no_prior_service=dentures; {APPROVAL}dentures"]),
        ("The first pair of eyeglasses", [f"no_prior_service=eyeglasses; {APPROVAL}eyeglasses"]),
        ("An initial evaluation", [f"{APPROVAL}~initial evaluation"]),
    ],
)
def test_what_is_asked_of_a_first_appliance_is_not_asked_of_the_next(name, rules):
    assert rules_of(f"{name} requires prior authorization.") == rules
