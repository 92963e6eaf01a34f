"""`benefitgraph query`."""

import os
import re
import signal
from pathlib import Path
from typing import Annotated

import typer

from ...kg.errors import InputError
from ...queries.catalog import stored_queries
from ..answers import AnswerFormat, format_answer
from .terminal import OutOption, open_graph, show_table, terminal_width, write_result


def query(
    context: typer.Context,
    source: Annotated[
        str | None,
        typer.Argument(metavar="[SPARQL|FILE|NAME]", help="Without it, lists the stored queries."),
    ] = None,
    value: Annotated[
        str | None, typer.Argument(help="The policy, code or group that a stored query asks about.")
    ] = None,
    form: Annotated[
        AnswerFormat | None,
        typer.Option("--format", help="By default a table, or Turtle for triples."),
    ] = None,
    out: OutOption = None,
) -> None:
    """Ask the graph in SPARQL. Common prefixes (bg, skos, prov, service, icd9cm) are declared."""
    if source is None:
        rows = [[q.name, q.parameter or "", q.question] for q in stored_queries().values()]
        show_table(["name", "value", "question"], rows)
        return
    sparql, name = _resolve(source)
    # Python cannot interrupt Oxigraph, and a query leaves nothing to clean up.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    answer = open_graph(context).query(sparql, value=value, name=name)
    write_result([format_answer(answer, form, width=None if out else terminal_width())], out)


def _resolve(source: str) -> tuple[str, str]:
    """The query, and what to call it in an error."""
    if source not in stored_queries():
        if os.path.isfile(source):
            from ...kg.files.text import read_text

            return read_text(Path(source)), source
        if not re.search(r"[\s{<]", source):
            raise InputError(
                f'"{source}" is neither a file nor a stored query. `benefitgraph query` lists them.'
            )
    return source, "query"
