"""What a rule means, written slowly and plainly, for the engine to be compared with.

It shares no code with the engine. A truth is True, False, or None for unknown.
Lines are dicts in LINE_SCHEMA, and every rule can run.
"""

import calendar
from dataclasses import dataclass
from datetime import date, timedelta
from fractions import Fraction
from math import floor, inf, prod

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


@dataclass
class Use:
    """The range of what a line used of one limit."""

    line: dict
    least: Fraction
    most: Fraction
    wanted: Fraction


class Reference:
    def __init__(self, rules, terms, *, plan_year_start=None, history_complete=False):
        self.rules, self.terms = rules, terms
        self.plan_year_start, self.history_complete = plan_year_start, history_complete

    def check(self, lines):
        """(outcome, cents at risk) by (claim id, line, rule id)."""
        self.found = {}
        # The round in which each line became a violation.
        self.refused_in = {}
        for member in {line["member_id"] for line in lines}:
            self.lines = sorted(
                (line for line in lines if line["member_id"] == member),
                key=lambda x: (
                    x["service_date"],
                    not x.get("is_history"),
                    x["claim_id"],
                    x["line"],
                ),
            )
            self.check_member()
        history = {(line["claim_id"], line["line"]) for line in lines if line.get("is_history")}
        return {key: value[2:] for key, value in self.found.items() if key[:2] not in history}

    def check_member(self):
        self.round, self.uses = 1, {}
        for line in self.lines:
            rules = [rule for rule in self.rules if self.names(rule, line)]
            self.check_refusals(rules, line)
            self.check_coverage(rules, line)
            self.check_requirements(rules, line)
        for self.round, cap in enumerate(CAPS, 2):
            for line in filter(self.is_left_in, self.lines):
                caps = [r for r in self.rules if cap in r.conditions and self.names(r, line)]
                if cap == "max_units":
                    self.check_age_gap(caps, line)
                self.check_caps(caps, cap, line)

    def is_left_in(self, line):
        return (line["claim_id"], line["line"]) not in self.refused_in

    def flag(self, rule, line, broken, cents="all", paperwork=False, excusable=()):
        if broken is False:
            return
        excused = any(set(r.values("unless")) - {"prior_authorization"} for r in (rule, *excusable))
        outcome = "violation" if broken and not excused else "review"
        cents = self.cents(line) if cents == "all" else cents
        key = (line["claim_id"], line["line"], rule.id)
        weight = (
            2 if outcome == "violation" else 0 if paperwork else 1,
            -1 if cents is None else cents,
        )
        if key not in self.found or weight > self.found[key][:2]:
            self.found[key] = (*weight, outcome, cents)
        if outcome == "violation":
            self.refused_in.setdefault(key[:2], self.round)

    def cents(self, line):
        paid = line.get("amount_cents")
        return line.get("billed_cents") if paid is None else paid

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

    def in_diagnoses(self, term_ids, cell):
        if cell is None:
            return None
        ranges = {
            r for t in term_ids for r in ({t} if ":" in t else self.terms.ranges("diagnosis", t))
        }
        systems = {each.partition(":")[0] for each in ranges}
        inside = any(code.startswith(each) for code in listed(cell) for each in ranges)
        coarser = any(each.startswith(code) for code in listed(cell) for each in ranges)
        foreign = any(code.partition(":")[0] not in systems for code in listed(cell))
        return True if inside else None if coarser or foreign else False

    def diagnosed(self, term_ids, line):
        claims = {other["claim_id"] for other in self.lines[: self.lines.index(line) + 1]}
        cells = [other.get("diagnoses") for other in self.lines if other["claim_id"] in claims]
        cells.append(line.get("member_diagnoses") or "")
        return some(self.in_diagnoses(term_ids, cell) for cell in cells)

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
            "diagnosis": lambda ids: self.diagnosed(ids, line),
            "no_diagnosis": lambda ids: no(self.diagnosed(ids, line)),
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

    # The first round

    def check_refusals(self, rules, line):
        for rule in (rule for rule in rules if rule.type != "service_limitation"):
            beside = rule.type == "non_coverage" or some(
                self.excludes(rule, other, line) for other in self.lines if other is not line
            )
            aside = some([self.waived(rule, line), self.overridden(rule, line)])
            self.flag(rule, line, every([beside, self.takes_in(rule, line), no(aside)]))

    def excludes(self, rule, other, line):
        if not self.names(rule, other, "payable_service"):
            return False
        is_later = self.lines.index(other) > self.lines.index(line)
        if is_later and self.names(rule, other) and self.names(rule, line, "payable_service"):
            return False
        gap = (line["service_date"] - other["service_date"]).days
        modifiers = rule.values("unless_modifier")
        bypassed = (
            modifiers and self.has("modifier", modifiers, other.get("modifiers")) is not False
        )
        directions = {"earlier": gap > 0, "same_or_earlier": gap >= 0, "either": True}
        return (
            directions[rule.get("direction", "same_or_earlier")]
            and self.within(rule, *((line, other) if is_later else (other, line)))
            and every([self.same(rule.values("per"), other, line), None if bypassed else True])
        )

    def service_list(self, rule):
        below = {
            x for term in rule.values("service") for x in self.terms.descendants("service", term)
        }
        ranges = {r for term in below for r in self.terms.ranges("service", term)}
        return {code for code in below if code[-1].isdigit()} | ranges

    def check_coverage(self, rules, line):
        coverage = [rule for rule in rules if is_coverage(rule) and self.in_force(rule, line)]
        for first in coverage:
            group = [r for r in coverage if self.service_list(r) == self.service_list(first)]
            if first is not group[0]:
                continue
            met = {
                r.id: some([self.in_scope(r, line), self.waived(r, line), self.overridden(r, line)])
                for r in group
            }
            broken = no(some(met.values()))
            rivals = [r for r in rules if r.type == "service_limitation" and states_ages(r)]
            rivals = [rule for rule in rivals if rule not in group]
            off_age = any(of_age(rule, line) is not True for rule in group)
            if broken and off_age and some(self.takes_in(r, line) for r in rivals) is not False:
                broken = None
            closest = max(
                group,
                key=lambda r: (
                    met[r.id] is None,
                    met[r.id] is None or of_age(r, line) is not False,
                ),
            )
            self.flag(closest, line, broken, excusable=group)

    def check_requirements(self, rules, line):
        refused = not self.is_left_in(line)
        for rule in rules:
            for paperwork in (False, True):
                asked = [
                    x for x in rule.values("requires") if paperwork == (x != "prior_authorization")
                ]
                if asked:
                    self.check_requirement(rule, line, asked, paperwork, refused)

    def check_requirement(self, rule, line, asked, paperwork, refused):
        def lifted(requirement):
            lifting = [r for r in self.rules if requirement in r.values("does_not_require")]
            return some(self.takes_in(other, line) for other in lifting if other is not rule)

        counted = every([self.in_scope(rule, line), no(self.overridden(rule, line))])
        unmet = None if paperwork else no(line.get("prior_auth"))
        applies = some(no(lifted(requirement)) for requirement in asked)
        judged = every(
            [counted, self.in_force(rule, line), no(self.waived(rule, line)), applies, unmet]
        )
        if "min_units" not in rule.conditions:
            self.flag(rule, line, judged, paperwork=paperwork)
        else:
            limit = "paperwork" if paperwork else "min_units"
            self.apply_limits([(rule, counted, judged)], limit, line, book=not refused)

    # Caps

    def check_age_gap(self, caps, line):
        caps = [rule for rule in caps if self.in_force(rule, line)]
        outside = all(of_age(rule, line) is False for rule in caps)
        if caps and outside and not any(self.overridden(rule, line) for rule in caps):
            self.flag(caps[0], line, None)

    def limit(self, rule, name):
        if name == "max_amount":
            return Fraction(rule.get(name)) * 100
        stated = rule.get("min_units" if name == "paperwork" else name)
        return Fraction(stated) / Fraction(rule.get("items_per_unit", 1))

    def allows_more_to_fewer(self, special, general, cap):
        (low, high), (general_low, general_high) = ages(special), ages(general)
        return (
            self.limit(special, cap) > self.limit(general, cap)
            and self.period(special) == self.period(general)
            and set(special.values("per")) == set(general.values("per"))
            and general_low <= low <= high <= general_high
            and ages(special) != ages(general)
        )

    def is_special(self, special, general, cap):
        def for_a_group(rule):
            return bool({"risk_category", "program", "diagnosis"} & set(rule.conditions))

        if special.id in general.values("overrides"):
            return False
        if for_a_group(special) and not for_a_group(general):
            return not self.allows_more_to_fewer(general, special, cap)
        return self.allows_more_to_fewer(special, general, cap)

    def check_caps(self, caps, cap, line):
        standing = []
        for rule in caps:
            specials = [self.takes_in(r, line) for r in caps if self.is_special(r, rule, cap)]
            replaced = some([*specials, self.overridden(rule, line)])
            counted = every([self.in_scope(rule, line), no(replaced)])
            judged = every([counted, self.in_force(rule, line), no(self.waived(rule, line))])
            standing.append((rule, counted, judged))
        self.apply_limits(standing, cap, line)

    def teeth_listed(self, rule, line):
        return max(1, len(listed(line.get("tooth") or ""))) if "tooth" in rule.values("per") else 1

    def room(self, rule, name, line):
        """The least and the most that a limit has left for a line."""
        per, limit = rule.values("per"), self.limit(rule, name)
        related = [
            use for use in self.uses.get((rule.id, name), [])
            if self.same(per, use.line, line) is not False
        ]  # fmt: skip
        counts, vague = {}, 0
        for use in (use for use in related if self.within(rule, use.line, line)):
            if self.same(per, use.line, use.line):
                key = tuple(min(self.values(part, use.line)) for part in per)
                counts.setdefault(key, []).append(use)
            else:
                vague += use.most
        fullest = max((sum(use.most for use in uses) for uses in counts.values()), default=0)
        least = max(0, limit - fullest - vague) * self.teeth_listed(rule, line)

        taken = sum(min(limit, sum(use.least for use in uses)) for uses in counts.values())
        if any(self.values(part, line) is None for part in per if part != "line"):
            taken = 0
        elif counts and self.same(per, line, line):
            (uses,) = counts.values()
            expired = [use.line for use in related if not self.within(rule, use.line, line)]
            if not any(self.within(rule, other, uses[0].line) for other in expired):
                taken = max(taken, min(limit, sum(use.wanted for use in uses)))
        sites = prod(len(self.values(part, line)) for part in per if part in SITES)
        return least, sites * limit - taken

    def apply_limits(self, standing, name, line, book=True):
        low = high = Fraction(line["units"])
        if name == "max_amount":
            low = line.get("amount_cents") or 0
            high = inf if self.cents(line) is None else self.cents(line)
        floors, most = {}, high
        for rule, _, judged in standing:
            if judged is False:
                continue
            least_room, most_room = self.room(rule, name, line)
            passes = True if low > most_room else None if high > least_room else False
            if passes is not False:
                excess = high - (most_room if passes else least_room)
                cents = self.cents(line)
                if cents is not None:
                    share = floor(cents * excess / high + Fraction(1, 2))
                    cents = int(excess) if name == "max_amount" else share
                self.flag(rule, line, every([judged, passes]), cents, name == "paperwork")
            if name != "paperwork":
                floors[rule.id] = least_room
                most = min(most, most_room) if judged else most
        for rule, counted, _ in standing:
            if book and most and counted is not False:
                share = min(most, high / Fraction(self.teeth_listed(rule, line)))
                least = min([low, share, *floors.values()]) if counted else 0
                others = [room for rule_id, room in floors.items() if rule_id != rule.id]
                wanted = min([low, *others]) if counted else 0
                self.uses.setdefault((rule.id, name), []).append(Use(line, least, share, wanted))
