import numpy as np
from benefitgraph.extractors.rules.neural.decoding import decode_mentions
from benefitgraph.extractors.rules.neural.words import reading_order
from benefitgraph.kg.passage import Passage

OUTSIDE, BEGIN, INSIDE = (0.98, 0.01, 0.01), (0.01, 0.98, 0.01), (0.01, 0.01, 0.98)
LABELS = ["service", "payable_service"]


def decode(text, tags, roles=(0.99, 0.01)):
    words = reading_order(Passage("p", text))[1]
    found = decode_mentions(words, np.array(tags), np.array([roles] * len(words)), LABELS)
    return [(m.label, text[m.start : m.end], m.score >= 0.5) for m, *_ in found]


def test_adjacent_spans_of_one_label_stay_apart():
    assert decode("D1206 fluoride varnish", [BEGIN, BEGIN, INSIDE]) == [
        ("service", "D1206", True),
        ("service", "fluoride varnish", True),
    ]


def test_a_weak_word_does_not_break_a_span():
    tags = [BEGIN, (0.6, 0.01, 0.39), INSIDE, INSIDE]
    assert decode("repair of dentures,", tags) == [("service", "repair of dentures", True)]


def test_a_span_can_hold_several_roles():
    assert {label for label, *_ in decode("crown", [BEGIN], roles=(0.9, 0.8))} == set(LABELS)


def test_a_doubtful_span_is_kept_with_a_low_score():
    assert decode("a crown", [OUTSIDE, (0.7, 0.29, 0.01)]) == [("service", "crown", False)]
