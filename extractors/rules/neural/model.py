"""A trained model that finds the passages with rules, and the mentions in them."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch

from ....kg.passage import Passage
from ....kg.progress import Progress, no_progress
from ...encoders import DEFAULT_ENCODER, Encoder, choose_device, load_encoder
from ..mention import Mention
from . import folder as disk
from .decoding import decode_mentions
from .labels import ontology_labels
from .network import Kind, RuleNetwork
from .windows import Window, WindowMaker, batches_by_length

# Small batches stay in a CPU's cache; a GPU wants large ones.
_BATCH_TOKENS = {"cpu": 1024}
_GPU_BATCH_TOKENS = 16_384
# Scores are held for this many passages at a time.
_CHUNK_PASSAGES = 1000


@dataclass(frozen=True, slots=True)
class Prediction:
    rule_probability: float
    # That the passage states a limit which the rule format cannot say.
    inexpressible_probability: float
    mentions: list[Mention]


class RuleModel:
    def __init__(self, encoder: Encoder, labels: list[str], device: str | None = None) -> None:
        self.encoder = encoder
        self.labels = labels
        self.window_maker = WindowMaker(encoder)
        self.network = RuleNetwork(encoder, len(labels)).to(choose_device(device)).eval()
        self.name = "untrained"
        # Saved with the model: tuned options, calibration, and how it was trained.
        self.settings: dict[str, Any] = {}

    @classmethod
    def untrained(cls, encoder: str = DEFAULT_ENCODER, *, device: str | None = None) -> Self:
        return cls(load_encoder(encoder), ontology_labels(), device)

    @classmethod
    def load(cls, folder: Path | None = None, *, device: str | None = None) -> Self:
        """The model of a folder, or the shipped one."""
        folder = folder or disk.SHIPPED
        description = disk.read_description(folder)
        model = cls(
            load_encoder(description.encoder, description.revision), description.labels, "cpu"
        )
        disk.add_changes(folder, model.network.state_dict())
        model.network.to(choose_device(device))
        model.name, model.settings = _name(folder), description.settings
        return model

    def add_labels(self, labels: Iterable[str]) -> None:
        """Makes room for conditions that the ontology gained after this model was trained."""
        if new := sorted(set(labels) - set(self.labels)):
            self.labels = [*self.labels, *new]
            self.network.add_roles(len(new))

    def save(self, folder: Path, *, compact: bool = False) -> None:
        encoder = self.encoder
        pretrained = load_encoder(encoder.name, encoder.revision).network.state_dict()
        changes = {name: weight.cpu() for name, weight in self.network.state_dict().items()}
        for name, weight in pretrained.items():
            change = changes.pop(f"encoder.{name}") - weight
            # Some checkpoints lack the pooler, which then differs at each load; no head reads it.
            if change.any() and not name.startswith("pooler."):
                changes[f"encoder.{name}"] = change
        description = disk.Description(encoder.name, encoder.revision, self.labels, self.settings)
        disk.write_folder(folder, description, changes, compact=compact)
        self.name = _name(folder)

    def predict(
        self, passages: Sequence[Passage], *, progress: Progress = no_progress
    ) -> list[Prediction]:
        """One prediction for each passage. Mentions are given whatever the classifier says."""
        predictions: list[Prediction] = []
        for first in range(0, len(passages), _CHUNK_PASSAGES):
            chunk = passages[first : first + _CHUNK_PASSAGES]

            def report(share: float, first: int = first, count: int = len(chunk)) -> None:
                progress("Reading passages", first + int(share * count), len(passages))

            predictions += self._predict_chunk(chunk, report)
        return predictions

    @torch.inference_mode()
    def _predict_chunk(
        self, passages: Sequence[Passage], report: Callable[[float], None]
    ) -> list[Prediction]:
        by_passage = [self.window_maker.windows(passage) for passage in passages]
        windows = [window for group in by_passage for window in group]
        lengths = [len(window.tokens) for window in windows]
        batch_tokens = _BATCH_TOKENS.get(self.network.encoder.device.type, _GPU_BATCH_TOKENS)
        scores: list[Any] = [None] * len(windows)
        done, total = 0, sum(lengths)
        for batch in batches_by_length(lengths, batch_tokens):
            logits = self.network([windows[index] for index in batch])
            sizes = [len(windows[index].words) for index in batch]
            kinds = logits.kinds.softmax(dim=-1).cpu()
            tags = logits.tags.softmax(dim=-1).cpu().split(sizes)
            roles = logits.roles.sigmoid().cpu().split(sizes)
            for index, *parts in zip(batch, kinds, tags, roles, strict=True):
                scores[index] = [part.numpy() for part in parts]
                done += lengths[index]
            report(done / total)
        in_order = iter(scores)
        return [self._merge(group, [next(in_order) for _ in group]) for group in by_passage]

    def _merge(self, windows: list[Window], scores: list[list[np.ndarray]]) -> Prediction:
        kinds, tags, roles = zip(*scores, strict=True)
        words = [word for window in windows for word in window.words]
        mentions = decode_mentions(words, np.concatenate(tags), np.concatenate(roles), self.labels)
        likeliest = np.max(kinds, axis=0).tolist()
        return Prediction(likeliest[Kind.RULE], likeliest[Kind.INEXPRESSIBLE], mentions)


def _name(folder: Path) -> str:
    """Names the weights in a rule's provenance, even after the folder is trained again."""
    digest = hashlib.sha256((folder / disk.WEIGHTS_FILE).read_bytes()).hexdigest()
    return f"{folder.resolve().name}@{digest[:8]}"
