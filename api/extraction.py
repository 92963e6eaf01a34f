"""From documents to proposed rules in the graph."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pyoxigraph import Triple

from ..extractors.rules.options import ExtractionOptions
from ..kg.change import Change
from ..kg.drafts import delete_rules, drop_unused_phrases, put_rules, reasons_by_rule, unused
from ..kg.errors import InputError
from ..kg.nodes import BG, term_node
from ..kg.passage import Passage
from ..kg.passages import document_node, document_triples, passage_node, passage_triples
from ..kg.policies import Policy, policy_or_new, policy_triples
from ..kg.refusals import Refusal, read_refusals, refusal_node, refusal_triples
from ..kg.rule import Extraction, Rule, content_id
from ..kg.rules import read_rules
from ..kg.stated_codes import with_categories
from ..kg.store import Store
from ..kg.terms import read_terminology, term_triples
from ..reasoning.violations import Refused
from .workspace import FilePath, Workspace


@dataclass(frozen=True, slots=True)
class ExtractionResult:
    passages: int
    added: list[Rule]
    # Rules that the policy had already. They and their reviews are as they were.
    unchanged: int
    refused: list[Refusal]
    possibly_missed: int
    # Proposals that nobody had reviewed and that the documents no longer give.
    withdrawn: list[Rule]
    # Accepted rules whose passage is no longer in its document. They stay accepted.
    outdated: list[Rule]


def extract(
    workspace: Workspace,
    documents: Sequence[FilePath],
    policy: str,
    *,
    model: Path | None,
    **overrides: Any,
) -> ExtractionResult:
    from ..extractors.rules.pipeline import default_options, extract_rules

    with workspace.store.session():
        policy_or_new(workspace.store, policy)
        terminology = read_terminology(workspace.store).with_current_names()
    passages = _read_documents([Path(document) for document in documents], workspace)
    options, loaded = ExtractionOptions(**overrides), None
    if options.needs_model or model:
        workspace.progress("Loading the model", 0, None)
        from ..extractors.rules.neural.model import RuleModel

        loaded = RuleModel.load(model)
        options = replace(default_options(loaded), **overrides)
    found = extract_rules(
        passages, terminology, options=options, model=loaded, progress=workspace.progress
    )
    return store_extraction(workspace, policy, passages, found)


def store_extraction(
    workspace: Workspace, policy: str, passages: list[Passage], found: Extraction
) -> ExtractionResult:
    """One commit with the candidates that pass the gate. The others are kept apart."""
    store = workspace.store
    documents = {passage.document for passage in passages}
    with store.session():
        everything = read_rules(store, policy)
        stored = [r for r in everything if r.passage and r.passage.document in documents]
        candidates = {rule.id: rule for rule in found.rules}
        # A rule that a person has edited or linked no longer has the id that its meaning gives.
        known = {rule.id for rule in everything} | {content_id(rule) for rule in stored}
        new = [rule for rule in candidates.values() if rule.id not in known]
        unchanged = len(candidates) - len(new)
        withdrawn = [r for r in stored if _is_untouched(r) and r.id not in candidates]
        withdrawn = _not_overridden(withdrawn, everything)
        refused: list[Refusal] = []
        while True:
            change = _change(store, policy, passages, replace(found, rules=new), withdrawn)
            _replace_refusals(store, change, policy, documents, refused)
            try:
                workspace.commit(change, f"Extract {', '.join(sorted(documents))}")
                break
            except Refused as error:
                if not (reasons := reasons_by_rule(policy, new, error.reasons)):
                    raise
                refused += [Refusal(rule, reasons[rule.id]) for rule in new if rule.id in reasons]
                new = [rule for rule in new if rule.id not in reasons]
    present = {passage.fingerprint for passage in passages}
    outdated = [
        rule
        for rule in stored
        if rule.status == "accepted" and rule.passage and rule.passage.fingerprint not in present
    ]
    missed = len(found.possibly_missed)
    return ExtractionResult(len(passages), new, unchanged, refused, missed, withdrawn, outdated)


def _read_documents(paths: list[Path], workspace: Workspace) -> list[Passage]:
    from ..extractors.documents.reading import read_document

    by_name: dict[str, Path] = {}
    for path in paths:
        if by_name.setdefault(path.name, path).resolve() != path.resolve():
            raise InputError(
                f"{by_name[path.name]} and {path} have the same name, by which a policy knows "
                "its documents. Rename one."
            )
    passages: dict[str, Passage] = {}
    for path in by_name.values():
        for passage in read_document(path, progress=workspace.progress):
            if passages.setdefault(passage.id, passage) is not passage:
                raise InputError(
                    f'{path}: the passage id "{passage.id}" is in {passages[passage.id].document} '
                    "too. Extract the files one at a time."
                )
    return list(passages.values())


def _is_untouched(rule: Rule) -> bool:
    return rule.status == "proposed" and rule.version == 1 and rule.id == content_id(rule)


def _not_overridden(withdrawn: list[Rule], rules: list[Rule]) -> list[Rule]:
    """A rule must stay while another that stays refers to it."""
    leaving = {rule.id for rule in withdrawn}
    named = {i for rule in rules if rule.id not in leaving for i in rule.values("overrides")}
    return [rule for rule in withdrawn if rule.id not in named]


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
