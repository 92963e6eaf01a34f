"""Reads JSON Lines of ready passages."""

import re
from pathlib import Path
from typing import Any

from ....kg.errors import InputError
from ....kg.files.text import read_json_lines
from ....kg.passage import CELL_SEPARATOR, Passage
from ..structure.passages import SEPARATOR, Document

_EXAMPLE = 'Write each line as {"id": "p1", "text": "..."}.'


def read_ready_passages(path: Path) -> Document:
    passages = []
    lines: dict[str, int] = {}
    start = 0
    for number, record in read_json_lines(path):
        place = f"{path}, line {number}"
        passage = _passage(record, place, path.name, start)
        if lines.setdefault(passage.id, number) != number:
            raise InputError(
                f'{place}: the id "{passage.id}" is also on line {lines[passage.id]}. '
                "Give each passage its own id."
            )
        passages.append(passage)
        start = passage.end + len(SEPARATOR)
    return Document(SEPARATOR.join(passage.text for passage in passages), passages)


def _passage(record: dict[str, Any], place: str, document: str, start: int) -> Passage:
    identifier, text, page = record.get("id"), record.get("text"), record.get("page")
    if type(identifier) is int:
        identifier = str(identifier)
    if not _is_text(identifier) or not str(identifier).strip():
        raise InputError(f'{place}: "id" is missing or is not text. {_EXAMPLE}')
    if not _is_text(text):
        raise InputError(f'{place}: "text" is missing or is not text. {_EXAMPLE}')
    text = str(text)
    # Data frames write a column with gaps as 3.0.
    number = re.fullmatch(r"([1-9][0-9]{0,5})(\.0+)?", str(page))
    if page is not None and not number:
        raise InputError(f'{place}: "page" must be a whole number from 1, or left out.')
    columns = _lines(record, "columns", place)
    cells = text.count(CELL_SEPARATOR) + 1
    if columns and cells != len(columns):
        raise InputError(
            f'{place}: {len(columns)} "columns", but "text" has {cells} cells. '
            f'Join one cell for each column with "{CELL_SEPARATOR}".'
        )
    return Passage(
        id=str(identifier),
        text=text,
        document=document,
        page=int(number[1]) if number else None,
        start=start,
        end=start + len(text),
        headings=_lines(record, "headings", place),
        lead_ins=_lines(record, "lead_ins", place),
        columns=columns,
        notes=_lines(record, "notes", place),
    )


def _lines(record: dict[str, Any], key: str, place: str) -> tuple[str, ...]:
    values = record.get(key)
    if values is None:
        return ()
    if not isinstance(values, list) or not all(map(_is_text, values)):
        raise InputError(f'{place}: "{key}" must be a list of texts, such as ["...", "..."].')
    return tuple(" ".join(value.split()) for value in values)


def _is_text(value: object) -> bool:
    """JSON can spell half of a character, which nothing downstream could store."""
    return isinstance(value, str) and value.encode(errors="replace").decode() == value
