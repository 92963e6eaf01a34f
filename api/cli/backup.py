"""`benefitgraph backup` and `restore`."""

from pathlib import Path
from typing import Annotated

import typer

from .terminal import open_graph, say

BackupFile = Annotated[Path, typer.Argument(help="N-Quads, such as store.nq or store.nq.gz.")]


def backup(context: typer.Context, file: BackupFile) -> None:
    """Write the whole store with its history to one file. It is safe while others work."""
    say(f"Wrote {open_graph(context).backup(file):,} quads to {file}.")


def restore(context: typer.Context, file: BackupFile) -> None:
    """Make a new store from a backup. An existing store is never overwritten."""
    graph = open_graph(context)
    graph.restore(file)
    say(f"The store {graph.workspace.store} is restored, at revision {graph.revision}.")
