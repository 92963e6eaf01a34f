"""Times each output of a check that has many findings and 15,000 rules.

usage: python benchmarks/outputs.py [LINES]
"""

import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
from benefitgraph.kg.passage import Passage
from benefitgraph.kg.rule import Rule
from benefitgraph.kg.sentence import sentence
from benefitgraph.kg.terminology import Terminology
from benefitgraph.reasoning.claims.lines import ReadingNotes
from benefitgraph.reasoning.claims.outputs.writing import write_comparison, write_findings
from benefitgraph.reasoning.claims.plan.compiling import Plan
from benefitgraph.reasoning.claims.results import CheckOptions, CheckResult, Comparison, RuleNote
from benefitgraph.reasoning.claims.running import check_locally, gather
from benefitgraph.reasoning.claims.wording import policy_words

RULES, PROVIDERS, BATCH = 15_000, 50_000, 500_000


def batch(start: int, size: int) -> pl.DataFrame:
    """One provider has a fiftieth of the lines."""
    random = np.random.default_rng(start)
    row = np.arange(start, start + size)
    provider = np.where(row % 50 == 0, 0, random.integers(1, PROVIDERS, size))
    return pl.select(
        member_id=pl.format("M{}", pl.Series(row // 20)),
        service_date=pl.Series(random.integers(19_000, 20_000, size)).cast(pl.Date),
        code=pl.format("X{}", pl.Series(random.integers(0, RULES, size))),
        claim_id=pl.format("C{}", pl.Series(row)),
        line=pl.lit(1, pl.Int32),
        units=pl.Series(random.integers(1, 5, size)).cast(pl.Float64),
        amount_cents=pl.Series(random.integers(100, 90_000, size)),
        provider_id=pl.format("P{}", pl.Series(provider)),
    )


def checked(lines: int, most_units: int, folder: Path) -> CheckResult:
    terms = Terminology([])
    cap = {"max_units": most_units, "period_amount": 1, "period_unit": "day"}
    rules = [
        Rule(
            f"r{n}",
            "service_limitation",
            {"service": (f"X{n}",), **cap},
            passage=Passage(f"p{n}", f"The plan pays for {most_units} units of X{n} in one day."),
        )
        for n in range(RULES)
    ]
    plan = Plan(rules, terms, plan_year_start=None, options=CheckOptions())
    batches = (batch(start, min(BATCH, lines - start)) for start in range(0, lines, BATCH))
    files = [folder / f"{name}-{most_units}.parquet" for name in ("findings", "duplicates")]
    totals = gather(plan, check_locally(plan, batches), files[0], files[1], lambda *_: None)
    notes = {r.id: RuleNote(sentence(r, terms), "accepted", *policy_words(r)) for r in rules}
    return CheckResult(
        f"at-most-{most_units}",
        "1",
        plan.options,
        (),
        ReadingNotes(lines_read=lines),
        notes,
        plan.not_checked,
        totals.lines_judged,
        totals.by_provider,
        totals.by_code,
        *files,
    )


def measure(subject: CheckResult | Comparison, path: Path, provider: str | None) -> str:
    start, cpu = time.perf_counter(), time.process_time()
    if isinstance(subject, Comparison):
        write_comparison(subject, path, provider=provider)
    else:
        write_findings(subject, path, provider=provider)
    seconds, cpu = time.perf_counter() - start, time.process_time() - cpu
    # getrusage would report the peak of the parent process.
    peak = int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 1024
    return f"{seconds:8.1f}{cpu:8.1f}{peak:10,.0f}{path.stat().st_size / 1e6:10,.2f}"


def main(lines: int) -> None:
    with TemporaryDirectory() as name:
        folder = Path(name)
        first, second = (checked(lines, most_units, folder) for most_units in (1, 2))
        print(f"{first.summary().violation_lines:,} findings, {RULES:,} rules")
        print(f"{'output':24}{'s':>8}{'CPU s':>8}{'peak MB':>10}{'file MB':>10}")
        for subject, file, provider in (
            (first, "findings.parquet", None),
            (first, "findings.csv", None),
            (first, "findings.jsonl", None),
            (first, "report.html", None),
            (first, "one-provider.html", "P0"),
            (first, "one-provider.xlsx", "P0"),
            (Comparison(first, second), "comparison.html", None),
        ):
            with ProcessPoolExecutor(1, get_context("spawn")) as process:
                figures = process.submit(measure, subject, folder / file, provider).result()
            print(f"{file:24}{figures}", flush=True)
            (folder / file).unlink()


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 4_000_000)
