"""`benefitgraph terms`."""

from pathlib import Path
from typing import Annotated

import typer

from .terminal import counted, open_graph, say, show_table

app = typer.Typer(no_args_is_help=True, help="Find, import and link terms.")

KindOption = Annotated[
    str | None,
    typer.Option(
        "--kind",
        metavar="KIND",
        help="service, body_part, place, modifier, diagnosis, procedure, risk_category or program.",
    ),
]


@app.command()
def search(
    context: typer.Context,
    words: Annotated[list[str], typer.Argument(metavar="WORD...", help="Words or a code.")],
    kind: KindOption = None,
    limit: Annotated[int, typer.Option(min=1, help="The most terms to show.")] = 20,
) -> None:
    """Find terms by code, label or synonym."""
    terms = open_graph(context).terms.search(" ".join(words), kind=kind, limit=limit)
    rows = [[term.kind, term.id, term.label, ", ".join(term.parents)] for term in terms]
    show_table(["kind", "id", "label", "parents"], rows)


@app.command("import")
def import_terms(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="CSV, Excel, SKOS or OWL, or CMS's HCPCS workbook.")],
    kind: KindOption = None,
) -> None:
    """Add a file's terms, all or nothing. --kind is for files that do not state it."""
    say(f"Terms: {open_graph(context).terms.import_file(file, kind=kind)}.")


@app.command()
def unlinked(
    context: typer.Context,
    policy: Annotated[str | None, typer.Option(metavar="NAME", help="Only this policy's.")] = None,
) -> None:
    """List the phrases in rules that no term matches, with suggestions."""
    phrases = open_graph(context).terms.unlinked(policy)
    rows = [
        [entry.phrase, entry.kind, len(entry.rules), ", ".join(dict(entry.suggestions))]
        for entry in phrases
    ]
    show_table(["phrase", "kind", "rules", "suggestions"], rows)
    if phrases:
        say('Link one with: benefitgraph terms link "PHRASE" ID')


@app.command()
def link(
    context: typer.Context,
    phrase: Annotated[str, typer.Argument(help="As `terms unlinked` shows it.")],
    ids: Annotated[list[str], typer.Argument(metavar="ID...", help="The terms that it means.")],
    kind: KindOption = None,
) -> None:
    """Link a phrase to terms, which mends every rule that uses it."""
    say(f"Mended {counted(open_graph(context).terms.link(phrase, ids, kind=kind), 'rule')}.")
