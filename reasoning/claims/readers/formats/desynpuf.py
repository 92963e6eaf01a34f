"""CMS DE-SynPUF carrier claims, which have one row for a claim and up to 13 lines across it."""

import re
from collections.abc import Iterator, Sequence

import polars as pl

from .....kg.files.sheet import FAULT, ROW, Batches, Sheet
from ...lines import ReadingNotes
from ..column_reader import as_text
from ..source import Source

_OF_CLAIM = {"member_id": "DESYNPUF_ID", "claim_id": "CLM_ID", "service_date": "CLM_FROM_DT"}
_OF_LINE = {
    "code": "HCPCS_CD",
    "amount": "LINE_NCH_PMT_AMT",
    "provider_id": "TAX_NUM",
    "rendering_provider_id": "PRF_PHYSN_NPI",
    "status": "LINE_PRCSG_IND_CD",
    "diagnoses": "LINE_ICD9_DGNS_CD",
}
_CLAIM_DIAGNOSIS = re.compile(r"ICD9_DGNS_CD_\d+")
# Allowed, reprocessed, and secondary payer.
_PAYABLE = ["A", "R", "S", ""]


def is_carrier_file(headers: Sequence[str]) -> bool:
    return {*_OF_CLAIM.values(), "HCPCS_CD_1"} <= {header.upper() for header in headers}


def is_beneficiary_file(headers: Sequence[str]) -> bool:
    names = {header.upper() for header in headers}
    return {"DESYNPUF_ID", "BENE_BIRTH_DT"} <= names and "CLM_ID" not in names


def open_carrier_claims(sheet: Sheet, batches: Batches, notes: ReadingNotes) -> Source:
    at = {header.upper(): position for position, header in enumerate(sheet.headers)}
    of_line = {name: stem for name, stem in _OF_LINE.items() if f"{stem}_1" in at}
    slots = [n for n in range(1, 46) if all(f"{stem}_{n}" in at for stem in of_line.values())]
    diagnoses = [header for header in at if _CLAIM_DIAGNOSIS.fullmatch(header)]
    of_claim = _OF_CLAIM | ({"service_end": "CLM_THRU_DT"} if "CLM_THRU_DT" in at else {})
    wanted = [
        *of_claim.values(),
        *diagnoses,
        *(f"{stem}_{slot}" for stem in of_line.values() for slot in slots),
    ]

    def frames() -> Iterator[pl.DataFrame]:
        uncoded = 0
        for batch in batches([at[header] for header in wanted]):
            cells = {header: as_text(batch[str(at[header])]).fill_null("") for header in wanted}
            fault = FAULT if FAULT in batch.columns else pl.lit(None, pl.String).alias(FAULT)
            claims = batch.select(ROW, fault, **cells)
            lines = pl.concat(_slot(claims, slot, of_claim, of_line, diagnoses) for slot in slots)
            # CMS blanked some codes when it made the file. No rule can name such a line.
            has_code = (pl.col("code") != "") | pl.col(FAULT).is_not_null()
            coded = lines.filter(has_code)
            uncoded += lines.height - coded.height
            yield coded.sort(ROW, "line")
        if uncoded:
            notes.remark(f"{sheet.name}: entries with no procedure code, not read: {uncoded:,}.")

    columns = {**of_claim, **{name: f"{stem}_n" for name, stem in of_line.items()}}
    columns |= {"line": "n", "diagnoses": "LINE_ICD9_DGNS_CD_n, ICD9_DGNS_CD_n"}
    return Source(sheet.name, columns, frames, may_be_damaged=True, stores_numbers=True)


def _slot(
    claims: pl.DataFrame,
    slot: int,
    of_claim: dict[str, str],
    of_line: dict[str, str],
    diagnoses: list[str],
) -> pl.DataFrame:
    cells = {name: pl.col(f"{stem}_{slot}").str.strip_chars() for name, stem in of_line.items()}
    in_use = pl.any_horizontal(cells[name] != "" for name in cells if name != "amount")
    if "status" in cells:
        # The synthetic file pays many lines that its indicator denies. What was paid is audited.
        unpaid = cells.get("amount", pl.lit("0")).str.contains(r"^[0.,]*$")
        denied = ~cells["status"].is_in(_PAYABLE) & unpaid
        cells["status"] = pl.when(denied).then(pl.lit("denied"))
    cells["diagnoses"] = pl.concat_str(
        cells.get("diagnoses", pl.lit("")), *diagnoses, separator="|"
    )
    shared = {name: pl.col(header) for name, header in of_claim.items()}
    is_faulty = pl.col(FAULT).is_not_null()
    return claims.filter(pl.when(is_faulty).then(slot == 1).otherwise(in_use)).select(
        ROW, FAULT, line=pl.lit(slot), **shared, **cells
    )
