"""A made-up dental plan, and claims in each format that is read."""

from collections.abc import Callable, Iterable, Iterator
from datetime import date
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow.parquet as pq
from benefitgraph.api import BenefitGraph

from . import new_path
from .stores import FIRST_CODE, copy_of, json_lines, new_store, unit_limit_table

COMMON_CODES = 250
_FIRST_DAY = date(2020, 1, 1)
_LINES_PER_MEMBER = 20

Frames = Iterable[pl.DataFrame]


def code_name(number: int) -> str:
    return str(FIRST_CODE + number)


def policy_rules() -> list[dict]:
    """A dental plan's mix: mostly caps on units, then exclusions and ages, and two money caps."""
    rng = np.random.default_rng(1)

    def services(most: int) -> list[str]:
        return sorted({code_name(n) for n in rng.integers(0, 110, rng.integers(1, most + 1))})

    rules = []
    for n in range(90):
        cap = {"max_units": 1 + n % 4, "period_unit": "month", "period_amount": (6, 12, 24)[n % 3]}
        extra = ({}, {"per": ["tooth"]}, {}, {"min_age": 19}, {"per": ["provider"]})[n % 5]
        rules.append({"type": "service_limitation", "service": services(4), **cap, **extra})
    for half in range(2):
        codes = [code_name(n) for n in range(half, COMMON_CODES, 2)]
        cap = {"max_amount": 1200, "period_unit": "calendar_year"}
        rules.append({"type": "service_limitation", "service": codes, **cap})
    for n in range(25):
        pair = {"payable_service": services(4), "not_payable_service": [code_name(110 + n)]}
        rules.append({"type": "mutual_exclusion", **pair})
        kind = "service_limitation" if n % 5 else "non_coverage"
        rules.append({"type": kind, "service": [code_name(150 + n)], "max_age": 18})
    return [{"id": f"r{n}", **rule} for n, rule in enumerate(rules)]


@cache
def plan_store() -> Path:
    """With the accepted policies "plan", "looser" (every other rule), and "nothing" (is paid)."""
    refusals = [
        {"id": f"r{n}", "type": "non_coverage", "service": code_name(n)}
        for n in range(COMMON_CODES)
    ]
    policies = {"plan": policy_rules(), "looser": policy_rules()[::2], "nothing": refusals}
    with BenefitGraph(folder := copy_of(new_store())) as graph:
        for name, rules in policies.items():
            graph.rules.add(name, rules)
            graph.rules.accept(name)
    return folder


@cache
def limits_store(rules: int) -> Path:
    """Its "plan" has a limit for each code, as a national table does."""
    with BenefitGraph(folder := copy_of(new_store())) as graph:
        graph.rules.import_file(unit_limit_table(rules), "plan")
        graph.rules.accept("plan")
    return folder


