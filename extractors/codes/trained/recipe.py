"""The choices of a training run."""

from dataclasses import dataclass
from typing import Literal, get_args

from ....kg.errors import InputError

Backbone = Literal["auto", "phrases", "laat", "transformer", "phrases+laat", "phrases+transformer"]

# Phrases are learned from at most this many notes. With more, `auto` adds LAAT, which reads all.
MANY_NOTES = 5_000


@dataclass(frozen=True, slots=True)
class CodeRecipe:
    backbone: Backbone = "auto"
    # Whether the phrases and the stacker learn from the dev notes too, once those have calibrated.
    learn_dev: bool = False
    seed: int = 0
    # The rest is for the neural backbones.
    epochs: int = 50
    # LAAT's hidden size. By default that of its authors, which depends on the number of codes.
    hidden: int | None = None
    encoder: str | None = None
    device: str | None = None

    def __post_init__(self) -> None:
        if self.backbone not in get_args(Backbone):
            raise InputError(
                f'There is no backbone "{self.backbone}". Use {", ".join(get_args(Backbone))}.'
            )
        if self.epochs < 1 or (self.hidden is not None and self.hidden < 1):
            raise InputError("The epochs and the hidden size are numbers from 1.")
        if self.encoder and "transformer" not in self.backbone:
            raise InputError("Only a transformer has an encoder. Add --backbone transformer.")
        if self.hidden and "laat" not in self.backbone:
            raise InputError("Only LAAT has a hidden size to choose. Add --backbone laat.")

    def backbone_for(self, notes: int) -> str:
        if self.backbone != "auto":
            return self.backbone
        return "phrases+laat" if notes > MANY_NOTES else "phrases"
