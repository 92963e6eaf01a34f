"""Finds the services of a sentence, and tells their roles from where they stand."""

import re
from collections.abc import Iterator

from ..assembly.inheritance import OPENS_CRITERIA
from ..assembly.vocabulary import (
    DONE_FOR_LOOKS,
    FOR_EXAMPLE,
    may_be_a_service,
    sounds_like_a_service,
)
from ..mention import Mention
from ..segments import Segment
from ..verbs import VERB, has_verb
from ..wording import pattern, without_parentheses
from .phrases import Phrases, Place
from .refusals import PAID, PART_OF
from .sheet import Sheet

_ANCHORS = ("max_units", "max_amount", "min_units", "requires", "does_not", "type")
_JOINT = pattern(r";|,? (?:and(?!/or)|but|or|while|whereas|therefore)\b,?")
_FRONTED = pattern(
    r"""\W*(?:for|if|when|where|in|under|after|as|since|because|although|except|unless|effective
    |with
    |during|once|beginning|to|at|on|subject|\0+)\b(?:[^,]|,(?=\s?\d))*,"""
)
_SUBORDINATE = pattern(r"\b(?:when|if|unless|because|since|where|who|that|as these)\b")
_OBJECT_FOLLOWS = pattern(
    r"""\b(?:covers?|pays? for|reimburses?(?: for)?|allows?|(?:may|can|you) (?:receive|have|get
    |order|schedule|bill(?: for)?)
    |(?:eligible|reimbursed|paid) for|entitled to|limit on|(?:required|needed|obtained) (?:for
    |before|prior to))\b"""
)
_AFTER_ANCHOR = pattern(
    r"""(?:[\s\0]|\b(?:total|is|are|be|required|needed|made|allowed|to spend|benefit|amount
    |allowance|maximum)\b
    |\(\w+\))*\b(?:for|on|in(?! addition)|towards?)\b"""
)
_BESIDE = pattern(
    r"""\b(?:with|in addition to|subsequent to|after|following|history of|separately from|prior to
    |before
    |(?:received|receives|had|paid for))\b|(?<=\0\s)(?:as|of|from|that)\b|\b(?:when|if)\b"""
)
_NOT_SUBJECT_TO = pattern(
    r"""\b(?:(?:is|are) (?:not subject to|exempt from|excluded from|not counted (?:toward|against))
    |do(?:es)? not (?:count|apply) (?:towards?|against)|do not apply to)
    \s(?:this|the|these|that|your) (?:\w+\s){0,2}(?:limit|maximum|cap|amount|allowance)"""
)
_EXCLUDED_FOLLOWS = pattern(
    r"""\b(?:except(?: for)?|excluding|excludes|other than|with the exception of
    |(?:does|do) not (?:apply to|include))\b"""
)
_ABOUT_THE_TOPIC = pattern(r"\W*(?:it|they|this|these)\b")
_IS_PAID = pattern(
    rf"\b(?:is|are|be) (?:\w+\s){{0,2}}(?:{PAID}|benefits?|applied|placed|provided|performed)\b"
)
_WITH = pattern(r"\swith (?:an?\s|any\s)?")
_NEITHER = pattern(r"neither\b")
_PLAN_MAXIMUM = pattern(
    r"\b(?:maximum\s)?(?P<it>benefit)(?:(?<=maximum\sbenefit)| (?:limit|maximum|cap))"
)
_NO_SERVICE = pattern(r"^(?:\w+\s)?\w+(?:apist|ologist|ienist)s?$|^including\b")
_EXAMPLES = pattern(rf",? {FOR_EXAMPLE}")
_COSMETIC_WORK = pattern(rf"{DONE_FOR_LOOKS},? {FOR_EXAMPLE}")
_CATEGORY = pattern(r"\b(?:services|procedures|devices|equipment|items|supplies|appliances)$")
_RENEWAL = pattern(r"(?:replacement|repeat|remake)s?(?: of)?\s")
_TITLE_FRAME = pattern(
    r"""(?:\s?[-–—:]\s?|\s)(?:(?:age|benefit|frequency|service|coverage(?: and| &)?)\s)?
    (?:limits?|limitations?|coverage|criteria|requirements|maximum|guidelines)\b.*"""
)


