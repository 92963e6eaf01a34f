"""A trained model that finds the passages with rules, their mentions, and what goes together."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor

from ....kg.passage import Passage
from ....kg.progress import Progress, no_progress
from ...encoders import DEFAULT_ENCODER, Encoder, choose_device, load_encoder
from ..prediction import Prediction
from . import folder as disk
from .decoding import Found, decode_mentions
from .labels import ontology_labels
from .network import Output, RuleNetwork
from .windows import Window, WindowMaker, batches_by_length

# Small batches stay in a CPU's cache; a GPU wants large ones.
_BATCH_TOKENS = {"cpu": 1024}
_GPU_BATCH_TOKENS = 16_384
# States are held for this many passages at a time.
_CHUNK_PASSAGES = 500
_MOST_PAIRS = 20_000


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
        outputs: dict[int, Output] = {}
        done, total = 0, sum(lengths)
        for batch in batches_by_length(lengths, batch_tokens):
            has_rule, *by_word = self.network([windows[index] for index in batch])
            sizes = [len(windows[index].words) for index in batch]
            parts = zip(has_rule.split(1), *(rows.split(sizes) for rows in by_word), strict=True)
            outputs.update(zip(batch, map(Output._make, parts), strict=True))
            done += sum(lengths[index] for index in batch)
            report(done / total)
        in_order = map(outputs.pop, range(len(windows)))
        return [self._merge(group, list(islice(in_order, len(group)))) for group in by_passage]

    def _merge(self, windows: list[Window], outputs: list[Output]) -> Prediction:
        output = Output._make(map(torch.cat, zip(*outputs, strict=True)))
        words = [word for window in windows for word in window.words]
        tags, roles = output.tags.softmax(dim=-1), output.roles.sigmoid()
        found = decode_mentions(words, tags.cpu().numpy(), roles.cpu().numpy(), self.labels)
        probability = output.has_rule.max().sigmoid().item()
        if not found:
            return Prediction(probability)
        return Prediction(
            probability, [f.mention for f in found], *self._ties(found, output.states)
        )

    def _ties(self, found: list[Found], states: Tensor) -> tuple[np.ndarray, np.ndarray]:
        """Asks from each mention about the first, the middle and the last word of each other."""
        mentions = self.network.tensor(np.array([one[1:] for one in found]))
        first, last, role = mentions.T
        words = torch.stack((first, (first + last) // 2, last), dim=1).flatten()
        sole, together = [], []
        for asking in mentions.split(max(1, _MOST_PAIRS // len(words))):
            pairs = torch.cartesian_prod(torch.arange(len(asking), device=words.device), words)
            alone, roles = self.network.rule_head(states, asking, pairs)
            by_mention = roles.sigmoid().view(len(asking), len(found), 3, -1).mean(dim=2)
            sole.append(alone.sigmoid())
            together.append(by_mention[:, torch.arange(len(found)), role])
        return torch.cat(sole).cpu().numpy(), torch.cat(together).cpu().numpy()


def _name(folder: Path) -> str:
    """Names the weights in a rule's provenance, even after the folder is trained again."""
    digest = hashlib.sha256((folder / disk.WEIGHTS_FILE).read_bytes()).hexdigest()
    return f"{folder.resolve().name}@{digest[:8]}"
