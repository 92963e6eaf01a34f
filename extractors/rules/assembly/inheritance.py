"""Completes each clause with what it leaves to its neighbours, lead-ins, headings and row."""

from collections.abc import Iterable
from dataclasses import replace

from ..linking.codes import stated_codes
from ..linking.words import EMPTY_WORDS, stems
from ..segments import Segment
from ..verbs import has_verb, main_clause
from ..wording import pattern, without_parentheses
from .clauses import Clause, split_clauses
from .draft import Draft
from .facts import AGES, ANCHORS, CAPS, DATES, EXCEPTIONS, SCOPES, SERVICE_ROLES, Fact, having

_COUNTING = ("period", "period_start", "per", "counted_item", "items_per_unit")
_FROM_ABOVE = (*SCOPES, *DATES)
# "The following are not covered unless authorized:" has its condition, and lists services.
_STATES_ITS_CONDITION = r"""(?:(?!\b(?:when|if|unless)\b).)*
    \b(?:the following|these)(?: (?:\w+\s)?(?:services|items|procedures))?
    \s(?:are|will|shall|may|unless|only|when|if)\b(?:(?!following)[^.])*
    (?:authoriz|approv|necess)\w+(?: (?:is|was|has been) (?:first\s)?\w+)?
    (?: by the \w+)?(?: in advance| first| beforehand| (?:before|prior to)(?: \w+){1,4})?:$"""
# The items under such a lead-in are circumstances, not services.
OPENS_CRITERIA = pattern(
    rf"""^(?!{_STATES_ITS_CONDITION})(?s:.*?)
    (?:\b(?:when|if|unless|except|where|who|whose|that|which|after|provided|must|shall
    |accompanied by|(?:\w+(?:ed|ble)|paid|benefit|but),? only)
    |\b(?:criteria|conditions|circumstances|requirements|reasons|situations)\b[^.]{{0,30}}
    |\bfollowing (?:\w+ ){{0,3}}(?:documentation|documents|records|information)\b[^.]{{0,40}}
    |(?<!even\s)(?<!regardless\sof\s)(?<!matter\s)\b(?:when|if|unless|who)\b[^.,;]{{0,60}})\s?:$"""
)
_TITLES_A_LIST = pattern(
    r"^(?:what|things|items|(?:\w+\s)?services)\b.*(?:not|n't) (?:cover(?:ed)?|pay for)$"
)
_STAND_INS = frozenset(stems("device appliance product unit session visit test replacement"))
_WAITING = pattern(r"\b(?:beginning|starting)\b")
_KINDS_OF_VISIT = frozenset(stems("exam test visit session"))
_SPEAKS_OF_COVER = pattern(r"\b(?:cover|available)")
_SUCH = pattern(r"\b(?:one|1) such\s$")
_REFERS_BACK = pattern(r"(?:These|They|Such|For (?:these|them))\b")


