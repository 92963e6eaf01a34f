"""The one-file HTML reports. They list the largest of everything, and count the rest."""

from base64 import b64encode
from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

import polars as pl
from jinja2 import Environment, FunctionLoader, StrictUndefined
from markupsafe import Markup

from ..results import REASONS, CheckResult, Comparison
from . import basis, charts, spelling
from .changes import SIDES, change_totals
from .totals import (
    FIGURES,
    IMPLAUSIBLE_LEAST_LINES,
    IMPLAUSIBLE_SHARE,
    Totals,
    largest,
    over_time,
)

MOST_IN_CHART = 8
MOST_IN_TABLE = 50
MOST_FINDINGS = 100
MOST_FINDINGS_IN_CASE_FILE = 1_000
MOST_NOT_CHECKED = 200
MOST_MONTHS = 120

Row = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Listing:
    """The rows that are shown, and how many are not."""

    rows: list[Row]
    unlisted: int

    @classmethod
    def of(cls, table: pl.DataFrame, most: int) -> "Listing":
        return cls(table.head(most).to_dicts(), max(table.height - most, 0))


def findings_page(result: CheckResult, provider: str | None = None) -> str:
    totals = Totals(result, provider)
    overall = totals.overall
    most = MOST_FINDINGS if provider is None else MOST_FINDINGS_IN_CASE_FILE
    violations, reviews = (_findings(totals, kind, most) for kind in ("violation", "review"))
    flagging = totals.by_rule.filter(pl.col("violation_lines") + pl.col("review_lines") > 0)
    asking = totals.by_rule.filter(pl.col("records_lines") > 0).sort(
        "records_amount", "records_lines", descending=True, maintain_order=True
    )
    implausible = Listing.of(totals.implausible_rules, MOST_IN_TABLE)
    rules = _rules(flagging, [*violations.rows, *reviews.rows, *implausible.rows])
    # Claims with no amounts still get their charts.
    measure = "amount" if overall["violation_amount"] or overall["review_amount"] else "lines"
    duplicates = totals.largest_duplicates(most).to_dicts()
    return _render(
        "findings.html",
        provider=provider,
        result=result,
        runs=[result],
        overall=overall,
        unpriced=totals.unpriced_lines,
        measure=measure,
        timeline=_findings_timeline(totals, measure),
        rule_chart=_ranking(flagging, overall),
        other_chart=_ranking(totals.by_provider if provider is None else totals.by_code, overall),
        rules=rules,
        anchors={row["rule_id"]: f"rule-{n}" for n, row in enumerate(rules.rows, 1)},
        quiet=Listing.of(totals.quiet_rules, MOST_IN_TABLE),
        implausible=implausible,
        implausible_amount=totals.implausible_amount if implausible.rows else 0,
        providers=Listing.of(totals.by_provider, MOST_IN_TABLE),
        violations=violations,
        reviews=reviews,
        missing=Listing.of(totals.by_missing, MOST_IN_CHART),
        records=Listing.of(asking, MOST_IN_TABLE),
        untouched=Listing.of(totals.untouched_codes, 2 * MOST_IN_CHART),
        duplicates=Listing(duplicates, overall["duplicate_lines"] - len(duplicates)),
    )


def comparison_page(comparison: Comparison, changes: pl.LazyFrame, provider: str | None) -> str:
    runs = [comparison.first, comparison.second]
    totals = [Totals(result, provider) for result in runs]
    moves = change_totals(changes, "first_outcome", "second_outcome")
    changed = int(moves["lines"].sum())
    most = MOST_FINDINGS if provider is None else MOST_FINDINGS_IN_CASE_FILE
    lines = largest(changes, pl.col("difference").abs(), most).to_dicts()
    by_other = change_totals(changes, "provider_id" if provider is None else "code")
    return _render(
        "comparison.html",
        provider=provider,
        result=comparison.first,
        runs=runs,
        overall=[each.overall for each in totals],
        changed=changed,
        moves=moves.to_dicts(),
        timeline=_comparison_timeline(totals),
        by_rule=Listing.of(
            change_totals(changes, "first_rule_id", "second_rule_id"), MOST_IN_TABLE
        ),
        by_other=Listing.of(by_other, 2 * MOST_IN_CHART),
        lines=Listing(lines, changed - len(lines)),
        implausible=[Listing.of(each.implausible_rules, MOST_IN_TABLE) for each in totals],
    )


