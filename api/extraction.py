"""From documents to proposed rules in the graph."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import Any

from ..extractors.rules.options import ExtractionOptions
from ..kg.errors import InputError
from ..kg.history import Commit
from ..kg.passage import Passage
from ..kg.policies import policy_or_new
from ..kg.refusals import Refusal
from ..kg.rule import Extraction, Rule
from ..kg.rules import read_rule_history, read_rules
from ..kg.terms import read_terminology
from .editions import Diff, compare, ending_before, is_untouched, starting, with_new_evidence
from .extraction_commit import commit_proposals
from .workspace import FilePath, Workspace


@dataclass(frozen=True, slots=True)
class Edition:
    """Makes the documents a new edition, which governs service dates from `effective_from` on.

    It takes the place of the documents in `replaces`; by default, of those with the same names,
    or of all the policy's documents where no name is the same.
    """

    effective_from: date
    replaces: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class ExtractionResult:
    passages: int
    # The rules that are newly proposed, those of `diff.changed` among them.
    added: list[Rule]
    refused: list[Refusal]
    possibly_missed: int
    diff: Diff
    # Rules of the old edition, which now judge only the service dates before the new one.
    ended: list[Rule]
    # Proposals that nobody had reviewed and that the documents no longer give.
    withdrawn: list[Rule]
    # Accepted rules whose text has left its document, and which go on judging every date.
    outdated: list[Rule]
    commit: Commit | None

    @property
    def unchanged(self) -> int:
        """Rules that the policy had already. Their reviews stand."""
        return len(self.diff.unchanged)


def extract(
    workspace: Workspace,
    documents: Sequence[FilePath],
    policy: str,
    *,
    model: Path | None,
    edition: Edition | None,
    dry_run: bool,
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
    return store_extraction(workspace, policy, passages, found, edition, dry_run)


def store_extraction(
    workspace: Workspace,
    policy: str,
    passages: list[Passage],
    found: Extraction,
    edition: Edition | None = None,
    dry_run: bool = False,
) -> ExtractionResult:
    """One commit with the candidates that pass the gate. The others are kept apart."""
    store = workspace.store
    documents = {passage.document for passage in passages}
    present = {passage.fingerprint for passage in passages}

    def has_left(rule: Rule) -> bool:
        return rule.passage is not None and rule.passage.fingerprint not in present

    def as_extracted(rule: Rule) -> Rule:
        return rule if rule.version == 1 else read_rule_history(store, policy, rule.id)[0][1]

    with store.session():
        everything = read_rules(store, policy)
        stored = _superseded(everything, documents, edition)
        diff = compare(stored, list({rule.id: rule for rule in found.rules}.values()), as_extracted)
        # What an earlier edition ended or a person rejected is not gone a second time.
        live = [
            r for r in diff.gone if r.status != "rejected" and not _was_ended(r, as_extracted(r))
        ]
        diff = replace(diff, gone=live)
        new = _identified(
            [*diff.added, *(now for _, now in diff.changed)], everything, diff, edition
        )
        lost = [
            rule
            for rule in (*diff.gone, *(old for old, _ in diff.changed))
            if rule.status != "rejected"
        ]
        kept = [with_new_evidence(old, now) for old, now in diff.unchanged if has_left(old)]
        if edition:
            # A rule that a person wrote on a passage that is still there has not gone.
            ended = [
                ending_before(rule, edition.effective_from)
                for rule in lost
                if is_untouched(rule) or not _still_stands(rule, passages)
            ]
            withdrawn, outdated = [], []
        else:
            ended = []
            withdrawn = _not_overridden([rule for rule in lost if is_untouched(rule)], everything)
            outdated = [
                rule
                for rule in lost
                if rule.status == "accepted" and has_left(rule) and not rule.get("effective_to")
            ]
        commit, refused = commit_proposals(
            workspace,
            policy,
            passages,
            replace(found, rules=new),
            altered=kept + ended,
            withdrawn=withdrawn,
            dry_run=dry_run,
        )
    kept_apart = {refusal.rule.id for refusal in refused}
    new = [rule for rule in new if rule.id not in kept_apart]
    missed = len(found.possibly_missed)
    return ExtractionResult(
        len(passages), new, refused, missed, diff, ended, withdrawn, outdated, commit
    )


def _superseded(rules: list[Rule], documents: set[str], edition: Edition | None) -> list[Rule]:
    """The stored rules that these documents speak in the place of."""
    sources = {rule.passage.document for rule in rules if rule.passage}
    if edition:
        if unknown := set(edition.replaces) - sources:
            known = ", ".join(sorted(sources)) or "none"
            raise InputError(f'No rule is from "{min(unknown)}". The documents are: {known}.')
        documents = documents | (set(edition.replaces) or documents & sources or sources)
        rules = [r for r in rules if r.get("effective_to", date.max) >= edition.effective_from]
    return [rule for rule in rules if rule.passage and rule.passage.document in documents]


def _was_ended(rule: Rule, first_version: Rule) -> bool:
    return rule.get("effective_to") != first_version.get("effective_to")


def _still_stands(rule: Rule, passages: list[Passage]) -> bool:
    words = rule.passage and rule.passage.full_text
    return any(passage.full_text == words for passage in passages)


def _identified(
    new: list[Rule], stored: list[Rule], diff: Diff, edition: Edition | None
) -> list[Rule]:
    """A rule that returns after an earlier edition had ended it needs an id of its own."""
    taken = {rule.id for rule in stored}
    suffix = f"-{edition.effective_from:%Y%m%d}" if edition else ""
    ids = {now.id: old.id for old, now in diff.unchanged}
    ids |= {rule.id: rule.id + suffix for rule in new if rule.id in taken}

    def renamed(rule: Rule) -> Rule:
        overridden = tuple(sorted(ids.get(other, other) for other in rule.values("overrides")))
        conditions = {**rule.conditions, **({"overrides": overridden} if overridden else {})}
        return replace(rule, id=ids.get(rule.id, rule.id), conditions=conditions)

    rules = [rule for rule in map(renamed, new) if rule.id not in taken]
    return [starting(rule, edition.effective_from) for rule in rules] if edition else rules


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


def _not_overridden(withdrawn: list[Rule], rules: list[Rule]) -> list[Rule]:
    """A rule must stay while another that stays refers to it."""
    leaving = {rule.id for rule in withdrawn}
    named = {i for rule in rules if rule.id not in leaving for i in rule.values("overrides")}
    return [rule for rule in withdrawn if rule.id not in named]
