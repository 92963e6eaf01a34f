"""Times the whole `benefitgraph check` command on made-up claims.

python benchmarks/claims.py                               every case, on 2 million lines
python benchmarks/claims.py --lines 50000000 parquet      time and peak memory at that size
"""

import argparse
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from datetime import date
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import numpy as np
import polars as pl
import pyarrow.parquet as pq
from benefitgraph.api import BenefitGraph, Term

CASES = ("parquet", "sql", "csv", "x12", "rules", "member", "claim")
FIRST_DAY = date(2020, 1, 1)
COMMON_CODES = 250
MANY_CODES = 15_000
# A small process of its own runs the command, since a child's peak memory starts at its parent's.
MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss)
"""


def code_name(number: int) -> str:
    return f"W{number:05}"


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


def unit_limits() -> list[dict]:
    """A limit for each code, as in a national table."""
    limit = {"type": "service_limitation", "period_unit": "day", "per": ["provider"]}
    return [
        {"id": f"u{n}", "service": [code_name(n)], "max_units": 1 + n % 3, **limit}
        for n in range(MANY_CODES)
    ]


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
            code="W" + pl.col("code").cast(pl.String).str.zfill(5),
            line=pl.int_range(1, pl.len() + 1).over("claim_id"),
            service_date=FIRST_DAY + pl.duration(days="service_date"),
            birth_date=FIRST_DAY + pl.duration(days="birth_date"),
            tooth=pl.col("tooth").cast(pl.String),
            amount=pl.col("amount").cast(pl.Decimal(12, 2)) / 100,
        )


def write_parquet(path: Path, frames: Iterator[pl.DataFrame]) -> Path:
    first = next(frames).to_arrow()
    with pq.ParquetWriter(path, first.schema) as writer:
        writer.write_table(first, 250_000)
        for frame in frames:
            writer.write_table(frame.to_arrow(), 250_000)
    return path


def write_x12(path: Path, lines: pl.DataFrame) -> Path:
    """An 837D with a subscriber loop for each claim."""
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


def rule_query(rule: dict) -> str:
    """What an analyst would write. It lets refused lines use up a cap, and explains nothing."""

    def listed(name: str) -> str:
        return "(" + ", ".join(f"'{code}'" for code in rule[name]) + ")"

    if rule["type"] == "mutual_exclusion":
        sides = ("not_payable_service", "payable_service")
        refused, payable = (f"(FROM lines WHERE code IN {listed(side)})" for side in sides)
        return f"{refused} SEMI JOIN {payable} USING (member_id, service_date)"
    named = f"lines WHERE code IN {listed('service')} AND age >= {rule.get('min_age', 0)}"
    if "max_units" in rule:
        keys = ", ".join(["member_id", *rule.get("per", ())]).replace("provider", "provider_id")
        window = f"ORDER BY service_date RANGE INTERVAL {rule['period_amount']} MONTHS PRECEDING"
        return f"{named} QUALIFY count(*) OVER (PARTITION BY {keys} {window}) > {rule['max_units']}"
    if "max_amount" in rule:
        window = "PARTITION BY member_id, year(service_date) ORDER BY service_date, claim_id, line"
        return f"{named} QUALIFY sum(amount) OVER ({window}) > {rule['max_amount']}"
    return f"{named} AND age {'<=' if rule['type'] == 'non_coverage' else '>'} {rule['max_age']}"


class Bench:
    def __init__(self, folder: Path, lines: int) -> None:
        self.folder, self.lines = folder, lines
        self.graph = BenefitGraph(folder / "store")
        self.adopt("plan", policy_rules(), COMMON_CODES)
        # Compiling the kernel happens once after an install, and is not timed.
        self.graph.checker("plan").check_claim(self.records(1))

    def adopt(self, policy: str, rules: list[dict], codes: int) -> None:
        self.graph.terms.add(Term("service", code_name(n), f"service {n}") for n in range(codes))
        self.graph.rules.add(policy, rules)
        self.graph.rules.accept(policy)

    @cached_property
    def claims(self) -> Path:
        return write_parquet(
            self.folder / "claims.parquet", claim_lines(self.lines, self.lines // 20)
        )

    def records(self, count: int) -> list[dict]:
        lines = next(claim_lines(count, 1)).sort("service_date")
        return lines.cast(pl.String).to_dicts()

    def command(self, name: str, claims: Path, lines: int, policy: str = "plan") -> None:
        out = self.folder / "findings.parquet"
        program = [Path(sys.executable).with_name("benefitgraph"), "--store", self.folder / "store"]
        check = [*program, "check", claims, "--policy", policy, "--out", out]
        done = subprocess.run(
            [sys.executable, "-c", MEASURE, *check], capture_output=True, text=True
        )
        if done.returncode:
            sys.exit(done.stderr)
        seconds, cpu, peak = map(float, done.stdout.split())
        gigabytes = peak * (1 if sys.platform == "darwin" else 1024) / 1e9
        found = pq.read_metadata(out).num_rows
        show(name, f"{lines:,}", f"{found:,}", f"{seconds:.2f}", f"{cpu:.2f}", f"{gigabytes:.2f}")

    def parquet(self) -> None:
        self.command("Parquet", self.claims, self.lines)

    def sql(self) -> None:
        claims, start, cpu = self.claims, time.perf_counter(), time.process_time()
        with duckdb.connect() as db:
            db.execute("SET enable_progress_bar = false")
            age = "date_sub('year', birth_date, service_date) AS age"
            db.execute(f"CREATE TABLE lines AS SELECT *, {age} FROM '{claims}'")
            db.execute("CREATE TABLE found (claim_id TEXT, line INT, rule_id TEXT)")
            for rule in policy_rules():
                columns = f"claim_id, line, '{rule['id']}'"
                db.execute(f"INSERT INTO found SELECT {columns} FROM {rule_query(rule)}")
            (found,) = db.execute(f"COPY found TO '{self.folder / 'sql.parquet'}'").fetchall()[0]
        times = (f"{time.perf_counter() - start:.2f}", f"{time.process_time() - cpu:.2f}")
        show("DuckDB, a query a rule", f"{self.lines:,}", f"{found:,}", *times, "")

    def csv(self) -> None:
        pl.scan_parquet(self.claims).sink_csv(self.folder / "claims.csv")
        self.command("CSV", self.folder / "claims.csv", self.lines)

    def x12(self) -> None:
        count = self.lines // 10
        lines = pl.concat(claim_lines(count, count // 20))
        self.command("X12 837D", write_x12(self.folder / "claims.edi", lines), count)

    def rules(self) -> None:
        self.adopt("limits", unit_limits(), MANY_CODES)
        frames = claim_lines(self.lines, self.lines // 20, MANY_CODES)
        claims = write_parquet(self.folder / "many_codes.parquet", frames)
        self.command(f"{MANY_CODES:,} rules", claims, self.lines, "limits")

    def member(self) -> None:
        for count in (100_000, 200_000):
            claims = write_parquet(self.folder / "member.parquet", claim_lines(count, 1))
            self.command("one member", claims, count)

    def claim(self) -> None:
        checker, records = self.graph.checker("plan"), self.records(54)
        seconds, found = [], []
        for _ in range(200):
            start = time.perf_counter()
            found = checker.check_claim(records[50:], history=records[:50])
            seconds.append(time.perf_counter() - start)
        show(
            "one claim, warm (median)",
            "4 + 50",
            len(found),
            f"{statistics.median(seconds):.4f}",
            "",
            "",
        )


def show(name: str, *cells: object) -> None:
    print(f"{name:<26}" + "".join(f"{cell:>13}" for cell in cells), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"any of {', '.join(CASES)}")
    parser.add_argument("--lines", type=int, default=2_000_000)
    arguments = parser.parse_args()
    if unknown := set(arguments.cases) - set(CASES):
        parser.error(f"no such case: {', '.join(unknown)}")
    with TemporaryDirectory() as folder:
        bench = Bench(Path(folder), arguments.lines)
        show("case", "lines", "findings", "seconds", "CPU seconds", "peak GB")
        for case in arguments.cases or CASES:
            getattr(bench, case)()


if __name__ == "__main__":
    main()