class Inheritance:
    def __init__(self, segments: list[Segment], facts: list[Fact], text: str) -> None:
        self._text = text
        self._clauses = {segment: split_clauses(segment, facts, text) for segment in segments}
        self._drafts: list[Draft] = []

    def drafts(self) -> list[Draft]:
        """One draft for each clause of the passage's own text, whether or not it makes a rule."""
        for segment, clauses in self._clauses.items():
            if not segment.own:
                continue
            drafts = [Draft(clause, list(clause.facts)) for clause in clauses]
            _share_counting(drafts)
            for index, draft in enumerate(drafts):
                self._from_row(draft)
                self._from_lead_ins(draft)
                self._settle_type(draft)
                self._find_subject(draft, clauses[index + 1 :])
                share_fronted_scope(draft, clauses[0])
                self._from_introduction(draft)
                for above in self._above(segment):
                    is_prose = above.segment.kind == "heading" and above.segment.has_verb
                    _fill(draft, () if is_prose else above.facts, _FROM_ABOVE)
                self._drafts.append(draft)
        return self._drafts

    def _above(self, segment: Segment) -> list[Clause]:
        """The clauses of the lead-ins and headings, nearest first."""
        return [c for above in reversed(segment.parents) for c in reversed(self._clauses[above])]

    def _row(self, segment: Segment) -> list[Clause]:
        """The other cells of a table row that hold one value each, with their column headers."""
        cells: dict[int, list[Clause]] = {}
        for other, clauses in self._clauses.items():
            if other.own and other.cell is not None and other.cell != segment.cell:
                cells.setdefault(other.cell, []).extend(clauses)
        return [cell[0] for cell in cells.values() if len(cell) == 1]

    def _from_row(self, draft: Draft) -> None:
        for cell in self._row(draft.clause.segment):
            if having(cell.facts, *ANCHORS):
                continue
            if not cell.segment.has_verb:
                _fill(draft, cell.facts, _FROM_ABOVE)
            if draft.get(*CAPS, "min_units") and not cell.segment.has_verb:
                _fill(draft, cell.facts, _COUNTING)

    def _from_lead_ins(self, draft: Draft) -> None:
        """An item takes the verb of its lead-in: "The plan does not cover: ... implants"."""
        segment = draft.clause.segment
        states_its_own = draft.is_anchored
        for above in self._above(segment):
            if OPENS_CRITERIA.search(above.segment.text):
                return
            if draft.get(*CAPS, "min_units"):
                _fill(draft, above.facts, (*_COUNTING, *EXCEPTIONS))
            if not having(above.facts, *ANCHORS) or not self._continues(draft, above):
                if above.segment.kind == "lead_in" and above.segment.has_verb:
                    return
                continue
            draft.sources.append(above)
            # In a list of exclusions, "if necessary" is a circumstance and not a requirement.
            is_circumstance = draft.values("requires") - {"prior_authorization"}
            if _is_refusal(above) and is_circumstance and not draft.get(*CAPS):
                draft.withhold("It is excluded in circumstances that no claim shows.")
            if not states_its_own:
                _fill(draft, above.facts, (*ANCHORS, *_COUNTING, *EXCEPTIONS, "direction"))
                _fill(draft, above.facts, ("covered_only",))
                states_its_own = True
            elif draft.type == "service_limitation" and not draft.get("does_not_require"):
                _fill(draft, above.facts, ("requires", "does_not_require"))

    def _continues(self, draft: Draft, above: Clause) -> bool:
        segment = draft.clause.segment
        if not segment.is_item or not draft.clause.facts:
            return False
        if segment.cell is not None and any(
            _SPEAKS_OF_COVER.search(s.text) for s in self._clauses if s.own
        ):
            return False  # The row says for itself what is covered.
        if above is not self._clauses[above.segment][-1]:
            return False
        is_sentence = has_verb(without_parentheses(main_clause(segment.text)))
        is_prose = above.segment.kind == "heading" and above.segment.has_verb
        return not is_sentence and (not is_prose or bool(_TITLES_A_LIST.search(above.segment.text)))

    @staticmethod
    def _settle_type(draft: Draft) -> None:
        payable, refused = draft.get("payable_service"), draft.get("not_payable_service")
        if draft.get(*CAPS, "min_units") or (
            draft.type == "non_coverage" and draft.get("requires")
        ):
            draft.drop("type")
        elif payable and (
            draft.type == "non_coverage"
            or ((refused or draft.get("period")) and not draft.is_anchored)
        ):
            draft.facts.append(Fact("type", "mutual_exclusion", payable[0].start, payable[0].end))

    def _find_subject(self, draft: Draft, later: list[Clause]) -> None:
        if draft.type != "mutual_exclusion":
            own = draft.get("service") or draft.get("not_payable_service")
            draft.drop(*SERVICE_ROLES[: 3 if draft.is_anchored else 2])
            self._take(draft, "service", own, later)
            return
        plain = draft.get("service")
        sides = {role: draft.get(role) for role in SERVICE_ROLES[1:]}
        draft.drop(*SERVICE_ROLES)
        for source in draft.sources:
            sides = {role: sides[role] or having(source.facts, role) for role in sides}
        for role in sorted(sides, key=lambda role: not sides[role]):
            taken = {fact.start for side in sides.values() for fact in side}
            spare = [fact for fact in plain if fact.start not in taken]
            self._take(draft, role, sides[role] or spare, [])
            sides[role] = draft.get(role)

    def _take(self, draft: Draft, role: str, own: list[Fact], later: list[Clause]) -> None:
        """Gives the draft its own services in a role, or else those last spoken of."""
        topic, source = self._topic(draft, role)
        if own and not self._is_short_for(own, topic, draft) and not self._row_code(draft, own):
            topic, source = own, None
        elif own:
            draft.stand_ins |= {fact.start for fact in own}
        elif not topic and later:
            topic = having(later[0].facts, "service")
        if role == "payable_service" and source:
            # Only the finder can tell that an earlier service is the one which is payable.
            is_named_so = having(topic, role) and not having(source.facts, "type")
            draft.guesses_payable = not (is_named_so or own)
        draft.facts += [replace(fact, condition=role) for fact in topic]
        if isinstance(source, Draft):
            self._follow(draft, source)
        elif source and source not in draft.sources:
            draft.sources.append(source)

    def _row_code(self, draft: Draft, own: list[Fact]) -> bool:
        """Whether the words only describe the code that another cell of the row gives."""
        segment = draft.clause.segment
        if segment.cell is None or self._are_codes(own) or segment.has_verb or draft.is_anchored:
            return False
        return any(self._are_codes(having(cell.facts, "service")) for cell in self._row(segment))

    def _are_codes(self, facts: list[Fact]) -> bool:
        return any(stated_codes("service", self._words(fact)) for fact in facts)

    def _topic(self, draft: Draft, role: str) -> tuple[list[Fact], Draft | Clause | None]:
        segment = draft.clause.segment
        earlier = [d for d in reversed(self._drafts) if d.clause.segment.cell == segment.cell]
        lead_in = segment.lead_in
        opening = self._clauses[lead_in][-1] if lead_in and segment.is_item else None
        if opening and (having(opening.facts, *SERVICE_ROLES) or _is_refusal(opening)):
            earlier = [d for d in earlier if d.clause.segment is segment]
        if segment.kind == "heading":
            earlier = []
        row = [
            clauses[0]
            for other, clauses in self._clauses.items()
            if other.own and other.is_item and other.cell != segment.cell
        ]
        row.sort(key=lambda cell: not self._are_codes(having(cell.facts, *SERVICE_ROLES)))
        other_side = {fact.start for fact in draft.get(*SERVICE_ROLES)}
        for source in (*earlier, *row, *self._above(segment)):
            facts = [fact for fact in source.facts if fact.start not in other_side]
            for wanted in (role, *SERVICE_ROLES):
                if found := having(facts, wanted):
                    return found, source
        return [], None

    def _is_short_for(self, own: list[Fact], topic: list[Fact], draft: Draft) -> bool:
        """Whether "the evaluation" stands for a "comprehensive evaluation" named before."""
        short, full = (set(stems(" ".join(map(self._words, facts)))) for facts in (own, topic))
        if not topic or len({fact.start for fact in own}) > 1 or self._are_codes(own):
            return False
        if _SUCH.search(self._text, draft.clause.start, own[0].start):
            return True
        if short & set(stems("replacement")) and not draft.get(*CAPS):
            return False
        names = {fact.start for fact in topic}
        is_generic = short & full and not short - full - EMPTY_WORDS - _KINDS_OF_VISIT
        return (
            bool(is_generic and short - full)
            or not short - EMPTY_WORDS - _STAND_INS
            or (len(names) == 1 and short - EMPTY_WORDS < full - EMPTY_WORDS)
        )

    def _words(self, fact: Fact) -> str:
        return self._text[fact.start : fact.end]

    def _follow(self, draft: Draft, source: Draft) -> None:
        """What is said next about a service is for the same people, unless it names others."""
        same_sentence = source.clause.segment is draft.clause.segment
        draft.sources += [*source.sources, source.clause] if same_sentence else []
        is_stated = source.clause.segment.has_verb or source.type == "non_coverage"
        if {source.type, draft.type} != {"service_limitation"} and is_stated:
            is_waiting = _WAITING.search(self._text, draft.clause.start, draft.clause.end)
            _fill(
                draft,
                source.facts if same_sentence else (),
                ("body_part", *["per"] * bool(is_waiting)),
            )
            return
        if not draft.get(*SCOPES) or not source.is_anchored:
            own = [c for bounds in (AGES, DATES) if draft.get(*bounds) for c in bounds]
            _fill(draft, source.facts, [c for c in _FROM_ABOVE if c not in own])
        if (
            draft.get("period")
            and not draft.is_anchored
            and same_sentence
            and having(draft.clause.facts, *SCOPES)
        ):
            _fill(draft, source.facts, (*CAPS, "per"))

    def _from_introduction(self, draft: Draft) -> None:
        """ "Those at high risk may have more services. These include ..." """
        segment = draft.clause.segment
        earlier = [d for d in self._drafts if d.clause.segment is not segment]
        if earlier and not earlier[-1].is_anchored and _REFERS_BACK.match(segment.text):
            _fill(draft, earlier[-1].facts, _FROM_ABOVE)


