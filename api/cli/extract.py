"""`benefitgraph extract`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from ...extractors.rules.options import Method
from ..extraction import ExtractionResult
from .terminal import PolicyOption, counted, open_graph, say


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
) -> None:
    """Propose the rules that policy documents state.

    Rules that pass the gate are stored as proposed. Extracting a document again changes nothing
    and undoes no review.
    """
    stated = {"method": method, "classifier": classifier, "unknown_values": unknown_values}
    options = {name: value for name, value in stated.items() if value is not None}
    result = open_graph(context).extract(documents, policy, model=model, **options)
    say(summary(result, policy))


def summary(result: ExtractionResult, policy: str) -> str:
    option = f"--policy {shlex.quote(policy)}"
    known = f", {result.unchanged:,} there already" if result.unchanged else ""
    lines = [
        f"Read {counted(result.passages, 'passage')}: "
        f"{counted(len(result.added), 'rule')} proposed{known}."
    ]
    queues = [
        ("Rules to review", len(result.added), f"rules list {option}"),
        ("With unlinked phrases", sum(bool(r.unlinked) for r in result.added), "terms unlinked"),
        ("Refused by the gate", len(result.refused), f"rules refused {option}"),
        ("Passages possibly missed", result.possibly_missed, f"rules missed {option}"),
    ]
    lines += [f"  {what:<25}{n:>6,}   benefitgraph {command}" for what, n, command in queues if n]
    if result.withdrawn:
        withdrawn = counted(len(result.withdrawn), "unreviewed rule")
        lines.append(f"Withdrew {withdrawn} that the documents no longer give.")
    if result.outdated:
        ids = ", ".join(rule.id for rule in result.outdated)
        lines.append(f"Still accepted, though their text has left the document: {ids}.")
    return "\n".join(lines)
