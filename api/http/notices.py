"""Brings a warning, such as that Java is missing, to the request or job that caused it."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_collected: ContextVar[list[str]] = ContextVar("warnings")


@contextmanager
def routing_warnings() -> Iterator[None]:
    """For the life of a server. No warning is logged, since one may quote the user's data."""
    with warnings.catch_warnings():
        warnings.simplefilter("always", UserWarning)
        warnings.showwarning = _collect
        yield


@contextmanager
def collecting_warnings() -> Iterator[None]:
    earlier = _collected.set([])
    try:
        yield
    finally:
        _collected.reset(earlier)


def warnings_so_far() -> list[str]:
    return list(dict.fromkeys(_collected.get([])))


def _collect(message: Warning | str, category: type[Warning], *_: object, **__: object) -> None:
    if issubclass(category, UserWarning):
        _collected.get([]).append(str(message))
