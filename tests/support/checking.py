"""Runs the claims engine on rules and lines that are written out in a test."""

from datetime import date

import polars as pl
from benefitgraph.kg.rule import Rule
from benefitgraph.reasoning.claims.batch import check_batch
from benefitgraph.reasoning.claims.lines import LINE_SCHEMA
from benefitgraph.reasoning.claims.plan.compiling import Plan
from benefitgraph.reasoning.claims.results import CheckOptions
from random_claims import TERMS


def rule(rule_id="r1", kind="service_limitation", unlinked=None, **conditions):
    """Lists may be given as lists, and the service is A101 unless stated."""
    stated = {} if kind == "mutual_exclusion" else {"service": ("A101",)}
    stated |= {name: tuple(v) if isinstance(v, list) else v for name, v in conditions.items()}
    phrases = {name: tuple(found) for name, found in (unlinked or {}).items()}
    return Rule(rule_id, kind, {name: v for name, v in stated.items() if v != ()}, phrases)


def line(day="2025-01-10", code="A101", **cells):
    return {"service_date": date.fromisoformat(day), "code": code, **cells}


def frame(lines):
    """Each line is a claim of its own, c1, c2 and so on, unless it says otherwise."""
    defaults = {"member_id": "m1", "line": 1, "units": 1.0}
    rows = [{"claim_id": f"c{n}", **defaults, **each} for n, each in enumerate(lines, 1)]
    present = {name for row in rows for name in row}
    return pl.DataFrame(rows, {name: t for name, t in LINE_SCHEMA.items() if name in present})


def plan_of(rules, terms=TERMS, plan_year_start=None, **options):
    return Plan(rules, terms, plan_year_start=plan_year_start, options=CheckOptions(**options))


def findings(rules, lines, **options):
    return check_batch(plan_of(rules, **options), frame(lines)).findings.to_dicts()


def outcomes(rules, lines, **options):
    """Each line's gravest outcome, in the order given."""
    found = {
        f["claim_id"]: f["outcome"]
        for f in findings(rules, lines, **options)
        if f["counts_in_total"]
    }
    return [found.get(claim, "payable") for claim in frame(lines)["claim_id"]]
