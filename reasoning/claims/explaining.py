"""Turns the kernel's findings into rows of FINDING_SCHEMA, a column at a time."""

import numpy as np
import polars as pl

from . import wording
from .columns import FEW_ROWS, combinations, dollars, spell, where
from .kernel.layout import LAST_DAY, MONEY_CAP, NEVER, NONE, UNIT, UNIT_CAP, Scan
from .plan.compiling import Plan
from .results import FINDING_SCHEMA

_CASE_SCHEMA = {
    name: FINDING_SCHEMA.get(name, pl.String)
    for name in (*wording.Case._fields, "rule_id", "policy_text", "policy_place")
}


def explain(plan: Plan, rows: pl.DataFrame, scan: Scan, cell_texts: list[str]) -> pl.DataFrame:
    findings, days = scan.findings[: scan.state[0].findings], scan.lines["day"]
    if not len(findings):
        return pl.DataFrame(schema=FINDING_SCHEMA)
    found = {name: np.ascontiguousarray(findings[name]) for name in findings.dtype.names or ()}
    kind, cited, left, excess = found["kind"], found["cited"], found["left"], found["excess"]
    first_days = days[found["line"]]
    shown = [name for name in FINDING_SCHEMA if name in rows]
    lines = rows[shown][found["line"]]
    cases = _cases(plan, cell_texts, found)
    others, last_cited = _other_lines(rows, found, scan.citations)

    is_money, is_cap = kind == MONEY_CAP, (kind == UNIT_CAP) | (kind == MONEY_CAP)
    # What is left is exact only where the excess is certain.
    is_certain = is_cap & (found["used"] != NONE) | (found["doubt"] == 0)
    left = np.where(is_cap & is_certain, left, NONE)
    next_day = np.where(found["next_day"] > LAST_DAY, NEVER, found["next_day"])
    pieces = [
        lines["code"].cast(pl.String),
        spell(wording.on_dates, first_days, scan.lines["last_day"][found["line"]] - first_days),
        cases["verdict"],
        spell(wording.by_excess, np.where(is_cap, excess, NONE), is_money, is_certain),
        cases["grounds"],
        spell(wording.member_age, found["age"]),
        spell(
            wording.before_lines, kind, found["used"], plan.counts_visits[found["rule"]], cited > 0
        ),
        others.str.replace_all("|", ", ", literal=True),
        spell(wording.after_lines, days[last_cited], np.minimum(cited, 2), found["causes"] - cited),
        spell(wording.what_is_left, left, is_money, cited > 0),
        spell(wording.next_payable, next_day),
        cases["closing"],
    ]
    columns = {
        "provider_id": pl.Series(dtype=pl.String).extend_constant(None, len(findings)),
        **lines.to_dict(),
        **cases.to_dict(),
        "amount_at_risk": dollars(where(found["at_risk"] != NONE, found["at_risk"])),
        "earlier_lines": others,
        "explanation": pl.select(pl.concat_str(pieces, ignore_nulls=True)).to_series(),
        "excess_units": where(~is_money & (excess != NONE), excess / UNIT),
        "units_left": where(~is_money & (left != NONE), left / UNIT),
        "amount_left": dollars(where(is_money & (left != NONE), left)),
        "next_payable_date": where(next_day != NEVER, next_day),
        "counts_in_total": pl.Series(found["counts_in_total"]),
    }
    return pl.DataFrame({name: columns[name].cast(dtype) for name, dtype in FINDING_SCHEMA.items()})


def _cases(plan: Plan, cell_texts: list[str], found: dict[str, np.ndarray]) -> pl.DataFrame:
    fields = ("rule", "kind", "doubt", "unmet", "detail")
    positions, cases = combinations(*(found[name] for name in fields))
    rows = []
    for case in cases:
        rule = plan.readings[case[0]].rule
        rows.append(
            (*wording.describe(plan, cell_texts, *case), rule.id, *wording.policy_words(rule))
        )
    return pl.DataFrame(rows, _CASE_SCHEMA, orient="row")[positions]


def _other_lines(
    rows: pl.DataFrame, found: dict[str, np.ndarray], citations: np.ndarray
) -> tuple[pl.Series, np.ndarray]:
    """For each finding: the lines that it cites, as text, and the row of the last of them."""
    counts = found["cited"]
    citing = np.flatnonzero(counts)
    stops = counts.cumsum()
    places = np.repeat(found["cite_start"] - (stops - counts), counts) + np.arange(stops[-1])
    cited = citations[places]
    last = np.zeros(len(counts), np.int32)
    last[citing] = cited[stops[citing] - 1]
    lines = rows[["claim_id", "line"]][cited]
    if len(cited) <= FEW_ROWS:
        texts = [f"{claim}/{line}" for claim, line in lines.rows()]
        lists = (texts[stop - count : stop] for stop, count in zip(stops, counts, strict=True))
        return pl.Series(["|".join(each) or None for each in lists], dtype=pl.String), last
    names = lines.select(
        pl.Series("finding", np.repeat(citing, counts[citing])).set_sorted(),
        name=pl.concat_str("claim_id", "line", separator="/"),
    )
    joined = names.group_by("finding", maintain_order=True).agg("name")["name"].list.join("|")
    return joined.gather(where(counts > 0, (counts > 0).cumsum() - 1)), last
