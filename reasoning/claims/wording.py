"""The words of a finding."""

from datetime import timedelta
from functools import lru_cache
from typing import NamedTuple

from ...kg.rule import Rule
from .kernel import layout, truth
from .kernel.layout import (
    AGE_UNCAPPED,
    AUTHORIZATION,
    COVERED_ONLY,
    EXCLUDED,
    MONEY_CAP,
    NEVER,
    NONE,
    NOT_COVERED,
    PAPERWORK,
    UNIT,
    UNIT_CAP,
)
from .plan.compiling import Plan, scope_of
from .plan.readiness import Reading

_remembered = lru_cache(maxsize=2**15)

_MISSING = {
    truth.BIRTH_DATE: "birth date",
    truth.TOOTH: "tooth",
    truth.QUADRANT: "quadrant",
    truth.ARCH: "arch",
    truth.SIDE: "side",
    truth.SURFACE: "surface",
    truth.PROVIDER: "billing provider",
    truth.RENDERING_PROVIDER: "rendering provider",
    truth.BODY_PART: "tooth or other body part",
    truth.PLACE: "place of service",
    truth.MODIFIERS: "modifiers",
    truth.PROGRAMS: "programs",
    truth.RISK_CATEGORIES: "risk categories",
    truth.DIAGNOSES: "diagnoses",
    truth.PRIOR_AUTHORIZATION: "prior authorization",
    truth.PAID_AMOUNT: "paid amount",
    truth.HISTORY: "complete claims history",
    truth.UNCHECKED_RULE: "the part of a rule that was not checked",
    truth.CONTRADICTION: "which of two rules on age holds",
    truth.AGE_GAP: "the limit for this age",
    truth.MEDICAL_NECESSITY: "evidence of medical necessity",
    truth.DOCUMENTATION: "documentation",
    truth.UTILIZATION_REVIEW: "utilization review",
    truth.PRESCRIPTION: "prescription",
    truth.SPAN: "the exact dates of a service that spans several days",
    truth.OTHER_MODIFIER: "whether a modifier on the other line waives the rule",
}
# For a violation and for a review.
_VERDICTS = {
    NOT_COVERED: ("is not covered", "may not be covered"),
    EXCLUDED: (
        "is not payable beside another service",
        "may not be payable beside another service",
    ),
    COVERED_ONLY: ("is outside its coverage", "may be outside its coverage"),
    AUTHORIZATION: ("has no prior authorization", "may lack prior authorization"),
    PAPERWORK: ("", "needs records that a claim does not hold"),
    UNIT_CAP: ("passes its limit", "may pass its limit"),
    MONEY_CAP: ("passes its limit", "may pass its limit"),
    AGE_UNCAPPED: ("", "has no limit for the member's age"),
}
_REASONS = {"age": 6, "place": 5, "diagnosis": 11, "no_diagnosis": 11, "modifier": 4}
_UNMET = {
    "place": "The place of service is {}.",
    "body_part": "The line is for {}.",
    "modifier": "The line's modifiers: {}.",
    "program": "The member's programs: {}.",
    "risk_category": "The member's risk categories: {}.",
    "diagnosis": "No such diagnosis is on record.",
    "no_diagnosis": "The member has such a diagnosis.",
    "prior_service": "The member had no such service before.",
    "no_prior_service": "The member had such a service before.",
}


class Case(NamedTuple):
    """What a finding says, apart from its own quantities and lines."""

    outcome: str
    reason_code: int
    verdict: str
    grounds: str
    closing: str | None
    missing: str | None
    documentation_only: bool


