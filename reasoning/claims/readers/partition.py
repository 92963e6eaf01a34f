"""Regroups lines into batches of whole members, through a temporary file when they are many."""

import io
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain

import polars as pl

from ....kg.errors import InputError

BATCH_LINES = 5_500_000
_USUAL_WIDTH = 12
_BUCKETS = 64
_BUCKET = "#bucket"
# One member's lines cannot be split, so splitting stops after this many rounds.
_MOST_ROUNDS = 3


def whole_members(
    frames: Iterable[pl.DataFrame], batch_lines: int, round_number: int = 1
) -> Iterator[pl.DataFrame]:
    """Reads all the frames before it gives the first batch. All batches have the same columns."""
    frames, held, height = iter(frames), [], 0
    for frame in frames:
        held.append(frame)
        height += _weight(frame)
        if height > batch_lines and round_number <= _MOST_ROUNDS:
            del frame
            yield from _through_disk(chain(_drain(held), frames), batch_lines, round_number)
            return
    if held:
        frame = None
        yield _concat(held)


def _through_disk(
    frames: Iterable[pl.DataFrame], batch_lines: int, round_number: int
) -> Iterator[pl.DataFrame]:
    # Beside a batch being checked, the next is being loaded: so they are smaller here.
    target = max(batch_lines // 2, 1)
    # The file has no name, so no one else can open it and it goes even if the run is killed.
    with tempfile.TemporaryFile() as file:
        pieces: dict[int, list[tuple[int, int]]] = defaultdict(list)
        heights: dict[int, int] = defaultdict(int)
        schema = pl.DataFrame()
        bucket = (pl.col("member_id").hash(round_number) % _BUCKETS).alias(_BUCKET)
        for frame in _grouped(frames, target // 4):
            schema = _concat([schema, frame.clear()])
            parts = frame.with_columns(bucket).partition_by(
                _BUCKET, as_dict=True, include_key=False
            )
            for (number,), part in parts.items():
                pieces[number].append((file.tell(), _write(part, file)))
                heights[number] += _weight(part)
        frame = parts = part = None

        def load(numbers: list[int]) -> Iterator[pl.DataFrame]:
            yield schema
            for start, size in chain.from_iterable(pieces[number] for number in numbers):
                file.seek(start)
                yield pl.read_ipc(io.BytesIO(file.read(size)))

        for numbers in _packed(heights, target):
            yield from whole_members(load(numbers), batch_lines, round_number + 1)


def _write(part: pl.DataFrame, file: io.BufferedRandom) -> int:
    buffer = io.BytesIO()
    part.write_ipc(buffer, compression="lz4")
    try:
        size = file.write(buffer.getbuffer())
        file.flush()
    except OSError as error:
        raise InputError(
            f"{tempfile.gettempdir()}: {error.strerror}. Large runs need 25 to 50 bytes a line "
            "there. Free some space, or set TMPDIR to another folder."
        ) from error
    return size


def _packed(heights: dict[int, int], target: int) -> Iterator[list[int]]:
    numbers, height = [], 0
    for number in sorted(heights):
        if numbers and height + heights[number] > target:
            yield numbers
            numbers, height = [], 0
        numbers.append(number)
        height += heights[number]
    yield numbers


def _grouped(frames: Iterable[pl.DataFrame], least: int) -> Iterator[pl.DataFrame]:
    held, height = [], 0
    for frame in frames:
        held.append(frame)
        height += _weight(frame)
        if height >= least:
            height = 0
            yield _concat(held)
    if held:
        yield _concat(held)


def _weight(frame: pl.DataFrame) -> int:
    """Its lines, counted as more where they are wide, since memory is the limit."""
    return frame.height * max(frame.width, _USUAL_WIDTH) // _USUAL_WIDTH


def _drain(frames: list[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    while frames:
        yield frames.pop(0)


def _concat(frames: list[pl.DataFrame]) -> pl.DataFrame:
    """Empties the list, so that it does not keep the lines in memory."""
    frames = list(_drain(frames))
    return frames[0] if len(frames) == 1 else pl.concat(frames, how="diagonal")
