"""Reading, importing and reviewing the rules of a policy."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Any

from ..kg.change import Change
from ..kg.errors import InputError
from ..kg.files.rule_records import rule_to_record
from ..kg.files.rules import read_rule_file, rule_as_typed, rule_lines
from ..kg.history import Commit
from ..kg.nodes import BG
from ..kg.own_conditions import OwnCondition, own_conditions
from ..kg.passage import Passage
from ..kg.passages import passage_node, read_passages, read_possibly_missed
from ..kg.policies import read_policy
from ..kg.refusals import Refusal, read_refusals, refusal_node, refused_ids
from ..kg.rule import Rule
from ..kg.rule_triples import review_change
from ..kg.rules import (
    count_rules,
    proposed_ids,
    read_rule,
    read_rule_history,
    read_rules,
    rule_node,
    terms_of,
)
from ..kg.sentence import sentence
from ..kg.terms import read_labels, read_terminology
from ..reasoning.conflicts.lint import Problem, lint
from .proposals import ImportResult, propose, still_holds
from .workspace import FilePath, Workspace

LIVE = ("proposed", "accepted")


@dataclass(frozen=True, slots=True)
class Seen:
    """A rule as a reviewer had it before them. A review changes the status and not the version."""

    id: str
    # 0 for a rule that is to be new.
    version: int
    status: str | None = None


class Conflict(InputError):
    """Someone changed a rule after the reviewer had read it."""

    def __init__(self, current: Rule, commit: Commit) -> None:
        self.current = current
        super().__init__(
            f'The rule "{current.id}" is by now {current.status}, at version {current.version}, '
            f"last changed by {commit.author}. Nothing was stored. Read it again."
        )


class Rules:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._store = workspace.store

    def of(self, policy: str, *, statuses: Collection[str] | None = LIVE) -> list[Rule]:
        """In document order. With `statuses` None, rejected rules too."""
        with self._store.session():
            return read_rules(self._store, read_policy(self._store, policy).name, statuses)

    def counts(self, policy: str) -> Counter[str]:
        """How many rules have each status, without reading them."""
        with self._store.session():
            return count_rules(self._store, read_policy(self._store, policy).name)

    def get(self, policy: str, rule_id: str) -> Rule:
        with self._store.session():
            return read_rule(self._store, read_policy(self._store, policy).name, rule_id)

    def history(self, policy: str, rule_id: str) -> list[tuple[Commit, Rule]]:
        """Every version and review of a rule, oldest first."""
        with self._store.session():
            return read_rule_history(self._store, policy, rule_id)

    def sentences(self, rules: Collection[Rule]) -> list[str]:
        with self._store.session():
            labels = read_labels(self._store, terms_of(rules))
        return [sentence(rule, labels) for rule in rules]

    def refused(self, policy: str) -> list[Refusal]:
        with self._store.session():
            refusals = read_refusals(self._store, policy)
            if not refusals:
                read_policy(self._store, policy)
            return refusals

    def count_refused(self, policy: str) -> int:
        with self._store.session():
            return len(refused_ids(self._store, policy))

    def possibly_missed(self, policy: str) -> list[tuple[Passage, str]]:
        """Passages that may hold a rule that was not extracted, each with the reason."""
        with self._store.session():
            return read_possibly_missed(self._store, read_policy(self._store, policy).name)

    def passages(self, policy: str) -> list[Passage]:
        with self._store.session():
            return read_passages(self._store, read_policy(self._store, policy).name)

    def passage(self, policy: str, passage_id: str) -> Passage:
        """Of several with this id, the one that is possibly missed."""
        missed = [p for p, _ in self.possibly_missed(policy) if p.id == passage_id]
        found = missed or [p for p in self.passages(policy) if p.id == passage_id]
        if len(found) != 1:
            raise InputError(
                f'Policy "{policy}" has {len(found) or "no"} passages with the id "{passage_id}". '
                "`rules missed` shows the ids."
            )
        return found[0]

    def lint(self, policy: str) -> list[Problem]:
        """Contradictions, duplicates and other faults among the proposed and accepted rules."""
        with self._store.session():
            rules, terminology = self.of(policy), read_terminology(self._store)
        return lint(rules, terminology)

    def export(self, policy: str) -> Iterator[str]:
        """The proposed and accepted rules as JSON Lines."""
        with self._store.session():
            return rule_lines(read_policy(self._store, policy), self.of(policy))

    def import_file(
        self, path: FilePath, policy: str, *, effective_from: date | None = None
    ) -> ImportResult:
        """Stores JSON Lines or an NCCI table as proposed rules, all or nothing."""
        self._workspace.progress(f"Reading {Path(path).name}", 0, None)
        found = read_rule_file(Path(path), effective_from=effective_from, own=self._own())
        if not found.rules:
            raise InputError(f"{path} holds no rules.")
        reason = f"Import {Path(path).name}"
        result = propose(self._workspace, policy, found.rules, reason, found.plan_year_start)
        return replace(result, notice=found.notice)

    def add(self, policy: str, records: Iterable[Mapping[str, Any]]) -> ImportResult:
        """As `import_file`, for rules given in the exchange format."""
        own = self._own()
        rules = [(f"rule {n}", rule_as_typed(record, own)) for n, record in enumerate(records, 1)]
        return propose(self._workspace, policy, rules, "Add rules")

    @contextmanager
    def as_seen(self, policy: str, rules: Iterable[Seen]) -> Iterator[None]:
        """Holds the store for an edit or a review, or raises Conflict if a rule has moved on."""
        with self._store.session():
            for seen in rules:
                if not seen.version and not self._store.about(rule_node(policy, seen.id)):
                    continue
                rule = self.get(policy, seen.id)
                if rule.version != seen.version or seen.status not in (None, rule.status):
                    raise Conflict(rule, self.history(policy, rule.id)[-1][0])
            yield

    def edit(self, policy: str, rule_id: str, changes: Mapping[str, Any]) -> Rule:
        """Makes a new, proposed version with some fields changed. None removes a condition."""
        with self._store.session():
            rule = self.get(policy, rule_id)
            unlinked = {name: found for name, found in rule.unlinked.items() if name not in changes}
            record = {**rule_to_record(rule), "unlinked": unlinked, **changes, "id": rule_id}
            propose(
                self._workspace,
                policy,
                [("edit", rule_as_typed(record, self._own()))],
                f"Edit rule {rule_id} of {policy}",
            )
            return self.get(policy, rule_id)

    def create(self, policy: str, draft: Rule, changes: Mapping[str, Any]) -> Rule:
        """Stores a draft or a refused candidate as changed, with the evidence that still holds."""
        rule = rule_as_typed({**rule_to_record(draft), **changes, "confidence": None}, self._own())
        spans = tuple(
            replace(span, value=rule.type) if span.condition == "type" else span
            for span in draft.spans
            if span.condition == "type" or still_holds(span, draft, rule)
        )
        placed = [("new rule", replace(rule, passage=draft.passage, spans=spans))]
        with self._store.session():
            propose(self._workspace, policy, placed, f"Add rule {rule.id} to {policy}")
            return self.get(policy, rule.id)

    def discard_refused(self, policy: str, rule_id: str) -> None:
        change = Change()
        change.refused[refusal_node(policy, rule_id)] = set()
        self._workspace.commit(change, "Discard a refused candidate")

    def mark_read(self, policy: str, passage: Passage) -> None:
        """Takes a passage off the list of those that are possibly missed."""
        with self._store.session():
            about = self._store.about(passage_node(policy, passage))
            change = Change(triple for triple in about if triple.predicate != BG.possiblyMissed)
            self._workspace.commit(change, "Mark a passage as read")

    def accept(
        self,
        policy: str,
        ids: Iterable[str] | None = None,
        *,
        min_confidence: float | None = None,
        reason: str | None = None,
    ) -> int:
        """Accepts the named rules, or all proposed ones. Returns how many changed status."""
        with self._store.session():
            if ids is None:
                ids = proposed_ids(self._store, policy, min_confidence)
            return self._review(policy, ids, "accepted", reason)

    def reject(self, policy: str, ids: Iterable[str], *, reason: str | None = None) -> int:
        with self._store.session():
            return self._review(policy, ids, "rejected", reason)

    def _own(self) -> dict[str, OwnCondition]:
        with self._store.session():
            return own_conditions(self._store)

    def _review(self, policy: str, ids: Iterable[str], status: str, reason: str | None) -> int:
        read_policy(self._store, policy)
        ids = list(ids)
        which = f"rule {ids[0]}" if len(ids) == 1 else f"{len(ids):,} rules"
        reason = reason or f"{status.removesuffix('ed').capitalize()} {which} of {policy}"
        author, now, sizes = self._workspace.author, datetime.now(UTC), []

        def change_for(part: Iterable[str]) -> Change:
            change = review_change(self._store, policy, part, status, author, now)
            sizes.append(len(change.asserted))
            return change

        self._workspace.commit_in_parts(ids, change_for, reason)
        return sum(sizes)
