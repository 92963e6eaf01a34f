"""The codes that people gave to notes."""

import re
import warnings
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from ....kg.errors import InputError
from ..code_system import SYSTEMS, CodeSystem
from ..note import Note

# Also takes a list as Python prints it: ['428.0', '401.9'].
_CODE_IN_LIST = re.compile(r"""[^\s|;,\[\]'"]+""")
_DECIMAL_COMMA = re.compile(r"\d+,\d\d?")
_NUMBER = re.compile(r"\d{1,3}(\.\d\d?)?", re.ASCII)
_UNDOTTED = re.compile(r"\d{4,5}|V\d{3,4}")
_MOST_NAMED = 5


def spelled(
    written: object, system: CodeSystem, place: str, kind: str | None = None, *, dotted: bool = True
) -> str:
    """Among `dotted` codes, 311 is the diagnosis. Among others it may be the procedure 31.1."""
    if not isinstance(written, str):
        raise InputError(
            f'{place}: a code is text in quotation marks, such as "038.9". '
            "As a number it would lose its zeros."
        )
    if dotted and written.strip() in system.readings(written, kind):
        return written.strip()
    try:
        return system.spell(written, kind)
    except InputError as error:
        fitting = [name for name in SYSTEMS if CodeSystem(name, ()).readings(written, kind)]
        if system.name in fitting:
            advice = "Or list codes apart, as diagnoses and procedures."
        elif fitting and not written.strip().isdigit():
            advice = f"If the codes are {SYSTEMS[fitting[0]]}, pass --system {fitting[0]}."
        else:
            advice = "Check --system, and that no spreadsheet has dropped a leading zero."
        raise InputError(f"{place}: {error} {advice}") from None


def split_codes(text: str) -> list[str]:
    return _CODE_IN_LIST.findall(text)


def spelled_list(
    written: object, system: CodeSystem, place: str, kind: str | None = None
) -> list[str]:
    """From a list, or a text with bars, semicolons, commas or spaces between the codes."""
    if isinstance(written, str):
        if _DECIMAL_COMMA.fullmatch(written):
            raise InputError(
                f'{place}: "{written}" may be one code or two. Write a code with a dot, and a bar '
                "between codes."
            )
        written = split_codes(written)
    items = written if isinstance(written, list) else [written]
    dotted = not any(_UNDOTTED.fullmatch(str(item)) for item in items)
    return [spelled(item, system, place, kind, dotted=dotted) for item in items]


def refuse_lost_zeros(cells: Mapping[str, str], system: CodeSystem) -> None:
    """A spreadsheet takes a lone code for a number: 038.9 becomes a procedure, and 428.0 a heading.

    `cells` has a place for each distinct cell. One zero that survived clears the table, and so do
    labels that are all categories.
    """
    numbers = [cell for cell in cells if _NUMBER.fullmatch(cell)]
    if not any("." in n for n in numbers) or any(n != f"{float(n):g}" for n in numbers):
        return
    for number in numbers:
        ends = ("", "0") if "." in number else ("", ".0", ".00")
        forms = (f"{start}{number}{end}" for end in ends for start in ("", "0", "00"))
        billable = [form for form in forms if form in system and not system.children(form)]
        if billable and number not in billable:
            raise InputError(
                f'{cells[number]}: "{number}" is no billable code, but {billable[0]} is. The zeros '
                "seem lost in a spreadsheet. Format the column as text and enter the codes again."
            )


def warn_of_unbillable(notes: Sequence[Note], system: CodeSystem) -> None:
    """Retired codes are common in old data, but so is 428.0 that a spreadsheet has made 428."""
    counts = Counter(code for note in notes for code in note.codes or ())
    odd = [code for code, _ in counts.most_common() if code not in system or system.children(code)]
    if odd:
        named = ", ".join(odd[:_MOST_NAMED]) + ", ..." * (len(odd) > _MOST_NAMED)
        warnings.warn(
            f"{len(odd):,} of {len(counts):,} labels are no billable codes of "
            f"{SYSTEMS[system.name]} ({named}). They are kept, under their nearest ancestors.",
            stacklevel=2,
        )


def with_commonest_labels(notes: Iterable[Note], count: int) -> list[Note]:
    """Keeps the `count` codes that most notes have, and the notes that have one of them."""
    notes = list(notes)
    uses = Counter(code for note in notes for code in note.codes or ())
    kept = set(sorted(uses, key=lambda code: (-uses[code], code))[:count])
    return [
        replace(note, codes=codes, evidence={c: s for c, s in note.evidence.items() if c in kept})
        for note in notes
        if (codes := tuple(code for code in note.codes or () if code in kept))
    ]
