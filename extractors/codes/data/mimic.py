"""MIMIC-III's own tables, as one note for each admission."""

from collections import defaultdict
from pathlib import Path

from ....kg.errors import InputError
from ....kg.progress import Progress
from ..code_system import CodeSystem
from ..note import Note
from .labels import spelled

_NOTES = "NOTEEVENTS"
_LABELS = {"diagnosis": "DIAGNOSES_ICD", "procedure": "PROCEDURES_ICD"}
_NOTE_COLUMNS = ["SUBJECT_ID", "HADM_ID", "CATEGORY", "DESCRIPTION", "TEXT"]


def is_mimic(path: Path) -> bool:
    """True of the table of notes, and of a folder that holds it."""
    return _is_table(path, _NOTES) or (path.is_dir() and _find(path, _NOTES) is not None)


def read_mimic(path: Path, system: CodeSystem | None, progress: Progress) -> list[Note]:
    """Discharge summaries, each followed by its addenda. With a `system`, those that have codes."""
    folder = path if path.is_dir() else path.parent
    if system and system.name != "icd9cm":
        raise InputError(f"{path}: MIMIC-III is coded in ICD-9-CM. Pass --system icd9cm.")
    labels = _read_labels(folder, system) if system else None
    summaries = _read_summaries(_table(folder, _NOTES) if path.is_dir() else path, progress)
    return [
        Note(admission, text, tuple(labels[admission]) if labels else None, patient=patient)
        for admission, (patient, text) in summaries.items()
        if labels is None or admission in labels
    ]


def _read_summaries(path: Path, progress: Progress) -> dict[str, tuple[str, str]]:
    from ....kg.files.tables import read_table

    columns = dict.fromkeys([*_NOTE_COLUMNS, "ROW_ID", "CHARTDATE", "ISERROR"], ())
    parts, patients = defaultdict(list), {}
    for row in read_table(path, columns, required=_NOTE_COLUMNS):
        if row.number % 1000 == 0:
            progress(f"Reading {path.name}", row.number, None)
        cells = row.cells
        is_summary = cells["CATEGORY"].lower() == "discharge summary" and cells["HADM_ID"]
        if is_summary and not cells.get("ISERROR", "").startswith("1"):
            admission = whole_number(cells["HADM_ID"])
            is_addendum = cells["DESCRIPTION"].lower() == "addendum"
            order = is_addendum, cells.get("CHARTDATE", ""), cells.get("ROW_ID", "").zfill(12)
            parts[admission].append((order, cells["TEXT"]))
            patients[admission] = whole_number(cells["SUBJECT_ID"])
    if not parts:
        raise InputError(f'{path} has no row of the category "Discharge summary".')
    return {
        admission: (patients[admission], "\n\n".join(text for _, text in sorted(parts[admission])))
        for admission in sorted(parts)
    }


def _read_labels(folder: Path, system: CodeSystem) -> dict[str, dict[str, None]]:
    from ....kg.files.tables import read_table

    columns = dict.fromkeys(["HADM_ID", "ICD9_CODE"], ())
    labels: dict[str, dict[str, None]] = defaultdict(dict)
    for kind, name in _LABELS.items():
        dotted: dict[str, str] = {}
        for row in read_table(_table(folder, name), columns, required=list(columns)):
            if written := row.cells["ICD9_CODE"]:
                if written not in dotted:
                    dotted[written] = spelled(written, system, row.place, kind)
                labels[whole_number(row.cells["HADM_ID"])][dotted[written]] = None
        _refuse_lost_zeros(_table(folder, name), dotted, system, kind)
    return dict(labels)


def _refuse_lost_zeros(path: Path, dotted: dict[str, str], system: CodeSystem, kind: str) -> None:
    """0389 is septicemia, and 389 a heading for hearing loss under which nothing is billed."""
    if any(written.startswith("0") for written in dotted):
        return
    leaves = set(system.leaves)
    for written, code in dotted.items():
        if code not in leaves and leaves.intersection(system.readings(f"0{written}", kind)):
            raise InputError(
                f'{path}: no code starts with 0, and "{written}" is billable only as "0{written}". '
                "The leading zeros seem lost, as in a spreadsheet. Use the table as published."
            )


def whole_number(written: str) -> str:
    """pandas writes the ids of a column with gaps as 167853.0."""
    return written.removesuffix(".0")


def _is_table(path: Path, name: str) -> bool:
    return path.name.upper() in (f"{name}.CSV", f"{name}.CSV.GZ")


def _find(folder: Path, name: str) -> Path | None:
    return min((path for path in folder.iterdir() if _is_table(path, name)), default=None)


def _table(folder: Path, name: str) -> Path:
    if found := _find(folder, name):
        return found
    raise InputError(f"{folder} has no {name}.csv or {name}.csv.gz. Put it beside {_NOTES}.")