class ServiceFinder:
    def __init__(self, sheet: Sheet, phrases: Phrases) -> None:
        self._sheet, self._phrases = sheet, phrases

    def mark(self) -> None:
        sheet = self._sheet
        lead_in = sheet.segment.lead_in
        if lead_in and sheet.segment.is_item and OPENS_CRITERIA.search(lead_in.text):
            return
        if _NOT_SUBJECT_TO.search(sheet.text):
            self._mark("excluded_service", self._subject(0, len(sheet.text)))
            return
        for match in sheet.find(_EXCLUDED_FOLLOWS):
            place = self._phrases.after(match.end())
            if place and self._is_service(place):
                self._mark("excluded_service", place)
        for start, end in list(self._clauses()):
            exclusions = sheet.marked("type=mutual", start=start, end=end)
            if exclusions:
                self._mark_exclusion(start, end, exclusions[0])
            else:
                self._mark_service(start, end)
        for cue in sheet.marked("type=mutual")[1:] + sheet.marked("type=mutual")[:1]:
            if not sheet.marked("payable_service"):
                self._mark_payable(cue, cue.end, len(sheet.text))
        if sheet.segment.parents and sheet.segment.is_item and not sheet.marked("service"):
            self._mark_cosmetic_examples()

    def _mark_cosmetic_examples(self) -> None:
        """No claim shows that work is cosmetic, but the examples given of it can be checked."""
        opening = _COSMETIC_WORK.match(self._sheet.text)
        place = self._phrases.after(opening.end()) if opening else None
        if self._linked(place):
            self._mark("service", place)

    def mark_topic(self) -> None:
        """A sentence that states no rule may still name what the next one calls "it"."""
        if self._sheet.segment.is_item and self._sheet.segment.lead_in:
            self.mark()
        elif (subject := self._subject(0, len(self._sheet.text))) and self._is_service(subject):
            self._mark("service", subject)

    def _clauses(self) -> Iterator[Place]:
        sheet, start = self._sheet, 0
        flat = without_parentheses(sheet.unread, "_")
        for joint in _JOINT.finditer(flat):
            following = _JOINT.sub(
                lambda m: m[0] if "or" in m[0] else ";", flat[joint.end() :], count=0
            )
            until = joint.end() + len(following.split(";")[0])
            is_inside = _SUBORDINATE.search(flat, start, joint.start()) and joint[0] != ";"
            is_own = self._is_anchored(joint.end(), until)
            if (
                self._is_statement(start, joint.start())
                and (
                    is_own
                    or (
                        not is_inside and has_verb(_SUBORDINATE.split(flat[joint.end() : until])[0])
                    )
                )
                and ("or" not in joint[0] or re.match(r"\s?(?:up to\s)?\0", flat[joint.end() :]))
            ):
                yield start, joint.start()
                start = joint.end()
        yield start, len(flat)

    def _is_anchored(self, start: int, end: int) -> bool:
        return bool(self._sheet.marked(*_ANCHORS, start=start, end=end))

    def _is_statement(self, start: int, end: int) -> bool:
        words = without_parentheses(self._sheet.text)[start:end]
        return self._is_anchored(start, end) or has_verb(words)

    def _mark(self, label: str, place: Place | None) -> bool:
        if not place:
            return False
        examples = _EXAMPLES.match(self._sheet.unread, place[1])
        if examples and _CATEGORY.search(self._phrases.words(place)):
            named = self._phrases.after(examples.end())
            if self._mark(label, named) and not self._phrases.is_linked(place):
                self._sheet.strike(place[0], examples.end())
                return True
        self._sheet.mark(label, *place)
        return True

    def _is_service(self, place: Place) -> bool:
        return self._phrases.is_linked(place) or sounds_like_a_service(self._phrases.words(place))

    def _plausible(self, place: Place | None) -> Place | None:
        if place and _NO_SERVICE.search(self._phrases.words(place)):
            return None
        if place and (
            self._phrases.is_linked(place) or may_be_a_service(self._phrases.words(place))
        ):
            return place
        return None

    def _subject(self, start: int, end: int) -> Place | None:
        sheet = self._sheet
        while fronted := _FRONTED.match(without_parentheses(sheet.unread, "_"), start, end):
            if not self._is_statement(fronted.end(), end):
                break
            start = fronted.end()
        if sheet.marked(
            "type", "requires", "does_not", start=start, end=start + 1
        ) and not _NEITHER.match(sheet.text):
            return None
        place = self._phrases.after(start, skip_read=True)
        if not place or place[0] >= end or re.search(VERB, sheet.text[start : place[0]]):
            return None
        renewal = _RENEWAL.match(sheet.text, place[0])
        if renewal and any(mark.start == place[0] for mark in sheet.marked("max_units")):
            place = self._phrases.after(renewal.end())
        if place and not sheet.segment.has_verb:
            title = _TITLE_FRAME.search(sheet.text, *place)
            place = (place[0], title.start()) if title else place
        return self._plausible(place)

    def _objects(self, start: int, end: int) -> Iterator[Place | None]:
        """Where else a service may stand, likeliest first."""
        sheet, after = self._sheet, self._phrases.after
        for count in sheet.marked("max_units", "min_units", start=start, end=end):
            items = sheet.marked("counted_item", start=count.end, end=end)
            yield after(
                items[0].end if items and sheet.unread[items[0].start] == "\0" else count.end
            )
        for cue in sheet.marked("type", start=start, end=end):
            if re.search(
                r"(?:cover|for|pay|reimburse|allow|report|bill|excludes|deny|purchase|either)$",
                sheet.text[: cue.end],
            ):
                yield after(cue.end, skip_read=True)
        for verb in _OBJECT_FOLLOWS.finditer(sheet.unread, start, end):
            yield after(verb.end(), skip_read=True)
        if _ABOUT_THE_TOPIC.match(sheet.text, start):
            return
        for anchor in sheet.marked(*_ANCHORS, start=start, end=end):
            if "necessity" in anchor.label:
                continue
            if link := _AFTER_ANCHOR.match(sheet.unread, anchor.end, end):
                yield after(link.end())

    def _mark_service(self, start: int, end: int) -> None:
        sheet = self._sheet
        subject = self._subject(start, end)
        whole_plan = _PLAN_MAXIMUM.search(sheet.text, start, end)
        if (
            whole_plan
            and sheet.marked("max_amount")
            and not any(map(self._linked, (subject, *self._objects(start, end))))
        ) and not any(self._linked_above(above) for above in sheet.segment.parents):
            self._mark("service", whole_plan.span("it"))
            return
        is_about_payment = self._is_anchored(start, end) or _IS_PAID.search(sheet.text, start, end)
        if (
            not is_about_payment
            and (sheet.segment.has_verb or not sheet.segment.is_item)
            and subject
        ):
            subject = (
                subject if self._is_service(subject) or sheet.segment.kind == "heading" else None
            )
        if (
            subject
            and start
            and not has_verb(sheet.text[start:end])
            and not self._is_service(subject)
        ):
            subject = None
        if subject and not sheet.segment.own and sheet.segment.kind == "heading":
            subject = subject if self._is_service(subject) else None
        if subject and (
            self._is_service(subject) or not any(map(self._linked, self._objects(start, end)))
        ):
            self._mark("service", subject)
            self._mark_further(subject[1], end)
            return
        objects = list(filter(None, map(self._plausible, self._objects(start, end))))
        place = max(objects, key=self._is_service, default=None)
        if place and self._mark("service", place):
            self._mark_further(place[1], end)

    def _linked_above(self, above: Segment) -> bool:
        return self._phrases.names_a_service(above.text)

    def _linked(self, place: Place | None) -> bool:
        return place is not None and self._phrases.is_linked(place)

    def _mark_further(self, position: int, end: int) -> None:
        """A list goes on after a name's own particulars: "X (for adults) or Y", "X and for Y"."""
        sheet = self._sheet
        more = re.compile(r"(?:\s?\([^()]*\))?,? (?:and|or) (?:for\s)?").match(
            sheet.unread, position, end
        )
        place = self._phrases.after(more.end()) if more else None
        if place and place[1] <= end and (self._linked(place) or (more and "for" in more[0])):
            self._mark("service", place)

    def _mark_exclusion(self, start: int, end: int, cue: Mention) -> None:
        sheet = self._sheet
        words = sheet.text[cue.start : cue.end].lower()
        if words.startswith(("includ", "is inclusive", "covers")) and not PART_OF.match(words):
            self._mark("payable_service", self._subject(start, cue.start))
            self._mark(
                "not_payable_service", self._plausible(self._phrases.after(cue.end, skip_read=True))
            )
            return
        if words.startswith("did not"):
            self._mark_by_another(start, end)
            return
        if words.startswith(
            ("beginning", "starting", "no sooner", "no earlier", "not until", "only", "when", "if")
        ):
            self._mark_service(start, cue.start)
            self._mark_payable(cue, cue.end, end)
            return
        subject = self._subject(start, end)
        subject = subject or next(
            filter(None, map(self._plausible, self._objects(start, end))), None
        )
        if subject:
            sheet.strike(*subject)
        if self._mark_payable(cue, subject[1] if subject else start, end) or not subject:
            self._mark("not_payable_service", subject)
        elif re.search(r"\b(?:both|together|same|each other|mutually)\b", sheet.text[start:end]):
            self._mark_pair(subject)
        else:
            self._mark("not_payable_service", subject)

    def _mark_by_another(self, start: int, end: int) -> None:
        """ "Removal of X is payable to a dentist who did not place it" is refused beside X."""
        subject = self._subject(start, end)
        action = re.compile(r"\w+ of ").match(self._sheet.text, subject[0]) if subject else None
        self._mark("payable_service", self._phrases.after(action.end()) if action else None)
        self._mark("not_payable_service", subject)

    def _mark_payable(self, cue: Mention, start: int, end: int) -> bool:
        sheet = self._sheet
        is_bundled = PART_OF.match(sheet.text, cue.start)
        openings = [cue.end] if is_bundled else []
        openings += [match.end() for match in _BESIDE.finditer(sheet.unread, start, end)]
        found = False
        for place in map(self._phrases.after, openings):
            if not place or "\0" in sheet.unread[slice(*place)]:
                continue
            is_the_object = _WITH.fullmatch(sheet.text, cue.end, place[0])
            if self._is_service(place) or (is_the_object and self._plausible(place)):
                found = self._mark("payable_service", place)
        return found

    def _mark_pair(self, both: Place) -> None:
        """Of two services that are not payable together, the first is taken as the one refused."""
        flat = without_parentheses(self._sheet.text, "_")
        joints = list(re.compile(r",? (?:and|or) ").finditer(flat, *both))
        if len(joints) == 1 and "," not in flat[both[0] : joints[0].start()]:
            self._sheet.mark("not_payable_service", both[0], joints[0].start())
            self._sheet.mark("payable_service", joints[0].end(), both[1])
        else:
            self._sheet.mark("not_payable_service", *both)
