"""Reads one passage by the chosen method, and weighs what each finder made of it."""

from dataclasses import dataclass, field
from typing import Literal

from ...kg.passage import Passage
from .asides import text_to_read
from .assembly.assembler import Assembly, assemble
from .assembly.billing_units import settle_units
from .assembly.columns import check_lists_side_by_side
from .assembly.consolidation import consolidate
from .assembly.counting import each_alone, without_sizes_of_sets
from .assembly.draft import Draft
from .assembly.each_tooth import count_each_part
from .assembly.examples import settle_examples, spare_everyday_services, spare_related_services
from .assembly.exceptions import heed_exceptions
from .assembly.exclusions import check_mere_members
from .assembly.facts import SERVICE_ROLES
from .assembly.maximum_classes import leave_out_own_maximums
from .assembly.names import drop_idle_exceptions, read_shared_cap
from .assembly.narrower_names import take_names_in_aside
from .assembly.orthodontics import orthodontic_limits
from .assembly.plan_maximum import plan_maximums
from .assembly.reach import confine_caps
from .assembly.restatements import without_restatements
from .assembly.soundness import check_lost_allowances, check_refusals, check_rival_caps
from .assembly.too_wide import check_width
from .confidence import Calibration, confidence, least_confidence, signs_of
from .definitions import settle_year
from .learned.drafts import draft_statements
from .linking.in_context import ContextLinker
from .linking.linker import Linker
from .mention import Mention
from .merging import choose
from .missed import LOOKS_LIKE_A_RULE, speaks_of_a_limit, unread_limit
from .options import ExtractionOptions
from .patterns.finder import find_mentions
from .prediction import Prediction
from .screening import has_rule_words
from .segments import segment
from .wording import plain

Finder = Literal["patterns", "model"]
FINDERS: tuple[Finder, ...] = ("patterns", "model")
_SURELY_A_RULE = 0.8
_MOST_REASONS = 3
_UNSURE = "A rule was read from it, but with little confidence."


@dataclass(slots=True)
class Reading:
    """What was made of a passage."""

    passage: Passage
    drafts: list[Draft] = field(default_factory=list)
    grants: list[Draft] = field(default_factory=list)
    # Why it may hold a rule, apart from the problems of its drafts.
    doubt: str | None = None

    @property
    def reason_for_review(self) -> str | None:
        kept = [draft for draft in self.drafts if not draft.problem]
        lost = (d for d in self.drafts if all(d.agreement(rule) < 1 for rule in kept))
        problems = dict.fromkeys(draft.problem for draft in lost if draft.problem)
        return " ".join(list(problems)[:_MOST_REASONS]) or self.doubt


