import csv
import gzip
from datetime import date
from decimal import Decimal

import polars as pl
import pytest
from claim_files import read, values, write

STEMS = ("HCPCS_CD", "LINE_NCH_PMT_AMT", "LINE_PRCSG_IND_CD", "TAX_NUM")
HEADER = "DESYNPUF_ID,CLM_ID,CLM_FROM_DT,ICD9_DGNS_CD_1," + ",".join(
    f"{stem}_{slot}" for slot in (1, 2, 3) for stem in STEMS
)


@pytest.mark.parametrize("as_parquet", [False, True])
def test_each_used_slot_is_a_line(tmp_path, as_parquet):
    path = write(
        tmp_path / "carrier.csv",
        HEADER,
        "B1,1,20090301,V700,99213,40.00,A,T1,00810,0.00,C,T1,G0008,10.00,N,T2",
        "B1,2,20090302,,,20.00,A,T1,36415,0.00,A,T1,,0.00,,",
    )
    if as_parquet:
        pl.read_csv(path, infer_schema=False).write_parquet(path)
    write(tmp_path / "people.csv", "DESYNPUF_ID,BENE_BIRTH_DT", "B1,19400601")
    born = date(1940, 6, 1)
    assert values(
        tmp_path, "line", "code", "amount_cents", "provider_id", "diagnoses", "birth_date"
    ) == [
        (1, "99213", 4000, "T1", "icd9cm:V70.0", born),
        (3, "G0008", 1000, "T2", "icd9cm:V70.0", born),
        (2, "36415", 0, "T1", None, born),
    ]


def test_the_published_sample(shared):
    folder = shared / "data/claims/desynpuf"
    lines, notes = read(folder / "carrier_claims.csv.gz", members=folder / "beneficiaries_2008.csv")
    with gzip.open(folder / "carrier_claims.csv.gz", "rt") as file:
        raw = {
            (row["CLM_ID"], slot): (code, int(Decimal(row[f"LINE_NCH_PMT_AMT_{slot}"]) * 100))
            for row in csv.DictReader(file)
            for slot in range(1, 14)
            if (code := row[f"HCPCS_CD_{slot}"])
        }
    found = {(x["claim_id"], x["line"]): (x["code"], x["amount_cents"]) for x in lines}
    assert notes.lines_read == len(raw) == 40_066
    assert found.items() <= raw.items()
    assert notes.left_out == {"denied": len(raw) - len(found)}
    assert sum(cents for _, cents in found.values()) == sum(cents for _, cents in raw.values())
    assert all(line["birth_date"] for line in lines)
