"""`benefitgraph code`, `audit` and `evaluate codes`."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from ...extractors.codes.audit import AT_PARENT, UNSUPPORTED, VERDICTS, AuditLine
from ...extractors.codes.budgets.budget import DEFAULT_AVERAGE, Budget
from ...extractors.codes.data.labels import split_codes
from ...kg.errors import InputError
from .terminal import OutOption, counted, open_graph, say, show_table, write_result
from .training import Device, evaluate_app


class System(StrEnum):
    icd9cm = "icd9cm"
    icd10cm = "icd10cm"


NOTES_HELP = "JSON Lines, CSV, text, PDF or DOCX files, folders of them, or MIMIC-III's folder."
NotesArgument = Annotated[list[Path], typer.Argument(metavar="NOTES...", help=NOTES_HELP)]
SystemOption = Annotated[
    System | None, typer.Option(help="By default the model's, else icd9cm.", case_sensitive=False)
]
Model = Annotated[
    Path | None, typer.Option(metavar="DIR", help="A trained model, in place of the default coder.")
]
Lexical = Annotated[bool, typer.Option("--lexical", help="The default coder without its encoder.")]
ScoreFile = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="The scores of an outside model: .jsonl, .csv or .npz."),
]
AsJson = Annotated[bool, typer.Option("--json", help="Write JSON, not a table.")]


def code(
    context: typer.Context,
    notes: Annotated[list[Path] | None, typer.Argument(metavar="NOTES...", help=NOTES_HELP)] = None,
    system: SystemOption = None,
    model: Model = None,
    out: OutOption = None,
    top_k: Annotated[int | None, typer.Option(metavar="K", help="K codes for each note.")] = None,
    average_k: Annotated[
        float | None, typer.Option(metavar="K", help="K codes a note on average.")
    ] = None,
    min_k: Annotated[int | None, typer.Option(metavar="A", help="But at least A for each.")] = None,
    max_k: Annotated[int | None, typer.Option(metavar="B", help="But at most B for each.")] = None,
    threshold: Annotated[
        str | None, typer.Option(metavar="auto|P", help="Every code that scores this or more.")
    ] = None,
    hierarchy: Annotated[
        bool, typer.Option("--hierarchy", help="Spend the budget on parents too.")
    ] = False,
    per_note: Annotated[
        bool, typer.Option("--per-note", help="Budget each note as if it came alone.")
    ] = False,
    lexical: Lexical = False,
    scores: ScoreFile = None,
    device: Device = None,
    commit: Annotated[bool, typer.Option("--commit", help="Store the codes for review.")] = False,
    keep_text: Annotated[
        bool, typer.Option("--keep-text", help="Store each note's text too, not just offsets.")
    ] = False,
    amended: Annotated[
        bool, typer.Option("--amended", help="Keep the reviews of notes whose text has changed.")
    ] = False,
) -> None:
    """Propose ICD codes for clinical notes, with scores and evidence.

    With no budget stated: 18 codes a note on average, less those under the model's floor.
    """
    if not (notes or scores):
        raise typer.BadParameter("Name the notes to code.")
    if (keep_text or amended) and not commit:
        raise typer.BadParameter("--keep-text and --amended need --commit.")
    try:
        budget = Budget(
            top_k=top_k,
            average_k=average_k,
            min_k=min_k,
            max_k=max_k,
            threshold=_number_or_word(threshold),
            hierarchy=hierarchy,
            per_note=per_note,
        )
    except InputError as error:
        raise typer.BadParameter(str(error)) from None
    check_out(out, [*(notes or ()), scores])
    coding = open_graph(context).coding
    scoring = scoring_options(system, model, lexical, scores, device)
    codings = coding.score(notes or None, **scoring).choose(budget)
    write_result(json_lines(each.record() for each in codings), out)
    total = sum(len(each.codes) for each in codings)
    say(f"Chose {counted(total, 'code')} for {counted(len(codings), 'note')} ({budget}).")
    if commit:
        done = coding.commit(codings, keep_text=keep_text, amended=amended).commit
        state = f"Stored as revision {done.revision}" if done else "They were stored already"
        say(f"{state}. Review them with `benefitgraph codings list`.")


def audit(
    context: typer.Context,
    notes: NotesArgument,
    billed: Annotated[
        list[str] | None, typer.Option(metavar="CODES", help="The diagnoses billed for one note.")
    ] = None,
    claims: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Claims whose claim_id is the id of their note."),
    ] = None,
    system: SystemOption = None,
    model: Model = None,
    lexical: Lexical = False,
    scores: ScoreFile = None,
    device: Device = None,
    as_json: AsJson = False,
    out: OutOption = None,
) -> None:
    """Compare the diagnoses that were billed with what the notes document.

    Without --billed or --claims, the billed diagnoses are the notes' own "codes".
    """
    if billed and claims:
        raise typer.BadParameter("Choose one of --billed and --claims.")
    check_out(out, [*notes, *(claims or ()), scores])
    coding = open_graph(context).coding
    scoring = scoring_options(system, model, lexical, scores, device)
    if claims:
        lines = coding.audit_claims(notes, claims, **scoring)
    elif billed:
        given = coding.read(notes)
        if len(given) != 1:
            raise InputError(f"--billed is for one note, not {len(given):,}. Use --claims.")
        codes = split_codes(" ".join(billed))
        lines = coding.audit(given, {given[0].id: codes}, **scoring)
    else:
        lines = coding.audit(notes, **scoring)
    if as_json or out:
        write_result(json_lines(line.record() for line in lines), out)
    else:
        show_table(["note", "code", "title", "verdict", "the note says"], [*map(_audit_row, lines)])
    counts = Counter(line.verdict for line in lines)
    say(", ".join(f"{counts[name]:,} {name.replace('_', ' ')}" for name in VERDICTS) + ".")
    if counts[AT_PARENT] or counts[UNSUPPORTED]:
        say("A model can miss what a note says. Read the note before you question a claim.")


@evaluate_app.command("codes")
def evaluate_codes(
    context: typer.Context,
    notes: NotesArgument,
    system: SystemOption = None,
    model: Model = None,
    lexical: Lexical = False,
    scores: ScoreFile = None,
    device: Device = None,
    budget: Annotated[int, typer.Option(min=1, help="The budget to report.")] = DEFAULT_AVERAGE,
    plots: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Draw recall against budget here.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Measure a coder on labelled notes."""
    scoring = scoring_options(system, model, lexical, scores, device)
    evaluation = open_graph(context).coding.evaluate(notes, **scoring)
    figures = evaluation.figures(budget)
    if as_json:
        write_result(json_lines([figures]), None)
    else:
        show_table(["measure", "value"], [[name, _shown(value)] for name, value in figures.items()])
    if plots:
        from ...extractors.codes.evaluation.plots import write_plots

        say(f"Wrote {', '.join(map(str, write_plots(evaluation.curves, plots)))}.")


