import json

import numpy as np
import pytest
from benefitgraph.extractors.codes.coder import Calibration, Scores
from hypothesis import given
from hypothesis import strategies as st

CODES = ["a", "b", "c", "d"]
notes = st.tuples(
    st.lists(st.sampled_from([0, 0.25, 0.5, 0.75, 1]), min_size=4, max_size=4),
    st.sets(st.sampled_from([*CODES, "unscored"])),
)


@given(st.lists(notes, min_size=1, max_size=5))
def test_no_threshold_has_a_better_f1(rows):
    matrix, gold = np.array([row for row, _ in rows], np.float32), [codes for _, codes in rows]

    def f1(threshold):
        chosen = [{c for c, s in zip(CODES, row, strict=True) if s >= threshold} for row in matrix]
        hits = sum(len(codes & true) for codes, true in zip(chosen, gold, strict=True))
        return hits / max(1, sum(map(len, chosen + gold)))

    fitted = Calibration.fit(Scores(CODES, matrix), gold)
    assert f1(fitted.threshold) == pytest.approx(max(map(f1, [0.25, 0.5, 0.75, 1])))
    assert 0 < fitted.floor <= fitted.threshold
    assert Calibration.from_json(json.loads(json.dumps(fitted.to_json()))) == fitted


def test_the_threshold_for_a_budget_spends_it():
    matrix = np.random.default_rng(0).random((30, 200), dtype=np.float32)
    fitted = Calibration.fit(Scores([str(n) for n in range(200)], matrix), [{"1"}] * 30)
    for k in (1, 18, 100):
        assert (matrix >= fitted.threshold_for(k)).sum() == 30 * k
