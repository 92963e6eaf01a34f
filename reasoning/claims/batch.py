"""Checks a batch of whole members. One machine and a cluster run this same function."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl

from .encoding import Encoding
from .explaining import explain
from .kernel.compiled import scan_compiled, scanner
from .kernel.layout import Scan
from .ordering import in_order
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
    encoding = Encoding(plan, ordered)
    scan = _scanned(encoding, scanner(encoding.work))
    keys = {name: encoding.column(name) for name in ("provider_id", "code")}
    by_provider, by_code = tally(scan.lines, keys)
    findings = explain(plan, ordered.rows, scan, encoding.cell_texts)
    duplicates = possible_duplicates(ordered)
    return BatchResult(findings, duplicates, by_provider, by_code, scan.lines_judged)


def findings_alone(plan: Plan, rows: pl.DataFrame) -> pl.DataFrame:
    """For a caller that checks claim after claim, and so gains from compiled code on each."""
    ordered = in_order(rows)
    encoding = Encoding(plan, ordered)
    return explain(plan, ordered.rows, _scanned(encoding, scan_compiled), encoding.cell_texts)


def _scanned(encoding: Encoding, scan_members: Callable[[Scan], bool]) -> Scan:
    room = len(encoding.lines)
    while not scan_members(scan := encoding.scan(room)):
        room *= 4
    return scan
