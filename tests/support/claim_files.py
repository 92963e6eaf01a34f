"""Writes small claim files and reads them back as plain rows."""

import polars as pl
from benefitgraph.reasoning.claims.readers.options import ReadingOptions
from benefitgraph.reasoning.claims.readers.reading import read_claims


def write(path, *lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(line + "\n" for line in lines), encoding="utf-8")
    return path


def read(paths, **arguments):
    """The lines as dicts in a fixed order, and the notes. Options are given as keywords."""
    stated = {n: arguments.pop(n) for n in ReadingOptions.__annotations__ if n in arguments}
    claims = read_claims(paths, options=ReadingOptions(**stated), **arguments)
    batches = list(claims.batches())
    if not batches:
        return [], claims.notes
    lines = pl.concat(batches).sort("claim_id", "line", "service_date", "member_id")
    return lines.to_dicts(), claims.notes


def values(paths, *names, **arguments):
    """One column as a list, or several as a list of tuples."""
    lines, _ = read(paths, **arguments)
    return [line[names[0]] if len(names) == 1 else tuple(line[n] for n in names) for line in lines]


def with_column(folder, name, cells):
    """A file of one line for each cell, which is all that differs between them."""
    plain = {"member_id": "m1", "service_date": "2025-01-10", "code": "D1110"}
    rows = [{"claim_id": f"c{n:04}", **plain, name: cell} for n, cell in enumerate(cells)]
    pl.DataFrame(rows).write_csv(folder / "claims.csv")
    return folder / "claims.csv"
