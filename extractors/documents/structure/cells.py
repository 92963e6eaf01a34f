"""The text of a table's cell."""

from ....kg.passage import CELL_SEPARATOR
from ..blocks import Cell, Paragraph


def cell_text(cell: Cell) -> str:
    """A cell on one line. Its list items keep their markers, so that they stay apart."""
    parts = [
        block.text
        if isinstance(block, Paragraph)
        else "; ".join(", ".join(map(cell_text, cells)) for cells in block.own_cells())
        for block in cell.blocks
    ]
    return " ".join(parts).replace(CELL_SEPARATOR.strip(), "/")
