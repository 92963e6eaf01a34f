"""`benefitgraph ontology`."""

from pathlib import Path
from typing import Annotated

import typer

from .effects import DryRun, report
from .terminal import open_graph, write_result

app = typer.Typer(no_args_is_help=True, help="Edit the ontology and shapes in another program.")


@app.command()
def export(
    context: typer.Context,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help=".ttl for Turtle, .owl or .rdf for RDF/XML.")
    ] = None,
    shapes: Annotated[
        bool, typer.Option("--shapes", help="Your own SHACL shapes instead.")
    ] = False,
) -> None:
    """Write the ontology with its terms, but not ICD, for Protégé or a text editor."""
    write_result([open_graph(context).ontology.export(shapes=shapes, like=out).decode()], out)


@app.command("import")
def import_ontology(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="Turtle, RDF/XML or N-Triples.")],
    dry_run: DryRun = False,
) -> None:
    """Take an edited export back as a diff, or add the classes, properties and shapes of a file."""
    report(open_graph(context).ontology.import_file(file, dry_run=dry_run), dry_run=dry_run)
