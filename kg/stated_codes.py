"""Terms for codes that a rule states and no list holds."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import cache

from ..ontology.builtin import builtin_terms
from ..ontology.term import Term, is_billable_code
from .nodes import family_and_id, term_node
from .store import ASSERTED, Store, select
from .terminology import Terminology, in_range
from .terms import has_icd9

_SERVICE_RANGE = re.compile(r"([A-Z]?\d{4,5}|\d{4}[A-Z])-([A-Z]?\d{4,5}|\d{4}[A-Z])")
_CODE_FORMS = {
    "modifier": re.compile(r"[A-Z0-9]{2}"),
    "place": re.compile(r"\d\d"),
    "diagnosis": re.compile(r"icd10cm:[A-Z]\d[A-Z0-9](\.[A-Z0-9]{1,4}|-[A-Z]\d[A-Z0-9])?"),
}
_ICD9_FORM = re.compile(r"icd9cm:(\d{3}|V\d\d|E\d{3})(\.\d\d?)?")


def terms_for_stated_codes(store: Store, wanted: Iterable[tuple[str, str]]) -> list[Term]:
    """A well-formed code stands for itself. An unknown name gets none, so the gate refuses it."""
    unknown = [key for key in sorted(wanted) if not store.about(term_node(*key))]
    terms = [term for key in unknown if (term := _term_for(store, *key))]
    if groups := [term_id for kind, term_id in unknown if kind == "modifier" and len(term_id) > 2]:
        terms += _builtin_modifier_groups(groups)
    return with_categories(store, terms)


def with_categories(store: Store, terms: list[Term]) -> list[Term]:
    """Puts each service code that has no parent under the groups whose ranges hold it."""
    if not any(term.is_billable_service and not term.parents for term in terms):
        return terms
    ranges = service_ranges(store)

    @cache
    def reaching(start: str) -> list[tuple[str, str]]:
        return [(g, r) for g, r in ranges if r[:2] <= start <= r.rpartition("-")[2][:2]]

    def placed(term: Term) -> Term:
        near = reaching(term.id[:2].upper())
        groups = {group for group, code_range in near if in_range(term.id, code_range)}
        return replace(term, parents=tuple(sorted(groups - {term.id})))

    return [placed(t) if t.is_billable_service and not t.parents else t for t in terms]


def service_ranges(store: Store) -> list[tuple[str, str]]:
    """Each range of service codes, after the id of its group."""
    # LATERAL keeps the engine from going through every service.
    sparql = "SELECT ?group ?range { ?group bg:codeRange ?range LATERAL { ?group a bg:Service } }"
    rows = select(store, sparql, graphs=[ASSERTED])
    return [(family_and_id(group)[1], code_range.value) for group, code_range in rows]


def _builtin_modifier_groups(groups: list[str]) -> list[Term]:
    """NCCI pairs name the group of bypass modifiers, which a bare store lacks."""
    builtin = Terminology(builtin_terms())
    wanted = {member for group in groups for member in builtin.descendants("modifier", group)}
    return [
        replace(term, parents=tuple(parent for parent in term.parents if parent in wanted))
        for term in builtin.of_kind("modifier")
        if term.id in wanted
    ]


def _term_for(store: Store, kind: str, term_id: str) -> Term | None:
    if kind == "service" and (ends := _SERVICE_RANGE.fullmatch(term_id)):
        is_ordered = len(ends[1]) == len(ends[2]) and ends[1] <= ends[2]
        return Term(kind, term_id, f"codes {term_id}", ranges=(term_id,)) if is_ordered else None
    is_code = (
        (kind == "service" and is_billable_code(term_id))
        or (kind in _CODE_FORMS and _CODE_FORMS[kind].fullmatch(term_id))
        # Where ICD-9 is installed it is whole, so a code that it lacks is a mistake.
        or (kind == "diagnosis" and _ICD9_FORM.fullmatch(term_id) and not has_icd9(store))
    )
    return Term(kind, term_id, term_id.rpartition(":")[2]) if is_code else None
