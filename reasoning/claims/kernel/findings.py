"""Writes down the findings of the current line."""

from . import kernel
from .layout import MOST_CITED, NEVER, NONE, PAPERWORK, Row, Scan
from .truth import doubt_of


@kernel
def share_of(cents: int, part: int, whole: int) -> int:
    """To the nearest cent, halves up."""
    if cents == NONE:
        return NONE
    if whole > 2_000_000_000:  # the exact product would overflow
        return int(cents * (part / whole) + 0.5)
    return cents // whole * part + (2 * (cents % whole) * part + whole) // (2 * whole)


@kernel
def add_finding(scan: Scan, step: Row, line: int, broken: int) -> int:
    """A violation if `broken` is YES and the rule has no excuse, else a review."""
    state, row = scan.state[0], scan.lines[line]
    finding = scan.findings[state.findings]
    state.findings += 1
    finding.line, finding.rule, finding.kind = line, step.rule, step.kind
    finding.doubt = doubt_of(broken) | scan.rules[step.rule].excuses
    finding.at_risk = row.billed if row.paid == NONE else row.paid
    finding.excess = finding.left = finding.used = NONE
    finding.unmet = finding.detail = finding.age = NONE
    finding.next_day, finding.cite_start = NEVER, state.citations
    finding.cited = finding.causes = 0
    finding.counts_in_total = False
    return state.findings - 1


@kernel
def cite(scan: Scan, finding: Row, other: int) -> None:
    """Names another line in the newest finding, keeping the lines in order."""
    if other == NONE or finding.cited == MOST_CITED:
        return
    state = scan.state[0]
    place = state.citations
    for index in range(finding.cite_start, place):
        if scan.citations[index] == other:
            return
    while place > finding.cite_start and scan.citations[place - 1] > other:
        scan.citations[place] = scan.citations[place - 1]
        place -= 1
    scan.citations[place] = other
    state.citations += 1
    finding.cited += 1


@kernel
def weight(finding: Row) -> int:
    gravity = 2 if not finding.doubt else 0 if finding.kind == PAPERWORK else 1
    return (gravity << 60) + finding.at_risk


@kernel
def settle_line(scan: Scan) -> None:
    """Keeps the gravest finding of each rule, and marks the gravest of all for the totals."""
    findings, state = scan.findings, scan.state[0]
    kept = start = state.line_findings
    for index in range(start, state.findings):
        place = start
        while place < kept and findings[place].rule != findings[index].rule:
            place += 1
        if place == kept:
            kept += 1
        elif weight(findings[index]) <= weight(findings[place]):
            continue
        findings[place] = findings[index]
    gravest = start
    for index in range(start + 1, kept):
        if weight(findings[index]) > weight(findings[gravest]):
            gravest = index
    findings[gravest].counts_in_total = True
    state.findings = kept
