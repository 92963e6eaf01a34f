"""How likely a rule is to be right: a logistic function of a few named signs."""

import math
from collections.abc import Mapping

from .assembly.draft import Draft
from .assembly.facts import AGES, ANCHORS, CAPS, SCOPES, SERVICE_ROLES, Fact, within
from .assembly.sides import is_plainly_beside
from .prediction import Prediction
from .wording import overlap, without_parentheses

# For each method and finder, the weights of `bias` and of each sign.
Calibration = Mapping[str, Mapping[str, float]]

# For want of a model with weights that were fitted on held-out passages. These only rank rules.
_UNFITTED_WEIGHTS = {
    "bias": 1.5,
    "agreement": 1.0,
    "unlinked": -0.8,
    "partial": -0.5,
    "unexplained": -1.0,
    "scope_alone": -0.5,
    "exclusion": -0.3,
}
_FOR_AN_EXCLUSION, _FOR_THE_REST = 0.5, 0.1
# With a lower score, the model saw no cap or no service in the patterns' words.
_UNSEEN = 0.25
# Such a rule refuses every line outside its scope.
_FOR_SCOPE_ALONE = 0.1
_LONG_CLAUSE = 300
_MANY_WORDS = 8
_MANY_FACTS = 8


def signs_of(draft: Draft, rivals: list[Draft], prediction: Prediction | None) -> dict[str, float]:
    """Each lies between 0 and 1. `rivals` are the drafts of the other finder."""
    clause, subject = draft.clause, draft.get(draft.subject)
    twins = {twin: draft.agreement(twin) for twin in filter(draft.shares_words, rivals)}
    agreement = max(twins.values(), default=0.0)
    is_alike = any(share == 1 and not twin.problem for twin, share in twins.items())
    places = {fact.start for fact in draft.facts}
    # The description of a code is long, but makes its sentence no harder to read.
    offset = clause.segment.start
    words = without_parentheses(clause.segment.text)[clause.start - offset : clause.end - offset]
    signs = {
        "agreement": agreement,
        "same_from_both": is_alike,
        "withheld_by_other": any(twin.problem for twin in twins),
        "certainty": draft.certainty**0.5,
        "doubted": draft.is_doubted,
        "unlinked": any(not fact.linked for fact in draft.facts),
        "unlinked_service": not any(fact.linked for fact in draft.get(*SERVICE_ROLES)),
        "unexplained": min(draft.unexplained / _MANY_WORDS, 1.0),
        "partial": draft.partial,
        "scattered": draft.is_scattered,
        "inherited_service": not within(subject, clause.start, clause.end),
        "scope_alone": draft.is_scope_alone,
        "cap": bool(draft.get(*CAPS)),
        "exclusion": draft.type == "mutual_exclusion",
        "refusal": draft.type == "non_coverage",
        "length": min(len(" ".join(words.split())) / _LONG_CLAUSE, 1.0),
        "size": min(len(places) / _MANY_FACTS, 1.0),
    }
    if prediction:
        essential = draft.get(*ANCHORS, *SERVICE_ROLES)
        signs["rule_probability"] = prediction.rule_probability
        signs["weakest_mention"] = min((_support(f, prediction) for f in essential), default=0)
    return {name: float(value) for name, value in signs.items()}


def _support(fact: Fact, prediction: Prediction) -> float:
    """The model's score for the fact's words in its role."""
    scores = (
        mention.score
        for mention in prediction.mentions
        if mention.label.partition("=")[0] == fact.condition and overlap(mention, fact)
    )
    return max(scores, default=0.0)


def least_confidence(draft: Draft, has_second_opinion: bool) -> float:
    """Much that reads like a rule is on no service at all, so one on no known term needs more."""
    if draft.is_beyond_the_model:
        return 0
    if draft.is_scope_alone and has_second_opinion and not _is_plain_scope(draft):
        return _FOR_SCOPE_ALONE
    is_unseen = draft.signs.get("weakest_mention", 1) < _UNSEEN
    if is_unseen and draft.get(*CAPS) and not all(name.linked for name in draft.get("service")):
        return _FOR_THE_REST
    is_a_sentence = draft.clause.segment.has_verb and draft.clause.segment.cell is None
    if draft.type == "non_coverage" and is_a_sentence and draft.signs.get("inherited_service"):
        return _FOR_THE_REST
    if any(name.linked for name in draft.get(*SERVICE_ROLES)):
        return 0
    if draft.type == "mutual_exclusion" and not is_plainly_beside(draft):
        return _FOR_AN_EXCLUSION
    return 0 if draft.get(*CAPS) else _FOR_THE_REST


def _is_plain_scope(draft: Draft) -> bool:
    """ "Braces, to age 19 | 50%" and "Molars only" have too few words for the model to go by."""
    words = draft.clause.segment
    is_an_entry = words.cell == 0 or words.text.endswith(")")
    is_an_age = is_an_entry and draft.get(*SCOPES) == draft.get(*AGES)
    is_whole = all(f.linked for f in draft.facts) and not draft.unexplained and not words.has_verb
    return is_whole and (is_an_age or "only" in words.text.lower())


def confidence(signs: Mapping[str, float], calibration: Calibration, source: str) -> float:
    weights = calibration.get(source, _UNFITTED_WEIGHTS)
    logit = weights["bias"] + sum(weights.get(name, 0) * x for name, x in signs.items())
    return round(1 / (1 + math.exp(-logit)), 3)