def share_fronted_scope(draft: Draft, first: Clause) -> None:
    """In "For children, we cover one exam and two cleanings", both are for children."""
    start = min((f.start for f in having(first.facts, *SERVICE_ROLES, *ANCHORS)), default=0)
    fronted = [fact for fact in first.facts if fact.end <= start]
    if not draft.get(*AGES) or not having(fronted, *AGES):
        _fill(draft, fronted, _FROM_ABOVE)


def _is_refusal(clause: Clause) -> bool:
    return any(fact.value == "non_coverage" for fact in having(clause.facts, "type"))


def _share_counting(drafts: list[Draft]) -> None:
    """In "two exams and one cleaning a year", the year is for both."""
    counts = [draft for draft in drafts if draft.get(*CAPS, "min_units")]
    for index, draft in enumerate(counts):
        for other in (*counts[index + 1 :], *reversed(counts[:index])):
            if not draft.get("period"):
                _fill(draft, other.facts, ("period", "period_start", "per"))
    for draft in counts[:-1]:
        _fill(draft, counts[-1].facts, ("unless",))


def _fill(draft: Draft, facts: Iterable[Fact], conditions: Iterable[str]) -> None:
    """Adds the facts of those conditions for which the draft has no value."""
    missing = set(conditions) - {fact.condition for fact in draft.facts}
    new = having(facts, *missing)
    lows, highs = ([f.value or 0 for f in having([*draft.facts, *new], age)] for age in AGES)
    if draft.get(*AGES) and lows and highs and max(lows) > min(highs):
        new = [fact for fact in new if fact.condition not in AGES]
    draft.facts += new
