"""The `benefitgraph` command."""

import gc
import sys
import warnings
from importlib.metadata import version
from typing import Annotated

import typer

from ...kg.errors import InputError
from ..workspace import DEFAULT_STORE
from . import (
    backup,
    check,
    code,
    code_training,
    codings,
    demo,
    extract,
    history,
    notes,
    ontology,
    policies,
    query,
    rules,
    serve,
    terms,
    training,
)
from .help import Commands
from .terminal import open_graph, progress, say

app = typer.Typer(
    cls=Commands,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"benefitgraph {version('benefitgraph')}")
        raise typer.Exit


@app.callback()
def options(
    context: typer.Context,
    store: Annotated[
        str | None,
        typer.Option(
            metavar="DIR_OR_URL",
            envvar="BENEFITGRAPH_STORE",
            help=f"A folder or a SPARQL server, set up on first use. By default ./{DEFAULT_STORE}.",
        ),
    ] = None,
    author: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            envvar="BENEFITGRAPH_AUTHOR",
            help="Who the history says made a change. By default your login name.",
        ),
    ] = None,
    _: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Turn healthcare policies into rules that check claims, and clinical notes into ICD codes.

    Start with `benefitgraph demo`. The usual order is extract, rules list, rules accept, check.
    """
    context.obj = {"store": store, "author": author}


def init(
    context: typer.Context,
    bare: Annotated[bool, typer.Option("--bare", help="Leave out the built-in terms.")] = False,
) -> None:
    """Create a store. Other commands create one when they need it."""
    graph = open_graph(context, bare=bare)
    store = graph.workspace.store
    existed = not store.is_empty()
    if existed and bare and graph.terms.terminology().of_kind("service"):
        raise InputError(f"{store} is a store with terms already. Name another folder.")
    state = f"exists already, at revision {graph.revision}" if existed else "is ready"
    with graph:
        say(f"The store {store} {state}.")


app.command()(demo.demo)
app.command()(init)
app.command()(extract.extract)
app.add_typer(rules.app, name="rules")
app.add_typer(terms.app, name="terms")
app.add_typer(policies.app, name="policies")
app.command()(check.check)
app.command()(code.code)
app.add_typer(codings.app, name="codings")
for command in (code.audit, codings.erase, notes.notes, notes.split):
    app.command()(command)
app.add_typer(ontology.app, name="ontology")
app.command()(query.query)
app.command()(serve.serve)
app.add_typer(serve.tokens_app, name="tokens")
for command in (
    history.log,
    history.diff,
    history.revert,
    history.validate,
    backup.backup,
    backup.restore,
):
    app.command()(command)
training.train_app.command("codes")(code_training.train_codes)
app.add_typer(training.train_app, name="train")
app.add_typer(training.evaluate_app, name="evaluate")
app.command()(training.tune)


def main() -> None:
    # Large imports make millions of small objects, which the collector would visit over and over.
    gc.set_threshold(100_000)
    warnings.showwarning = lambda message, *_, **__: say(f"Warning: {message}")
    try:
        app(prog_name="benefitgraph")
    except InputError as error:
        say(str(error))
        sys.exit(1)
    except UnicodeError as error:
        say(f"Some input is not valid Unicode text ({error}).")
        sys.exit(1)
    except OSError as error:
        say(f"{error.filename}: {error.strerror}." if error.filename else f"{error}.")
        sys.exit(1)
    finally:
        progress.clear()
        # Spares the exit a last search of everything that the libraries loaded.
        gc.freeze()
