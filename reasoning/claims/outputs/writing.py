"""Writes a result in the format that the file's name asks for, whole or not at all."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile

from ....kg.errors import InputError
from ....kg.files.atomic import replacing
from ..results import CheckResult, Comparison
from .changes import stored_changes
from .flat import WRITERS

TABLE_SUFFIXES = tuple(WRITERS)
SUFFIXES = (*TABLE_SUFFIXES, ".xlsx", ".html")


def check_output_path(path: Path, suffixes: tuple[str, ...] = SUFFIXES) -> None:
    """Refuses, before a long run, a path that could not be written after it."""
    with _told_plainly(path):
        if path.is_dir():
            raise InputError(f"{path} is a folder. Name a file in it, such as findings.csv.")
        if path.suffix.lower() not in suffixes:
            raise InputError(f"{path}: the name must end in one of {', '.join(suffixes)}.")
        if not path.parent.is_dir():
            raise InputError(f"{path}: there is no folder {path.parent}. Create it first.")
        TemporaryFile(dir=path.parent).close()


def write_findings(result: CheckResult, path: Path | str, *, provider: str | None = None) -> None:
    """With `provider`, the file holds nothing of any other billing provider."""
    with _drafting(Path(path), result, provider) as (draft, suffix):
        if suffix == ".html":
            from .report import findings_page

            draft.write_text(findings_page(result, provider), encoding="utf-8")
        elif suffix == ".xlsx":
            from .sheets import findings_sheets
            from .workbook import write_workbook

            write_workbook(findings_sheets(result, provider), draft, name=str(path))
        elif suffix == ".parquet" and provider is None:
            shutil.copyfile(result.findings_file, draft)
        else:
            WRITERS[suffix](result.findings(provider), draft)


def write_comparison(
    comparison: Comparison, path: Path | str, *, provider: str | None = None
) -> None:
    """The lines that the two policies judge differently."""
    with (
        _drafting(Path(path), comparison.first, provider) as (draft, suffix),
        stored_changes(comparison, provider) as changes,
    ):
        if suffix == ".html":
            from .report import comparison_page

            draft.write_text(comparison_page(comparison, changes, provider), encoding="utf-8")
        elif suffix == ".xlsx":
            from .sheets import comparison_sheets
            from .workbook import write_workbook

            write_workbook(comparison_sheets(comparison, changes, provider), draft, name=str(path))
        else:
            WRITERS[suffix](changes, draft)


def write_duplicates(result: CheckResult, path: Path | str, *, provider: str | None = None) -> None:
    """Every possible duplicate, in one of TABLE_SUFFIXES."""
    check_output_path(Path(path), TABLE_SUFFIXES)
    with _drafting(Path(path), result, provider) as (draft, suffix):
        WRITERS[suffix](result.duplicates(provider), draft)


def check_provider(result: CheckResult, provider: str | None) -> None:
    """A mistyped id must not pass for a provider with no findings."""
    known = result.by_provider["provider_id"].drop_nulls()
    if provider is None or provider in known:
        return
    alike = known.filter(
        known.str.to_lowercase().str.strip_chars_start("0") == provider.strip().lower().lstrip("0")
    )
    advice = "Give the id exactly as the claims have it."
    if known.is_empty():
        advice = "The claims name no provider: name the column with --map provider_id=HEADER."
    elif not alike.is_empty():
        advice = f'Did you mean "{alike[0]}"?'
    raise InputError(f'No checked claim line has the billing provider "{provider}". {advice}')


@contextmanager
def _drafting(path: Path, result: CheckResult, provider: str | None) -> Iterator[tuple[Path, str]]:
    check_output_path(path)
    check_provider(result, provider)
    with _told_plainly(path), replacing(path) as draft:
        # Absolute, since Polars would expand a leading "~".
        yield draft.absolute(), path.suffix.lower()


@contextmanager
def _told_plainly(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"{path} cannot be written: {error.strerror or error}. "
            "Close it if another program has it open, or name another file."
        ) from error
