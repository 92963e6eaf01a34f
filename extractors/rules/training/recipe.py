"""The switches of training. Importing them is quick."""

from dataclasses import dataclass
from typing import Literal

LanguageTuning = Literal["none", "rules", "all"]


@dataclass(frozen=True, slots=True)
class Recipe:
    # A pretrained encoder to start from, in place of a trained model.
    encoder: str | None = None
    augment: bool = True
    # Masked-language-model tuning first: on the passages with rules, or on all policy text.
    mlm: LanguageTuning = "none"
    # None: as many as suit the start. A new encoder has more to learn.
    epochs: int | None = None
    seed: int = 0
    device: str | None = None

    @property
    def label(self) -> str:
        tuning = {"none": "", "rules": " + MLM on rule text", "all": " + MLM on all text"}
        return "Trained" + (" + augmentation" if self.augment else "") + tuning[self.mlm]


# The rows of the paper's comparison, as `augment` and `mlm`.
TRAINING_METHODS: dict[str, tuple[bool, LanguageTuning]] = {
    "plain": (False, "none"),
    "mlm-all": (False, "all"),
    "mlm-rules": (False, "rules"),
    "augment": (True, "none"),
    "augment+mlm-rules": (True, "rules"),
    "augment+mlm-all": (True, "all"),
}
