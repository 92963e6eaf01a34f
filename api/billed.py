"""The diagnoses that claim files bill, for an audit."""

import warnings
from collections.abc import Iterable, Sequence
from contextlib import closing

from ..extractors.codes.code_system import SYSTEMS
from ..extractors.codes.note import Note
from ..kg.errors import InputError
from .workspace import FilePath


def billed_diagnoses(
    claims: Iterable[FilePath], notes: Sequence[Note]
) -> dict[str, dict[str, list[str]]]:
    """By system and note id. A note belongs to the claim whose `claim_id` is its id."""
    import polars as pl

    from ..reasoning.claims.readers.reading import read_claims

    found: dict[str, dict[str, None]] = {}
    members: dict[str, str] = {}
    with closing(read_claims(claims).batches()) as batches:
        for batch in (batch for batch in batches if "diagnoses" in batch.columns):
            own = batch.filter(pl.col("claim_id").is_in([note.id for note in notes]))
            for claim, member, codes in own.select("claim_id", "member_id", "diagnoses").rows():
                if members.setdefault(claim, member) != member:
                    raise InputError(f'Two members have a claim "{claim}". Give only the note\'s.')
                if codes:
                    found.setdefault(claim, {}).update(dict.fromkeys(codes.split("|")))
    if not found:
        raise InputError(
            "No claim with diagnoses has the id of a note. Name each note by its claim."
        )
    if lacking := [note.id for note in notes if note.id not in found]:
        warnings.warn(
            f'Left out {len(lacking):,} notes, such as "{lacking[0]}": no paid claim with '
            "diagnoses has their id.",
            stacklevel=2,
        )
    by_system: dict[str, dict[str, list[str]]] = {}
    for claim, codes in found.items():
        system, *others = {code.partition(":")[0] for code in codes}
        if others or system not in SYSTEMS:
            raise InputError(
                f'The claim "{claim}" does not bill codes of one ICD system: {", ".join(codes)}.'
            )
        by_system.setdefault(system, {})[claim] = list(codes)
    return by_system
