"""How one rule stands to another that judges some of the same codes."""

from ...kg.schema import schema
from .extent import Extent

_CAPS = ("max_units", "max_amount")
_MAKES_A_CAP_SPECIAL = ("risk_category", "program", "diagnosis")
_WAIVERS = ("unless", "unless_modifier")
_DIRECTIONS = ["earlier", "same_or_earlier", "either"]


def makes_redundant(wide: Extent, narrow: Extent) -> bool:
    """Whether `narrow` adds nothing where `wide` stands."""
    first, second = wide.rule, narrow.rule
    if first.type != second.type or not narrow.codes <= wide.codes:
        return False
    if second.values("overrides") or not wide.scope_contains(narrow):
        return False
    if not all({*first.values(name)} <= {*second.values(name)} for name in _WAIVERS):
        return False
    if first.type == "mutual_exclusion":
        reach = [_DIRECTIONS.index(r.get("direction", "same_or_earlier")) for r in (first, second)]
        return (
            narrow.payable <= wide.payable and reach[0] >= reach[1] and _counts_more(wide, narrow)
        )
    return first.type == "non_coverage" or _limits_more(wide, narrow)


def contradiction(first: Extent, second: Extent) -> str | None:
    """Why `second` goes against what `first` allows or requires."""
    one, other = first.rule, second.rule
    if one.id in other.values("overrides") or other.id in one.values("overrides"):
        return None
    # A rule with a narrower scope is an exception, unless both speak of the same ages.
    both_state_ages = first.states_ages and second.states_ages and first.scope_meets(second)
    if not (second.scope_contains(first) or both_state_ages):
        return None
    if lifted := {*one.values("requires")} & {*other.values("does_not_require")}:
        what = " and ".join(
            schema().conditions["requires"].choices[n].label for n in sorted(lifted)
        )
        return f"the first requires {what} and the second does not"
    # A yearly maximum on everything is no promise to cover everything.
    allows = one.get("max_units") or (one.get("max_amount") and first.codes <= second.codes)
    if allows and other.type == "non_coverage" and not any(map(other.values, _WAIVERS)):
        return "the first allows up to a cap what the second does not cover at all"
    return None


def _counts_more(wide: Extent, narrow: Extent) -> bool:
    return wide.period_contains(narrow) and {*wide.rule.values("per")} <= {
        *narrow.rule.values("per")
    }


def _limits_more(wide: Extent, narrow: Extent) -> bool:
    first, second = wide.rule, narrow.rule
    # Coverage rules on one list of services are alternatives, so the narrower adds nothing.
    coverage = _is_coverage(wide), _is_coverage(narrow)
    if any(coverage) and not (all(coverage) and wide.codes == narrow.codes):
        return False
    if not all({*second.values(n)} <= {*first.values(n)} for n in ("requires", "does_not_require")):
        return False
    if any(first.get(name) != second.get(name) for name in ("counted_item", "items_per_unit")):
        return False
    free = first.get("min_units") if second.values("requires") else None
    if free is not None and (free > second.get("min_units", -1) or not _counts_more(wide, narrow)):
        return False
    caps = [name for name in _CAPS if name in second.conditions]
    if caps and (_replaces(narrow, wide) or not _counts_more(wide, narrow)):
        return False
    return all(name in first.conditions and first.get(name) <= second.get(name) for name in caps)


def _is_coverage(extent: Extent) -> bool:
    stated = extent.rule.conditions.keys()
    return extent.rule.get("covered_only") or not stated & {*_CAPS, "requires", "does_not_require"}


def _replaces(special: Extent, general: Extent) -> bool:
    """Whether the claims engine lets one cap take the place of the other."""
    is_special, is_general_special = (
        any(map(extent.rule.values, _MAKES_A_CAP_SPECIAL)) for extent in (special, general)
    )
    allows_more = any(special.rule.get(name, 0) > general.rule.get(name, 0) for name in _CAPS)
    return (is_special and not is_general_special) or (allows_more and special.ages != general.ages)
