"""What a long-running program keeps in memory of a store, caught up commit by commit."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice
from threading import Lock
from typing import Any, TypeVar

from pyoxigraph import NamedNode

from ..kg.classifications import installations
from ..kg.history import head_revision, subjects_changed
from ..kg.nodes import family_and_id, parts_of
from ..kg.passage import Passage
from ..kg.passages import read_passages
from ..kg.policies import policy_names, read_policy
from ..kg.rule import Rule, phrase_key
from ..kg.rules import RuleReader, count_rules, in_reading_order, read_rules, rule_node, rules_among
from ..kg.schema import schema
from ..kg.store import ASSERTED, Store, select
from ..kg.terminology import Terminology
from ..kg.terms import read_labels, read_terminology
from ..kg.unlinked import phrases_of
from ..ontology.term import Term
from ..reasoning.conflicts.lint import Linter, Problem
from .rules import LIVE

Kept = TypeVar("Kept")


@dataclass(frozen=True)
class PolicyText:
    """The passages of each document, in reading order."""

    documents: dict[str, list[Passage]]

    @cached_property
    def by_fingerprint(self) -> dict[str, Passage]:
        return {p.fingerprint: p for passages in self.documents.values() for p in passages}

    def around(self, passage: Passage, reach: int) -> list[Passage]:
        passages = self.documents.get(passage.document, [])
        place = next((n for n, other in enumerate(passages) if other.is_same(passage)), None)
        return [passage] if place is None else passages[max(0, place - reach) : place + reach + 1]


@dataclass(frozen=True)
class PolicyRules:
    """Every rule of a policy by id, in reading order. It is replaced and never changed."""

    by_id: dict[str, Rule]

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(rule.status for rule in self.by_id.values())

    @cached_property
    def live(self) -> list[Rule]:
        return [rule for rule in self.by_id.values() if rule.status in LIVE]

    @cached_property
    def phrases(self) -> list[tuple[str, str]]:
        """The kind and key of each unlinked phrase of a live rule, the most used first."""
        found = phrases_of(rule for rule in self.live if rule.unlinked)
        uses = Counter((kind, phrase_key(phrase)) for kind, phrase in found)
        return sorted(uses, key=lambda key: (-uses[key], key))

    def search(self, text: str) -> list[Rule]:
        """The rules whose id, values and passage together hold every word."""
        found = list(self.by_id.values())
        for word in text.lower().split():
            found = [rule for rule in found if word in _searched_text(rule)]
        return found

    def on(self, passages: Iterable[Passage]) -> list[list[Rule]]:
        """For each passage, the rules that come from it."""
        passages = list(passages)
        ids = {passage.id for passage in passages}
        near = [(r, r.passage) for r in self.by_id.values() if r.passage and r.passage.id in ids]
        return [[rule for rule, source in near if source.is_same(p)] for p in passages]


class Index:
    """Safe in threads. Each part is read on first use, and again only if a commit bears on it."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._stamp: bytes | None = None
        self._revision: int | None = None
        self._rules: dict[str, PolicyRules] = {}
        # For each family of IRI, the last revision that changed one.
        self._changed: dict[str, int] = defaultdict(int)
        self._kept: dict[Hashable, tuple[Hashable, Any]] = {}
        self._linting = Lock()
        self._problems: dict[str, tuple[Linter, list[Rule], list[Problem]]] = {}

    def rules(self, policy: str) -> PolicyRules:
        with self._store.session():
            self._catch_up()
            read_policy(self._store, policy)
            if policy not in self._rules:
                found = read_rules(self._store, policy)
                self._rules[policy] = PolicyRules({rule.id: rule for rule in found})
            return self._rules[policy]

    def text(self, policy: str) -> PolicyText:
        def read() -> PolicyText:
            documents = defaultdict(list)
            for passage in read_passages(self._store, policy):
                documents[passage.document].append(passage)
            return PolicyText(dict(documents))

        return self.kept(("text", policy), [f"text of {policy}"], read)

    def counts(self) -> dict[str, Counter[str]]:
        """The rules of each policy by status, without reading those that nobody has opened."""
        with self._store.session():
            self._catch_up()
            return {
                name: self._rules[name].counts if name in self._rules else self._count(name)
                for name in policy_names(self._store)
            }

    def problems(self, policy: str, *, at_most: int | None = None) -> list[Problem] | None:
        """As `Rules.lint`. None where that would mean comparing more than `at_most` rules anew."""
        with self._store.session():
            rules = self.rules(policy).live
            linter = self.kept(
                ("linter", policy), schema().term_kinds, lambda: Linter(self.terminology())
            )
        with self._linting:
            if self._problems.get(policy, ())[:2] != (linter, rules):
                if at_most is not None and linter.count_new(rules) > at_most:
                    return None
                self._problems[policy] = linter, rules, linter.problems(rules)
            return self._problems[policy][2]

    def terminology(self) -> Terminology:
        return self.kept("terminology", schema().term_kinds, lambda: read_terminology(self._store))

    def search(self, text: str, kind: str | None, limit: int) -> list[Term]:
        """As `Terms.search`, without a scan of the store at each keystroke."""
        words, found = text.lower().split(), []
        for searched in ([kind] if kind else schema().term_kinds) if words else ():
            names = (entry for entry in self._names(searched) if words[0] in entry[1])
            matches = (entry for entry in names if all(word in entry[1] for word in words))
            # A term may match by several of its names.
            found += islice(matches, 10 * limit)
        nodes = list(dict.fromkeys(node for _, _, node in sorted(found)))[:limit]
        keys = [family_and_id(NamedNode(node)) for node in nodes]
        with self._store.session():
            terms = read_labels(self._store, keys)
        return [term for key in keys if (term := terms.get(*key))]

    def roots(self, kind: str) -> list[str]:
        """The ids of the terms that have no parent."""

        def read() -> list[str]:
            rows = self._select_terms(kind, "FILTER NOT EXISTS { ?term skos:broader ?name }")
            return sorted(key[1] for node, _ in rows if (key := family_and_id(node))[0] == kind)

        return self.kept(("roots", kind), [kind], read)

    def kept(self, key: Hashable, families: Iterable[str], make: Callable[[], Kept]) -> Kept:
        """What `make` gives, made anew once a resource of one of these families has changed."""
        with self._store.session():
            self._catch_up()
            state = self._state(families)
            if key not in self._kept or self._kept[key][0] != state:
                self._kept[key] = state, make()
            return self._kept[key][1]

    def _state(self, families: Iterable[str]) -> Hashable:
        return tuple(self._changed[family] for family in families)

    def _names(self, kind: str) -> list[tuple[int, str, str]]:
        def read() -> list[tuple[int, str, str]]:
            rows = self._select_terms(
                kind, "?term skos:notation|skos:prefLabel|skos:altLabel ?name"
            )
            return sorted((len(name.value), name.value.lower(), node.value) for node, name in rows)

        return self.kept(("names", kind), [kind], read)

    def _select_terms(self, kind: str, pattern: str) -> list[tuple[Any, ...]]:
        of_kind = f"?term a <{schema().term_kinds[kind].iri}>"
        sparql = f"SELECT ?term ?name {{ {of_kind} LATERAL {{ {of_kind} . {pattern} }} }}"
        return select(self._store, sparql, graphs=[ASSERTED])

    def _count(self, policy: str) -> Counter[str]:
        read = partial(count_rules, self._store, policy)
        return self.kept(("counts", policy), [f"rules of {policy}"], read)

    def _catch_up(self) -> None:
        store, stamp = self._store, self._store.stamp()
        if stamp == self._stamp:
            return
        head = head_revision(store)
        later = range((self._revision or head) + 1, head + 1)
        if head < (self._revision or 0) or any(n in later for n in installations(store)):
            self._rules.clear()
            self._kept.clear()
        else:
            self._note({node for number in later for node in subjects_changed(store, number)}, head)
        self._stamp, self._revision = stamp, head

    def _note(self, nodes: set[NamedNode], revision: int) -> None:
        rules: dict[str, set[str]] = defaultdict(set)
        for node in nodes:
            self._changed[family := family_and_id(node)[0]] = revision
            if family == "passage":
                policy = parts_of(node)[0]
                self._changed[f"text of {policy}"] = revision
            elif family in ("rule", "span") and len(parts := parts_of(node)) > 1:
                rules[parts[0]].add(parts[1])
        # A passage may move to another page while its rules stay as they are.
        passages = (node for node in nodes if family_and_id(node)[0] == "passage")
        users = (user for node in passages for user in self._store.subjects(None, node))
        for policy, rule_id in rules_among(users):
            rules[policy].add(rule_id)
        for policy, ids in rules.items():
            self._changed[f"rules of {policy}"] = revision
            if policy in self._rules:
                self._rules[policy] = self._reread(policy, ids)

    def _reread(self, policy: str, ids: set[str]) -> PolicyRules:
        reader, rules = RuleReader(self._store), dict(self._rules[policy].by_id)
        is_in_order = True
        for rule_id in ids:
            if rule := reader.read(rule_node(policy, rule_id)):
                is_in_order &= rule_id in rules and rules[rule_id].passage == rule.passage
                rules[rule_id] = rule
            else:
                rules.pop(rule_id, None)
        return PolicyRules(
            rules if is_in_order else {r.id: r for r in in_reading_order(rules.values())}
        )


def _searched_text(rule: Rule) -> str:
    passage = rule.passage or Passage("", "")
    parts = (rule.id, *rule.conditions.values(), *passage.headings, *passage.lead_ins, passage.text)
    return " ".join(map(str, parts)).lower()
