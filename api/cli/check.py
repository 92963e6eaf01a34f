"""`benefitgraph check`."""

import os
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Literal

import typer

from ...kg.errors import InputError
from .terminal import PolicyOption, open_graph

# Apart from refused input (1) and wrong usage (2), so that a pipeline can tell them apart.
VIOLATIONS_FOUND = 3


class Engine(StrEnum):
    LOCAL = "local"
    SPARK = "spark"


def check(
    context: typer.Context,
    claims: Annotated[
        list[Path],
        typer.Argument(
            metavar="CLAIMS...",
            help="Files or folders: CSV, Parquet, Excel, JSON, X12 837, FHIR or DE-SynPUF.",
        ),
    ],
    policy: PolicyOption,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Findings as .csv, .parquet, .jsonl or .xlsx, or a report as .html. "
            "Without it, the first findings are shown.",
        ),
    ] = None,
    duplicates: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write every possible duplicate to this file."),
    ] = None,
    members: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Birth dates, diagnoses, programs and risk categories."),
    ] = None,
    history: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Earlier claims, which count but are not judged."),
    ] = None,
    history_complete: Annotated[
        bool,
        typer.Option(
            "--history-complete", help="A service that is not in the files did not happen."
        ),
    ] = False,
    column_map: Annotated[
        list[str] | None,
        typer.Option("--map", metavar="COLUMN=HEADER", help='Name a column, as in code="Proc Cd".'),
    ] = None,
    rejects: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Set unreadable rows aside in this CSV file and go on."),
    ] = None,
    date_order: Annotated[
        Literal["month-first", "day-first", "year-first"] | None,
        typer.Option(help="How dates are written, where a file does not show it."),
    ] = None,
    decimal_mark: Annotated[
        Literal["point", "comma"] | None,
        typer.Option(help="How amounts are written, where a file does not show it."),
    ] = None,
    tooth_numbering: Annotated[
        Literal["universal", "fdi"], typer.Option(help="How tables number teeth.")
    ] = "universal",
    proposed: Annotated[
        bool, typer.Option("--proposed", help="What if: run the proposed rules too.")
    ] = False,
    ignore_dates: Annotated[
        bool, typer.Option("--ignore-dates", help="What if: ignore the rules' effective dates.")
    ] = False,
    at: Annotated[
        int | None,
        typer.Option(metavar="REVISION", help="Use the rules and terms as they were then."),
    ] = None,
    compare: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="What if: give the lines that this policy judges otherwise."
        ),
    ] = None,
    provider: Annotated[
        str | None,
        typer.Option(
            metavar="ID", help="Give only this billing provider's findings. All lines count."
        ),
    ] = None,
    fail_on_violation: Annotated[
        bool,
        typer.Option("--fail-on-violation", help=f"Exit with {VIOLATIONS_FOUND} on any violation."),
    ] = False,
    engine: Annotated[Engine, typer.Option(help="Where to run.")] = Engine.LOCAL,
    master: Annotated[
        str | None, typer.Option(metavar="URL", help="The Spark master. By default local[*].")
    ] = None,
    staging: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="For a cluster: a folder that every Spark worker sees."),
    ] = None,
) -> None:
    """Check claims against the accepted rules of a policy.

    A finding is a violation where the claims prove that a rule is broken, and a review where they
    cannot decide.
    """
    # A check multiplies no matrices, and idle BLAS threads would spin on the cores that it needs.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from ...reasoning.claims.outputs import writing
    from ...reasoning.claims.results import CheckOptions, Comparison
    from ..claims import Checker, Spark
    from . import check_views

    if engine is Engine.LOCAL and (master or staging):
        raise typer.BadParameter("--master and --staging need --engine spark.")
    headers = _column_map(column_map or [])
    inputs = [*claims, *(members or ()), *(history or ())]
    _refuse_to_overwrite([path for path in (out, duplicates, rejects) if path], inputs)
    for path, suffixes in ((out, writing.SUFFIXES), (duplicates, writing.TABLE_SUFFIXES)):
        if path:
            writing.check_output_path(path, suffixes)

    options = CheckOptions(history_complete, ignore_dates, proposed)
    with open_graph(context) as present, present.at(at) as graph:
        checkers = [Checker(graph, name, options) for name in (policy, compare) if name is not None]
    results = [
        checker.check_files(
            claims,
            members=members or (),
            history=history or (),
            column_map=headers,
            rejects=rejects,
            date_order=date_order,
            decimal_mark=decimal_mark,
            tooth_numbering=tooth_numbering,
            spark=Spark(master, staging) if engine is Engine.SPARK else None,
        )
        for checker in checkers
    ]
    summaries = [result.summary(provider) for result in results]
    writing.check_provider(results[0], provider)

    if duplicates:
        writing.write_duplicates(results[0], duplicates, provider=provider)
    if compare is None and out:
        writing.write_findings(results[0], out, provider=provider)
    elif compare is None:
        check_views.show_findings(results[0], provider)
    elif out:
        writing.write_comparison(Comparison(*results), out, provider=provider)
    else:
        check_views.show_changes(Comparison(*results), provider)
    check_views.say_summary(results, summaries, out)
    if fail_on_violation and summaries[0].violation_lines:
        raise typer.Exit(VIOLATIONS_FOUND)


def _column_map(pairs: list[str]) -> dict[str, str]:
    headers: dict[str, str] = {}
    for pair in pairs:
        column, equals, header = (part.strip() for part in pair.partition("="))
        if not equals or not column:
            raise typer.BadParameter(f'"{pair}" is not COLUMN=HEADER.', param_hint="--map")
        if headers.setdefault(column, header) != header:
            raise typer.BadParameter(f"{column} is mapped twice.", param_hint="--map")
    return headers


def _refuse_to_overwrite(outputs: list[Path], inputs: list[Path]) -> None:
    taken = {path.resolve() for path in inputs}
    for path in outputs:
        if path.resolve() in taken:
            raise InputError(f"{path} is another file of this run. Name a new one to write.")
        taken.add(path.resolve())
