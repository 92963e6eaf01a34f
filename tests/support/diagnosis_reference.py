"""The slow reference's reading of a diagnosis, across the two ICD systems."""

from functools import cache

from benefitgraph.ontology.gems import gems

DEMANDS = {"max_units", "max_amount", "min_units", "requires", "does_not_require"}


def is_diagnosis(code, terms, lenient):
    """True, False or None. `terms` has the code prefixes of each term of the condition."""
    system = code.partition(":")[0]
    own = {prefix for term in terms for prefix in term if prefix.startswith(system)}
    others = {p for term in terms if not any(p.startswith(system) for p in term) for p in term}
    exact = [other for other, is_exact in matches(code) if is_exact]
    answers = {within(other, others) for other in exact or dict(matches(code))}
    if within(code, own) or (exact and answers == {True}):
        return True
    if within(code, own) is None or answers - {False}:
        return None
    return False if own or exact or (answers and lenient) else None


def is_lenient(rule, condition):
    if rule.values("overrides"):
        return False
    if rule.type != "service_limitation":
        return condition == "diagnosis"
    stated = DEMANDS & set(rule.conditions)
    is_capped = stated & {"max_units", "max_amount"}
    return (
        condition == "no_diagnosis" and not is_capped and (rule.get("covered_only") or not stated)
    )


def within(code, prefixes):
    if any(code.startswith(prefix) for prefix in prefixes):
        return True
    return None if any(prefix.startswith(code) for prefix in prefixes) else False


@cache
def rows():
    found = [(f"icd9cm:{g.source}", f"icd10cm:{g.target}", g.exact) for g in gems("icd9cm")]
    return found + [(f"icd10cm:{g.source}", f"icd9cm:{g.target}", g.exact) for g in gems("icd10cm")]


@cache
def matches(code):
    found = [(b if a == code else a, is_exact) for a, b, is_exact in rows() if code in (a, b)]
    if found or "." not in code:
        return found
    return [(other, False) for other, _ in matches(code[:-1].rstrip("."))]
