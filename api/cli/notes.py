"""`benefitgraph notes` and `split`."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from ...extractors.codes.data.labels import with_commonest_labels
from ...extractors.codes.data.records import note_record
from ...extractors.codes.data.splitting import (
    DEV_SHARE,
    TEST_SHARE,
    published_split,
    stratified_split,
)
from ...extractors.codes.note import Note
from ...kg.errors import InputError
from .code import NotesArgument, System, check_out, json_lines
from .terminal import OutOption, counted, open_graph, say, show_table, write_result
from .training import Seed

LabelSystem = Annotated[System, typer.Option(help="The system of the notes' codes.")]
Labels = Annotated[
    str,
    typer.Option(metavar="N|full", help="Keep the N commonest codes, such as 50 or 1000."),
]
IdFile = Annotated[Path | None, typer.Option(metavar="FILE", help="A published list of note ids.")]


def notes(
    context: typer.Context,
    files: NotesArgument,
    system: LabelSystem = System.icd9cm,
    labels: Labels = "full",
    out: OutOption = None,
) -> None:
    """Write notes as JSON Lines, with the very text to which evidence offsets refer."""
    check_out(out, files)
    found = _read(context, files, system, labels)
    write_result(json_lines(map(note_record, found)), out)
    say(f"Read {counted(len(found), 'note')} with {counted(len(_codes(found)), 'distinct code')}.")


def split(
    context: typer.Context,
    files: NotesArgument,
    out: Annotated[Path, typer.Option(metavar="DIR", help="For train, dev and test.jsonl.")],
    system: LabelSystem = System.icd9cm,
    labels: Labels = "full",
    dev: Annotated[float, typer.Option(min=0, max=1, help="The share of dev.")] = DEV_SHARE,
    test: Annotated[float, typer.Option(min=0, max=1, help="The share of test.")] = TEST_SHARE,
    seed: Seed = 0,
    train_ids: IdFile = None,
    dev_ids: IdFile = None,
    test_ids: IdFile = None,
) -> None:
    """Split labelled notes so that each part has its share of every code and its own patients."""
    id_files = {"train": train_ids, "dev": dev_ids, "test": test_ids}
    if out.is_dir():
        for part in id_files:
            check_out(out / f"{part}.jsonl", files)
    found = _read(context, files, system, labels)
    if not _codes(found):
        raise InputError('No note has "codes", so there is nothing to split by.')
    if uncoded := sum(note.codes is None for note in found):
        say(f'Left out {counted(uncoded, "note")} without "codes".')
    found = [note for note in found if note.codes is not None]
    if any(id_files.values()):
        parts = published_split(found, {part: path for part, path in id_files.items() if path})
    else:
        parts = stratified_split(found, dev=dev, test=test, seed=seed)
        if unknown := sum(not note.patient for note in found):
            say(f'Without a "patient", each of {counted(unknown, "note")} counts as another one.')
    out.mkdir(parents=True, exist_ok=True)
    for part in id_files:
        write_result(json_lines(map(note_record, parts.get(part, ()))), out / f"{part}.jsonl")
    rows = [
        [part, len(own), len({note.patient or note.id for note in own}), len(_codes(own))]
        for part, own in parts.items()
    ]
    show_table(["part", "notes", "patients", f"codes, of {len(_codes(found)):,}"], rows)


def _read(context: typer.Context, files: list[Path], system: System, labels: str) -> list[Note]:
    count = labels.replace(",", "")
    if labels != "full" and not (count.isdecimal() and int(count)):
        raise typer.BadParameter('--labels is a number from 1, or "full".')
    found = open_graph(context).coding.read(files, system.value)
    return found if labels == "full" else with_commonest_labels(found, int(count))


def _codes(found: Iterable[Note]) -> set[str]:
    return {code for note in found for code in note.codes or ()}
