"""From passages to proposed rules."""

from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from functools import cached_property
from typing import TYPE_CHECKING

from ...kg.passage import Passage
from ...kg.progress import Progress, no_progress
from ...kg.rule import Extraction, Rule
from ...kg.terminology import Terminology
from .across_passages import (
    join_age_rows,
    keep_restrictions_apart,
    leave_out_the_only_plan,
    settle_everyone_else,
    take_defined_ages,
    take_defined_year,
    withhold_partial_coverage,
)
from .assembly.draft import as_rule
from .assembly.facts import term_kind
from .contradictions import settle_contradictions
from .definitions import defined_terms, plan_year_start
from .extra_allowances import add_to_general_caps, link_those_allowed_more
from .linking.in_context import dental_documents
from .linking.linker import Linker
from .linking.suggestions import Embed, Key, Suggestion, suggest
from .listed_ages import confine_to_listed_ages
from .missed import TOO_LONG
from .options import ExtractionOptions
from .prediction import Prediction
from .reading import PassageReader, Reading
from .rewordings import link_rewordings, unlinked_phrases
from .screening import (
    attached_footnotes,
    has_rule_words,
    is_too_long,
    may_hold_a_rule,
    speaks_of_cover,
    stands_among_exclusions,
)
from .sealed_teeth import confine_sealants
from .service_classes import link_classes

if TYPE_CHECKING:
    from .neural.model import RuleModel

Predictions = Mapping[str, Prediction]
_SURELY_NO_RULE = 0.01


def default_options(model: "RuleModel | None" = None) -> ExtractionOptions:
    """The options that were tuned for a model, or else the general defaults."""
    tuned = model.settings.get("options", {}) if model else {}
    known = {option.name for option in fields(ExtractionOptions)}
    return ExtractionOptions(**{name: value for name, value in tuned.items() if name in known})


def extract_rules(
    passages: Sequence[Passage],
    terminology: Terminology,
    *,
    options: ExtractionOptions | None = None,
    model: "RuleModel | None" = None,
    progress: Progress = no_progress,
) -> Extraction:
    """The shipped model is loaded where the options need a model and none is given."""
    if model is None and (options is None or options.needs_model):
        from .neural.model import RuleModel

        model = RuleModel.load()
    options = options or default_options(model)
    extractor = RuleExtractor(terminology, model if options.needs_model else None)
    return extractor.extract(passages, extractor.predict(passages, progress), options, progress)


