"""What can be wrong with one rule by itself."""

from collections.abc import Iterator

from ...kg.rules import terms_of
from ...kg.terminology import in_range
from .extent import Extent

_SITE_PARTITIONS = {"tooth", "surface", "quadrant", "arch", "side", "line"}
# Sealants, restorations, root canals, implants and extractions are billed tooth by tooth.
_BILLED_BY_TOOTH = ("D1351-D1355", "D2000-D3999", "D6010-D6050", "D7111-D7251")


def never_applies(extent: Extent) -> str | None:
    rule, hierarchy = extent.rule, extent.hierarchy
    if not extent.codes:
        return "no billable code is left among its services"
    if rule.type == "mutual_exclusion" and not extent.payable:
        return "no billable code is left among its payable services"
    for needed, barred in (("diagnosis", "no_diagnosis"), ("modifier", "unless_modifier")):
        stated = rule.values(needed)
        if stated and hierarchy.includes(hierarchy.members(rule, barred), stated):
            return f"each {needed} in its scope is also one under {barred}"
    parts, implied = hierarchy.members(rule, "body_part"), _implied_parts(extent)
    if parts and None not in implied:
        reachable = (hierarchy.below("body_part", part) for part in implied)
        if not any(parts & below for below in reachable):
            return "its services are for another part of the body than the one that it names"
    return None


def lacks_per(extent: Extent) -> str | None:
    """Without `per`, a cap on units is shared by the whole mouth, which is seldom meant."""
    rule = extent.rule
    if not rule.get("max_units") or _SITE_PARTITIONS & {*rule.values("per")}:
        return None
    parts = extent.hierarchy.members(rule, "body_part")
    sites = [part for part in parts if not extent.hierarchy.terminology.children("body_part", part)]
    if len(sites) > 1:
        return "all the teeth or parts that it names share one cap; add `per` if each has its own"
    if len(_implied_parts(extent) - {None}) > 1 and "code" not in rule.values("per"):
        return "the upper and the lower arch share one cap; add per=arch if each has its own"
    by_tooth = (
        any(in_range(code, r) for r in _BILLED_BY_TOOTH) for code in extent.codes if "-" not in code
    )
    if not sites and extent.codes and all(by_tooth):
        return "all teeth share one cap; add per=tooth if each has its own"
    return None


def deprecated_terms(extent: Extent) -> Iterator[str]:
    named = terms_of([extent.rule])
    for kind, term_id in sorted(named):
        term = extent.hierarchy.terminology.get(kind, term_id)
        if term and term.successor and (kind, term.successor) not in named:
            yield f'it names "{term_id}" but not its successor "{term.successor}"'


def _implied_parts(extent: Extent) -> set[str | None]:
    terms = (extent.hierarchy.terminology.get("service", code) for code in extent.codes)
    return {term.body_part for term in terms if term and term.is_billable_service} or {None}