def _findings(totals: Totals, kind: str, most: int) -> Listing:
    count = int(totals.by_rule[f"{kind}_lines"].sum())
    rows = totals.largest_findings(kind, most).to_dicts() if count else []
    return Listing(rows, count - len(rows))


def _rules(flagging: pl.DataFrame, citing: list[Row]) -> Listing:
    """The largest rules, and any other that the page names, so that its words are at hand."""
    cited = pl.col("rule_id").is_in([row["rule_id"] for row in citing])
    shown = flagging.filter((pl.int_range(pl.len()) < MOST_IN_TABLE) | cited)
    return Listing(shown.to_dicts(), flagging.height - shown.height)


def _ranking(figures: pl.DataFrame, overall: Row) -> Row:
    """The top rows, and the two sums that lead from them to the totals."""
    figures = figures.filter(pl.col("violation_lines") + pl.col("review_lines") > 0)
    every, others = (
        part.select(pl.sum(*FIGURES)).row(0, named=True)
        for part in (figures, figures.slice(MOST_IN_CHART))
    )
    return {
        "top": Listing.of(figures, MOST_IN_CHART),
        "others": others,
        "overlap": {name: overall[name] - every[name] for name in FIGURES},
    }


def _findings_timeline(totals: Totals, measure: str) -> Row:
    parts = {kind: f"{kind}_{measure}" for kind in ("violation", "review")}
    months = totals.by_month.filter(pl.col("violation_lines") + pl.col("review_lines") > 0)
    return _timeline(months.select("month", **parts), is_money=measure == "amount", stacked=True)


def _comparison_timeline(totals: list[Totals]) -> Row:
    first, second = (
        each.by_month.filter(pl.col("violation_amount") > 0).select(
            "month", pl.col("violation_amount").alias(side)
        )
        for each, side in zip(totals, SIDES, strict=True)
    )
    months = first.join(second, on="month", how="full", coalesce=True).sort("month")
    return _timeline(months, is_money=True, stacked=False)


def _timeline(months: pl.DataFrame, *, is_money: bool, stacked: bool) -> Row:
    periods, period = over_time(months, MOST_MONTHS)
    spell = spelling.money if is_money else spelling.number
    columns = []
    for parts in periods.iter_rows(named=True):
        start = parts.pop("month")
        label = f"{start:%b} {start.year}" if period == "month" else str(start.year)
        tip = ", ".join(f"{name} {spell(value)}" for name, value in parts.items())
        columns.append(charts.Column(label, parts, f"{label}: {tip}"))
    chart = charts.column_chart(
        columns, f"By {period} of service", unit="$" if is_money else "", stacked=stacked
    )
    return {"period": period, "columns": columns, "chart": chart, "spell": spell}


def _render(template: str, **context: Any) -> str:
    return _environment().get_template(template).render(context)


def _source(name: str) -> str:
    return (Path(__file__).parent / "templates" / name).read_text(encoding="utf-8")


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FunctionLoader(_source),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    for name in ("money", "signed_money", "number", "counted", "share", "clipped"):
        environment.filters[name] = getattr(spelling, name)
    style = _source("report.css")
    environment.globals.update(
        style=Markup(style),
        style_hash=b64encode(sha256(style.encode()).digest()).decode(),
        basis=basis,
        charts=charts,
        REASONS=REASONS,
        SIDES=SIDES,
        IMPLAUSIBLE_SHARE=IMPLAUSIBLE_SHARE,
        IMPLAUSIBLE_LEAST_LINES=IMPLAUSIBLE_LEAST_LINES,
        MOST_IN_TABLE=MOST_IN_TABLE,
        MOST_NOT_CHECKED=MOST_NOT_CHECKED,
    )
    return environment
