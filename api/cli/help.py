"""One form for the `--help` of all commands."""

from collections.abc import Iterator
from typing import Any

from typer.core import TyperArgument, TyperGroup

SECTIONS = {
    "Starting": ("demo", "serve", "query"),
    "Policies and claims": ("extract", "rules", "policies", "check"),
    "Clinical notes": ("code", "codings", "audit", "notes", "split", "erase"),
    "Terms": ("terms", "ontology"),
    "Models": ("train", "evaluate", "tune"),
    "The store": ("init", "log", "diff", "revert", "validate", "backup", "restore", "tokens"),
}


class Commands(TyperGroup):
    """Lists the commands by job, and names their values for people, not by Python's types."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        for command in all_commands(self):
            command.short_help = " ".join(command.help.split()).partition(". ")[0].rstrip(".") + "."
            for parameter in command.params:
                _name_the_value(parameter)

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for title, names in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(f"{n:<8}", self.commands[n].short_help) for n in names])


def all_commands(group: Any) -> Iterator[Any]:
    for command in getattr(group, "commands", {}).values():
        yield command
        yield from all_commands(command)


def _name_the_value(parameter: Any) -> None:
    kind = parameter.type_descriptor
    if isinstance(parameter, TyperArgument):
        # Typer adds the brackets and dots itself.
        parameter.metavar = (parameter.metavar or str(parameter.name).upper()).strip("[].")
        parameter.display_type_rich = lambda ctx: None
    elif parameter.metavar is None and kind.is_datetime:
        parameter.metavar = "YYYY-MM-DD"
    elif parameter.metavar is None and kind.is_ranged:
        parameter.metavar = "N"