@cache
def claims_file(form: str, lines: int, *, members: int = 0, codes: int = COMMON_CODES) -> Path:
    return _WRITERS[form](claim_lines(lines, members or max(1, lines // _LINES_PER_MEMBER), codes))


def claim_lines(count: int, members: int, codes: int = COMMON_CODES) -> Iterator[pl.DataFrame]:
    """Claims of one to five lines over five years, with each member's spread through the file."""
    rng = np.random.default_rng(2)
    share = 1 / (np.arange(codes) + 10)
    for start in range(0, count, 1_000_000):
        size = min(1_000_000, count - start)
        claim = np.repeat(np.arange(size), rng.integers(1, 6, size))[:size]
        member = rng.integers(0, members, size)[claim]
        numbers = {
            "claim_id": start + claim,
            "member_id": member,
            "provider_id": (member * 7 + rng.integers(0, 2, size)[claim]) % 5000,
            "code": rng.choice(codes, size, p=share / share.sum()),
            "service_date": rng.integers(0, 5 * 365, size)[claim],
            "birth_date": -1 - member * 7919 % 27_000,
            "tooth": rng.integers(1, 33, size),
            "amount": rng.integers(1500, 25_000, size),
        }
        yield pl.DataFrame(numbers).with_columns(
            claim_id="C" + pl.col("claim_id").cast(pl.String).str.zfill(9),
            member_id="M" + pl.col("member_id").cast(pl.String).str.zfill(8),
            provider_id="P" + pl.col("provider_id").cast(pl.String),
            code=(FIRST_CODE + pl.col("code")).cast(pl.String),
            line=pl.int_range(1, pl.len() + 1).over("claim_id"),
            service_date=_FIRST_DAY + pl.duration(days="service_date"),
            birth_date=_FIRST_DAY + pl.duration(days="birth_date"),
            tooth=pl.col("tooth").cast(pl.String),
            amount=pl.col("amount").cast(pl.Decimal(12, 2)) / 100,
        )


def _parquet(frames: Iterator[pl.DataFrame]) -> Path:
    path, first = new_path("claims.parquet"), next(frames).to_arrow()
    with pq.ParquetWriter(path, first.schema) as writer:
        writer.write_table(first, 250_000)
        for frame in frames:
            writer.write_table(frame.to_arrow(), 250_000)
    return path


def _csv(frames: Frames) -> Path:
    pl.concat(frames).write_csv(path := new_path("claims.csv"))
    return path


def _export(frames: Frames) -> Path:
    """US dates, three diagnoses, no line numbers, 10% denied and 1% reversed."""
    claim = pl.col("claim_id")
    lines = pl.concat(frames).with_columns(
        units=1,
        status=pl.when(claim.hash(7) % 10 == 0).then(pl.lit("Denied")).otherwise(pl.lit("Paid")),
        **{f"dx{n}": "K" + (claim.hash(n) % 900 + 100).cast(pl.String) for n in range(1, 4)},
    )
    reversals = lines.gather_every(100).with_columns(-pl.col("units"), -pl.col("amount"))
    path = new_path("claims.csv")
    pl.concat([lines, reversals]).drop("line").write_csv(path, date_format="%m/%d/%Y")
    return path


def _json_table(frames: Frames) -> Path:
    pl.concat(frames).write_ndjson(path := new_path("claims.jsonl"))
    return path


def _workbook(frames: Frames) -> Path:
    pl.concat(frames).write_excel(path := new_path("claims.xlsx"))
    return path


def _desynpuf(frames: Frames) -> Path:
    """A row for each claim, with its lines side by side."""
    lines = pl.concat(frames).select(
        "line",
        DESYNPUF_ID="member_id",
        CLM_ID="claim_id",
        CLM_FROM_DT=pl.col("service_date").dt.to_string("%Y%m%d"),
        HCPCS_CD="code",
        LINE_NCH_PMT_AMT="amount",
        TAX_NUM="provider_id",
    )
    claims = lines.pivot("line", index=["DESYNPUF_ID", "CLM_ID", "CLM_FROM_DT"])
    claims.write_csv(path := new_path("carrier.csv"))
    return path


def _fhir(frames: Frames) -> Path:
    claims = (
        pl.concat(frames).group_by("claim_id", "member_id", "service_date").agg("code", "amount")
    )
    resources = (
        {
            "resourceType": "Claim",
            "id": claim_id,
            "patient": {"reference": f"Patient/{member}"},
            "item": [
                {
                    "productOrService": {"coding": [{"code": code}]},
                    "servicedDate": str(day),
                    "net": {"value": float(amount)},
                }
                for code, amount in zip(codes, amounts, strict=True)
            ],
        }
        for claim_id, member, day, codes, amounts in claims.sort("claim_id").iter_rows()
    )
    return json_lines("claims.ndjson", resources)


def _x12(frames: Frames) -> Path:
    """An 837D with a subscriber loop for each claim."""
    path, lines = new_path("claims.edi"), pl.concat(frames)
    claim = pl.format(
        "HL*{}*1*22*0~SBR*P*18*******MC~NM1*IL*1*DOE*JO****MI*{}~DMG*D8*{}*U~"
        "CLM*{}*100***11:B:1*Y*A*Y*Y~DTP*472*D8*{}~",
        pl.int_range(2, pl.len() + 2),
        "member_id",
        pl.col("birth_date").dt.to_string("%Y%m%d"),
        "claim_id",
        pl.col("service_date").dt.to_string("%Y%m%d"),
    )
    service = pl.format("LX*{}~SV3*AD:{}*{}****1~TOO*JP*{}~", "line", "code", "amount", "tooth")
    text = pl.when(pl.col("line") == 1).then(claim).otherwise(pl.lit("")) + service
    body = (
        "ST*837*0001*005010X224A2~BHT*0019*00*1*20250101*1200*CH~HL*1**20*1~"
        f"NM1*85*2*CLINIC*****XX*1234567893~{lines.select(text.str.join('')).item()}"
    )
    path.write_text(
        f"ISA*00*{'':10}*00*{'':10}*ZZ*{'A':15}*ZZ*{'B':15}*250101*1200*^*00501*000000001*0*T*:~"
        f"GS*HC*A*B*20250101*1200*1*X*005010X224A2~{body}SE*{body.count('~') + 1}*0001~"
        "GE*1*1~IEA*1*000000001~"
    )
    return path


_WRITERS: dict[str, Callable[[Iterator[pl.DataFrame]], Path]] = {
    "parquet": _parquet,
    "csv": _csv,
    "export": _export,
    "jsonl": _json_table,
    "xlsx": _workbook,
    "desynpuf": _desynpuf,
    "fhir": _fhir,
    "x12": _x12,
}
