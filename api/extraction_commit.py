"""Commits extracted rules with their passages, and keeps apart those that the gate refuses."""

from dataclasses import replace

from pyoxigraph import Triple

from ..kg.change import Change
from ..kg.drafts import delete_rules, drop_unused_phrases, put_rules, reasons_by_rule, unused
from ..kg.history import Commit
from ..kg.nodes import BG, term_node
from ..kg.passage import Passage
from ..kg.passages import document_node, document_triples, passage_node, passage_triples
from ..kg.policies import Policy, policy_or_new, policy_triples
from ..kg.refusals import Refusal, read_refusals, refusal_node, refusal_triples
from ..kg.rule import Extraction, Rule
from ..kg.stated_codes import with_categories
from ..kg.store import Store
from ..kg.terms import term_triples
from ..reasoning.violations import Refused
from .workspace import Workspace


def commit_proposals(
    workspace: Workspace,
    policy: str,
    passages: list[Passage],
    found: Extraction,
    *,
    altered: list[Rule],
    withdrawn: list[Rule],
    dry_run: bool,
) -> tuple[Commit | None, list[Refusal]]:
    """`found` holds the new rules, which alone may be left out. `altered` are stored ones."""
    store, new = workspace.store, found.rules
    documents = {passage.document for passage in passages}
    reason = f"Extract {', '.join(sorted(documents))}"
    refused: list[Refusal] = []
    while True:
        change = _change(store, policy, passages, replace(found, rules=[*new, *altered]), withdrawn)
        _replace_refusals(store, change, policy, documents, refused)
        try:
            return workspace.commit(change, reason, dry_run=dry_run).commit, refused
        except Refused as error:
            if not (reasons := reasons_by_rule(policy, new, error.reasons)):
                raise
            refused += [Refusal(rule, reasons[rule.id]) for rule in new if rule.id in reasons]
            new = [rule for rule in new if rule.id not in reasons]


def _change(
    store: Store, policy: str, passages: list[Passage], found: Extraction, withdrawn: list[Rule]
) -> Change:
    start = policy_or_new(store, policy).plan_year_start or found.plan_year_start
    documents = {passage.document for passage in passages}
    change = Change([*policy_triples(Policy(policy, start)), *document_triples(policy, documents)])
    for passage in passages:
        change.put(passage_triples(policy, passage, found.possibly_missed.get(passage.id)))
    _define_terms(store, change, policy, passages, found)
    delete_rules(store, change, policy, (rule.id for rule in withdrawn))
    put_rules(store, change, policy, found.rules, found.suggestions)
    drop_unused_phrases(store, change)
    earlier = (n for d in documents for n in store.subjects(BG.document, document_node(policy, d)))
    change.delete(unused(store, change, [node for node in earlier if node not in change.asserted]))
    return change


def _define_terms(
    store: Store, change: Change, policy: str, passages: list[Passage], found: Extraction
) -> None:
    by_id = {passage.id: passage for passage in passages}
    new = [
        (t, by_id[i]) for t, i in found.defined_terms if not store.about(term_node(t.kind, t.id))
    ]
    placed = with_categories(store, [term for term, _ in new])
    for term, (_, passage) in zip(placed, new, strict=True):
        source = Triple(term_node(term.kind, term.id), BG.definedIn, passage_node(policy, passage))
        change.put([*term_triples(term), source])


def _replace_refusals(
    store: Store, change: Change, policy: str, documents: set[str], refused: list[Refusal]
) -> None:
    for old in read_refusals(store, policy):
        if old.rule.passage and old.rule.passage.document in documents:
            change.refused[refusal_node(policy, old.rule.id)] = set()
    for refusal in refused:
        change.refused[refusal_node(policy, refusal.rule.id)] = refusal_triples(policy, refusal)
