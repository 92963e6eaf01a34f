"""A model on disk: a description, and how its weights differ from those of a named encoder."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor

from ....kg.errors import InputError
from ....kg.files.atomic import replacing
from ....kg.files.atomic_folder import replacing_folder
from ....kg.files.text import read_text
from ..options import METHODS, ExtractionOptions
from .labels import ontology_labels

FORMAT_VERSION = 1
SHIPPED = Path(__file__).parent.parent / "shipped"
DESCRIPTION_FILE = "model.json"
WEIGHTS_FILE = "weights.safetensors"
_RETRAIN = "Train it again with `benefitgraph train rules`."
_SCALE = ":scale"


@dataclass(frozen=True, slots=True)
class Description:
    encoder: str
    revision: str | None
    labels: list[str]
    settings: dict[str, Any] = field(default_factory=dict)


def read_description(folder: Path) -> Description:
    path = folder / DESCRIPTION_FILE
    if not path.is_file():
        raise InputError(
            f"{folder} is not a rule model: it has no {DESCRIPTION_FILE}. "
            "Name a folder that `benefitgraph train rules` wrote."
        )
    try:
        fields = json.loads(read_text(path))
        if (version := fields.pop("format_version")) != FORMAT_VERSION:
            raise InputError(
                f"{folder} has model format {version}, and this release reads format "
                f"{FORMAT_VERSION}. {_RETRAIN}"
            )
        description = Description(**fields)
        unknown = sorted(set(description.labels) - set(ontology_labels()))
        if not isinstance(description.encoder, str):
            raise TypeError
        _check_options(description.settings.get("options", {}), path)
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(f"{path} is damaged, or not a rule model's. {_RETRAIN}") from error
    if unknown:
        raise InputError(
            f"{folder} predicts labels that the ontology no longer has: "
            f"{', '.join(map(str, unknown))}. {_RETRAIN}"
        )
    return description


def _check_options(options: dict[str, Any], path: Path) -> None:
    """People edit these by hand."""
    for name, usual in asdict(ExtractionOptions()).items():
        value = options.get(name, usual)
        if isinstance(usual, float):
            valid = type(value) in (int, float) and 0 <= value <= 1
        else:
            valid = value in (METHODS if name == "method" else (True, False))
        if not valid:
            raise InputError(
                f"{path}: the option {name} cannot be {json.dumps(value)}. "
                f"Its usual value is {json.dumps(usual)}."
            )


def write_description(folder: Path, description: Description) -> None:
    fields = {"format_version": FORMAT_VERSION, **asdict(description)}
    with replacing(folder / DESCRIPTION_FILE) as draft:
        draft.write_text(json.dumps(fields, indent=2) + "\n", encoding="utf-8")


def add_changes(folder: Path, weights: Mapping[str, Tensor]) -> None:
    """Adds the folder's changes to the encoder's weights, and sets those of the heads."""
    try:
        stored = load_file(folder / WEIGHTS_FILE)
        for name, weight in weights.items():
            if not name.startswith("encoder."):
                weight.copy_(stored.pop(name).view_as(weight))
            elif name + _SCALE in stored:
                weight += _expand(stored.pop(name), stored.pop(name + _SCALE))
            elif name in stored:
                weight += stored.pop(name)
        if stored:
            raise KeyError(min(stored))
    except (OSError, SafetensorError, KeyError, RuntimeError) as error:
        raise InputError(
            f"{folder / WEIGHTS_FILE} is missing, damaged, or made for another encoder. {_RETRAIN}"
        ) from error


def check_destination(folder: Path) -> None:
    """Refuses to replace anything but an empty folder or an earlier model."""
    if not folder.absolute().parent.is_dir():
        raise InputError(f"{folder}: the folder {folder.parent} does not exist.")
    ours = {DESCRIPTION_FILE, WEIGHTS_FILE}
    if folder.exists() and (folder.is_file() or {path.name for path in folder.iterdir()} - ours):
        raise InputError(f"{folder} exists and holds more than a rule model. Name a new folder.")


def write_folder(
    folder: Path, description: Description, changes: Mapping[str, Tensor], *, compact: bool
) -> None:
    """Writes all or nothing. A matrix of the encoder takes 8 bits a weight, or 4 if `compact`."""
    check_destination(folder)
    stored = {}
    for name, change in changes.items():
        if name.startswith("encoder.") and change.dim() == 2:
            stored[name], stored[name + _SCALE] = _quantise(change, compact)
        else:
            stored[name] = change.contiguous()
    with replacing_folder(folder) as draft:
        (draft / WEIGHTS_FILE).write_bytes(save(stored))
        write_description(draft, description)


def _quantise(change: Tensor, compact: bool) -> tuple[Tensor, Tensor]:
    """Whole steps and each row's step size. Unsigned bytes hold two steps each."""
    largest = change.abs().amax(dim=1, keepdim=True).clamp(min=1e-12)
    if not compact or change.shape[1] % 2:
        return (change * 127 / largest).round().to(torch.int8), largest / 127
    scale = largest / 7
    steps = ((change / scale).round() + 8).to(torch.uint8)
    return (steps[:, 0::2] << 4 | steps[:, 1::2]).contiguous(), scale


def _expand(steps: Tensor, scale: Tensor) -> Tensor:
    if steps.dtype == torch.uint8:
        steps = torch.stack((steps >> 4, steps & 15), dim=-1).flatten(1).to(torch.int8) - 8
    return steps * scale
