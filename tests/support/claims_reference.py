"""What a rule means, written slowly and plainly, for the engine to be compared with.

It shares no code with the engine. A truth is True, False, or None for unknown.
Lines are dicts in LINE_SCHEMA, and every rule can run. A service that spans several days is
judged as if on one of them: it then has that `service_date`, and its own first day as `placed`.
"""

from dataclasses import dataclass
from fractions import Fraction
from math import ceil, floor, inf, prod

from reference_scope import (
    CAPS,
    SITES,
    Scope,
    ages,
    every,
    is_coverage,
    listed,
    no,
    of_age,
    some,
    states_ages,
)


@dataclass
class Use:
    """The range of what a line used of one limit."""

    line: dict
    least: Fraction
    most: Fraction
    wanted: Fraction


def in_visits(rule, name):
    return rule.get("counted_item") == "visits" and name != "max_amount"


def as_visits(uses, line):
    """One use for each date but the line's own."""
    dates = {}
    for use in uses:
        if use.line["service_date"] != line["service_date"]:
            dates.setdefault(use.line["service_date"], []).append(use)
    return [
        Use(same[0].line, any(u.least for u in same), 1, any(u.wanted for u in same))
        for same in dates.values()
    ]


class Reference(Scope):
    def check(self, lines):
        """(outcome, cents at risk) by (claim id, line, rule id)."""
        self.found = {}
        # The round in which each line became a violation.
        self.refused_in = {}
        for member in {line["member_id"] for line in lines}:
            self.lines = sorted(
                (line for line in lines if line["member_id"] == member),
                key=lambda x: (
                    x.get("placed", x["service_date"]),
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
            and self.within(rule, *((line, other) if gap < 0 else (other, line)))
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
        if in_visits(rule, name):
            return floor(stated)
        return Fraction(stated) / Fraction(rule.get("items_per_unit", 1))

    def allows_more_to_fewer(self, special, general, cap):
        (low, high), (general_low, general_high) = ages(special), ages(general)
        return (
            self.limit(special, cap) > self.limit(general, cap)
            and in_visits(special, cap) == in_visits(general, cap)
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
        counts, unplaced = {}, {}
        for use in (use for use in related if self.within(rule, use.line, line)):
            key = tuple(frozenset(self.values(part, use.line) or ()) for part in per)
            (counts if self.same(per, use.line, use.line) else unplaced).setdefault(key, []).append(
                use
            )
        if in_visits(rule, name):
            counts, unplaced = (
                {key: as_visits(uses, line) for key, uses in each.items()}
                for each in (counts, unplaced)
            )
        vague = sum(use.most for uses in unplaced.values() for use in uses)
        fullest = max((sum(use.most for use in uses) for uses in counts.values()), default=0)
        least = max(0, limit - fullest - vague) * self.teeth_listed(rule, line)

        taken = sum(min(limit, sum(use.least for use in uses)) for uses in counts.values())
        if any(self.values(part, line) is None for part in per if part != "line"):
            taken = 0
        elif counts and self.same(per, line, line):
            (uses,) = counts.values()
            expired = [use.line for use in related if not self.within(rule, use.line, line)]
            if uses and not any(self.within(rule, other, uses[0].line) for other in expired):
                taken = max(taken, min(limit, sum(use.wanted for use in uses)))
        sites = prod(len(self.values(part, line)) for part in per if part in SITES)
        most = sites * limit - taken
        if in_visits(rule, name):
            return inf if least >= 1 else 0, inf if most >= 1 else 0
        return least, most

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
                share = high / Fraction(self.teeth_listed(rule, line))
                # Money is shared out in whole cents.
                share = min(most, ceil(share) if name == "max_amount" and high != inf else share)
                least = min([low, share, *floors.values()]) if counted else 0
                others = [room for rule_id, room in floors.items() if rule_id != rule.id]
                wanted = min([low, *others]) if counted else 0
                self.uses.setdefault((rule.id, name), []).append(Use(line, least, share, wanted))
