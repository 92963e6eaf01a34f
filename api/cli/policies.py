"""`benefitgraph policies`."""

from typing import Annotated

import typer

from ...kg.store import Table
from .terminal import PolicyOption, open_graph, say, show_table

app = typer.Typer(no_args_is_help=True, help="List policies and set their plan year.")


@app.command("list")
def list_policies(context: typer.Context) -> None:
    """Show each policy with its rules by status."""
    answer = open_graph(context).query("policies")
    assert isinstance(answer, Table)
    show_table(answer.columns, [list(record.values()) for record in answer.records()])


@app.command("plan-year")
def plan_year(
    context: typer.Context,
    start: Annotated[str, typer.Argument(metavar="MM-DD", help="Such as 07-01.")],
    policy: PolicyOption,
) -> None:
    """Set the day on which the policy's plan years start, for rules that do not say."""
    open_graph(context).set_plan_year_start(policy, start)
    say(f"The plan year of {policy} starts on {start}.")
