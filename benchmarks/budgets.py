"""Times the budgets on a score matrix of the size of MIMIC-III's test split, beside a plain sort.

usage: python benchmarks/budgets.py [NOTES CODES]
"""

import sys
import time
from collections.abc import Callable

import numpy as np
from benefitgraph.api import Hierarchy, average_k, hybrid, top_k
from benefitgraph.extractors.codes.code_system import CodeSystem
from benefitgraph.ontology.icd9 import icd9_terms

BUDGET, FEWEST, MOST = 18, 5, 27


def hybrid_by_sorting(scores: np.ndarray) -> np.ndarray:
    """Sorts every row, gives each note its fewest codes, and sorts the cells that compete."""
    order = np.argsort(-scores, axis=1)[:, :MOST]
    contested = np.take_along_axis(scores, order[:, FEWEST:], axis=1)
    best = np.argsort(-contested, axis=None)[: (BUDGET - FEWEST) * len(scores)]
    rows, ranks = np.unravel_index(best, contested.shape)
    chosen = np.zeros(scores.shape, bool)
    np.put_along_axis(chosen, order[:, :FEWEST], True, axis=1)
    chosen[rows, order[rows, FEWEST + ranks]] = True
    return chosen


def timed(name: str, choose: Callable[[], np.ndarray]) -> np.ndarray:
    start, processor = time.perf_counter(), time.process_time()
    chosen = choose()
    seconds, processor = time.perf_counter() - start, time.process_time() - processor
    print(f"{name:<28}{seconds:>9.2f}{processor:>9.2f}{chosen.sum() / len(chosen):>14.1f}")
    return chosen


def main(notes: int = 5327, codes: int = 8929) -> None:
    random = np.random.default_rng(0)
    # As a model's scores: most codes are rare, and some notes have more codes than others.
    logits = random.standard_normal((notes, codes), np.float32) * 2 - 9
    logits += random.normal(0, 1.5, codes) + random.normal(0, 0.5, (notes, 1))
    scores = 1 / (1 + np.exp(-logits))
    system = CodeSystem("icd9cm", icd9_terms())
    tree = Hierarchy(random.choice(system.leaves, codes, replace=False).tolist(), system.parent)

    print(f"{notes:,} notes by {codes:,} codes")
    print(f"{'':<28}{'seconds':>9}{'CPU':>9}{'codes a note':>14}")
    timed("Top-K", lambda: top_k(scores, BUDGET))
    timed("Average-K", lambda: average_k(scores, BUDGET))
    ours = timed("Hybrid", lambda: hybrid(scores, BUDGET, min_k=FEWEST, max_k=MOST))
    plain = timed("Hybrid by a plain sort", lambda: hybrid_by_sorting(scores))
    timed("Hybrid on the hierarchy", lambda: hybrid(tree.scores(scores), BUDGET, max_k=MOST))
    assert np.array_equal(np.sort(scores[ours]), np.sort(scores[plain]))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