def scoring_options(
    system: System | None,
    model: Path | None,
    lexical: bool,
    scores: Path | None,
    device: str | None,
) -> dict[str, Any]:
    name = system and system.value
    return {"system": name, "model": model, "lexical": lexical, "scores": scores, "device": device}


def json_lines(records: Iterable[object]) -> Iterator[str]:
    # ASCII, because some readers of JSON Lines take U+2028 in a note for the end of a line.
    return (json.dumps(record) + "\n" for record in records)


def check_out(out: Path | None, inputs: Iterable[Path | None]) -> None:
    """Before the long work, not after it."""
    if out is None:
        return
    if out.resolve() in {path.resolve() for path in inputs if path}:
        raise InputError(f"{out} is an input. Name another file to write.")
    if out.suffix.lower() in (".csv", ".xlsx", ".parquet", ".html"):
        raise InputError(f"{out}: the result is JSON Lines. Name a .jsonl file.")
    if not out.parent.is_dir():
        raise InputError(f"{out}: the folder {out.parent} does not exist.")


def _number_or_word(text: str | None) -> Any:
    try:
        return text and float(text)
    except ValueError:
        return text


def _shown(value: float | None) -> str:
    return "" if value is None else f"{value:,}" if isinstance(value, int) else f"{value:.3f}"


def _audit_row(line: AuditLine) -> list[str]:
    verdict = line.verdict.replace("_parent", f" {line.parent}").replace("_", " ")
    basis = f"{line.score:.2f}" if line.status == "proposed" else line.status
    said = f"{line.documented} ({basis}) {line.sentence or ''}" if line.documented else ""
    return [line.note_id, line.code, line.label, verdict, f"{line.reason or ''} {said}".strip()]
