"""Whether a rule takes a line in, and what waives or replaces it there."""

from . import kernel
from .cells import cell_passes, has_modifier
from .dates import age_on
from .layout import (
    DIAGNOSED,
    DIAGNOSIS_CELL,
    EARLIER,
    LIFTS,
    MEMBER_DIAGNOSIS_CELL,
    NEVER,
    NONE,
    ON_LINE,
    SAME_OR_EARLIER,
    Row,
    Scan,
)
from .truth import (
    BIRTH_DATE,
    DIAGNOSES,
    HISTORY,
    NO,
    SPAN,
    UNCHECKED_RULE,
    YES,
    both,
    doubted,
    either,
    negate,
)
from .watches import find_other


@kernel
def in_force(rule: Row, line: Row) -> int:
    if line.last_day < rule.first_day or line.day > rule.last_day:
        return NO
    return YES if rule.first_day <= line.day and line.last_day <= rule.last_day else SPAN


@kernel
def of_age(scan: Scan, rule: Row, line: Row) -> int:
    if rule.min_age == NONE or (rule.min_age == 0 and rule.max_age == NEVER):
        return YES
    age = age_on(scan, line, line.day)
    if age == NONE:
        return BIRTH_DATE
    last_age = age if line.last_day == line.day else age_on(scan, line, line.last_day)
    if last_age < rule.min_age or age > rule.max_age:
        return NO
    return YES if rule.min_age <= age and last_age <= rule.max_age else SPAN


@kernel
def diagnosed(scan: Scan, test: int, line: int) -> tuple[int, int]:
    """A claim's diagnoses hold from its first line on. A member's claims are read once a test."""
    state, onset = scan.state[0], scan.onsets[test]
    if onset.member_stop != state.member_stop:
        onset.member_stop, onset.sure, onset.unsure = state.member_stop, NEVER, NEVER
        for other in range(state.member_start, state.member_stop):
            answer = cell_passes(scan, test, scan.cells[DIAGNOSIS_CELL, other], DIAGNOSES)
            start = scan.lines[other].claim_start
            if answer == YES and start < onset.sure:
                onset.sure, onset.line = start, other
            elif answer != NO:
                onset.unsure = min(onset.unsure, start)
    if onset.sure <= line:
        return YES, onset.line if onset.line != line else NONE
    cell = scan.cells[MEMBER_DIAGNOSIS_CELL, line]
    on_file = cell_passes(scan, test, cell, DIAGNOSES) if cell else NO
    return either(on_file, DIAGNOSES if onset.unsure <= line else NO), NONE


@kernel
def had_service(scan: Scan, rule: Row, condition: Row, line: int) -> tuple[int, int]:
    watch = condition.subject
    direction = EARLIER if condition.negated else SAME_OR_EARLIER
    found, witness = find_other(scan, watch, watch, direction, line, rule, condition.within_period)
    return either(found, NO if scan.state[0].history_complete else HISTORY), witness


@kernel
def meets(scan: Scan, rule: Row, condition: Row, line: int) -> tuple[int, int]:
    """Whether the line meets one condition, and the other line that shows it, or NONE."""
    if condition.kind == ON_LINE:
        cell = scan.cells[condition.cell, line]
        found, witness = cell_passes(scan, condition.subject, cell, condition.doubt), NONE
    elif condition.kind == DIAGNOSED:
        found, witness = diagnosed(scan, condition.subject, line)
    else:
        found, witness = had_service(scan, rule, condition, line)
    if condition.incomplete:
        found = either(found, UNCHECKED_RULE)
    return negate(found) if condition.negated else found, witness


@kernel
def in_scope(scan: Scan, rule: Row, line: int) -> int:
    inside = both(of_age(scan, rule, scan.lines[line]), doubted(rule.scope_doubt))
    for index in range(rule.condition_start, rule.condition_stop):
        if inside == NO:
            break
        met, _ = meets(scan, rule, scan.conditions[index], line)
        inside = both(inside, met)
    return inside


@kernel
def waived(scan: Scan, rule: Row, line: int) -> int:
    found = scan.lines[line].authorized if rule.waived_if_authorized else NO
    return either(found, has_modifier(scan, rule.waiving_modifiers, line))


@kernel
def linked(scan: Scan, step: Row, line: int, relation: int, requirement: int) -> tuple[int, int]:
    """Whether a rule in that relation to the step takes the line in, and which rule."""
    if step.link_start == step.link_stop:
        return NO, NONE
    return follow_links(scan, step, line, relation, requirement)


@kernel
def follow_links(
    scan: Scan, step: Row, line: int, relation: int, requirement: int
) -> tuple[int, int]:
    found, which = NO, NONE
    offset = scan.codes[scan.lines[line].code].link_start
    for index in range(offset + step.link_start, offset + step.link_stop):
        link = scan.links[index]
        rule = scan.rules[link.rule]
        if link.relation != relation or (relation == LIFTS and not link.lifts & requirement):
            continue
        inside = both(link.certainty, in_force(rule, scan.lines[line]))
        if inside != NO:
            inside = both(inside, in_scope(scan, rule, line))
            if inside == YES:
                return YES, link.rule
            if inside != NO:
                found, which = found | inside, link.rule
    return found, which
