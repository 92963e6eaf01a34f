"""Passages with the rules that they are known to hold: from a file, or from reviews."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ....kg.errors import InputError, listing
from ....kg.files.rule_records import rule_from_record
from ....kg.files.text import read_json_lines
from ....kg.passage import Passage
from ....kg.rule import Rule
from ....kg.schema import schema

MAX_PASSAGE_CHARACTERS = 20_000
SUBJECTS = ("service", "payable_service", "not_payable_service")
_CONTEXT_FIELDS = ("headings", "lead_ins", "columns", "notes")


@dataclass(frozen=True, slots=True)
class GoldPassage:
    passage: Passage
    rules: tuple[Rule, ...]
    # False where the passage may hold further rules. It is then learned from, but never scored.
    exhaustive: bool = True


def read_gold(path: Path) -> list[GoldPassage]:
    gold: list[GoldPassage] = []
    lines: dict[str, int] = {}
    problems = []
    for number, record in read_json_lines(path):
        try:
            gold.append(_gold_passage(record, path))
            key = gold[-1].passage.id
            if lines.setdefault(key, number) != number:
                raise InputError(f'the id "{key}" is used on line {lines[key]} too')
        except InputError as error:
            problems.append(f"{path}, line {number}: {error}.")
    if problems:
        raise listing(problems, 'Each line must be {"id": ..., "text": ..., "rules": [...]}.')
    if not any(entry.rules for entry in gold):
        raise InputError(f'{path} holds no rules. List them under "rules", beside their text.')
    return gold


def _gold_passage(record: dict[str, Any], path: Path) -> GoldPassage:
    key, text, rules = record.get("id"), record.get("text"), record.get("rules")
    if not isinstance(key, str | int) or key == "":
        raise InputError("the passage has no id")
    if not isinstance(text, str) or not text.strip():
        raise InputError("the passage has no text")
    if len(text) > MAX_PASSAGE_CHARACTERS:
        raise InputError(f"the text is over {MAX_PASSAGE_CHARACTERS:,} characters; split it")
    if not isinstance(rules, list) or not all(isinstance(rule, dict) for rule in rules):
        raise InputError("rules must be a list of objects, or [] for a passage with no rule")
    context: dict[str, Any] = {name: _context(name, record.get(name)) for name in _CONTEXT_FIELDS}
    passage = Passage(str(key), text, document=path.name, **context)
    return GoldPassage(passage, tuple(_rule(rule, n) for n, rule in enumerate(rules, 1)))


def _context(name: str, lines: Any) -> tuple[str, ...]:
    if not isinstance(lines or [], list) or not all(isinstance(x, str) for x in lines or []):
        raise InputError(f"{name} must be a list of texts")
    return tuple(" ".join(line.split()) for line in lines or [])


def _rule(record: dict[str, Any], number: int) -> Rule:
    try:
        rule = rule_from_record({"id": str(number), **record})
    except InputError as error:
        raise InputError(f"rule {number}: {error}") from error
    stated = [*rule.conditions, *rule.unlinked]
    for name in stated:
        if rule.type not in schema().conditions[name].rule_types:
            raise InputError(f"rule {number}: a {rule.type} rule cannot have {name}")
    if not any(name in SUBJECTS for name in stated):
        raise InputError(f"rule {number} names no service")
    return rule


def reviewed_passages(rules: Iterable[Rule]) -> list[GoldPassage]:
    """Accepted and edited rules are right. A passage whose rules were all rejected holds none."""
    by_text: dict[str, list[tuple[Passage, Rule]]] = defaultdict(list)
    for rule in rules:
        if rule.passage and rule.passage.text:
            by_text[rule.passage.full_text].append((rule.passage, rule))
    gold = []
    for number, found in enumerate(by_text.values(), 1):
        live = [rule for _, rule in found if rule.status != "rejected"]
        right = {r.meaning: r for r in live if r.status == "accepted" or _is_corrected(r)}
        exhaustive = all(rule.meaning in right for rule in live)
        if right or exhaustive:
            # Ids are unique only within a policy.
            passage = replace(found[0][0], id=f"{found[0][0].id}#{number}")
            gold.append(GoldPassage(passage, tuple(right.values()), exhaustive))
    return gold


def hold_out(
    gold: Sequence[GoldPassage], share: float
) -> tuple[list[GoldPassage], list[GoldPassage]]:
    """The passages to learn from and those to measure on, each with and without rules."""
    held: list[GoldPassage] = []
    for groups in _shuffled_groups(gold):
        count = max(1, round(share * len(groups))) if share else 0
        held += [entry for group in groups[: min(count, len(groups) - 1)] for entry in group]
    ids = {entry.passage.id for entry in held}
    return [entry for entry in gold if entry.passage.id not in ids], held


def folds(gold: Sequence[GoldPassage], count: int) -> list[list[GoldPassage]]:
    with_rules, others = _shuffled_groups(gold)
    if len(with_rules) < count:
        raise InputError(
            f"{count} folds need {count} different passages with rules, and there are only "
            f"{len(with_rules)}. Add passages, or ask for fewer folds."
        )
    groups = with_rules + others
    return [[entry for group in groups[fold::count] for entry in group] for fold in range(count)]


def text_outside(passages: Iterable[Passage], held: Sequence[GoldPassage]) -> list[Passage]:
    """Even unlabelled, the text that a model is measured on stays out of its training."""
    texts = {_digest(entry.passage.text) for entry in held}
    return [passage for passage in passages if _digest(passage.text) not in texts]


def _shuffled_groups(gold: Sequence[GoldPassage]) -> list[list[list[GoldPassage]]]:
    """Passages of one text are a group, and the groups with rules come apart from the others.

    The text alone decides the order, so what is held out today mostly stays so as reviews grow.
    """
    groups: dict[bytes, list[GoldPassage]] = defaultdict(list)
    for entry in gold:
        if entry.exhaustive:
            groups[_digest(entry.passage.full_text)].append(entry)
    ordered = [groups[digest] for digest in sorted(groups)]
    return [
        [group for group in ordered if any(entry.rules for entry in group) == has_rules]
        for has_rules in (True, False)
    ]


def _digest(text: str) -> bytes:
    words = " ".join(text.casefold().split())
    return hashlib.sha256(words.encode(errors="replace")).digest()


def _is_corrected(rule: Rule) -> bool:
    """An edit clears the confidence. Linking a phrase, or undoing an edit, is no correction."""
    return rule.version > 1 and rule.confidence is None
