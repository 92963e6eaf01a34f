import numpy as np
import pytest
from benefitgraph.api import average_k, hybrid, top_k
from benefitgraph.extractors.codes.evaluation.metrics import Evaluation
from code_systems import code_system
from scored_notes import scored


def test_the_figures_equal_those_worked_out_on_paper():
    rows = {"428.0": 0.9, "486": 0.6, "401.9": 0.4}, {"428.0": 0.2, "486": 0.3}
    gold = [["428.0", "401.9"], ["428.1", "486"]]
    assert Evaluation(scored(*rows, gold=gold)).figures(budget=1) == pytest.approx(
        {
            "notes": 2,
            "true codes a note": 2,
            "threshold": 0.5,
            "codes a note": 1,
            "micro precision": 1 / 2,
            "micro recall": 1 / 4,
            "micro F1": 2 / 6,
            "macro F1": 1 / 4,
            "macro recall": 1 / 4,
            # 428.0, 428, 420-429 and 390-459, of 7 and 7 nodes.
            "hierarchical recall": 4 / 14,
            "category recall": 1 / 4,
            "MAP": ((1 + 2 / 3) / 2 + 1 / 2) / 2,
            "precision at 5": 1.5 / 5,
            "precision at 8": 1.5 / 8,
            "precision at 15": 1.5 / 15,
            "recall, top-1": 2 / 4,
            "recall, average-1": 1 / 4,
            "hierarchical recall, average-1": 4 / 14,
            "category recall, average-1": 1 / 4,
            "relative gain, average-1": 0,
        }
    )


def test_the_curves_equal_the_budgets_applied_one_by_one():
    random = np.random.default_rng(0)
    codes = sorted(code_system("icd9cm").leaves[5000:5120])
    matrix = (0.001 + random.random((30, 120)) ** 9 * random.random((30, 1)) * 0.9).astype("f4")
    truth = random.random(matrix.shape) < matrix
    gold = [np.array(codes)[row].tolist() for row in truth]
    notes = scored(*(dict(zip(codes, row, strict=True)) for row in matrix), gold=gold)
    curves, tree = Evaluation(notes).curves, notes.hierarchy(codes)
    closed = tree.scores(truth) > 0
    for level, method, chosen, wanted in [
        ("leaves", "Top-K", top_k(matrix, 10), truth),
        ("leaves", "Average-K", average_k(matrix, 10), truth),
        ("leaves", "Hybrid 1.2", hybrid(matrix, 10, max_k=12), truth),
        ("hierarchy", "Average-K", average_k(tree.scores(matrix), 10), closed),
        ("hierarchy", "Top-K, parents added after", tree.scores(top_k(matrix, 10)) > 0, closed),
    ]:
        point, hits, used = curves.of(level, method)[9], chosen & wanted, wanted.any(axis=0)
        assert point.budget == pytest.approx(chosen.sum() / 30)
        assert point.micro_recall == pytest.approx(hits.sum() / wanted.sum())
        assert point.macro_recall == pytest.approx((hits.sum(0)[used] / wanted.sum(0)[used]).mean())
