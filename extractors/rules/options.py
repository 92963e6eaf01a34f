"""The switches of the extraction pipeline."""

from dataclasses import dataclass
from typing import Literal

Method = Literal["learn", "rule", "both"]
METHODS: tuple[Method, ...] = ("learn", "rule", "both")


@dataclass(frozen=True, slots=True)
class ExtractionOptions:
    # Who finds the mentions: the transformer, the patterns, or the two together.
    method: Method = "both"
    # +C: a passage below `rule_threshold` gives no rule.
    classifier: bool = True
    # +Uv: a phrase that no term matches stays in its rule, unlinked. Off, the rule is withheld.
    unknown_values: bool = True
    # Whether embeddings link reworded names and rank suggestions. They need the model's encoder.
    embeddings: bool = True
    # Whether statements on the same services and scope in one passage become one rule.
    consolidate: bool = True
    rule_threshold: float = 0.1
    # The least score of a mention that the model found.
    mention_threshold: float = 0.5
    # The least similarity of embeddings at which a phrase that rewords a term is linked to it.
    link_threshold: float = 0.9
    # A rule with less confidence is kept as possibly missed.
    min_confidence: float = 0.0
    # The same, for a rule that the model read.
    min_model_confidence: float = 0.2

    @property
    def needs_model(self) -> bool:
        return self.method != "rule" or self.classifier
