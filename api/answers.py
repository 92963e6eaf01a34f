"""The answer to a query, as a table for people or in a standard format."""

import csv
import io
import json
from enum import StrEnum
from typing import Any

from pyoxigraph import BlankNode, Literal, NamedNode, RdfFormat, serialize

from ..kg.errors import InputError
from ..kg.files.formulas import as_text_cell
from ..kg.nodes import XSD, short
from ..kg.store import Answer, Table
from ..ontology.namespaces import PREFIXES


class AnswerFormat(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"
    TURTLE = "turtle"


def format_answer(answer: Answer, form: AnswerFormat | None, *, width: int | None = None) -> str:
    """Without a format, triples are Turtle and all else is a table of at most `width` columns."""
    if isinstance(answer, list):
        if form in (None, AnswerFormat.TURTLE):
            return (serialize(answer, format=RdfFormat.TURTLE, prefixes=PREFIXES) or b"").decode()
        answer = Table(["subject", "predicate", "object"], [tuple(triple) for triple in answer])
    if form is AnswerFormat.TURTLE:
        raise InputError("Turtle is for CONSTRUCT and DESCRIBE. Use table, csv or json here.")
    if form is AnswerFormat.JSON:
        return json.dumps(_results(answer)) + "\n"
    if isinstance(answer, bool):
        return f"{str(answer).lower()}\n"
    if form is AnswerFormat.CSV:
        text = io.StringIO()
        csv.writer(text).writerows([answer.columns, *(map(_csv_cell, row) for row in answer.rows)])
        return text.getvalue()
    return text_table(
        answer.columns, [[*map(_table_cell, row)] for row in answer.rows], width=width
    )


def text_table(columns: list[str], rows: list[list[Any]], *, width: int | None = None) -> str:
    from prettytable import PrettyTable, TableStyle

    table = PrettyTable(columns, align="l", max_table_width=width or 0)
    table.set_style(TableStyle.SINGLE_BORDER)
    table.add_rows(rows)
    return table.get_string() + "\n"


def _results(answer: Table | bool) -> dict[str, Any]:
    """SPARQL 1.1 Query Results JSON."""
    if isinstance(answer, bool):
        return {"head": {}, "boolean": answer}
    rows = (zip(answer.columns, row, strict=True) for row in answer.rows)
    bindings = [{name: _binding(node) for name, node in row if node is not None} for row in rows]
    return {"head": {"vars": answer.columns}, "results": {"bindings": bindings}}


def _binding(node: Any) -> dict[str, str]:
    if isinstance(node, NamedNode | BlankNode):
        return {"type": "uri" if isinstance(node, NamedNode) else "bnode", "value": node.value}
    if not isinstance(node, Literal):
        return {"type": "literal", "value": str(node)}
    if node.language:
        return {"type": "literal", "value": node.value, "xml:lang": node.language}
    datatype = {} if node.datatype == XSD.string else {"datatype": node.datatype.value}
    return {"type": "literal", "value": node.value, **datatype}


def _lexical(node: Any) -> str:
    return node.value if isinstance(node, NamedNode | Literal) else str(node or "")


def _csv_cell(node: Any) -> str:
    is_text = isinstance(node, Literal) and (node.language or node.datatype == XSD.string)
    return as_text_cell(node.value) if is_text else _lexical(node)


def _table_cell(node: Any) -> str:
    return short(node) if isinstance(node, NamedNode) else _lexical(node)
