"""What a case states of the feature that it times."""

from dataclasses import dataclass
from pathlib import Path

from .inputs.stores import new_store

# Python comes first, since its untimed first call fills the caches of a new install.
WAYS = ("python", "command", "http", "baseline")


@dataclass(kw_only=True)
class Feature:
    """A subclass has a method for each way that offers the feature:

    command()      gives the words after `benefitgraph --store STORE`
    python(graph)  runs in a process of its own
    http(server)   calls a `benefitgraph serve`
    baseline()     does the nearest job without us, in a process of its own

    Each measurement has its own copy of the feature, with `size` and `store` set.
    """

    name: str
    # With no unit, the job has one size.
    usual: int = 1
    unit: str = ""
    # Whether the size is that of the store around a job which stays the same.
    is_flat: bool = False
    # Python, HTTP and the baseline give the median of so many calls.
    repeats: int = 1
    # Without one, the first measurement includes imports and loading.
    warms_up: bool = True
    # The others are too slow or too many, and run only by name.
    by_default: bool = True
    baseline_name: str = ""

    size: int = 0
    store: Path = Path()

    def stocked(self) -> Path | None:
        """The store to start from, of which each way has a copy. None is an empty place."""
        return new_store()

    def prepare(self) -> None:
        """Makes the inputs, untimed. The copy of the store may have served earlier features."""

    def load(self) -> None:
        """Runs untimed in the process of `python` or `baseline`, for inputs that are in memory."""

    def offers(self, way: str) -> bool:
        return hasattr(self, way) and (way != "baseline" or bool(self.baseline_name))
