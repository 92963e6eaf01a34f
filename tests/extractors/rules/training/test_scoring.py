from dataclasses import replace

import pytest
from benefitgraph.extractors.rules.mention import Mention
from benefitgraph.extractors.rules.training.calibration import (
    calibration_error,
    fit_weights,
    verdicts,
)
from benefitgraph.extractors.rules.training.gold import GoldPassage
from benefitgraph.extractors.rules.training.scoring import Score, score_rules, score_spans
from benefitgraph.kg.passage import Passage
from benefitgraph.kg.rule import Rule
from scipy.special import expit

PASSAGE = Passage("p", "")


def limit(code, **conditions):
    return Rule("r", "service_limitation", {"service": (code,), **conditions}, passage=PASSAGE)


def test_rules_are_paired_one_to_one_by_their_service():
    gold = [limit("D1110", max_units=2, period_unit="year"), limit("D0120", max_units=1, max_age=9)]
    predicted = [
        limit("D0120", max_units=1),
        limit("D1110", max_units=2, period_amount=12, period_unit="month", min_age=0),
        limit("D1110", max_units=2),
        limit("D0150", max_units=1, max_age=9),
    ]
    scores = score_rules(predicted, [GoldPassage(PASSAGE, tuple(gold))])
    assert scores.rules == Score(2, 4, 2)
    assert scores.facts == Score(5, 10, 6)
    assert scores.exact == Score(1, 4, 2)


def test_a_span_needs_its_label_and_half_the_words():
    gold = [Mention("service", 0, 10), Mention("period", 20, 30)]
    predicted = [Mention("service", 3, 10), Mention("service", 20, 30), Mention("period", 27, 30)]
    assert score_spans([*predicted, Mention("period", 20, 30, 0.3)], gold) == Score(1, 3, 2)


def test_fitted_confidence_is_the_share_of_right_rules():
    gold, rules, signs = [], [], []
    for number in range(400):
        agreed, passage = number % 2, Passage(str(number), "")
        is_right = number // 2 % 10 < (9 if agreed else 3)
        gold.append(GoldPassage(passage, (limit("D1110", max_units=1),)))
        rules.append(replace(limit("D1110", max_units=1 if is_right else 2), passage=passage))
        signs.append({"agreement": agreed})
    weights = fit_weights(signs, verdicts(rules, gold))
    assert expit(weights["bias"]) == pytest.approx(0.3, abs=0.02)
    assert expit(weights["bias"] + weights["agreement"]) == pytest.approx(0.9, abs=0.02)
    certain = [replace(rule, confidence=1) for rule in rules]
    assert calibration_error(certain, gold) == pytest.approx(0.4)