def describe(
    plan: Plan, cell_texts: list[str], rule: int, kind: int, doubt: int, unmet: int, detail: int
) -> Case:
    """The arguments after the second are fields of a kernel finding."""
    reading = plan.readings[rule]
    failed, fact = None, ""
    if doubt & truth.CONTRADICTION:
        rival = plan.readings[detail].rule.id
        failed, fact = "age", f"Rule {rival} states other ages for this service."
    elif unmet == layout.AGE:
        failed = "age"
    elif unmet != NONE:
        failed = scope_of(reading)[unmet]
        shown = cell_texts[max(0, detail)].replace("|", ", ")
        fact = _UNMET[failed].format(shown or ("another site" if failed == "body_part" else "none"))
    missing = [words for bit, words in _MISSING.items() if doubt & bit]
    return Case(
        "review" if doubt else "violation",
        _reason(plan, rule, kind, doubt, failed),
        f" {_VERDICTS[kind][bool(doubt)]}",
        f". Rule: {plan.statement(rule)}. {fact}".rstrip(),
        f" Needed to decide: {', '.join(missing)}." if doubt else None,
        "|".join(missing) or None,
        kind == PAPERWORK,
    )


def _reason(plan: Plan, rule: int, kind: int, doubt: int, failed: str | None) -> int:
    if kind in (UNIT_CAP, MONEY_CAP):
        row = plan.rules[rule]
        return 35 if row.period == layout.FOREVER and not row.per_line else 119
    if kind == PAPERWORK:
        return 50 if doubt & truth.MEDICAL_NECESSITY else 252
    if kind in (EXCLUDED, AUTHORIZATION):
        return 97 if kind == EXCLUDED else 197
    return _REASONS.get(failed or _main_condition(plan.readings[rule], doubt), 96)


def _main_condition(reading: Reading, doubt: int) -> str:
    for bit, name in (
        (truth.BIRTH_DATE, "age"),
        (truth.PLACE, "place"),
        (truth.DIAGNOSES, "diagnosis"),
    ):
        if doubt & bit:
            return name
    return "age" if reading.states_ages else next(iter(scope_of(reading)), "")


def policy_words(rule: Rule) -> tuple[str | None, str | None]:
    """The passage with its lead-ins and notes, and its place."""
    passage = rule.passage
    if passage is None or not passage.text:
        return None, None
    return " ".join([*passage.lead_ins, passage.text, *passage.notes]), passage.place or passage.id


def _quantity(amount: int, is_money: int, noun: str = "unit") -> str:
    if is_money:
        return f"${amount // 100:,}.{amount % 100:02}"
    units = f"{amount // UNIT:,}.{amount % UNIT:03}".rstrip("0").rstrip(".")
    return f"{units} {noun}{'' if amount == UNIT else 's'}"


def _date(day: int) -> str:
    return str(layout.EPOCH + timedelta(day))


@_remembered
def on_dates(day: int, more_days: int) -> str:
    return f" from {_date(day)} to {_date(day + more_days)}" if more_days else f" on {_date(day)}"


@_remembered
def by_excess(excess: int, is_money: int, is_certain: int) -> str | None:
    if excess == NONE:
        return None
    return f" by {'' if is_certain else 'up to '}{_quantity(excess, is_money)}"


def member_age(age: int) -> str | None:
    return None if age == NONE else f" The member was {age}."


@_remembered
def before_lines(kind: int, used: int, in_visits: int, cited: int) -> str | None:
    """Leads into the list of the other lines."""
    if not cited:
        return None
    if used > 0:
        counted = _quantity(used, kind == MONEY_CAP, "visit" if in_visits else "unit")
        return f" Already counted: {counted}, on "
    return " May already count: " if kind in (UNIT_CAP, MONEY_CAP) else " See "


@_remembered
def after_lines(last_day: int, cited: int, uncited: int) -> str | None:
    if not cited:
        return None
    others = f" and {uncited:,} more" if uncited > 0 else ""
    return f"{others} ({'latest ' if cited > 1 else ''}{_date(last_day)})."


@_remembered
def what_is_left(left: int, is_money: int, cited: int) -> str | None:
    if left == NONE or not (left or cited):
        return None
    return f" Left for this line: {_quantity(left, is_money)}." if left else " Nothing was left."


@_remembered
def next_payable(day: int) -> str | None:
    return None if day == NEVER else f" Next payable on {_date(day)}."
