"""What `check` prints for people."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

import polars as pl

from ...reasoning.claims.lines import ReadingNotes
from ...reasoning.claims.outputs.changes import changed_lines
from ...reasoning.claims.outputs.spelling import money
from ...reasoning.claims.outputs.totals import Totals
from ...reasoning.claims.plan.readiness import UNLINKED
from ...reasoning.claims.results import CheckResult, Comparison, Summary
from .terminal import counted, say, show, show_table

_MOST_ON_A_TERMINAL = 40
_MOST_RULES = 20
_MOST_NAMED = 10
_COLOURS = {"violation": "red", "review": "yellow"}


def show_findings(result: CheckResult, provider: str | None = None) -> None:
    """Totals by rule, then the findings with violations first. A terminal gets only a few."""
    findings = result.findings(provider)
    by_rule = (
        findings.group_by("rule_id", "outcome")
        .agg(pl.len(), pl.sum("amount_at_risk"))
        .sort("outcome", "amount_at_risk", "rule_id", descending=[True, True, False])
        .collect(engine="streaming")
    )
    if by_rule.is_empty():
        show("No findings.")
        return
    rows = [
        [rule_id, outcome, f"{count:,}", money(amount), result.rules[rule_id].sentence]
        for rule_id, outcome, count, amount in by_rule.head(_MOST_RULES).rows()
    ]
    show_table(["rule", "outcome", "lines", "at risk", "what the rule says"], rows)
    if by_rule.height > _MOST_RULES:
        show(f"... and {counted(by_rule.height - _MOST_RULES, 'more row')}.")
    kinds = (findings.filter(pl.col("outcome") == outcome) for outcome in _COLOURS)
    for finding in _first_rows(kinds, int(by_rule["len"].sum())):
        at_risk = finding["amount_at_risk"]
        amount = "" if at_risk is None else f", {money(at_risk)} at risk"
        heading = f"{finding['outcome']}: {_line(finding)}, rule {finding['rule_id']}{amount}"
        show(f"\n{heading}", fg=_COLOURS[finding["outcome"]], bold=True)
        show(f"  {finding['explanation']}")
        if finding["policy_text"]:
            show(f'  "{finding["policy_text"]}" ({finding["policy_place"]})', dim=True)


def show_changes(comparison: Comparison, provider: str | None = None) -> None:
    changes = changed_lines(comparison, provider)
    count = changes.select(pl.len()).collect().item()
    show(f"The two policies judge {counted(count, 'line')} differently.")
    for change in _first_rows([changes], count):
        show(f"\n{_line(change)}", bold=True)
        for side, result in (("first", comparison.first), ("second", comparison.second)):
            reason = change[f"{side}_explanation"] or ""
            show(f"  {result.policy}: {change[f'{side}_outcome']}. {reason}".rstrip())


def say_summary(
    results: Sequence[CheckResult], summaries: Sequence[Summary], out: Path | None
) -> None:
    messages = list(_reading(results[0].notes))
    for result, summary in zip(results, summaries, strict=True):
        messages += [*_totals(result, summary), *_cautions(result), *_not_checked(result)]
    say("\n".join([*messages, *([f"Wrote {out}."] if out else [])]))


def _reading(notes: ReadingNotes) -> Iterator[str]:
    renamed = {
        f'"{header}" as {column}': None
        for name, columns in notes.columns.items()
        if name not in notes.fixed_layouts
        for column, header in columns.items()
        if header.casefold() != column
    }
    if renamed:
        yield f"Took {', '.join(renamed)}."
    yield from notes.remarks
    if notes.left_out:
        yield f"Left out: {', '.join(f'{n:,} {cause}' for cause, n in notes.left_out.items())}."
    if notes.rejected_rows:
        yield f"Set {counted(notes.rejected_rows, 'unreadable row')} aside in {notes.rejects_file}."


def _totals(result: CheckResult, summary: Summary) -> Iterator[str]:
    options = result.options
    assumed = {
        "proposed rules included": options.include_proposed,
        "effective dates ignored": options.ignore_dates,
        "history taken as complete": options.history_complete,
    }
    basis = ", ".join([f"revision {result.revision}", *(a for a, on in assumed.items() if on)])
    checked, rules = counted(summary.lines, "line"), counted(len(result.rules), "rule")
    yield f'Checked {checked} against {rules} of "{result.policy}" ({basis}).'
    for what, lines, amount, of in (
        ("Violations", summary.violation_lines, summary.violation_amount, "at risk"),
        ("For review", summary.review_lines, summary.review_amount, "at risk"),
        ("Under no rule", summary.untouched_lines, summary.untouched_paid, "paid"),
    ):
        yield f"  {what:<15}{counted(lines, 'line'):>18}{money(amount):>20} {of}"
    if summary.possible_duplicates:
        duplicates = counted(summary.possible_duplicates, "possible duplicate")
        yield f"  {duplicates}: write them with --duplicates FILE."


def _cautions(result: CheckResult) -> Iterator[str]:
    if result.lines_outside_dates:
        yield (
            f"Not judged: {counted(result.lines_outside_dates, 'line')} outside the dates of every "
            "rule on the service. To try the rules on all dates, give --ignore-dates."
        )
    if doubted := Totals(result).implausible_rules["rule_id"].to_list():
        more = f" and {len(doubted) - _MOST_NAMED:,} more" if doubted[_MOST_NAMED:] else ""
        yield (
            f"Confirm {counted(len(doubted), 'rule')} with an implausible share of violations "
            f"before acting: {', '.join(doubted[:_MOST_NAMED])}{more}."
        )


def _not_checked(result: CheckResult) -> Iterator[str]:
    if result.not_checked:
        yield f"{counted(len(result.not_checked), 'rule')} not checked, wholly or in part:"
    for entry in result.not_checked[:_MOST_NAMED]:
        yield f"  {entry.rule_id}{'' if entry.wholly else ' (in part)'}: {entry.reason}"
    if others := result.not_checked[_MOST_NAMED:]:
        yield f"  ... and {len(others):,} more, which an .html or .xlsx report lists."
    if any(UNLINKED in entry.reason for entry in result.not_checked):
        yield "  To link phrases to terms, start with: benefitgraph terms unlinked"


def _first_rows(frames: Iterable[pl.LazyFrame], count: int) -> Iterator[Any]:
    most = _MOST_ON_A_TERMINAL if sys.stdout.isatty() else count
    batches = chain.from_iterable(frame.head(most).collect_batches() for frame in frames)
    yield from islice(chain.from_iterable(b.iter_rows(named=True) for b in batches), most)
    if count > most:
        show(f"\n... and {count - most:,} more. Write them all with --out.")


def _line(row: dict[str, Any]) -> str:
    return f"claim {row['claim_id']} line {row['line']}, member {row['member_id']}"