class PassageReader:
    def __init__(self, passage: Passage, linker: Linker, in_dental_document: bool) -> None:
        self._passage = passage
        self._text = text_to_read(passage)
        self._segments = segment(passage, self._text)
        titles = "\n".join(s.text for s in self._segments if s.kind == "heading")
        self.linker = ContextLinker(linker, self._text, titles, in_dental_document)
        self._found: list[Mention] | None = None

    def pattern_mentions(self) -> list[Mention]:
        if self._found is None:
            is_likely = has_rule_words(self._passage)
            self._found = find_mentions(self._segments, self.linker) if is_likely else []
        return self._found

    def opinions(
        self,
        prediction: Prediction | None,
        options: ExtractionOptions,
        calibration: Calibration,
        *,
        trusted: bool = False,
    ) -> dict[Finder, Assembly]:
        """What each finder of the method makes of the passage, with its confidence."""
        found: dict[Finder, Assembly] = {}
        where = self._segments, self._text, self.linker
        if options.method != "learn":
            found["patterns"] = assemble(self.pattern_mentions(), *where, merge=options.consolidate)
        if options.method != "rule" and prediction:
            statements = prediction.statements(options.mention_threshold)
            found["model"] = draft_statements(
                statements, *where, merge=options.consolidate, trusted=trusted
            )
        for draft in (draft for assembly in found.values() for draft in assembly.drafts):
            settle_year(draft)
        for read_entries in (plan_maximums, orthodontic_limits) if "patterns" in found else ():
            for draft in read_entries(*where):
                _put_first(draft, found)
        for finder, assembly in found.items():
            rivals = [d for other in found.values() if other is not assembly for d in other.drafts]
            for draft in assembly.drafts:
                draft.signs = signs_of(draft, rivals, prediction)
                weights = {} if draft.is_beyond_the_model else calibration
                draft.confidence = confidence(draft.signs, weights, source(options, finder))
        return found

    def read(
        self,
        prediction: Prediction | None,
        options: ExtractionOptions,
        calibration: Calibration,
        *,
        trusted: bool = False,
    ) -> Reading:
        assemblies = self.opinions(prediction, options, calibration, trusted=trusted)
        ruled, learned = (assemblies.get(finder, Assembly()).drafts for finder in FINDERS)
        for draft in (*ruled, *learned):
            least = options.min_model_confidence if draft.by_model else 0
            if draft.confidence < max(least, least_confidence(draft, len(assemblies) > 1)):
                draft.withhold(_UNSURE)
        reading = Reading(self._passage, choose(ruled, learned, trusted=trusted))
        if options.consolidate and len(assemblies) > 1:
            reading.drafts = consolidate(reading.drafts, self._text)
        reading.drafts = self._settled(reading.drafts) if reading.drafts else []
        reading.grants = [draft for found in assemblies.values() for draft in found.grants]
        if speaks_of_a_limit(self._text, reading.grants) and not reading.drafts:
            reading.doubt = LOOKS_LIKE_A_RULE
        elif prediction and reading.drafts:
            reading.doubt = unread_limit(
                self._segments, [*ruled, *learned, *reading.drafts], prediction
            )
        for draft in reading.drafts:
            if draft.confidence < options.min_confidence:
                draft.withhold(_UNSURE)
        if prediction and options.classifier:
            escapes = any(_escapes_the_classifier(draft, self._passage) for draft in ruled)
            _apply_classifier(reading, prediction, 0 if escapes else options.rule_threshold)
        return reading

    def _settled(self, drafts: list[Draft]) -> list[Draft]:
        """Each chosen draft in the light of the others and of the passage's notes."""
        text, linker, terminology = self._text, self.linker, self.linker.linker.terminology
        with_notes = plain(self._passage.full_text)
        whole = self._passage, with_notes, linker
        for draft in drafts:
            take_names_in_aside(draft, text, linker)
            spare_related_services(draft, text)
            spare_everyday_services(draft, text)
            settle_examples(draft, text, linker)
            read_shared_cap(draft, with_notes, linker)
        drafts = confine_caps(drafts, *whole)
        heed_exceptions(drafts, *whole)
        for draft in drafts:
            drop_idle_exceptions(draft, text, linker)
        leave_out_own_maximums(drafts, *whole)
        drafts = [one for draft in without_restatements(drafts) for one in each_alone(draft, text)]
        drafts = [one for draft in drafts for one in count_each_part(draft, terminology)]
        drafts = without_sizes_of_sets(drafts, text)
        check_refusals(drafts)
        check_lists_side_by_side(drafts, self._segments, text)
        check_mere_members(drafts, text, terminology)
        check_width(drafts, linker)
        check_rival_caps(drafts)
        check_lost_allowances(drafts)
        for draft in drafts:
            settle_units(draft, text, linker.is_dental)
        return drafts


def _put_first(draft: Draft, found: dict[Finder, Assembly]) -> None:
    """A draft that accounts for every word of its statement displaces other readings of them."""
    for assembly in found.values():
        assembly.drafts = [other for other in assembly.drafts if not draft.shares_words(other)]
    found["patterns"].drafts.append(draft)


def source(options: ExtractionOptions, finder: Finder) -> str:
    """The key of a calibration's weights. Signs say more where there is a second opinion."""
    return f"{options.method}: {finder}"


def _escapes_the_classifier(draft: Draft, passage: Passage) -> bool:
    """A table's cell, or a known service in a list of exclusions, is too terse for it."""
    is_listed = draft.type == "non_coverage" and draft.sources and draft.clause.segment.is_item
    is_known = all(fact.linked for fact in draft.facts)
    return not draft.problem and bool(
        passage.columns or draft.is_beyond_the_model or (is_listed and is_known)
    )


def _apply_classifier(reading: Reading, prediction: Prediction, threshold: float) -> None:
    if prediction.rule_probability < threshold:
        reading.doubt = None
        reading.drafts = [d for d in reading.drafts if any(f.linked for f in d.get(*SERVICE_ROLES))]
        for draft in reading.drafts:
            draft.withhold("It has the words of a rule, but does not read like one.")
    elif not reading.drafts and prediction.rule_probability >= _SURELY_A_RULE:
        # What opens a list is read with each of its items.
        opens_a_list = reading.passage.text.endswith(":")
        reading.doubt = reading.doubt if opens_a_list else LOOKS_LIKE_A_RULE
