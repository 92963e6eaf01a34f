"""Reads one passage by the chosen method, and weighs what each finder made of it."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ...kg.passage import Passage
from .assembly.assembler import Assembly, assemble
from .assembly.consolidation import consolidate
from .assembly.draft import Draft
from .assembly.facts import SERVICE_ROLES
from .assembly.soundness import check_refusals
from .definitions import settle_year
from .learned import LearnedMentions
from .linking.in_context import ContextLinker
from .linking.linker import Linker
from .mention import Mention
from .merging import choose, merge_mentions
from .missed import INEXPRESSIBLE, LOOKS_LIKE_A_RULE, speaks_of_a_limit
from .options import ExtractionOptions
from .patterns.finder import find_mentions
from .segments import segment
from .wording import plain

if TYPE_CHECKING:
    from .neural.model import Prediction

_SURELY_A_RULE = 0.8
_MOST_REASONS = 3


@dataclass(slots=True)
class Reading:
    """What was made of a passage."""

    passage: Passage
    drafts: list[Draft] = field(default_factory=list)
    grants: list[Draft] = field(default_factory=list)
    # The drafts of each finder that ran, by method.
    opinions: dict[str, list[Draft]] = field(default_factory=dict)
    prediction: "Prediction | None" = None
    # Why it may hold a rule, apart from the problems of its drafts.
    doubt: str | None = None

    @property
    def reason_for_review(self) -> str | None:
        problems = dict.fromkeys(draft.problem for draft in self.drafts if draft.problem)
        return " ".join(list(problems)[:_MOST_REASONS]) or self.doubt


class PassageReader:
    def __init__(self, passage: Passage, linker: Linker, in_dental_document: bool) -> None:
        self._passage = passage
        self._text = plain(passage.full_text)
        self._segments = segment(passage)
        titles = "\n".join(s.text for s in self._segments if s.kind == "heading")
        self.linker = ContextLinker(linker, self._text, titles, in_dental_document)
        self._found: list[Mention] | None = None

    def pattern_mentions(self) -> list[Mention]:
        if self._found is None:
            self._found = find_mentions(self._segments, self.linker)
        return self._found

    def assemble(self, mentions: list[Mention], options: ExtractionOptions) -> Assembly:
        assembly = assemble(
            mentions, self._segments, self._text, self.linker, merge=options.consolidate
        )
        for draft in assembly.drafts:
            settle_year(draft)
        return assembly

    def read(
        self, prediction: "Prediction | None", options: ExtractionOptions, *, trusted: bool = False
    ) -> Reading:
        reading = Reading(self._passage, prediction=prediction)
        assemblies: dict[str, Assembly] = {}
        if options.method != "learn":
            assemblies["rule"] = self.assemble(self.pattern_mentions(), options)
        if options.method != "rule" and prediction:
            chooser = LearnedMentions(self._segments, self._text, self.linker)
            learned = chooser.choose(prediction.mentions, options.mention_threshold, trusted)
            assemblies["learn"] = self.assemble(learned, options)
            if options.method == "both":
                merged = merge_mentions(self.pattern_mentions(), learned, self._text, self.linker)
                assemblies["both"] = self.assemble(merged, options)
        reading.opinions = {method: found.drafts for method, found in assemblies.items()}
        reading.drafts = choose(reading.opinions, trusted=trusted)
        if options.consolidate and len(assemblies) > 1:
            reading.drafts = consolidate(reading.drafts, self._text)
        check_refusals(reading.drafts)
        reading.grants = [draft for found in assemblies.values() for draft in found.grants]
        if speaks_of_a_limit(self._text, reading.grants) and not reading.drafts:
            reading.doubt = LOOKS_LIKE_A_RULE
        if prediction and options.classifier:
            _apply_classifier(reading, prediction, options)
        return reading


def _apply_classifier(
    reading: Reading, prediction: "Prediction", options: ExtractionOptions
) -> None:
    if prediction.inexpressible_probability >= options.inexpressible_threshold:
        reading.doubt = INEXPRESSIBLE
        for draft in reading.drafts:
            draft.withhold(INEXPRESSIBLE)
    elif (
        prediction.rule_probability + prediction.inexpressible_probability < options.rule_threshold
        and not _is_read_by_column(reading)
    ):
        reading.doubt = None
        reading.drafts = [d for d in reading.drafts if any(f.linked for f in d.get(*SERVICE_ROLES))]
        for draft in reading.drafts:
            draft.withhold("It has the words of a rule, but does not read like one.")
    elif not reading.drafts and prediction.rule_probability >= _SURELY_A_RULE:
        reading.doubt = LOOKS_LIKE_A_RULE


def _is_read_by_column(reading: Reading) -> bool:
    """A table's cell is too terse for the classifier to overrule what the patterns read in it."""
    ruled = reading.opinions.get("rule", [])
    return bool(reading.passage.columns) and any(
        d in ruled and not d.problem for d in reading.drafts
    )
