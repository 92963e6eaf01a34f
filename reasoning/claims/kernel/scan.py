"""Takes each line of each member through the three rounds."""

from . import kernel
from .coverage import judge_age_gap, judge_alternatives, judge_refusal
from .findings import settle_line
from .layout import AUTHORIZATION, COVERED_ONLY, MOST_CITED, UNIT_CAP, Scan
from .limits import judge_limits
from .scope import in_force
from .truth import NO
from .watches import enter_watches


@kernel
def has_violation(scan: Scan, stop: int) -> bool:
    """Among the current line's findings before `stop`."""
    found = False
    for index in range(scan.state[0].line_findings, stop):
        found |= scan.findings[index].doubt == 0
    return found


@kernel
def judge_line(scan: Scan, line: int) -> None:
    """A round depends only on earlier lines and earlier rounds, so a line takes all at once."""
    state, code = scan.state[0], scan.codes[scan.lines[line].code]
    start, refusals = code.step_start, state.findings
    while start < code.step_stop:
        step, stop = scan.steps[start], start + 1
        while stop < code.step_stop and scan.steps[stop].group == step.group:
            stop += 1
        if step.kind < COVERED_ONLY:
            judge_refusal(scan, step, line)
        elif step.kind == COVERED_ONLY:
            judge_alternatives(scan, start, stop, line)
        elif step.kind >= UNIT_CAP and has_violation(scan, state.findings):
            return
        else:
            if step.kind == UNIT_CAP:
                judge_age_gap(scan, start, stop, line)
            judge_limits(scan, start, stop, line, has_violation(scan, refusals))
        if step.kind < AUTHORIZATION:
            refusals = state.findings
        start = stop


@kernel
def tally_line(scan: Scan, line: int) -> None:
    row = scan.lines[line]
    code = scan.codes[row.code]
    for index in range(code.step_start, code.step_stop):
        step = scan.steps[index]
        if step.tallied and in_force(scan.rules[step.rule], row) != NO:
            scan.lines_judged[step.rule] += 1
            row.touched = True


@kernel
def scan_members(scan: Scan) -> bool:
    """False if the output is too small."""
    state, member_starts = scan.state[0], scan.member_starts
    for member in range(len(member_starts) - 1):
        state.member_start, state.member_stop = member_starts[member], member_starts[member + 1]
        state.buckets = state.entries = 0
        for line in range(state.member_start, state.member_stop):
            enter_watches(scan, line)
        for line in range(state.member_start, state.member_stop):
            code = scan.codes[scan.lines[line].code]
            most = code.step_stop - code.step_start + 1
            if state.findings + most > len(scan.findings):
                return False
            if state.citations + most * MOST_CITED > len(scan.citations):
                return False
            state.line_findings, citations = state.findings, state.citations
            judge_line(scan, line)
            if scan.lines[line].is_history:
                state.findings, state.citations = state.line_findings, citations
                continue
            tally_line(scan, line)
            if state.findings > state.line_findings:
                settle_line(scan)
    return True