class RuleExtractor:
    """Keeps the lexicon and the patterns' mentions, so that many runs share them."""

    def __init__(self, terminology: Terminology, model: "RuleModel | None" = None) -> None:
        self._terminology, self._model = terminology, model
        self._linker = Linker(terminology)
        self._readers: dict[tuple[Passage, bool], PassageReader] = {}
        # Without embeddings, and with them.
        self._suggestions: list[dict[Key, list[Suggestion]]] = [{}, {}]

    def predict(self, passages: Sequence[Passage], progress: Progress = no_progress) -> Predictions:
        """The model's predictions by passage id, for the passages that may hold a rule."""
        if self._model is None:
            return {}
        likely = list(filter(may_hold_a_rule, passages))
        predictions = self._model.predict(likely, progress=progress)
        return {passage.id: found for passage, found in zip(likely, predictions, strict=True)}

    def readers(self, passages: Sequence[Passage]) -> list[PassageReader]:
        """For each passage, what finds its mentions by patterns and links its phrases."""
        dental = dental_documents(passages)
        return [self._reader(passage, passage.document in dental) for passage in passages]

    def _reader(self, passage: Passage, is_dental: bool) -> PassageReader:
        if (passage, is_dental) not in self._readers:
            self._readers[passage, is_dental] = PassageReader(passage, self._linker, is_dental)
        return self._readers[passage, is_dental]

    def extract(
        self,
        passages: Sequence[Passage],
        predictions: Predictions,
        options: ExtractionOptions,
        progress: Progress = no_progress,
    ) -> Extraction:
        readings = self._read(passages, predictions, options, progress)
        missed = {r.passage.id: reason for r in readings if (reason := r.reason_for_review)}
        missed |= {passage.id: TOO_LONG for passage in filter(is_too_long, passages)}
        rules = self._rules(readings, options)
        phrases = [
            (term_kind(condition) or "", phrase)
            for rule in rules
            for condition, unlinked in rule.unlinked.items()
            for phrase in unlinked
        ]
        suggestions = {
            key: [(one.term_id, one.similarity) for one in ranking]
            for key, ranking in self._suggest(phrases, options).items()
        }
        return Extraction(
            rules=rules,
            possibly_missed=missed,
            defined_terms=defined_terms(passages, self._terminology),
            suggestions=suggestions,
            plan_year_start=plan_year_start(passages),
        )

    def _read(
        self,
        passages: Sequence[Passage],
        predictions: Predictions,
        options: ExtractionOptions,
        progress: Progress,
    ) -> list[Reading]:
        dental = dental_documents(passages)
        settings = self._model.settings if self._model else {}
        calibration = settings.get("calibration", {})
        trusted = "started_from" in settings.get("training", {})
        footnotes = attached_footnotes(passages)
        readings = []
        for done, passage in enumerate(passages, 1):
            prediction = predictions.get(passage.id)
            is_read = may_hold_a_rule(passage) and passage.id not in footnotes
            if is_read and _is_worth_reading(passage, prediction, options):
                reader = self._reader(passage, passage.document in dental)
                readings.append(reader.read(prediction, options, calibration, trusted=trusted))
            progress("Assembling rules", done, len(passages))
        link_classes(readings, passages, self._linker)
        self._settle_phrases(readings, options)
        leave_out_the_only_plan(readings, passages)
        take_defined_year(readings, passages)
        take_defined_ages(readings, passages)
        settle_everyone_else(readings)
        add_to_general_caps(readings, self._terminology)
        link_those_allowed_more(readings, self._linker)
        settle_contradictions(readings, self._terminology)
        withhold_partial_coverage(readings, self._terminology)
        confine_to_listed_ages(readings, self._linker)
        confine_sealants(readings, passages)
        join_age_rows(readings)
        keep_restrictions_apart(readings)
        return readings

    def _settle_phrases(self, readings: list[Reading], options: ExtractionOptions) -> None:
        """Links phrases that reword a term. Without unknown values, the others cost their rule."""
        drafts = [draft for reading in readings for draft in reading.drafts if not draft.problem]
        if options.embeddings and self._embed:
            keys = [key for draft in drafts for key in unlinked_phrases(draft)]
            link_rewordings(
                drafts, self._suggest(keys, options), self._linker, options.link_threshold
            )
        for draft in drafts if not options.unknown_values else ():
            for _, phrase in unlinked_phrases(draft):
                draft.withhold(f'No term matches "{phrase}".')

    def _suggest(self, keys: list[Key], options: ExtractionOptions) -> dict[Key, list[Suggestion]]:
        embed = self._embed if options.embeddings else None
        known = self._suggestions[embed is not None]
        known |= suggest(
            [key for key in dict.fromkeys(keys) if key not in known], self._linker, embed
        )
        return {key: known[key] for key in keys}

    def _rules(self, readings: list[Reading], options: ExtractionOptions) -> list[Rule]:
        origin = options.method
        if self._model and options.needs_model:
            origin = f"{origin} {self._model.name}"
        # A document that repeats itself gives a rule once.
        found: dict[tuple[str, str], Rule] = {}
        for reading in readings:
            for draft in (draft for draft in reading.drafts if not draft.problem):
                rule = replace(as_rule(draft, reading.passage, origin), confidence=draft.confidence)
                found.setdefault((reading.passage.source, rule.meaning), rule)
        return list(found.values())

    @cached_property
    def _embed(self) -> Embed | None:
        if self._model is None:
            return None
        from ..encoders import Embedder

        return Embedder().embed


def _is_worth_reading(
    passage: Passage, prediction: Prediction | None, options: ExtractionOptions
) -> bool:
    """Of prose that the classifier is sure holds no rule, only what grants a benefit matters."""
    is_prose = not (passage.columns or passage.lead_ins or stands_among_exclusions(passage))
    if prediction and options.classifier and is_prose:
        least = min(options.rule_threshold, _SURELY_NO_RULE)
        if prediction.rule_probability < least and not speaks_of_cover(passage):
            return False
    return bool(prediction and prediction.mentions) or has_rule_words(passage)
