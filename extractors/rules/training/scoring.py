"""Scores predicted spans and rules against gold ones."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal

from scipy.optimize import linear_sum_assignment

from ....kg.rule import Rule, phrase_key
from ..mention import Mention
from .gold import SUBJECTS, GoldPassage

Fact = tuple[str, str]

# The published gold rules have no such fields, and the paper does not score them.
_UNSCORED = (
    "direction", "covered_only", "overrides", "counted_item", "items_per_unit", "modifier",
    "unless_modifier",
)  # fmt: skip
_NO_RESTRICTION = {("min_age", "0"), ("max_age", "120"), ("period", "1 lifetime")}


@dataclass(frozen=True, slots=True)
class Score:
    right: int = 0
    predicted: int = 0
    gold: int = 0

    def __add__(self, other: "Score") -> "Score":
        return Score(
            self.right + other.right, self.predicted + other.predicted, self.gold + other.gold
        )

    @property
    def precision(self) -> float:
        return self.right / max(self.predicted, 1)

    @property
    def recall(self) -> float:
        return self.right / max(self.gold, 1)

    @property
    def f1(self) -> float:
        return 2 * self.right / max(self.predicted + self.gold, 1)


@dataclass(frozen=True, slots=True)
class RuleScores:
    """A rule is found when its facts agree with a gold rule's to an F1 of 0.5, exact at 1."""

    rules: Score
    facts: Score
    exact: Score

    @property
    def mean_f1(self) -> float:
        return (self.rules.f1 + self.facts.f1 + self.exact.f1) / 3


def facts_of(rule: Rule) -> set[Fact]:
    """What a rule states, with equal periods written alike. An unlinked phrase is a fact too."""
    facts = {("period", _period(rule))}
    for name, value in rule.conditions.items():
        if name not in (*_UNSCORED, "period_amount", "period_unit"):
            # The published gold writes "unless medically necessary" as a requirement.
            name = "requires" if name == "unless" else name
            facts.update((name, _word(v)) for v in (value if isinstance(value, tuple) else [value]))
    for name, phrases in rule.unlinked.items():
        facts.update((name, phrase_key(phrase)) for phrase in phrases)
    return facts - _NO_RESTRICTION


def _word(value: object) -> str:
    return f"{value.normalize():f}" if isinstance(value, Decimal) else str(value).casefold()


def _period(rule: Rule) -> str:
    unit = rule.get("period_unit", "day" if rule.type == "mutual_exclusion" else "lifetime")
    return "{} {}".format(*normal_period(rule.get("period_amount", 1), unit))


def normal_period(amount: int, unit: str) -> tuple[int, str]:
    if unit == "month" and not amount % 12:
        return amount // 12, "year"
    return 1 if unit == "lifetime" else amount, unit


def pair_rules(predicted: Sequence[Rule], gold: Sequence[Rule]) -> list[Score]:
    """For each predicted rule of a passage, how its facts agree with its gold partner's.

    Partners have one type and a service in common, and are chosen for the most shared facts.
    """
    ours, theirs = [facts_of(rule) for rule in predicted], [facts_of(rule) for rule in gold]

    def shared(row: int, column: int) -> int:
        common = ours[row] & theirs[column]
        comparable = predicted[row].type == gold[column].type
        return len(common) if comparable and any(name in SUBJECTS for name, _ in common) else 0

    pairs = [Score(0, len(facts), 0) for facts in ours]
    if predicted and gold:
        table = [[shared(row, column) for column in range(len(gold))] for row in range(len(ours))]
        for row, column in zip(*linear_sum_assignment(table, maximize=True), strict=True):
            pairs[row] = Score(table[row][column], len(ours[row]), len(theirs[column]))
    return pairs


def by_passage(rules: Iterable[Rule]) -> defaultdict[str, list[Rule]]:
    grouped = defaultdict(list)
    for rule in rules:
        grouped[rule.passage.id if rule.passage else ""].append(rule)
    return grouped


def score_rules(predicted: Iterable[Rule], gold: Sequence[GoldPassage]) -> RuleScores:
    ours = by_passage(predicted)
    pairs = [pair for entry in gold for pair in pair_rules(ours[entry.passage.id], entry.rules)]
    theirs = [rule for entry in gold for rule in entry.rules]
    return RuleScores(
        rules=Score(sum(pair.f1 >= 0.5 for pair in pairs), len(pairs), len(theirs)),
        facts=Score(
            sum(pair.right for pair in pairs),
            sum(pair.predicted for pair in pairs),
            sum(len(facts_of(rule)) for rule in theirs),
        ),
        exact=Score(sum(pair.f1 == 1 for pair in pairs), len(pairs), len(theirs)),
    )


def score_spans(predicted: Iterable[Mention], gold: Sequence[Mention]) -> Score:
    """A span is right if it has the label of a gold span, and they share half of their union."""
    kept = [mention for mention in predicted if mention.score >= 0.5]
    unmatched = list(gold)
    for mention in kept:
        if partner := next((other for other in unmatched if _agree(mention, other)), None):
            unmatched.remove(partner)
    return Score(len(gold) - len(unmatched), len(kept), len(gold))


def _agree(one: Mention, other: Mention) -> bool:
    common = min(one.end, other.end) - max(one.start, other.start)
    union = max(one.end, other.end) - min(one.start, other.start)
    return one.label == other.label and 2 * common >= union
