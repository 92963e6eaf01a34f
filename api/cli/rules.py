"""`benefitgraph rules`."""

import shlex
from datetime import datetime
from pathlib import Path
from typing import Annotated, Literal

import typer

from ...kg.schema import schema
from ..drafting import blank_rule
from ..rules import LIVE
from .rule_views import show_heading, show_quote, show_rules, wrapped
from .terminal import (
    OutOption,
    PolicyOption,
    ReasonOption,
    counted,
    open_graph,
    say,
    show,
    show_table,
    write_result,
)

app = typer.Typer(no_args_is_help=True, help="Read, review, import and export rules.")

_IDS = "As `rules list` shows it."
RuleId = Annotated[str, typer.Argument(metavar="ID", help=_IDS)]
Fields = Annotated[
    list[str],
    typer.Argument(
        metavar="FIELD=VALUE...",
        help="Such as max_age=20 or service=D1110,D1120. An empty value removes the condition.",
    ),
]


@app.command("list")
def list_rules(
    context: typer.Context,
    policy: PolicyOption,
    status: Annotated[
        Literal["proposed", "accepted", "rejected"] | None,
        typer.Option(help="Only these. By default proposed and accepted rules."),
    ] = None,
    least_certain: Annotated[
        bool, typer.Option("--least-certain", help="Sort by confidence, not by place.")
    ] = False,
) -> None:
    """Show each rule as a plain sentence beside the policy's own words."""
    graph = open_graph(context)
    rules = graph.rules.of(policy, statuses=[status] if status else LIVE)
    if least_certain:
        rules.sort(key=lambda rule: 1 if rule.confidence is None else rule.confidence)
    show_rules(graph, rules)
    say(f"{counted(len(rules), 'rule')}, {sum(r.status == 'accepted' for r in rules):,} accepted.")


@app.command("show")
def show_rule(context: typer.Context, rule_id: RuleId, policy: PolicyOption) -> None:
    """Show one rule in full: its passage, the words behind each value, and its history."""
    with open_graph(context) as graph:
        rule = graph.rules.get(policy, rule_id)
        history = graph.rules.history(policy, rule_id)
        sentence, *earlier = graph.rules.sentences([rule, *(form for _, form in history)])
    show_heading(rule)
    show(wrapped(sentence, "  "), bold=True)
    if rule.passage:
        show_quote(rule.passage)
    rows = [["type", rule.type]]
    for name, value in rule.conditions.items():
        rows += [[name, str(one)] for one in (value if isinstance(value, tuple) else [value])]
    rows += [[name, phrase] for name, phrases in rule.unlinked.items() for phrase in phrases]
    for row in rows:
        words = (span.text for span in rule.spans if [span.condition, span.value] == row)
        row.append("; ".join(dict.fromkeys(words)))
    show_table(["condition", "value", "the policy's words"], rows)
    if rule.origin:
        show(f"Proposed by {rule.origin}")
    for (commit, form), wording in zip(history, earlier, strict=True):
        when = f"{commit.time:%Y-%m-%d %H:%M} UTC"
        show(f"{when}  {commit.author}  {commit.reason}: version {form.version}, {form.status}")
        if form.version != rule.version:
            show(wrapped(wording, "  "), dim=True)


@app.command()
def accept(
    context: typer.Context,
    policy: PolicyOption,
    ids: Annotated[list[str] | None, typer.Argument(metavar="ID", help=_IDS)] = None,
    every: Annotated[bool, typer.Option("--all", help="All proposed rules.")] = False,
    min_confidence: Annotated[
        float | None, typer.Option(min=0, max=1, help="With --all: only from this confidence.")
    ] = None,
    reason: ReasonOption = None,
) -> None:
    """Accept rules, so that `check` runs them."""
    if every == bool(ids) or (ids and min_confidence is not None):
        raise typer.BadParameter("Give either the ids of rules or --all.")
    graph = open_graph(context)
    accepted = graph.rules.accept(policy, ids or None, min_confidence=min_confidence, reason=reason)
    say(f"Accepted {counted(accepted, 'rule')}.")
    with graph:
        waiting = {
            i for entry in graph.terms.unlinked(policy) for p, i in entry.rules if p == policy
        }
        count = sum(graph.rules.get(policy, rule_id).status == "accepted" for rule_id in waiting)
    if count:
        say(f"{counted(count, 'accepted rule')} cannot be checked in full. See `terms unlinked`.")


