"""`benefitgraph extract`."""

import shlex
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from ...extractors.rules.options import Method
from ..editions import Diff
from ..extraction import Edition, ExtractionResult
from ..facade import BenefitGraph
from .effects import DryRun
from .terminal import PolicyOption, counted, open_graph, say, show


def extract(
    context: typer.Context,
    documents: Annotated[
        list[Path],
        typer.Argument(
            metavar="DOCUMENT...",
            help="PDF, HTML, DOCX, Markdown or text, or .jsonl with ready passages.",
        ),
    ],
    policy: PolicyOption,
    model: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="A trained model, in place of the store's default."),
    ] = None,
    method: Annotated[
        Method | None,
        typer.Option(help="The transformer (learn), the patterns (rule), or both (the default)."),
    ] = None,
    classifier: Annotated[
        bool | None, typer.Option(help="Skip passages that the model finds to hold no rule.")
    ] = None,
    unknown_values: Annotated[
        bool | None, typer.Option(help="Keep a phrase that matches no term in its rule, unlinked.")
    ] = None,
    effective_from: Annotated[
        datetime | None,
        typer.Option(
            formats=["%Y-%m-%d"],
            help="The first day of a new edition. The old rules govern earlier service dates.",
        ),
    ] = None,
    replaces: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME", help="A document of the old edition, if not all are replaced."
        ),
    ] = None,
    dry_run: DryRun = False,
) -> None:
    """Propose the rules that policy documents state.

    Rules that pass the gate are stored as proposed. Extracting a document again changes nothing
    and undoes no review.
    """
    stated = {"method": method, "classifier": classifier, "unknown_values": unknown_values}
    options = {name: value for name, value in stated.items() if value is not None}
    if replaces and not effective_from:
        raise typer.BadParameter("--replaces needs --effective-from.")
    edition = Edition(effective_from.date(), tuple(replaces or ())) if effective_from else None
    graph = open_graph(context)
    result = graph.extract(
        documents, policy, model=model, edition=edition, dry_run=dry_run, **options
    )
    if dry_run or result.diff.unchanged or result.diff.changed or result.diff.gone:
        _show_diff(graph, result.diff)
    say(summary(result, policy) + ("\nDry run: nothing was stored." if dry_run else ""))


def _show_diff(graph: BenefitGraph, diff: Diff) -> None:
    groups = {
        "Changed": [entry for old, new in diff.changed for entry in (("-", old), ("+", new))],
        "Added": [("+", rule) for rule in diff.added],
        "Gone": [("-", rule) for rule in diff.gone],
    }
    sentences = iter(graph.rules.sentences([r for group in groups.values() for _, r in group]))
    for title, group in groups.items():
        if group:
            show(title, bold=True)
        for sign, rule in group:
            line = f"  {sign} {rule.id}  {rule.status:<8}  {next(sentences)}"
            show(line, fg="green" if sign == "+" else "red")


def summary(result: ExtractionResult, policy: str) -> str:
    option = f"--policy {shlex.quote(policy)}"
    known = f", {result.unchanged:,} there already" if result.unchanged else ""
    lines = [
        f"Read {counted(result.passages, 'passage')}: "
        f"{counted(len(result.added), 'rule')} proposed{known}."
    ]
    unlinked = sum(bool(rule.unlinked) for rule in result.added)
    queues = [
        ("Rules to review", len(result.added), f"rules list {option}"),
        ("With unlinked phrases", unlinked, f"terms unlinked {option}"),
        ("Refused by the gate", len(result.refused), f"rules refused {option}"),
        ("Passages possibly missed", result.possibly_missed, f"rules missed {option}"),
    ]
    lines += [f"  {what:<25}{n:>6,}   benefitgraph {command}" for what, n, command in queues if n]
    if result.ended:
        ended = counted(len(result.ended), "rule")
        lines.append(f"Ended {ended} of the old edition. A new one runs once you accept it.")
    if result.withdrawn:
        withdrawn = counted(len(result.withdrawn), "unreviewed rule")
        lines.append(f"Withdrew {withdrawn} that the documents no longer give.")
    if result.outdated:
        ids = ", ".join(rule.id for rule in result.outdated)
        lines.append(f"Still accepted, though their text has left the document: {ids}.")
        undo = f"run `benefitgraph revert {result.commit.revision}` and " if result.commit else ""
        lines.append(f"If this is a new edition, {undo}extract it with --effective-from.")
    return "\n".join(lines)
