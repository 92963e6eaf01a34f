"""Shows what an edit changes."""

from itertools import groupby
from typing import Annotated

import typer

from ...kg.nodes import short
from ..effects import Effect
from .terminal import counted, say, show

DryRun = Annotated[
    bool, typer.Option("--dry-run", help="Show what would change, and store nothing.")
]
_MOST_RULES = 20


def show_changes(effect: Effect) -> None:
    signed = [("-", triple) for triple in effect.removed] + [("+", t) for t in effect.added]
    signed.sort(key=lambda entry: (str(entry[1].subject), str(entry[1].predicate)))
    for subject, entries in groupby(signed, lambda entry: entry[1].subject):
        show(short(subject), bold=True)
        for sign, (_, predicate, value) in entries:
            show(
                f"  {sign} {short(predicate)} {short(value)}", fg="green" if sign == "+" else "red"
            )


def report(effect: Effect, *, dry_run: bool) -> None:
    rules = [f"{rule_id} of {policy}" for policy, rule_id in effect.touched_rules]
    if dry_run:
        show_changes(effect)
        for rule in rules:
            show(f"Touches rule {rule}")
    elif rules:
        more = ", ..." if len(rules) > _MOST_RULES else "."
        say(f"Touched {counted(len(rules), 'rule')}: {', '.join(rules[:_MOST_RULES])}{more}")
    size = f"{counted(len(effect.added), 'statement')} added, {len(effect.removed):,} removed"
    if effect.commit:
        say(f"Revision {effect.commit.revision}: {size}.")
    else:
        say(f"Dry run, nothing stored: {size}." if dry_run else "Nothing changed.")
