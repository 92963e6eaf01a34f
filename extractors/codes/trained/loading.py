"""Opens the folder that `train codes` wrote."""

from pathlib import Path

from ..code_system import CodeSystem
from ..coder import Coder
from .folder import read_description


def model_system(folder: Path) -> str:
    """The name of the code system that the model was trained for."""
    return read_description(Path(folder)).system


def load_coder(folder: Path, system: CodeSystem, *, device: str | None = None) -> Coder:
    """`device` is for the neural backbones: by default a GPU if there is one."""
    raise NotImplementedError(read_description(Path(folder)).backbone)
