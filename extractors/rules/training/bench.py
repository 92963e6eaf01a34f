"""Runs the extraction pipeline on gold passages: to align them, and to score a model."""

from collections.abc import Sequence
from dataclasses import replace

from ....kg.rule import Rule
from ....kg.terminology import Terminology
from ..neural.model import RuleModel
from ..options import ExtractionOptions
from ..pipeline import Predictions, RuleExtractor, default_options
from .alignment import align
from .examples import Example
from .gold import GoldPassage
from .scoring import RuleScores, by_passage, score_rules


class Bench:
    """Predictions are made once, and serve any number of runs with other options."""

    def __init__(
        self,
        gold: Sequence[GoldPassage],
        terminology: Terminology,
        model: RuleModel | None,
        predictions: Predictions | None = None,
    ) -> None:
        self.gold = gold
        self._options = default_options(model) if model else None
        # Without its place in a document, a rule that two passages state is found in both.
        self.passages = [replace(entry.passage, start=0, end=0) for entry in gold]
        self.extractor = RuleExtractor(terminology, model)
        self.predictions = predictions or self.extractor.predict(self.passages)

    def rules(self, options: ExtractionOptions) -> list[Rule]:
        # Embeddings only rank the suggestions for unlinked phrases, which are not scored.
        options = replace(options, embeddings=False)
        return self.extractor.extract(self.passages, self.predictions, options).rules

    def score(self, options: ExtractionOptions) -> RuleScores:
        return score_rules(self.rules(options), self.gold)

    def examples(self) -> list[Example]:
        """The gold with spans, chosen from what the patterns and the model propose."""
        examples = []
        extracted = by_passage(self.rules(self._options) if self._options else [])
        for entry, reader in zip(self.gold, self.extractor.readers(self.passages), strict=True):
            prediction = self.predictions.get(entry.passage.id)
            by_model = prediction.mentions if prediction else ()
            example = align(entry, reader.pattern_mentions(), reader.linker, by_model)
            ours, theirs = (
                {r.meaning for r in rs} for rs in (extracted[entry.passage.id], entry.rules)
            )
            is_confirmed = ours == theirs if entry.exhaustive else ours >= theirs
            examples.append(replace(example, is_confirmed=is_confirmed))
        return examples
