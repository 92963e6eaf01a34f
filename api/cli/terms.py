"""`benefitgraph terms`."""

from pathlib import Path
from typing import Annotated

import typer

from ...ontology.term import Term
from .effects import DryRun, report
from .terminal import open_graph, say, show, show_table

app = typer.Typer(no_args_is_help=True, help="Find, import and edit terms.")

_KINDS = "service, body_part, place, modifier, diagnosis, procedure, risk_category or program."
KindOption = Annotated[str | None, typer.Option("--kind", metavar="KIND", help=_KINDS)]
TermId = Annotated[str, typer.Argument(metavar="ID", help="Such as D1110 or icd9cm:250.01.")]


@app.command()
def search(
    context: typer.Context,
    words: Annotated[list[str], typer.Argument(metavar="WORD...", help="Words or a code.")],
    kind: KindOption = None,
    limit: Annotated[int, typer.Option(min=1, help="The most terms to show.")] = 20,
) -> None:
    """Find terms by code, label or synonym."""
    terms = open_graph(context).terms.search(" ".join(words), kind=kind, limit=limit)
    rows = [[term.kind, term.id, term.label, ", ".join(term.parents)] for term in terms]
    show_table(["kind", "id", "label", "parents"], rows)


@app.command("show")
def show_term(context: typer.Context, term_id: TermId, kind: KindOption = None) -> None:
    """Show a term with its place in the hierarchy and the rules that use it."""
    with open_graph(context) as graph:
        term = graph.terms.find(term_id, kind=kind)
        use = graph.terms.use(term)
    show(f"{term.kind} {term.id}: {term.label}", bold=True)
    details = {
        "Deprecated; use": [term.successor] if term.successor else [],
        "Synonyms": term.synonyms,
        "Parents": term.parents,
        "Covers the codes": term.ranges,
        "Body part": [term.body_part] if term.body_part else [],
        "Children": [f"{child.id}  {child.label}" for child in use.children],
        "Rules": [f"{rule_id} of {policy}" for policy, rule_id in use.rules],
        "Rules on its groups": [f"{i} of {policy}" for policy, i in use.rules_through_groups],
    }
    for heading, lines in details.items():
        if lines:
            show("\n  ".join([f"{heading}:", *lines]))


@app.command("import")
def import_terms(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="CSV, Excel, SKOS or OWL, or CMS's HCPCS workbook.")],
    kind: KindOption = None,
    dry_run: DryRun = False,
) -> None:
    """Add a file's terms, all or nothing. --kind is for files that do not state it."""
    result = open_graph(context).terms.import_file(file, kind=kind, dry_run=dry_run)
    report(result.effect, dry_run=dry_run)
    say(f"Terms: {result}.")


@app.command()
def add(
    context: typer.Context,
    kind: Annotated[str, typer.Argument(help=_KINDS)],
    term_id: TermId,
    label: Annotated[str, typer.Argument(help="Its name in plain words.")],
    parent: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="A group that holds it. Can be repeated.")
    ] = None,
    synonym: Annotated[
        list[str] | None, typer.Option(metavar="PHRASE", help="Another name. Can be repeated.")
    ] = None,
    dry_run: DryRun = False,
) -> None:
    """Add a term. A known term takes the label, and gains the parents and synonyms."""
    term = Term(kind, term_id, label, tuple(synonym or ()), tuple(parent or ()))
    report(open_graph(context).terms.add([term], dry_run=dry_run).effect, dry_run=dry_run)


@app.command()
def synonym(
    context: typer.Context,
    term_id: TermId,
    phrases: Annotated[list[str], typer.Argument(metavar="PHRASE", help="Quote each one.")],
    remove: Annotated[bool, typer.Option("--remove", help="Take them away.")] = False,
    kind: KindOption = None,
    dry_run: DryRun = False,
) -> None:
    """Give a term the words that policies and notes use for it."""
    added, removed = ([], phrases) if remove else (phrases, [])
    terms = open_graph(context).terms
    effect = terms.set_synonyms(term_id, add=added, remove=removed, kind=kind, dry_run=dry_run)
    report(effect, dry_run=dry_run)


@app.command()
def move(
    context: typer.Context,
    term_id: TermId,
    parents: Annotated[list[str], typer.Argument(metavar="PARENT", help="The id of a group.")],
    kind: KindOption = None,
    dry_run: DryRun = False,
) -> None:
    """Give a term these parents in the place of all that it has."""
    effect = open_graph(context).terms.move(term_id, parents, kind=kind, dry_run=dry_run)
    report(effect, dry_run=dry_run)


@app.command()
def merge(
    context: typer.Context,
    term_id: TermId,
    into: Annotated[str, typer.Argument(help="The term that stays in use.")],
    kind: KindOption = None,
    dry_run: DryRun = False,
) -> None:
    """Move a term's names, parents, children and rules to another, and deprecate it."""
    effect = open_graph(context).terms.merge(term_id, into, kind=kind, dry_run=dry_run)
    report(effect, dry_run=dry_run)


@app.command()
def deprecate(
    context: typer.Context,
    term_id: TermId,
    successor: Annotated[str, typer.Argument(help="The term to use from now on.")],
    kind: KindOption = None,
    dry_run: DryRun = False,
) -> None:
    """Retire a term. Its rules keep their meaning, and extraction proposes the successor."""
    effect = open_graph(context).terms.deprecate(term_id, successor, kind=kind, dry_run=dry_run)
    report(effect, dry_run=dry_run)


@app.command()
def remove(
    context: typer.Context, term_id: TermId, kind: KindOption = None, dry_run: DryRun = False
) -> None:
    """Delete a term that is not in use."""
    report(open_graph(context).terms.remove(term_id, kind=kind, dry_run=dry_run), dry_run=dry_run)


@app.command()
def unlinked(
    context: typer.Context,
    policy: Annotated[str | None, typer.Option(metavar="NAME", help="Only this policy's.")] = None,
) -> None:
    """List the phrases in rules that no term matches, with suggestions."""
    with open_graph(context) as graph:
        phrases = graph.terms.unlinked(policy)
        for entry in phrases:
            show(f'"{entry.phrase}"  {entry.kind}', bold=True)
            show(f"  in {', '.join(f'{rule_id} of {name}' for name, rule_id in entry.rules)}")
            for term in filter(
                None, (graph.terms.get(entry.kind, i) for i, _ in entry.suggestions)
            ):
                show(f"  {term.id}  {term.label}", dim=True)
    if phrases:
        say('Link one with: benefitgraph terms link "PHRASE" ID')


@app.command()
def link(
    context: typer.Context,
    phrase: Annotated[str, typer.Argument(help="As `terms unlinked` shows it.")],
    ids: Annotated[list[str], typer.Argument(metavar="ID...", help="The terms that it means.")],
    kind: KindOption = None,
    dry_run: DryRun = False,
) -> None:
    """Link a phrase to terms, which mends every rule that uses it."""
    ids = [term_id for listed in ids for term_id in listed.split(",") if term_id]
    report(open_graph(context).terms.link(phrase, ids, kind=kind, dry_run=dry_run), dry_run=dry_run)
