"""What a run rested on, in the words that the report and the workbook share."""

from collections.abc import Mapping, Sequence

from ..results import CheckResult

Fact = tuple[str, str | int]


def what_if(runs: Sequence[CheckResult]) -> str:
    """Why the findings are hypothetical. Empty for one run of a policy as it stands."""
    reasons = []
    if len(runs) > 1:
        reasons.append("Both policies were applied to the same claims, whichever was in force.")
    if any(run.options.include_proposed for run in runs):
        reasons.append("Proposed rules, which nobody has accepted, were allowed to run.")
    if any(run.options.ignore_dates for run in runs):
        reasons.append("Effective dates were ignored: each rule judged every date of service.")
    return " ".join(reasons)


def run_facts(result: CheckResult) -> list[Fact]:
    options, wholly = result.options, sum(rule.wholly for rule in result.not_checked)
    return [
        ("Policy", result.policy),
        ("Graph revision", result.revision),
        ("Rules", "Accepted and proposed" if options.include_proposed else "Accepted only"),
        ("Effective dates", "Ignored" if options.ignore_dates else "Applied"),
        ("History", "Declared complete" if options.history_complete else "May be incomplete"),
        ("Rules in the run", len(result.rules)),
        ("Rules not checked", wholly),
        ("Rules checked in part", len(result.not_checked) - wholly),
    ]


def reading_facts(result: CheckResult) -> list[Fact]:
    """Where each line that was read went. These count every provider's lines."""
    notes = result.notes
    checked = int(result.by_provider["lines"].sum())
    set_aside = f"Unreadable, set aside in {notes.rejects_file or 'the rejects file'}"
    others = [(f"Left out: {cause}", lines) for cause, lines in notes.left_out.items()]
    others.append((set_aside, notes.rejected_rows))
    history = notes.lines_read - checked - sum(lines for _, lines in others)
    others.append(("History: counted, not judged", history))
    return [
        ("Lines read", notes.lines_read),
        *(fact for fact in others if fact[1] > 0),
        ("Lines checked", checked),
    ]


def layouts(result: CheckResult, provider: str | None) -> list[tuple[list[str], Mapping[str, str]]]:
    """Files that were read alike, with the header taken for each column.

    A case file gets no file names, since they may be those of other providers.
    """
    files: dict[tuple[tuple[str, str], ...], list[str]] = {}
    for name, columns in result.notes.columns.items():
        alike = files.setdefault(tuple(columns.items()), [])
        if provider is None:
            alike.append(name)
    return [(names, dict(columns)) for columns, names in files.items()]
