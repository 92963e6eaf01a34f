"""Times the reading of claims alone, for each kind of input, with its peak memory.

usage: reading.py [LINES] [KIND...]

Each kind is written once and read in a process of its own. X12 gets a fifth of LINES and FHIR a
twentieth. Peak memory needs Linux.
"""

import json
import re
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import polars as pl
from benefitgraph.reasoning.claims.readers.reading import read_claims
from benefitgraph.reasoning.claims.readers.records import lines_from_records

PART_LINES = 2_500_000
ENVELOPE = (
    "ISA*00*          *00*          *ZZ*FROM           *ZZ*TO             "
    "*250101*1200*^*00501*000000001*0*T*:~ST*837*1~HL*1**20*1~NM1*85*2*CLINIC*****XX*1~"
)


def parts(size: int) -> Iterator[pl.DataFrame]:
    """Claims of three lines, 20 lines a member, with the members spread over the whole input."""
    for start in range(0, size, PART_LINES):
        row = pl.lit(pl.Series(np.arange(start, min(start + PART_LINES, size))))
        claim = row // 3
        member = claim.hash(1) % max(size // 20, 1)
        yield pl.select(
            claim_id="C" + claim.cast(pl.String).str.zfill(9),
            line=row % 3 + 1,
            member_id="M" + member.cast(pl.String).str.zfill(8),
            service_date=(claim.hash(2) % 1826 + 18628).cast(pl.Int32).cast(pl.Date),
            birth_date=(member.hash(3) % 18000).cast(pl.Int32).cast(pl.Date),
            code="D" + (row.hash(4) % 300 + 1000).cast(pl.String),
            tooth=(row.hash(5) % 32 + 1).cast(pl.String),
            units=pl.lit(1),
            amount=(row.hash(6) % 100_000).cast(pl.Decimal(10, 2)) / 100,
        )


def write_parquet(folder: Path, size: int) -> None:
    for number, part in enumerate(parts(size)):
        part.write_parquet(folder / f"{number}.parquet")


def write_csv(folder: Path, size: int) -> None:
    for number, part in enumerate(parts(size)):
        part.write_csv(folder / f"{number}.csv")


def write_export(folder: Path, size: int) -> None:
    """US dates, three diagnoses, no line numbers, 10% denied and 1% reversed."""
    claim = pl.col("claim_id")
    diagnoses = {f"dx{n}": "K" + (claim.hash(n) % 900 + 100).cast(pl.String) for n in range(1, 4)}
    for number, part in enumerate(parts(size)):
        status = pl.when(claim.hash(7) % 10 == 0).then(pl.lit("Denied")).otherwise(pl.lit("Paid"))
        part = part.drop("line").with_columns(status=status, **diagnoses)
        reversals = part.gather_every(100).with_columns(-pl.col("units"), -pl.col("amount"))
        pl.concat([part, reversals]).write_csv(folder / f"{number}.csv", date_format="%m/%d/%Y")


def write_x12(folder: Path, size: int) -> None:
    header = pl.format(
        "HL*2*1*22*0~SBR*P*18~NM1*IL*1*DOE*PAT****MI*{}~N3*1 MAIN ST~DMG*D8*{}*F~"
        "CLM*{}*100***11:B:1~DTP*472*D8*{}~",
        "member_id",
        pl.col("birth_date").dt.strftime("%Y%m%d"),
        "claim_id",
        pl.col("service_date").dt.strftime("%Y%m%d"),
    )
    service = pl.format("LX*{}~SV3*AD:{}*{}****1~TOO*JP*{}~", "line", "code", "amount", "tooth")
    text = pl.when(pl.col("line") == 1).then(header).otherwise(pl.lit("")) + service
    with (folder / "claims.edi").open("w") as file:
        for part in parts(size):
            file.write(f"{ENVELOPE}{part.select(text.str.join()).item()}SE*1*1~IEA*1*000000001~")


def write_fhir(folder: Path, size: int) -> None:
    with (folder / "claims.ndjson").open("w") as file:
        for part in parts(size):
            claims = part.group_by("claim_id", "member_id", "service_date").agg("code", "amount")
            for claim_id, member, day, codes, amounts in claims.iter_rows():
                items = [
                    {
                        "productOrService": {"coding": [{"code": code}]},
                        "servicedDate": str(day),
                        "net": {"value": float(amount)},
                    }
                    for code, amount in zip(codes, amounts, strict=True)
                ]
                patient = {"reference": f"Patient/{member}"}
                claim = {"resourceType": "Claim", "id": claim_id, "patient": patient, "item": items}
                print(json.dumps(claim), file=file)


KINDS: dict[str, tuple[Callable[[Path, int], None], int]] = {
    "parquet": (write_parquet, 1),
    "csv": (write_csv, 1),
    "export": (write_export, 1),
    "x12": (write_x12, 5),
    "fhir": (write_fhir, 20),
}


def measure(folder: Path) -> str:
    wall, cpu = time.perf_counter(), time.process_time()
    claims = read_claims(folder)
    live = sum(map(len, claims.batches()))
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    peak = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]
    read = claims.notes.lines_read
    return f"{read:,} | {live:,} | {wall:.1f} | {cpu:.1f} | {int(peak) / 1e6:.2f}"


def time_records(runs: int = 200) -> float:
    records = next(parts(50)).with_columns(member_id=pl.lit("M1")).to_dicts()
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        lines_from_records(records[:3], history=records[3:])
        times.append(time.perf_counter() - start)
    return float(np.median(times)) * 1000


def main(size: int, kinds: list[str]) -> None:
    print("| Input | Lines read | Live | Seconds | CPU seconds | Peak GB |\n" + "|---" * 6 + "|")
    for kind in kinds:
        write, share = KINDS[kind]
        with (
            tempfile.TemporaryDirectory() as folder,
            ProcessPoolExecutor(1, get_context("spawn")) as process,
        ):
            write(Path(folder), size // share)
            print(f"| {kind} | {process.submit(measure, Path(folder)).result()} |", flush=True)
    print(f"\nOne claim with 47 lines of history, from Python: {time_records():.1f} ms")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 5_000_000, sys.argv[2:] or list(KINDS))
