"""Reads the marked-up passages of the training corpus. corpus/README.md gives the format."""

import re
from dataclasses import dataclass
from pathlib import Path

from ...kg.errors import InputError
from ...kg.passage import CELL_SEPARATOR, Passage
from ...kg.schema import schema
from .mention import CAVEAT

_MARK = re.compile(r"\[([^\[\]]+)\]\{([^{}]+)\}")
_ROLE = re.compile(r"([a-z]+) ([a-z_]+)(?:=(.+))?")
_CONTEXT_KEYS = {"H": "headings", "L": "lead_ins", "C": "columns"}


@dataclass(frozen=True, slots=True)
class Mark:
    """One role of some words in one rule. Words that name a term carry no value."""

    rule: str
    condition: str
    value: str | None
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class MarkedPassage:
    passage: Passage
    marks: tuple[Mark, ...]


def read_corpus_file(path: Path) -> list[MarkedPassage]:
    blocks = re.split(r"\n\s*\n", path.read_text(encoding="utf-8").strip())
    return [read_marked(block, f"{path.stem}-{number}") for number, block in enumerate(blocks, 1)]


def read_marked(block: str, passage_id: str) -> MarkedPassage:
    context: dict[str, list[str]] = {name: [] for name in _CONTEXT_KEYS.values()}
    body: list[str] = []
    marks: list[Mark] = []
    plain = ""
    for line in block.split("\n"):
        key = _CONTEXT_KEYS.get(line[0]) if line[1:3] == ": " else None
        text = _strip_marks(line[3:] if key else line, len(plain), marks, passage_id)
        plain += text + "\n"
        (context[key] if key else body).append(text)
    passage = Passage(
        passage_id,
        "\n".join(body),
        headings=tuple(context["headings"]),
        lead_ins=tuple(context["lead_ins"]),
        columns=tuple(cell for row in context["columns"] for cell in row.split(CELL_SEPARATOR)),
    )
    if passage.full_text + "\n" != plain or re.search(r"[{}]", plain):
        raise InputError(f"{passage_id}: a broken mark, or lines not in H, L, C order: {plain!r}")
    return MarkedPassage(passage, tuple(marks))


def _strip_marks(line: str, offset: int, marks: list[Mark], passage_id: str) -> str:
    plain, position = "", 0
    for match in _MARK.finditer(line):
        plain += line[position : match.start()]
        start = offset + len(plain)
        for role in match[2].split(";"):
            parts = _ROLE.fullmatch(role.strip())
            if not parts or not _is_valid(parts[2], parts[3]):
                raise InputError(f"{passage_id}: cannot read the role in {match[0]}")
            marks += [Mark(r, parts[2], parts[3], start, start + len(match[1])) for r in parts[1]]
        plain, position = plain + match[1], match.end()
    return plain + line[position:]


def _is_valid(name: str, value: str | None) -> bool:
    conditions = schema().conditions
    if name == "type":
        return value in schema().rule_types
    if name == "period":
        amount, _, unit = (value or "").partition(" ")
        return amount.isdigit() and unit in conditions["period_unit"].choices
    if name not in conditions:
        return name == CAVEAT and value is None
    if conditions[name].value_type == "choice":
        return value in conditions[name].choices
    return (value is None) == (conditions[name].value_type == "term" or name == "counted_item")
