import re

import pytest
import typer.main
from benefitgraph.api.cli.help import SECTIONS, all_commands
from benefitgraph.api.cli.main import app

ROOT = typer.main.get_command(app)


def test_the_overview_lists_every_command():
    assert sorted(name for names in SECTIONS.values() for name in names) == sorted(ROOT.commands)


@pytest.mark.parametrize("command", [*all_commands(ROOT)], ids=lambda command: command.name)
def test_help_is_in_sentences_and_names_no_python_type(command):
    for item in (command, *command.params):
        assert (item.help or "").rstrip().endswith("."), item.name
    shown = command.get_help(typer.Context(command, info_name=command.name))
    assert not re.search(r"<(list|str|int|float|path|%)|Usage:.*(\.\.\.[]}]|\[\[)", shown)
