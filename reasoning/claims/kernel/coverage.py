"""The rules that count nothing: non-coverage, exclusions, "covered only when", and age gaps."""

from . import kernel
from .dates import age_on
from .findings import add_finding, cite
from .layout import (
    AGE,
    AGE_UNCAPPED,
    CONTRADICTS,
    EXCLUDED,
    NONE,
    ON_LINE,
    REPLACES,
    Row,
    Scan,
)
from .scope import in_force, in_scope, linked, meets, of_age, waived
from .truth import AGE_GAP, CONTRADICTION, NO, YES, both, either, negate
from .watches import find_other, is_empty


@kernel
def set_aside(scan: Scan, step: Row, line: int) -> int:
    replaced, _ = linked(scan, step, line, REPLACES, 0)
    return either(replaced, waived(scan, scan.rules[step.rule], line))


@kernel
def cite_scope(scan: Scan, finding: Row) -> None:
    """Names the lines whose service or diagnosis brought this one into scope."""
    rule = scan.rules[finding.rule]
    for index in range(rule.condition_start, rule.condition_stop):
        _, witness = meets(scan, rule, scan.conditions[index], finding.line)
        cite(scan, finding, witness)


@kernel
def find_payable(scan: Scan, step: Row, line: int) -> tuple[int, int]:
    if is_empty(scan, step.owner):
        return NO, NONE
    rule = scan.rules[step.rule]
    return find_other(scan, step.owner, step.later_watch, rule.direction, line, rule, True)


@kernel
def judge_refusal(scan: Scan, step: Row, line: int) -> None:
    """Non-coverage, or an exclusion, which also needs a payable line."""
    broken, witness = find_payable(scan, step, line) if step.kind == EXCLUDED else (YES, NONE)
    rule = scan.rules[step.rule]
    broken = both(broken, in_force(rule, scan.lines[line]))
    if broken == NO or not step.runs:
        return
    broken = both(broken, both(in_scope(scan, rule, line), negate(set_aside(scan, step, line))))
    if broken == NO:
        return
    finding = scan.findings[add_finding(scan, step, line, broken)]
    if step.kind == EXCLUDED:
        cite(scan, finding, witness)
    else:
        cite_scope(scan, finding)


@kernel
def judge_alternatives(scan: Scan, start: int, stop: int, line: int) -> None:
    """One finding if the line meets none, under the rule that it comes closest to meeting."""
    row = scan.lines[line]
    met, unmet, excuses, off_age = NO, NO, 0, False
    closest, closeness = NONE, NONE
    for index in range(start, stop):
        step = scan.steps[index]
        rule = scan.rules[step.rule]
        applies = in_force(rule, row)
        if applies == NO:
            continue
        here = either(in_scope(scan, rule, line), set_aside(scan, step, line))
        met, unmet = either(met, both(applies, here)), either(unmet, both(applies, negate(here)))
        if met == YES:
            return
        age = of_age(scan, rule, row)
        excuses, off_age = excuses | rule.excuses, off_age or age != YES
        near = 2 if here != NO else 1 if age != NO else 0
        if step.runs and here != YES and near > closeness:
            closest, closeness = index, near
    if closest == NONE:
        return
    step = scan.steps[closest]
    finding = scan.findings[add_finding(scan, step, line, met | unmet | excuses)]
    if met != NO:
        return
    contradicted, rival = linked(scan, step, line, CONTRADICTS, 0) if off_age else (NO, NONE)
    if contradicted != NO:
        finding.doubt |= CONTRADICTION | (contradicted & ~YES)
        finding.detail = rival
    else:
        note_unmet(scan, finding)


@kernel
def note_unmet(scan: Scan, finding: Row) -> None:
    rule, row = scan.rules[finding.rule], scan.lines[finding.line]
    if of_age(scan, rule, row) == NO:
        finding.unmet, finding.age = AGE, age_on(scan, row, row.day)
        return
    for index in range(rule.condition_start, rule.condition_stop):
        condition = scan.conditions[index]
        met, witness = meets(scan, rule, condition, finding.line)
        if met == NO:
            finding.unmet = index - rule.condition_start
            if condition.kind == ON_LINE:
                finding.detail = scan.cells[condition.cell, finding.line]
            cite(scan, finding, witness)
            return


@kernel
def judge_age_gap(scan: Scan, start: int, stop: int, line: int) -> None:
    """One review where every cap on units states ages and the line's age is in none."""
    row, first = scan.lines[line], NONE
    for index in range(start, stop):
        step = scan.steps[index]
        rule = scan.rules[step.rule]
        if in_force(rule, row) == NO:
            continue
        if of_age(scan, rule, row) != NO or linked(scan, step, line, REPLACES, 0)[0] == YES:
            return
        if first == NONE and step.runs:
            first = index
    if first != NONE:
        finding = scan.findings[add_finding(scan, scan.steps[first], line, AGE_GAP)]
        finding.kind, finding.doubt = AGE_UNCAPPED, AGE_GAP
        finding.unmet, finding.age = AGE, age_on(scan, row, row.day)