@app.command()
def reject(
    context: typer.Context,
    policy: PolicyOption,
    ids: Annotated[list[str], typer.Argument(metavar="ID", help=_IDS)],
    reason: ReasonOption = None,
) -> None:
    """Reject rules. They stay in the store, and extraction does not propose them again."""
    rejected = open_graph(context).rules.reject(policy, ids, reason=reason)
    say(f"Rejected {counted(rejected, 'rule')}.")


@app.command()
def edit(context: typer.Context, rule_id: RuleId, policy: PolicyOption, changes: Fields) -> None:
    """Correct a rule. The new version is proposed, and the old one stays in the history."""
    graph = open_graph(context)
    show_rules(graph, [graph.rules.edit(policy, rule_id, _fields(changes))])


@app.command()
def add(
    context: typer.Context,
    policy: PolicyOption,
    fields: Fields,
    passage: Annotated[
        str | None, typer.Option(metavar="ID", help="Its evidence, as `rules missed` shows it.")
    ] = None,
) -> None:
    """Propose a rule that extraction missed. Without type=, it is a service_limitation."""
    stated = _fields(fields)
    if "id" in stated:
        raise typer.BadParameter("A new rule is given its id. `rules edit` changes a stored one.")
    with open_graph(context) as graph:
        source = None if passage is None else graph.rules.passage(policy, passage)
        show_rules(graph, [graph.rules.create(policy, blank_rule(source), stated)])
        if source:
            graph.rules.mark_read(policy, source)


def _fields(assignments: list[str]) -> dict[str, object]:
    fields: dict[str, object] = {}
    for assignment in assignments:
        name, equals, value = assignment.partition("=")
        if not equals:
            raise typer.BadParameter(f'"{assignment}" is not FIELD=VALUE.')
        is_list = name in schema().conditions and schema().conditions[name].many
        fields[name] = value.split(",") if value and is_list else value or None
    return fields


@app.command("import")
def import_rules(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="JSON Lines, or an NCCI table as CMS publishes it.")],
    policy: PolicyOption,
    effective_from: Annotated[
        datetime | None,
        typer.Option(formats=["%Y-%m-%d"], help="The first day of a table of NCCI unit limits."),
    ] = None,
) -> None:
    """Store a file's rules as proposed, all or nothing.

    A rule whose id is there already becomes a new version if it says something else.
    """
    first_day = effective_from.date() if effective_from else None
    result = open_graph(context).rules.import_file(file, policy, effective_from=first_day)
    say(f"Rules: {result}. {result.notice}".rstrip())
    if result.added or result.changed:
        say(f"Accept them with: benefitgraph rules accept --policy {shlex.quote(policy)} --all")


@app.command()
def export(context: typer.Context, policy: PolicyOption, out: OutOption = None) -> None:
    """Write the proposed and accepted rules as JSON Lines, with their evidence."""
    write_result(open_graph(context).rules.export(policy), out)


@app.command()
def refused(
    context: typer.Context,
    policy: PolicyOption,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write JSON Lines, to mend and import.")
    ] = None,
) -> None:
    """Show the candidates that the gate refused, with its reasons."""
    from ...kg.files.rule_records import rule_to_json

    graph = open_graph(context)
    refusals = graph.rules.refused(policy)
    rules = [refusal.rule for refusal in refusals]
    if out:
        write_result((rule_to_json(rule) + "\n" for rule in rules), out)
    else:
        for refusal, sentence in zip(refusals, graph.rules.sentences(rules), strict=True):
            show(f"{refusal.rule.id}  refused: {'; '.join(refusal.reasons)}", fg="red")
            show(wrapped(sentence, "  "), bold=True)
            if refusal.rule.passage:
                show_quote(refusal.rule.passage)
            show()
    say(f"{counted(len(refusals), 'refused candidate')}.")


@app.command()
def missed(context: typer.Context, policy: PolicyOption) -> None:
    """Show the passages that may hold a rule which was not extracted."""
    passages = open_graph(context).rules.possibly_missed(policy)
    for passage, why in passages:
        show(f"{passage.id}  {why}", fg="yellow")
        show_quote(passage)
        show()
    say(f"{counted(len(passages), 'passage')} possibly missed.")
    if passages:
        say("Write a rule on one with: benefitgraph rules add --passage ID FIELD=VALUE...")


@app.command()
def lint(context: typer.Context, policy: PolicyOption) -> None:
    """Find rules that contradict or repeat each other, can never apply, or seem to lack `per`."""
    graph = open_graph(context)
    problems = graph.rules.lint(policy)
    with graph:
        for problem in problems:
            show(f"{problem.kind.replace('_', ' ').capitalize()}: {problem.explanation}.", fg="red")
            show_rules(graph, problem.rules)
    say(f"{counted(len(problems), 'problem')}.")
