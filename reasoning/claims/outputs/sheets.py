"""What each sheet of a workbook holds."""

from typing import Any

import polars as pl

from ..results import CheckResult, Comparison
from . import basis
from .changes import SIDES
from .totals import FIGURES, Totals
from .workbook import Sheet

_FIGURES = {
    "lines": "Lines checked",
    "paid": "Paid",
    "violation_lines": "Violations: lines",
    "violation_amount": "Violations: amount at risk",
    "review_lines": "Reviews for missing data: lines",
    "review_amount": "Reviews for missing data: amount at risk",
    "records_lines": "Reviews for records only: lines",
    "records_amount": "Reviews for records only: amount at risk",
    "untouched_lines": "Touched by no rule: lines",
    "untouched_paid": "Touched by no rule: paid",
    "duplicate_lines": "Possible duplicates: lines",
    "duplicate_amount": "Possible duplicates: paid",
}


def findings_sheets(result: CheckResult, provider: str | None) -> list[Sheet]:
    totals = Totals(result, provider)
    sheets = [
        Sheet.of("Findings", result.findings(provider)),
        _page("Summary", ["", "Each line counted once"], _summary([totals])),
        Sheet.of("Rules", _rules(totals)),
        Sheet.of("Providers", totals.by_provider),
        Sheet.of("Rules not checked", _not_checked(result)),
        Sheet.of("Possible duplicates", result.duplicates(provider)),
    ]
    if provider is None:
        sheets.append(Sheet.of("Touched by no rule", totals.untouched_codes))
    return [*sheets, _input(result, provider)]


def comparison_sheets(
    comparison: Comparison, changes: pl.LazyFrame, provider: str | None
) -> list[Sheet]:
    results = (comparison.first, comparison.second)
    not_checked = (
        _not_checked(result).select(pl.lit(result.policy).alias("policy"), pl.all())
        for result in results
    )
    summary = _summary([Totals(result, provider) for result in results])
    return [
        Sheet.of("Changed lines", changes),
        _page("Summary", ["", *SIDES], summary),
        Sheet.of("Rules not checked", pl.concat(not_checked)),
        Sheet.of("Possible duplicates", comparison.first.duplicates(provider)),
        _input(comparison.first, provider),
    ]


def _page(title: str, headers: list[str], rows: list[tuple[Any, ...]]) -> Sheet:
    return Sheet(title, headers, rows, len(rows))


def _summary(runs: list[Totals]) -> list[tuple[Any, ...]]:
    """A column for each run."""
    columns = [
        {
            "What-if": basis.what_if([each.result for each in runs]) or "No",
            "Billing provider": "All" if totals.provider is None else totals.provider,
            **dict(basis.run_facts(totals.result)),
            **{label: totals.overall[name] for name, label in _FIGURES.items()},
            "Flagged lines with no known amount": totals.unpriced_lines,
        }
        for totals in runs
    ]
    return [(label, *(column[label] for column in columns)) for label in columns[0]]


def _rules(totals: Totals) -> pl.DataFrame:
    """The rules with findings and, for a whole run, the others that judged any line."""
    rules = totals.by_rule.drop("judged")
    if totals.provider is None:
        doubted = totals.implausible_rules["rule_id"].implode()
        rules = pl.concat([totals.by_rule, totals.quiet_rules], how="diagonal").with_columns(
            pl.col(FIGURES).fill_null(0), implausible_share=pl.col("rule_id").is_in(doubted)
        )
    return _with_words(rules, totals.result)


def _not_checked(result: CheckResult) -> pl.DataFrame:
    rows = [
        (rule.rule_id, "not at all" if rule.wholly else "in part", rule.reason)
        for rule in result.not_checked
    ]
    schema = {"rule_id": pl.String, "checked": pl.String, "reason": pl.String}
    return _with_words(pl.DataFrame(rows, schema, orient="row"), result)


def _with_words(rules: pl.DataFrame, result: CheckResult) -> pl.DataFrame:
    notes = [result.rules[rule_id] for rule_id in rules["rule_id"]]
    return rules.with_columns(
        pl.Series(name, [getattr(note, name) for note in notes], pl.String)
        for name in ("status", "sentence", "policy_text", "policy_place")
    )


def _input(result: CheckResult, provider: str | None) -> Sheet:
    rows: list[tuple[Any, ...]] = []
    if provider is None:
        rows += basis.reading_facts(result)
        rows += [("Remark", remark) for remark in result.notes.remarks]
    for names, columns in basis.layouts(result, provider):
        rows += [(), *(("File", name) for name in names)]
        rows += [(f"Taken for {column}", header) for column, header in columns.items()]
    return _page("Input", ["How the claims were read", ""], rows)
