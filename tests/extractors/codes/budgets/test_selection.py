import doctest
from itertools import product

import numpy as np
import pytest
from benefitgraph.api import Budget, Hierarchy, InputError, average_k, hybrid, top_k
from benefitgraph.extractors.codes.budgets import hierarchy, selection
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

# Few values, so that ties are the rule.
SCORES = st.sampled_from([0, 0.25, 0.5, 0.75, 1])
PARENTS = {"a1": "a", "a2": "a", "a": "r", "b1": "b", "b": "r"}


def matrices(rows, columns):
    return arrays(np.float32, st.tuples(rows, columns), elements=SCORES, fill=st.nothing())


def allowed_choices(shape, k, least, most):
    cells = shape[0] * shape[1]
    masks = np.array(list(product([False, True], repeat=cells))).reshape(2**cells, *shape)
    counts = masks.sum(axis=2)
    fits = (counts >= min(least, shape[1])).all(axis=1) & (counts <= most).all(axis=1)
    return masks[fits & (counts.sum(axis=1) <= k * shape[0])]


def assert_best(chosen, scores, masks):
    assert (masks == chosen).all(axis=(1, 2)).any()
    assert chosen.sum() == masks.sum(axis=(1, 2)).max()
    assert (scores * chosen).sum() == pytest.approx((scores * masks).sum(axis=(1, 2)).max())


@st.composite
def budgets(draw):
    least = draw(st.integers(0, 3))
    return least + draw(st.sampled_from([0, 0.5, 1, 2.5])), least, least + draw(st.integers(0, 4))


@given(matrices(st.integers(0, 3), st.integers(0, 4)), budgets())
def test_each_budget_equals_brute_force(scores, budget):
    k, least, most = budget
    chosen = hybrid(scores, k, min_k=least, max_k=most)
    assert_best(chosen, scores, allowed_choices(scores.shape, k, least, most))
    assert_best(average_k(scores, k), scores, allowed_choices(scores.shape, k, 0, 9))
    assert_best(top_k(scores, most), scores, allowed_choices(scores.shape, most, most, most))


@given(matrices(st.integers(1, 2), st.just(3)), budgets())
def test_on_the_hierarchy_it_is_the_best_choice_that_is_closed_under_parents(scores, budget):
    k, least, most = budget
    tree = Hierarchy(["a1", "a2", "b1"], PARENTS.get)
    derived = tree.scores(scores)
    masks = allowed_choices(derived.shape, k, least, most)
    for path in tree.paths:
        masks = masks[(masks[:, :, path[:-1]] >= masks[:, :, path[1:]]).all(axis=(1, 2))]
    assert_best(hybrid(derived, k, min_k=least, max_k=most), derived, masks)


def test_rounding_never_puts_a_parent_under_its_child():
    codes = [f"{n:04}" for n in range(0, 3000, 7)]
    scores = np.random.default_rng(0).random((50, len(codes)), np.float32) ** 40
    tree = Hierarchy(codes, lambda code: code[:-1] or None)
    derived = tree.scores(scores)
    assert all((derived[:, p[:-1]] >= derived[:, p[1:]]).all() for p in tree.paths)
    assert derived.max() <= 1


def test_an_only_child_is_one_node_with_its_parent():
    codes = ["a1", "a2", "b1"]
    assert Hierarchy(codes, PARENTS.get).nodes == ["r", "a", "b1", "a1", "a2"]
    assert "b" in Hierarchy(codes, PARENTS.get, lambda node: [f"{node}2"]).nodes
    assert "b" in Hierarchy([*codes, "b"], PARENTS.get).nodes


def test_ties_go_to_the_note_with_fewer_codes_then_to_the_earlier_note_and_column():
    chosen = average_k([[0.9, 0.5, 0.5], [0.5, 0.5, 0.1], [0.1, 0.5, 0.5]], 1.34)
    assert chosen.astype(int).tolist() == [[1, 1, 0], [1, 0, 0], [0, 1, 0]]


def test_one_note_can_take_the_whole_budget_of_a_batch():
    scores = np.random.default_rng(0).random((100, 400)) / 2
    scores[7] += 0.5
    assert average_k(scores, 3)[7].sum() == 300
    assert average_k(scores, 0.29).sum() == 29


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: top_k([[0.1, np.nan]], 1), "row 0, column 1 is not a number"),
        (lambda: top_k([0.1, 0.2], 1), "a row for each note"),
        (lambda: top_k([[0.1], [0.2, 0.3]], 1), "a score for each code"),
        (lambda: top_k([[0.1]], 1.5), "whole number"),
        (lambda: average_k([[0.1]], -1), "from 0 up"),
        (lambda: hybrid([[0.1]], 2, min_k=3), "above the average"),
        (lambda: hybrid([[0.1]], 5, min_k=3, max_k=2), "below the minimum"),
        (lambda: Hierarchy(["a1"], PARENTS.get).scores([[2.5]]), "from 0 to 1"),
        (lambda: Budget(top_k=3, threshold="auto"), "Choose one"),
        (lambda: Budget(max_k=3), "Add --average-k"),
        (lambda: Budget(threshold="high"), "from 0 to 1"),
    ],
)
def test_what_makes_no_sense_is_refused(call, message):
    with pytest.raises(InputError, match=message):
        call()


@pytest.mark.parametrize("module", [selection, hierarchy])
def test_the_examples_run(module):
    results = doctest.testmod(module)
    assert results.attempted and not results.failed
