"""A three-valued scan over each member's sorted lines.

The functions here are plain Python over NumPy records and allocate nothing. A small job runs
them as they are; for a large one, `building` hands the same functions to Numba.
"""

from collections.abc import Callable
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])

FUNCTIONS: list[Callable[..., Any]] = []


def kernel(function: Function) -> Function:
    """Marks a function as one that Numba may compile."""
    FUNCTIONS.append(function)
    return function
