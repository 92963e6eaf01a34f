"""Checks a batch of whole members. One machine and a cluster run this same function."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from .encoding import Encoding
from .explaining import explain
from .kernel.choosing import scanner
from .ordering import OrderedLines, in_order
from .plan.compiling import Plan
from .tallies import possible_duplicates, tally


@dataclass(frozen=True, slots=True)
class BatchResult:
    findings: pl.DataFrame
    duplicates: pl.DataFrame
    # With money in cents.
    by_provider: pl.DataFrame
    by_code: pl.DataFrame
    # By the rule's position in the plan.
    lines_judged: np.ndarray


def check_batch(plan: Plan, rows: pl.DataFrame) -> BatchResult:
    """`rows` are in LINE_SCHEMA, in any order, and hold every line of their members."""
    ordered = in_order(rows)
    findings, lines, lines_judged = judge(plan, ordered)
    return BatchResult(
        findings,
        possible_duplicates(ordered),
        tally(ordered.rows, lines, "provider_id"),
        tally(ordered.rows, lines, "code"),
        lines_judged,
    )


def judge(plan: Plan, ordered: OrderedLines) -> tuple[pl.DataFrame, np.ndarray, np.ndarray]:
    """The findings, the kernel's lines, and how many of them each rule judged."""
    encoding = Encoding(plan, ordered)
    scan_members = scanner(encoding.work)
    room = ordered.rows.height
    while not scan_members(scan := encoding.scan(room)):
        room *= 4
    found, days = scan.findings[: scan.state[0].findings], encoding.lines["day"]
    findings = explain(plan, ordered.rows, days, encoding.cell_texts, found, scan.citations)
    return findings, encoding.lines, scan.lines_judged
