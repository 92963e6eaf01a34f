"""Gathers into frames the lines that the X12 and FHIR readers build one at a time."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

import polars as pl

from .....kg.files.sheet import FAULT, ROW
from ..source import SUBMISSION

Cells = dict[str, Any]

ESTIMATE = "an estimate or a request for authorisation"
MINUTES = "A service billed in minutes counts as one unit."
_FRAME_LINES = 20_000


def frames_of(lines: Iterable[Cells], names: Sequence[str]) -> Iterator[pl.DataFrame]:
    schema = {ROW: pl.Int64, SUBMISSION: pl.Int64, **dict.fromkeys((FAULT, *names), pl.String)}
    lines = iter(lines)
    while chunk := list(islice(lines, _FRAME_LINES)):
        yield pl.from_dicts(chunk, schema)
