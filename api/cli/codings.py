"""`benefitgraph codings`: the stored codes of notes."""

from pathlib import Path
from typing import Annotated

import typer

from ...kg.coding import Assignment
from ...kg.errors import InputError
from ..coding_store import Committed
from .code import AsJson, System, json_lines
from .terminal import OutOption, counted, open_graph, say, show, show_table, write_result

app = typer.Typer(no_args_is_help=True, help="Review the codes that `code --commit` stored.")

_NOTE_ID = typer.Argument(metavar="NOTE_ID", help="As `codings list` shows it.")
_CODE = typer.Argument(metavar="CODE", help="An ICD code, such as 428.0.")
NoteId = Annotated[str, _NOTE_ID]
Codes = Annotated[list[str], _CODE]
SomeCodes = Annotated[list[str] | None, _CODE]
OfSystem = Annotated[System | None, typer.Option(help="Only codings in this system.")]
Rest = Annotated[bool, typer.Option("--rest", "--all", help="Every code that is still undecided.")]


@app.command("list")
def list_codings(context: typer.Context, system: OfSystem = None) -> None:
    """List the coded notes, and how far their review has come."""
    rows = [
        [found.note_id, found.system, found.undecided, found.accepted, found.rejected, found.model]
        for found in open_graph(context).coding.stored(system)
    ]
    show_table(["note", "system", "undecided", "accepted", "rejected", "model"], rows)


@app.command("show")
def show_coding(
    context: typer.Context,
    note_id: NoteId,
    system: OfSystem = None,
    notes: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="The note, to quote the evidence.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Show a note's codes with their evidence."""
    coding = open_graph(context).coding
    texts = {note.id: note.text for note in coding.read(notes or ())}
    if notes and note_id not in texts:
        raise InputError(f'There is no note "{note_id}" in {notes[0]}.')
    found = coding.get(note_id, system, text=texts.get(note_id))
    if as_json:
        write_result(json_lines([found.record(reviews=True)]), None)
        return
    rows = [_row(entry, found.text) for entry in found.codes]
    show_table(["code", "title", "score", "status", "evidence"], rows)
    show(f"Ancestors: {', '.join(found.ancestors) or 'none'}")
    show(f"Proposed by {found.model} ({found.budget}).")


@app.command("accept", help="Confirm proposed codes.")
@app.command("reject", help="Turn codes down.")
def decide(
    context: typer.Context,
    note_id: NoteId,
    codes: SomeCodes = None,
    rest: Rest = False,
    system: OfSystem = None,
) -> None:
    if not (codes or rest):
        raise typer.BadParameter("Give either codes or --rest.")
    verb, coding = str(context.info_name), open_graph(context).coding
    _report(coding.review(note_id, system, rest=verb if rest else None, **{verb: codes or ()}))


@app.command()
def add(context: typer.Context, note_id: NoteId, codes: Codes, system: OfSystem = None) -> None:
    """Accept codes that the model did not propose."""
    _report(open_graph(context).coding.review(note_id, system, add=codes))


@app.command()
def reset(context: typer.Context, note_id: NoteId, codes: Codes, system: OfSystem = None) -> None:
    """Take back the decisions on codes."""
    _report(open_graph(context).coding.review(note_id, system, reset=codes))


@app.command()
def search(
    context: typer.Context,
    words: Annotated[list[str], typer.Argument(metavar="WORD", help="Words or a code.")],
    system: Annotated[System, typer.Option(help="Where to search.")] = System.icd9cm,
) -> None:
    """Find a code to add."""
    found = open_graph(context).coding.search(" ".join(words), system)
    show_table(["code", "title"], [list(row) for row in found.items()])
    if not found:
        say(f"No code of {system} has all of those words. Try fewer, or another --system.")


@app.command()
def export(context: typer.Context, system: OfSystem = None, out: OutOption = None) -> None:
    """Write every coding with its reviews, as JSON Lines."""
    with open_graph(context) as graph:
        found = [graph.coding.get(s.note_id, s.system) for s in graph.coding.stored(system)]
    write_result(json_lines(coding.record(reviews=True) for coding in found), out)


@app.command()
def install(
    context: typer.Context, system: Annotated[System, typer.Argument(help="icd9cm or icd10cm.")]
) -> None:
    """Put a classification into the graph now, to query or edit it."""
    commit = open_graph(context).coding.install(system.value)
    say(f"Installed as revision {commit.revision}." if commit else "It is installed already.")


def erase(context: typer.Context, note_ids: Annotated[list[str], _NOTE_ID]) -> None:
    """Remove notes for good: from the graph, its history and its files."""
    erased = open_graph(context).coding.erase(note_ids)
    say(f"Erased {counted(erased, 'note')}. Backups and trained models are not changed.")


def _report(done: Committed) -> None:
    counts = (len(done.codings[0].with_status(s)) for s in ("accepted", "rejected", "proposed"))
    state = f"Stored as revision {done.commit.revision}" if done.commit else "Nothing changed"
    say("{}: {:,} accepted, {:,} rejected, {:,} undecided.".format(state, *counts))


def _row(entry: Assignment, text: str | None) -> list[str]:
    places = (" ".join(text[a:b].split()) if text else f"{a}-{b}" for a, b in entry.evidence)
    status = entry.status + (f" by {entry.reviewed_by}" if entry.reviewed_by else "")
    score = "" if entry.score is None else f"{entry.score:.2f}"
    return [entry.code, entry.label, score, status, "; ".join(dict.fromkeys(places))]
