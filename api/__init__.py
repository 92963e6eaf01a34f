"""The Python interface: `from benefitgraph.api import BenefitGraph`."""

from ..extractors.rules.training.recipe import Recipe
from ..kg.errors import InputError
from ..kg.passage import Passage
from ..kg.rule import Rule
from ..ontology.term import Term
from .extraction import Edition
from .facade import BenefitGraph

__all__ = ["BenefitGraph", "Edition", "InputError", "Passage", "Recipe", "Rule", "Term"]
