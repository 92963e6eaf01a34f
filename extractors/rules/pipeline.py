"""From passages to proposed rules."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ...kg.passage import Passage
from ...kg.progress import Progress, no_progress
from ...kg.rule import Extraction, Rule
from ...kg.terminology import Terminology
from .options import ExtractionOptions

if TYPE_CHECKING:
    from .neural.model import Prediction, RuleModel

_DEFAULTS = ExtractionOptions()


@dataclass(frozen=True, slots=True)
class Candidate:
    rule: Rule
    features: Mapping[str, float]


class RuleExtractor:
    """Keeps the lexicon and the links, so that many runs on one terminology share them."""

    def __init__(self, terminology: Terminology, model: "RuleModel | None" = None) -> None:
        self._terminology, self._model = terminology, model

    def predict(
        self, passages: Sequence[Passage], progress: Progress = no_progress
    ) -> "dict[str, Prediction]":
        """The model's predictions by passage id, for the passages that may hold a rule."""
        raise NotImplementedError

    def candidates(
        self,
        passages: Sequence[Passage],
        predictions: "Mapping[str, Prediction]",
        options: ExtractionOptions,
    ) -> list[Candidate]:
        """The rules with the features behind their confidence, before `min_confidence`."""
        raise NotImplementedError

    def extract(
        self,
        passages: Sequence[Passage],
        predictions: "Mapping[str, Prediction]",
        options: ExtractionOptions,
    ) -> Extraction:
        raise NotImplementedError


def extract_rules(
    passages: Sequence[Passage],
    terminology: Terminology,
    *,
    options: ExtractionOptions = _DEFAULTS,
    model: "RuleModel | None" = None,
    progress: Progress = no_progress,
) -> Extraction:
    """The shipped model is loaded where the options need a model and none is given."""
    raise NotImplementedError
