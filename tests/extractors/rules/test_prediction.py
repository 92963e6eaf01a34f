import numpy as np
from benefitgraph.extractors.rules.mention import Mention
from benefitgraph.extractors.rules.prediction import Prediction
from benefitgraph.extractors.rules.training.examples import Example
from benefitgraph.kg.passage import Passage
from hypothesis import given
from hypothesis import strategies as st
from marked_predictions import prediction_of


def starts(statements):
    return sorted(sorted(m.start for m in statement.mentions) for statement in statements)


@given(st.lists(st.sets(st.integers(0, 5)), max_size=5))
def test_rules_are_recovered_whatever_they_share(shared):
    rules = [{*words, 10 + own} for own, words in enumerate(shared)]
    mentions = tuple(frozenset(Mention("service", at, at + 1) for at in rule) for rule in rules)
    statements = prediction_of(Example(Passage("p", ""), mentions)).statements(0.5)
    assert starts(statements) == sorted(map(sorted, rules))
    assert all(statement.certainty == 1 for statement in statements)


def test_the_mentions_of_a_rule_outvote_one_that_errs():
    mentions = [Mention("service", at, at + 1, score) for at, score in enumerate((1, 1, 1, 0.2))]
    together = np.array([[1, 1, 0.4, 0.6], [1, 1, 1, 0.1], [1, 1, 1, 0.1], [0, 0, 0, 0.2]])
    (statement,) = Prediction(1, mentions, np.ones(4), together).statements(0.5)
    assert starts([statement]) == [[0, 1, 2]]
    assert [rival.start for rival in statement.rivals] == [3]
    assert 0.5 < statement.certainty < 0.7
