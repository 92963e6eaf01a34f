"""Tests what a line itself says."""

from . import kernel
from .layout import FAILS, MAY_PASS, MODIFIER_CELL, NONE, PASSES, Scan
from .truth import MODIFIERS, NO, YES


@kernel
def cell_passes(scan: Scan, test: int, cell: int, doubt: int) -> int:
    best = FAILS
    for index in range(scan.cell_starts[cell], scan.cell_starts[cell + 1]):
        best = max(best, scan.answers[scan.tokens[index], test])
    return YES if best == PASSES else doubt if best == MAY_PASS else NO


@kernel
def has_modifier(scan: Scan, test: int, line: int) -> int:
    if test == NONE:
        return NO
    return cell_passes(scan, test, scan.cells[MODIFIER_CELL, line], MODIFIERS)
