"""Finds the data files of a dependency without importing it."""

from importlib.util import find_spec
from pathlib import Path


def package_folder(package: str) -> Path:
    spec = find_spec(package)
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError(f"{package} is not installed", name=package)
    return Path(spec.origin).parent
