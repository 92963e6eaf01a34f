import pytest
from benefitgraph.api import Budget, InputError
from benefitgraph.extractors.codes.coder import Calibration
from scored_notes import SPAN, scored

CALIBRATION = Calibration(threshold=0.6, floor=0.2, average_k=(0.7, 0.3, 0.01))
RICH = {"428.0": 0.9, "401.9": 0.8, "038.9": 0.75, "00.30": 0.1}
POOR = {"486": 0.4, "428.0": 0.05}


def chosen(*rows, **budget):
    codings = scored(*rows, calibration=CALIBRATION).choose(Budget(**budget))
    return [[entry.code for entry in coding.codes] for coding in codings]


def test_the_record_has_dotted_codes_with_evidence_and_the_ancestors_that_closure_adds():
    (coding,) = scored({"038.9": 0.7, "038": 0.6, "00.30": 0.5}).choose(Budget(top_k=3))
    record = coding.record()
    assert record["codes"][0] == {
        "code": "038.9",
        "label": "Unspecified septicemia",
        "score": 0.7,
        "evidence": [{"start": 19, "end": 43, "text": "Congestive heart failure"}],
    }
    assert record["ancestors"] == ["00", "00-00", "00.3", "001-139", "030-041"]


def test_an_average_holds_exactly_for_a_batch_and_is_a_calibrated_threshold_for_one_note():
    assert chosen(RICH, POOR, average_k=1) == [["428.0", "401.9"], []]
    assert chosen(RICH, average_k=1) == [["428.0", "401.9", "038.9"]]
    assert chosen(POOR, average_k=1) == [[]]
    assert chosen(RICH, POOR, average_k=1, per_note=True) == [["428.0", "401.9", "038.9"], []]


def test_each_note_of_a_batch_is_bound_to_its_share_of_the_average():
    def bounds(*rows):
        codings = scored(*rows, calibration=CALIBRATION).choose(Budget(average_k=2))
        return [coding.max_codes for coding in codings]

    assert bounds(RICH, POOR) == [3, 1]
    assert bounds(RICH) == [None]


def test_one_note_keeps_the_bounds_of_hybrid():
    assert chosen(RICH, average_k=1, max_k=2) == [["428.0", "401.9"]]
    assert chosen(POOR, average_k=1, min_k=1) == [["486"]]


def test_with_no_budget_stated_nothing_under_the_floor_is_offered():
    assert chosen(POOR) == [["486"]]
    assert chosen(RICH, POOR) == [["428.0", "401.9", "038.9"], ["486"]]


def test_a_stated_budget_has_no_floor_and_says_when_it_is_only_filled():
    assert chosen(POOR, top_k=2) == [["486", "428.0"]]
    with pytest.warns(UserWarning, match="3 codes with a score of 0"):
        (coding,) = scored(POOR).choose(Budget(top_k=5))
    assert [entry.evidence for entry in coding.codes] == [(SPAN,), (SPAN,), (), (), ()]


def test_a_threshold_is_the_models_own_or_the_one_given():
    assert chosen(RICH, POOR, threshold="auto") == [["428.0", "401.9", "038.9"], []]
    assert chosen(RICH, POOR, threshold=0.8) == [["428.0", "401.9"], []]


def test_on_the_hierarchy_a_parent_can_be_offered_where_no_child_is_sure():
    unsure = {"428.0": 0.4, "428.1": 0.3, "428.9": 0.3}
    (coding,) = scored(unsure).choose(Budget(threshold=0.5, hierarchy=True))
    assert [entry.code for entry in coding.codes] == ["390-459", "420-429", "428"]
    assert coding.codes[2].score == pytest.approx(1 - 0.6 * 0.7 * 0.7)
    assert coding.codes[2].evidence == (SPAN,)


def test_an_outside_models_only_child_costs_one_code():
    (coding,) = scored(POOR, has_fixed_codes=True).choose(Budget(top_k=1, hierarchy=True))
    assert [entry.code for entry in coding.codes] == ["486"]
    assert coding.ancestors == ("460-519", "480-488")


def test_notes_cannot_be_budgeted_alone_without_a_calibration():
    with pytest.raises(InputError, match="calibration"):
        scored(RICH).choose(Budget(per_note=True))
