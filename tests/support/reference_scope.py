"""The half of the plain reference that says which lines a rule takes in."""

import calendar
from datetime import date, timedelta
from math import inf

from diagnosis_reference import is_diagnosis, is_lenient

TEETH = {str(n): ("UR", "UL", "LL", "LR")[(n - 1) // 8] for n in range(1, 33)} | {
    letter: ("UR", "UL", "LL", "LR")[n // 5] for n, letter in enumerate("ABCDEFGHIJKLMNOPQRST")
}
SITES = {
    "tooth": lambda tooth: tooth,
    "quadrant": TEETH.get,
    "arch": lambda tooth: "upper-arch" if TEETH[tooth][0] == "U" else "lower-arch",
    "side": lambda tooth: "left" if TEETH[tooth][1] == "L" else "right",
}
IDS = {
    "surface": "surface",
    "provider": "provider_id",
    "rendering_provider": "rendering_provider_id",
    "code": "code",
}
CAPS = ("max_units", "max_amount")


def every(truths):
    truths = list(truths)
    return False if False in truths else None if None in truths else True


def some(truths):
    truths = list(truths)
    return True if True in truths else None if None in truths else False


def no(truth):
    return None if truth is None else not truth


def listed(cell):
    return [value for value in cell.split("|") if value]


def add_months(day, months):
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return date(year, month + 1, min(day.day, calendar.monthrange(year, month + 1)[1]))


def age(line):
    born, day = line.get("birth_date"), line["service_date"]
    if born is None or born > day:
        return None
    return day.year - born.year - ((day.month, day.day) < (born.month, born.day))


def ages(rule):
    return rule.get("min_age", 0), rule.get("max_age", inf)


def states_ages(rule):
    return "min_age" in rule.conditions or "max_age" in rule.conditions


def of_age(rule, line):
    low, high = ages(rule)
    if (low, high) == (0, inf):
        return True
    return None if age(line) is None else low <= age(line) <= high


def is_coverage(rule):
    others = {*CAPS, "requires", "does_not_require"} & set(rule.conditions)
    return rule.type == "service_limitation" and (not others or rule.get("covered_only", False))


class Scope:
    """Reads `self.lines`, which are one member's lines in order."""

    def __init__(self, rules, terms, *, plan_year_start=None, history_complete=False):
        self.rules, self.terms = rules, terms
        self.plan_year_start, self.history_complete = plan_year_start, history_complete

    # Services, periods and `per`

    def among(self, kind, term_ids, code):
        return any(self.terms.covers(kind, term_id, code) for term_id in term_ids)

    def names(self, rule, line, condition=None):
        exclusion = rule.type == "mutual_exclusion"
        named = rule.values(condition or ("not_payable_service" if exclusion else "service"))
        out = [x for x in rule.values("excluded_service") if not (exclusion and x in named)]
        code = line["code"]
        return self.among("service", named, code) and not self.among("service", out, code)

    def in_force(self, rule, line):
        first, last = rule.get("effective_from", date.min), rule.get("effective_to", date.max)
        return first <= line["service_date"] <= last

    def period(self, rule):
        default = "day" if rule.type == "mutual_exclusion" else "lifetime"
        unit, amount = rule.get("period_unit", default), rule.get("period_amount", 1)
        start = rule.get("period_start") or self.plan_year_start or "01-01"
        return {
            "week": ("day", amount * 7, None),
            "year": ("month", amount * 12, None),
            "calendar_year": ("plan_year", amount, "01-01"),
            "plan_year": ("plan_year", amount, start),
            "lifetime": ("lifetime", None, None),
        }.get(unit, (unit, amount, None))

    def within(self, rule, earlier, later):
        unit, amount, start = self.period(rule)
        e, d = earlier["service_date"], later["service_date"]
        if unit == "day":
            return e + timedelta(amount) > d
        if unit == "month":
            return add_months(e, amount) > d
        if unit == "calendar_month":
            return (d.year - e.year) * 12 + d.month - e.month < amount
        if unit == "plan_year":
            first, second = (day.year - (f"{day:%m-%d}" < start) for day in (e, d))
            return second - first < amount
        return True

    def teeth_in(self, part):
        below = self.terms.descendants("body_part", part)
        return {tooth for tooth in TEETH if any(of(tooth) in below for of in SITES.values())}

    def possible_teeth(self, line):
        term = self.terms.get("service", line["code"])
        sides = {"LT", "RT", "50"} & set(listed(line.get("modifiers") or ""))
        if line.get("tooth"):
            return set(listed(line["tooth"]))
        clues = [
            listed(line.get("quadrant") or ""),
            [f"{line['arch']}-arch"] if line.get("arch") else [],
            [term.body_part] if term and term.body_part else [],
            ["left"] if sides == {"LT"} else ["right"] if sides == {"RT"} else [],
        ]
        teeth = set(TEETH)
        for parts in clues:
            teeth = teeth & {tooth for part in parts for tooth in self.teeth_in(part)} or teeth
        return teeth

    def values(self, part, line):
        """What the line may have for one `per`; None if anything at all."""
        if part in SITES:
            return {SITES[part](tooth) for tooth in self.possible_teeth(line)}
        return None if line.get(IDS[part]) is None else {line[IDS[part]]}

    def same(self, per, first, second):
        def agree(ours, theirs):
            if ours is None or theirs is None:
                return None
            return False if not ours & theirs else True if len(ours | theirs) == 1 else None

        if "line" in per:
            return False
        return every(agree(self.values(part, first), self.values(part, second)) for part in per)

    # Scope and exceptions

    def has(self, kind, term_ids, cell):
        return None if cell is None else any(self.among(kind, term_ids, x) for x in listed(cell))

    def in_diagnoses(self, term_ids, cell, lenient):
        if cell is None:
            return None
        terms = [{t} if ":" in t else self.terms.ranges("diagnosis", t) for t in term_ids]
        return some(is_diagnosis(code, terms, lenient) for code in listed(cell))

    def diagnosed(self, term_ids, line, lenient):
        claims = {other["claim_id"] for other in self.lines[: self.lines.index(line) + 1]}
        cells = [other.get("diagnoses") for other in self.lines if other["claim_id"] in claims]
        cells.append(line.get("member_diagnoses") or "")
        return some(self.in_diagnoses(term_ids, cell, lenient) for cell in cells)

    def had(self, rule, term_ids, line, same_date):
        bounded = "period_unit" in rule.conditions and not set(CAPS) & set(rule.conditions)
        per = set(rule.values("per")) - {"code", "line"}
        day = line["service_date"]
        found = [
            self.same(per, other, line)
            for other in self.lines
            if other is not line and self.among("service", term_ids, other["code"])
            if other["service_date"] < day or (same_date and other["service_date"] == day)
            if not bounded or self.within(rule, other, line)
        ]
        return some([*found, False if self.history_complete else None])

    def on_body_part(self, term_ids, line):
        named = {tooth for part in term_ids for tooth in self.teeth_in(part)}
        teeth = self.possible_teeth(line)
        return True if teeth <= named else None if teeth & named else False

    def in_scope(self, rule, line):
        tests = {
            "body_part": lambda ids: self.on_body_part(ids, line),
            "place": lambda ids: self.has("place", ids, line.get("place")),
            "modifier": lambda ids: self.has("modifier", ids, line.get("modifiers")),
            "program": lambda ids: self.has("program", ids, line.get("programs")),
            "risk_category": lambda ids: self.has(
                "risk_category", ids, line.get("risk_categories")
            ),
            "diagnosis": lambda ids: self.diagnosed(ids, line, is_lenient(rule, "diagnosis")),
            "no_diagnosis": lambda ids: no(
                self.diagnosed(ids, line, is_lenient(rule, "no_diagnosis"))
            ),
            "prior_service": lambda ids: self.had(rule, ids, line, same_date=True),
            "no_prior_service": lambda ids: no(self.had(rule, ids, line, same_date=False)),
        }
        met = [test(rule.values(name)) for name, test in tests.items() if rule.values(name)]
        return every([of_age(rule, line), *met])

    def takes_in(self, rule, line):
        return self.names(rule, line) and self.in_force(rule, line) and self.in_scope(rule, line)

    def waived(self, rule, line):
        modifiers = rule.values("unless_modifier")
        by_modifier = bool(modifiers) and self.has("modifier", modifiers, line.get("modifiers"))
        by_authorization = "prior_authorization" in rule.values("unless") and line.get("prior_auth")
        return some([by_modifier, by_authorization])

    def overridden(self, rule, line):
        return some(self.takes_in(r, line) for r in self.rules if rule.id in r.values("overrides"))
