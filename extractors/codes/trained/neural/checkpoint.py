"""Where an interrupted training stood, in one safetensors file beside the model's folder."""

import json
import math
from collections import defaultdict
from dataclasses import asdict, dataclass, field
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor, nn

from .....kg.errors import InputError
from .....kg.files.atomic import replacing
from ..folder import FORMAT_VERSION


@dataclass(slots=True)
class Standing:
    # The next batch to learn from.
    epoch: int = 0
    step: int = 0
    # On the held-out notes, after each epoch.
    f1: list[float] = field(default_factory=list)
    least_loss: float = math.inf
    last_gain: int = 0


@dataclass(slots=True)
class Checkpoint:
    path: Path
    # Stands for the notes and the choices, which a resumed run has to share.
    fingerprint: str
    network: nn.Module
    optimizer: torch.optim.Optimizer
    standing: Standing = field(default_factory=Standing)
    best: dict[str, Tensor] = field(default_factory=dict)

    def save(self) -> None:
        moments = self.optimizer.state_dict()["state"]
        parts = {"now": self.network.state_dict(), "best": self.best, **moments}
        tensors = {
            f"{part}/{name}": tensor.to("cpu", copy=True).contiguous()
            for part, named in parts.items()
            for name, tensor in named.items()
        }
        notes = {"run": self._run, "standing": json.dumps(asdict(self.standing))}
        with replacing(self.path) as draft:
            try:
                save_file(tensors, draft, notes)
            except SafetensorError as error:
                raise InputError(f"{self.path} was not saved ({error}).") from error

    def restore(self) -> None:
        parts: dict[str, dict[str, Tensor]] = defaultdict(dict)
        try:
            with safe_open(self.path, "pt") as file:
                if file.metadata()["run"] != self._run:
                    raise InputError(
                        f"{self.path} is from a run with other notes or options. Resume with the "
                        "same ones, or delete it to start again."
                    )
                self.standing = Standing(**json.loads(file.metadata()["standing"]))
                for key in file.keys():  # noqa: SIM118 (not a mapping)
                    part, name = key.split("/")
                    parts[part][name] = file.get_tensor(key).clone()
            self.network.load_state_dict(parts.pop("now"))
            self.best = parts.pop("best", {})
            moments = {int(number): named for number, named in parts.items()}
            self.optimizer.load_state_dict({**self.optimizer.state_dict(), "state": moments})
        except (SafetensorError, ValueError, KeyError, TypeError, RuntimeError) as error:
            raise InputError(f"{self.path} is damaged. Delete it to start again.") from error

    @property
    def _run(self) -> str:
        return f"{FORMAT_VERSION} {self.fingerprint}"
