"""Caps on units and money, and requirements, which are limits that can be lifted."""

from . import kernel
from .coverage import cite_scope
from .findings import add_finding, share_of
from .layout import (
    AUTHORIZATION,
    BOUNDLESS,
    LIFTS,
    MONEY_CAP,
    NONE,
    PAPERWORK,
    REPLACES,
    UNIT,
    Row,
    Scan,
)
from .ledger import book, cite_counted, listed_teeth, measure_room, next_room
from .scope import in_force, in_scope, linked, waived
from .truth import NO, PAID_AMOUNT, YES, both, doubt_of, doubted, either, negate


@kernel
def unmet_requirements(scan: Scan, step: Row, line: int, room: Row) -> int:
    """Whether the step still asks the line for anything. Leaves what it asks in `room`."""
    unmet, remaining = NO, step.asks
    while remaining:
        requirement = remaining & -remaining
        remaining -= requirement
        lifted, _ = linked(scan, step, line, LIFTS, requirement)
        if lifted != YES:
            unmet = either(unmet, negate(lifted))
            room.asks |= requirement if step.kind == PAPERWORK else 0
    if step.kind == AUTHORIZATION:
        return both(unmet, negate(scan.lines[line].authorized))
    return unmet


@kernel
def place_line(scan: Scan, step: Row, line: int, room: Row) -> None:
    """Sets whether the step counts the line, and whether it judges it."""
    rule = scan.rules[step.rule]
    room.counted = in_scope(scan, rule, line) if step.runs else NO
    room.judged, room.asks = NO, 0
    if room.counted == NO:
        return
    room.counted = both(room.counted, negate(linked(scan, step, line, REPLACES, 0)[0]))
    applies = both(in_force(rule, scan.lines[line]), negate(waived(scan, rule, line)))
    room.judged = both(room.counted, applies)
    if step.asks and room.judged != NO:
        room.judged = both(room.judged, unmet_requirements(scan, step, line, room))


@kernel
def quantity(row: Row, kind: int) -> tuple[int, int]:
    """The least and the most that the line asks for. A plan pays no more than was billed."""
    if kind != MONEY_CAP:
        return row.units, row.units
    if row.paid != NONE:
        return row.paid, row.paid
    return 0, BOUNDLESS if row.billed == NONE else row.billed


@kernel
def report_excess(scan: Scan, step: Row, line: int, room: Row) -> None:
    rule = scan.rules[step.rule]
    least, most = quantity(scan.lines[line], step.kind)
    certain = least > room.most
    doubt = doubt_of(room.judged) | room.asks
    if not certain:
        doubt |= room.doubt | (PAID_AMOUNT if least != most else 0)
    finding = scan.findings[add_finding(scan, step, line, doubted(doubt))]
    finding.left = room.most if certain else room.least
    if most != BOUNDLESS:
        finding.excess = most - finding.left
        if step.kind == MONEY_CAP:
            finding.at_risk = finding.excess
        else:
            finding.at_risk = share_of(finding.at_risk, finding.excess, most)
    cite_counted(scan, step, rule, finding)
    if certain and finding.causes:
        finding.used = room.used
    if certain and room.bucket != NONE and not room.doubt and step.kind > PAPERWORK:
        asked = UNIT if step.in_visits else most
        finding.next_day = next_room(scan, scan.buckets[room.bucket], step.limit, asked)


@kernel
def judge_limits(scan: Scan, start: int, stop: int, line: int, refused: bool) -> None:
    """Allows the line the least that any of the steps allows, and books that under each."""
    kind = scan.steps[start].kind
    asked_least, asked_most = quantity(scan.lines[line], kind)
    least, second_least, most = asked_least, asked_least, asked_most
    tightest, doubt = NONE, PAID_AMOUNT if asked_least != asked_most else 0
    for index in range(start, stop):
        step, room = scan.steps[index], scan.rooms[index - start]
        place_line(scan, step, line, room)
        if room.judged == NO:
            continue
        if step.limit == NONE:
            added = add_finding(scan, step, line, doubt_of(room.judged) | room.asks)
            cite_scope(scan, scan.findings[added])
            continue
        measure_room(scan, step, scan.rules[step.rule], line, room)
        if asked_most <= room.least:
            continue
        report_excess(scan, step, line, room)
        if kind == PAPERWORK:  # it refuses nothing
            continue
        doubt |= doubt_of(room.judged) | room.doubt
        if room.judged == YES:
            most = min(most, room.most)
        second_least = min(second_least, max(least, room.least))
        if room.least < least:
            least, tightest = room.least, index
    if refused or not most:
        return
    for index in range(start, stop):
        step, counted = scan.steps[index], scan.rooms[index - start].counted
        rule = scan.rules[step.rule]
        if counted == NO or step.limit == NONE or rule.per_line:
            continue
        on_one_tooth = -(-asked_most // listed_teeth(scan, rule, line))
        sure = least if counted == YES else 0
        wanted = second_least if index == tightest and counted == YES else sure
        unsure = doubt_of(counted) | (doubt if least != most else 0)
        highest = min(most, on_one_tooth)
        book(scan, step, rule, line, min(sure, highest), highest, wanted, unsure)
