"""A trained coder on disk: JSON and safetensors only."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from ....kg.errors import InputError
from ....kg.files.atomic_folder import replacing_folder
from ....kg.files.text import read_bytes
from ..code_system import SYSTEMS
from ..coder import Calibration

FORMAT_VERSION = 1
DESCRIPTION_FILE = "coder.json"
LEARNED_FILE = "learned.json"
WEIGHTS_FILE = "weights.safetensors"
_MAX_DESCRIPTION_BYTES = 1_000_000
_DAMAGE = ValueError, LookupError, TypeError, ArithmeticError, RuntimeError, SafetensorError
_RETRAIN = "Train it again with `benefitgraph train codes`."

# What a part of a model saves: nested mappings of JSON values and arrays.
State = Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class Description:
    system: str
    backbone: str
    calibration: Calibration
    # SHA-256, by file name.
    digests: Mapping[str, str]

    @property
    def name(self) -> str:
        """The same for copies of a model, and different for any other."""
        whole = hashlib.sha256(json.dumps(self.digests, sort_keys=True).encode())
        return f"{self.backbone}-{whole.hexdigest()[:12]}"


def check_destination(folder: Path) -> None:
    """Refuses to replace anything but an empty folder or an earlier coder."""
    if not folder.absolute().parent.is_dir():
        raise InputError(f"{folder}: there is no folder {folder.parent} to make it in.")
    if not folder.exists():
        return
    ours = (DESCRIPTION_FILE, LEARNED_FILE, WEIGHTS_FILE)
    names = [path.name for path in folder.iterdir()] if folder.is_dir() else [""]
    if names and (DESCRIPTION_FILE not in names or set(names).difference(ours)):
        raise InputError(f"{folder} exists and holds more than a coder. Name a new folder.")


def write_model(
    folder: Path, system: str, backbone: str, calibration: Calibration, state: State
) -> None:
    check_destination(folder)
    arrays: list[np.ndarray] = []

    def set_aside(array: np.ndarray) -> dict[str, str]:
        arrays.append(np.ascontiguousarray(array))
        return {"@array": str(len(arrays) - 1)}

    parts = {LEARNED_FILE: json.dumps(state, default=set_aside).encode()}
    parts[WEIGHTS_FILE] = save({str(number): array for number, array in enumerate(arrays)})
    description = {
        "format_version": FORMAT_VERSION,
        "system": system,
        "backbone": backbone,
        "digests": {name: hashlib.sha256(data).hexdigest() for name, data in parts.items()},
        "calibration": calibration.to_json(),
    }
    parts[DESCRIPTION_FILE] = (json.dumps(description, indent=2) + "\n").encode()
    with replacing_folder(folder) as draft:
        for name, data in parts.items():
            (draft / name).write_bytes(data)


def read_description(folder: Path) -> Description:
    path = folder / DESCRIPTION_FILE
    if not path.is_file():
        raise InputError(
            f"{folder} is not a trained coder: it has no {DESCRIPTION_FILE}. "
            "Name a folder that `benefitgraph train codes` wrote."
        )
    with refusing_damage(path):
        fields = json.loads(read_bytes(path, limit=_MAX_DESCRIPTION_BYTES))
        if fields["format_version"] != FORMAT_VERSION:
            raise InputError(
                f"{folder} is a coder of format {fields['format_version']}, but this release "
                f"reads format {FORMAT_VERSION}. {_RETRAIN}"
            )
        if fields["system"] not in SYSTEMS:
            raise ValueError(fields["system"])
        return Description(
            fields["system"],
            str(fields["backbone"]),
            Calibration.from_json(fields["calibration"]),
            {name: fields["digests"][name] for name in (LEARNED_FILE, WEIGHTS_FILE)},
        )


def read_state(folder: Path, description: Description) -> State:
    for name, digest in description.digests.items():
        if not (folder / name).is_file():
            raise InputError(f"{folder} lacks its {name}. Copy the whole folder.")
        with refusing_damage(folder / name), (folder / name).open("rb") as file:
            if hashlib.file_digest(file, "sha256").hexdigest() != digest:
                raise ValueError(name)
    with refusing_damage(folder):
        arrays = load_file(folder / WEIGHTS_FILE)
        return json.loads(
            (folder / LEARNED_FILE).read_bytes(),
            object_hook=lambda record: arrays[record["@array"]] if "@array" in record else record,
        )


@contextmanager
def refusing_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise InputError(f"{path} is damaged. {_RETRAIN}") from error
