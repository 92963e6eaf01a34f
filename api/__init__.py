"""The Python interface: `from benefitgraph.api import BenefitGraph`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ..extractors.codes.budgets.budget import Budget
from ..extractors.codes.note import Note
from ..extractors.codes.trained.recipe import CodeRecipe
from ..extractors.rules.training.recipe import Recipe
from ..kg.errors import InputError
from ..kg.passage import Passage
from ..kg.rule import Rule
from ..ontology.term import Term
from .extraction import Edition
from .facade import BenefitGraph

if TYPE_CHECKING:
    from ..extractors.codes.budgets.hierarchy import Hierarchy
    from ..extractors.codes.budgets.selection import average_k, hybrid, top_k

__all__ = [
    "BenefitGraph", "Budget", "CodeRecipe", "Edition", "Hierarchy", "InputError", "Note", "Passage",
    "Recipe", "Rule", "Term", "average_k", "hybrid", "top_k",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    """The budgets need numpy, which most commands start without."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = "hierarchy" if name == "Hierarchy" else "selection"
    return getattr(import_module(f"..extractors.codes.budgets.{module}", __name__), name)
