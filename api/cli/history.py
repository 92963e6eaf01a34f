"""`benefitgraph log`, `diff`, `revert` and `validate`."""

from typing import Annotated

import typer

from ...kg.errors import listing
from .effects import DryRun, report, show_changes
from .terminal import ReasonOption, open_graph, say, show, show_table

Revision = Annotated[int, typer.Argument(metavar="REVISION", help="A number that `log` shows.")]


def log(
    context: typer.Context,
    limit: Annotated[int, typer.Option(min=1, help="How many of the latest to show.")] = 50,
) -> None:
    """List the commits, newest first."""
    commits = open_graph(context).history.log(limit=limit)
    rows = [[c.revision, f"{c.time:%Y-%m-%d %H:%M:%S}", c.author, c.reason] for c in commits]
    show_table(["revision", "time (UTC)", "author", "reason"], rows)


def diff(
    context: typer.Context,
    revision: Revision,
    later: Annotated[int | None, typer.Argument(help="Compare with this revision.")] = None,
) -> None:
    """Show what one commit changed, or what changed between two revisions."""
    effect = open_graph(context).history.diff(revision, later)
    if later is None and (commit := effect.commit):
        show(f"{commit.reason}, by {commit.author} on {commit.time:%Y-%m-%d %H:%M} UTC")
    show_changes(effect)


def revert(
    context: typer.Context, revision: Revision, reason: ReasonOption = None, dry_run: DryRun = False
) -> None:
    """Undo a commit with a new one."""
    effect = open_graph(context).history.revert(revision, reason=reason, dry_run=dry_run)
    report(effect, dry_run=dry_run)


def validate(context: typer.Context) -> None:
    """Check the whole store against the shapes and the ontology."""
    if violations := open_graph(context).history.validate():
        raise listing([*map(str, violations)], "The store is not valid.", most=200)
    say("The store is valid.")
