"""Tells the user which parts of a document gave no text."""

import warnings
from collections.abc import Iterable, Iterator
from itertools import chain, groupby

from .blocks import Block, Picture, Table


class UnreadPartsWarning(UserWarning):
    """Some pages or pictures of a document gave no text."""


def warn(message: str) -> None:
    warnings.warn(message, UnreadPartsWarning, stacklevel=3)


def warn_of_pictures(name: str, blocks: list[Block]) -> None:
    pages = [picture.page for picture in _pictures(blocks)]
    if not pages:
        return
    what = (
        "a picture or embedded file is"
        if len(pages) == 1
        else f"{len(pages)} pictures or embedded files are"
    )
    where = f" ({page_list(filter(None, pages))})" if any(pages) else ""
    warn(
        f"{name}: {what} not read{where}. If a rule or table stands there, "
        "type it into a text file and extract that too."
    )


def page_list(numbers: Iterable[int]) -> str:
    """Such as "pages 2-4, 9"."""
    pages = sorted(set(numbers))
    ranges = []
    for _, run in groupby(enumerate(pages), lambda pair: pair[1] - pair[0]):
        first, *others = (number for _, number in run)
        ranges.append(f"{first}-{others[-1]}" if others else str(first))
    return f"{'page' if len(pages) == 1 else 'pages'} {', '.join(ranges)}"


def _pictures(blocks: list[Block]) -> Iterator[Picture]:
    for block in blocks:
        if isinstance(block, Picture):
            yield block
        elif isinstance(block, Table):
            for cell in chain.from_iterable(block.own_cells()):
                yield from _pictures(cell.blocks)
