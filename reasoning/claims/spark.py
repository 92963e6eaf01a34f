"""Runs `check_batch` on Apache Spark, with the lines partitioned by member."""

import os
import sys
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from ...kg.errors import InputError
from .batch import BatchResult, check_batch
from .lines import LINE_SCHEMA
from .ordering import pieces
from .plan.compiling import Plan
from .results import FINDING_SCHEMA

if TYPE_CHECKING:
    from pyspark.sql import DataFrame, SparkSession

DEFAULT_MASTER = "local[*]"
PARTITION_LINES = 1_000_000

# A BatchResult travels as one row, with each table in Arrow's file format.
_TABLES = ("findings", "duplicates", "by_provider", "by_code", "lines_judged")


def findings_frame(plan: Plan, lines: "DataFrame", partitions: int) -> "DataFrame":
    """For lines in LINE_SCHEMA that are on a cluster already. Nothing passes through the driver."""
    from pyspark.sql.pandas.types import from_arrow_schema

    schema = from_arrow_schema(pl.DataFrame(schema=FINDING_SCHEMA).to_arrow().schema)
    return _by_member(plan, lines, partitions, _findings_table, schema)


def check_on_spark(
    plan: Plan, batches: Iterable[pl.DataFrame], *, master: str | None, staging: Path | None
) -> Generator[BatchResult, None, None]:
    """Lines go to the workers, and results come back, through files under `staging`."""
    if staging and not staging.is_dir():
        raise InputError(f"{staging}: the staging folder does not exist.")
    with (
        _session(master) as spark,
        TemporaryDirectory(prefix="benefitgraph-", dir=staging) as name,
    ):
        folder = Path(name).resolve()
        count = _stage(batches, folder / "lines")
        if not count:
            return
        lines = spark.read.parquet(f"file://{folder}/lines")
        partitions = max(spark.sparkContext.defaultParallelism, -(-count // PARTITION_LINES))
        schema = ", ".join(f"{table} binary" for table in _TABLES)
        results = _by_member(plan, lines, partitions, _packed, schema)
        results.write.parquet(f"file://{folder}/results")
        for path in sorted((folder / "results").glob("*.parquet"), key=_part_number):
            yield from map(_unpacked, pq.read_table(path).to_pylist())


def _by_member(
    plan: Plan,
    lines: "DataFrame",
    partitions: int,
    as_table: Callable[[BatchResult], pa.Table],
    schema: Any,
) -> "DataFrame":
    shared_plan = lines.sparkSession.sparkContext.broadcast(plan)

    def check_partition(parts: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        frames = [pl.DataFrame(part) for part in parts if part.num_rows]
        if frames:
            batch = pl.concat(frames)
            batch = batch.cast({name: LINE_SCHEMA[name] for name in batch.columns})
            for piece in pieces(batch):
                yield from as_table(
                    check_batch(shared_plan.value, batch.filter(piece))
                ).to_batches()

    known = lines.select([name for name in lines.columns if name in LINE_SCHEMA])
    # By range, so that findings come back in the order of their members.
    partitioned = known.repartitionByRange(partitions, "member_id")
    with warnings.catch_warnings():
        # PySpark checks the version of pandas here, though nothing passes through pandas.
        warnings.filterwarnings("ignore", ".*pandas", FutureWarning)
        return partitioned.mapInArrow(check_partition, schema)


def _findings_table(result: BatchResult) -> pa.Table:
    table = result.findings.to_arrow()
    narrow = [f.with_type(pa.string()) if f.type == pa.large_string() else f for f in table.schema]
    return table.cast(pa.schema(narrow))


def _packed(result: BatchResult) -> pa.Table:
    frames = {name: pl.DataFrame(getattr(result, name)) for name in _TABLES}
    return pa.table({name: [f.write_ipc(None).getvalue()] for name, f in frames.items()})


def _unpacked(row: dict[str, bytes]) -> BatchResult:
    findings, duplicates, by_provider, by_code, judged = (pl.read_ipc(row[n]) for n in _TABLES)
    return BatchResult(findings, duplicates, by_provider, by_code, np.ravel(judged.to_numpy()))


def _stage(batches: Iterable[pl.DataFrame], folder: Path) -> int:
    folder.mkdir()
    count = 0
    for number, batch in enumerate(batches):
        plain = batch.cast({name: LINE_SCHEMA[name] for name in batch.columns})
        plain.write_parquet(folder / f"{number}.parquet", compression="snappy")
        count += batch.height
    return count


def _part_number(path: Path) -> int:
    return int(path.name.split("-")[1])


@contextmanager
def _session(master: str | None) -> Iterator["SparkSession"]:
    """The caller's own session if there is one; otherwise a new one, stopped afterwards."""
    try:
        from py4j.protocol import Py4JError
        from pyspark.errors import PySparkException
        from pyspark.sql import SparkSession
    except ImportError:
        raise InputError(
            "Spark is not installed. In the checkout, run: pip install '.[spark]'"
        ) from None

    spark = active = SparkSession.getActiveSession()
    try:
        spark = active or _start(master or DEFAULT_MASTER)
        yield spark
    except (Py4JError, PySparkException) as error:
        cause = " ".join(str(error).strip().splitlines()[:2])
        raise InputError(
            f"Spark failed: {cause}\nIt needs Java 17 or later. On a cluster, every worker needs "
            "benefitgraph, and the --staging folder at the same path."
        ) from error
    finally:
        if spark and not active:
            spark.stop()


def _start(master: str) -> "SparkSession":
    from pyspark.sql import SparkSession

    settings: dict[str, Any] = {"spark.ui.enabled": False, "spark.ui.showConsoleProgress": False}
    if master.startswith("local"):
        os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
        os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
        settings |= {"spark.driver.host": "127.0.0.1", "spark.driver.bindAddress": "127.0.0.1"}
    spark = SparkSession.Builder().appName("benefitgraph").master(master).config(map=settings)
    return spark.getOrCreate()
