"""Work on a tooth or an arch is counted for each, whether or not the text says so."""

from dataclasses import replace

from ....kg.terminology import Terminology
from ....ontology.term import is_billable_code
from ..values.ages import PERSON
from ..wording import pattern, without_parentheses
from .draft import Draft
from .facts import SERVICE_ROLES, Fact

_PARTS = {"tooth", "surface", "quadrant", "arch", "side", "line"}
_ON_ONE_TOOTH = pattern(
    r"""\b(?:crown|[io]nlay|veneer|filling|sealant|root canal|build-?up|pontic|bridge|pulpotom)
    |\bdental implants\b"""
)
_IN_ONE_ARCH = pattern(r"\b(?:dentures?|relines?|rebases?)\b")
_IN_ONE_QUADRANT = pattern(r"\b(?:root planing|(?:osseous|periodontal) surgery)\b")
UPKEEP = pattern(r"relin|rebas|adjust|repair|re-?cement|re-?treat")
_ON_EACH_DENTURE = pattern(r"relin|rebas")
_REPLACEMENT = pattern(r"replace")
_FOR_THE_MOUTH = pattern(rf"\b(?:per|each) (?:{PERSON}|mouth)\b|\bregardless\b.*\bt[eo]{{2}}th")
_MONTHS = 12


def count_each_part(draft: Draft, terminology: Terminology) -> list[Draft]:
    """ "Crowns: one in five years" does not refuse a crown on another tooth."""
    sentence, names = draft.clause.segment.text, draft.get("service")
    if draft.values("per") & _PARTS or draft.problem:
        return [draft]
    if draft.type == "mutual_exclusion":
        return [_on_the_same_part(draft, terminology)]
    if draft.values("max_units") != {1} or not names:
        return [draft]
    is_replacement = bool(_REPLACEMENT.search(sentence))
    is_rare = any(_is_over_a_year(*period) for period in draft.values("period"))
    # Both dentures of a set are seen to together.
    is_rare = is_rare or all(_ON_EACH_DENTURE.search(name.label) for name in names)
    parts = {name: _part(name, terminology) for name in names}
    if not (is_rare or is_replacement) or _FOR_THE_MOUTH.search(sentence) or None in parts.values():
        return [draft]
    cap = draft.get("max_units")[0]
    # By code, a second kind of crown would pass.
    shared = [fact for fact in draft.facts if fact not in names and fact.value != "code"]
    return [
        replace(
            draft,
            facts=[
                *shared,
                *(n for n in names if parts[n] == part),
                Fact("per", part, cap.start, cap.end),
            ],
        )
        for part in dict.fromkeys(parts.values())
    ]


def _on_the_same_part(draft: Draft, terminology: Terminology) -> Draft:
    """Six months after an upper denture, the lower one may still be relined."""
    waits = [period for period in draft.get("period") if period.value != (1, "day")]
    names = [name for name in draft.get(*SERVICE_ROLES) if name.linked]
    parts = {_part(name, terminology) for name in names}
    is_upkeep = any(UPKEEP.search(name.name) for name in draft.get("not_payable_service"))
    if (
        waits
        and is_upkeep
        and len({name.condition for name in names}) > 1
        and len(parts) == 1
        and None not in parts
    ):
        draft.facts.append(Fact("per", parts.pop(), waits[0].start, waits[0].end))
    return draft


def _part(service: Fact, terminology: Terminology) -> str | None:
    """A code says what it is by its group, and a range of codes by that of its first."""
    first = service.value.partition("-")[0]
    groups = terminology.parents("service", first) if is_billable_code(first) else ()
    labels = (terminology.label("service", group) for group in groups)
    named = " ".join((without_parentheses(service.name), service.label, *labels))
    if _IN_ONE_ARCH.search(named) and "fixed" not in named:
        return "arch"
    if _IN_ONE_QUADRANT.search(named):
        return "quadrant"
    return "tooth" if _ON_ONE_TOOTH.search(named) else None


def _is_over_a_year(amount: int, unit: str) -> bool:
    if unit.endswith("year"):
        return amount > 1
    return unit == "lifetime" or (unit == "month" and amount > _MONTHS)
