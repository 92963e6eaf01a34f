"""What a worker can be asked to do with a snapshot."""

import io
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pyoxigraph
from pyoxigraph import QueryResultsFormat, QueryTriples, RdfFormat, parse, parse_query_results

from ....kg.errors import InputError
from ....kg.sparql import Dataset, start_query
from ....kg.store import Answer, read_answer
from ....kg.updates import Delta, evaluate_update
from ...answers import AnswerFormat, format_answer
from ..limits import Limits, in_megabytes
from .formats import Formats


@dataclass(frozen=True, slots=True)
class Document:
    media_type: str
    content: bytes

    def answer(self) -> Answer:
        if form := RdfFormat.from_media_type(self.media_type):
            return [quad.triple for quad in parse(self.content, form)]
        results = QueryResultsFormat.from_media_type(self.media_type)
        return read_answer(lambda: parse_query_results(self.content, results))


@dataclass(frozen=True, slots=True)
class Query:
    sparql: str
    dataset: Dataset | None = None
    formats: Formats = field(default_factory=Formats)

    def run(self, database: pyoxigraph.Store, limits: Limits) -> Document:
        results = start_query(database, self.sparql, self.dataset)
        if isinstance(results, QueryTriples):
            return _written(results, RdfFormat.from_media_type(self.formats.triples), limits)
        form = QueryResultsFormat.from_media_type(self.formats.results)
        if form != QueryResultsFormat.CSV:
            return _written(results, form, limits)
        # Oxigraph's own CSV would let a label run as a formula in a spreadsheet.
        answer = _written(results, QueryResultsFormat.JSON, limits).answer()
        return Document(self.formats.results, format_answer(answer, AnswerFormat.CSV).encode())


@dataclass(frozen=True, slots=True)
class Update:
    sparql: str
    dataset: Dataset | None
    scratch: Path

    def run(self, database: pyoxigraph.Store, limits: Limits) -> Delta:
        return evaluate_update(
            database, self.sparql, self.dataset, scratch=self.scratch, most=limits.update_triples
        )


class _Bounded(io.BytesIO):
    def __init__(self, limit: int) -> None:
        self.limit, self.is_full = limit, False

    def write(self, data: Any) -> int:
        self.is_full = self.is_full or self.tell() + len(data) > self.limit
        if self.is_full:
            raise OSError
        return super().write(data)


def _written(results: Any, form: Any, limits: Limits) -> Document:
    """Whole or not at all: an answer that is cut short would pass for a true one."""
    output = _Bounded(limits.result_bytes)
    try:
        results.serialize(output, form)
    except OSError as error:
        if not output.is_full:
            raise
        raise InputError(
            f"query: the answer is larger than the limit of {in_megabytes(output.limit)}. "
            "Ask for it in parts, with LIMIT and OFFSET."
        ) from error
    return Document(form.media_type, output.getvalue())
