"""Gives each row of a table what it leaves to the rows around it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from ..blocks import Cell, Paragraph, Row
from .cells import cell_text

_FOR_ONE_MEMBER = re.compile(r"(?:per|each) (?:person|member|individual)|individual", re.IGNORECASE)
_A_PARTICULAR = re.compile(r"(?:frequency|(?:age )?limit(?:ation)?s?):", re.IGNORECASE)
_A_CLASS = re.compile(
    r"(?:(?:class|type) \w+\W*)?(?:(?:diagnostic|preventive|basic|major|and)\W*)*"
    r"(?:care|services)?",
    re.IGNORECASE,
)
_FOR_THE_GROUP = re.compile(r"\b(?:this group|any of these|these codes combined)\b", re.IGNORECASE)
_LONGEST_TITLE = 24
_LONGEST_GROUP = 50


def self_contained(rows: list[Row]) -> list[Row]:
    return list(_joined_groups(_named(list(_with_class_rows(rows)))))


def _with_class_rows(rows: list[Row]) -> Iterator[Row]:
    """A class of service that spans rows is their heading. As a cell it would take their caps."""
    has_classes = False
    for _, run in groupby(rows, lambda row: id(row.cells[0])):
        group = list(run)
        title = group[0].cells[0]
        may_be_a_class = bool(title.blocks) and len(group[0].cells) > 2 and not group[0].is_header
        if may_be_a_class and len(group) > 1 and _A_CLASS.fullmatch(cell_text(title)):
            has_classes = True
        if may_be_a_class and has_classes and title.span == 1:
            yield Row([title], group[0].page)
            group = [replace(row, cells=[Cell(), *row.cells[1:]]) for row in group]
        yield from group


def _named(rows: list[Row]) -> list[Row]:
    """ "Frequency: | 2 a year" and "Per person | $1,500" are about what the row above names."""
    named = rows[:1]
    for row in rows[1:]:
        above, cells = named[-1].cells, list(row.cells)
        for column, (cell, upper) in enumerate(zip(row.cells[:2], above, strict=False)):
            if len(cell.blocks) != 1 or cell is upper:
                continue
            label = cell_text(cell)
            if _A_PARTICULAR.fullmatch(label) and upper.blocks and not _is_a_label(upper):
                cells[column] = Cell(upper.blocks, cell.span)
            elif not column and _FOR_ONE_MEMBER.fullmatch(label) and _is_a_title(above):
                cells[column] = _cell(f"{cell_text(upper).rstrip(':')}, {label}", cell)
        named.append(replace(row, cells=cells))
    return named


def _is_a_label(cell: Cell) -> bool:
    """As in a table of two columns: "Service:", "Frequency:"."""
    return cell_text(cell).endswith(":")


def _is_a_title(row: list[Cell]) -> bool:
    title, *others = map(cell_text, row)
    return not any(others) and 0 < len(title.split()) <= _LONGEST_TITLE


def _joined_groups(rows: list[Row]) -> Iterator[Row]:
    """Rows under one "two codes from this group a year" share that limit, and so become one."""
    for _, run in groupby(rows, _group_of):
        group = list(run)
        if not 1 < len(group) <= _LONGEST_GROUP or len({len(row.cells) for row in group}) > 1:
            yield from group
            continue
        columns = list(zip(*(row.cells for row in group), strict=True))
        texts = [list(dict.fromkeys(map(cell_text, cells))) for cells in columns]
        if any(len(different) > 1 for different in texts[2:]):
            yield from group
            continue
        pairs = zip(texts, columns, strict=True)
        yield replace(group[0], cells=[_cell(", ".join(own), cells[0]) for own, cells in pairs])


def _group_of(row: Row) -> int:
    shared = (cell for cell in row.cells[1:3] if _FOR_THE_GROUP.search(cell_text(cell)))
    return id(next(shared, row))


def _cell(text: str, like: Cell) -> Cell:
    first = next((block for block in like.blocks if isinstance(block, Paragraph)), None)
    return Cell([replace(first, text=text, bold=0)] if first else [], like.span)
