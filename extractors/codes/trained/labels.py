"""Notes' labels as a matrix."""

from collections.abc import Collection, Sequence

import numpy as np
from scipy.sparse import csr_array


def label_matrix(labelled: Sequence[Collection[str]], labels: Sequence[str]) -> csr_array:
    """1 where the note of a row has the label of a column."""
    column = {label: number for number, label in enumerate(labels)}
    rows = [sorted(column[label] for label in column.keys() & given) for given in labelled]
    ends = np.cumsum([0, *map(len, rows)])
    columns = np.array([number for row in rows for number in row], np.int32)
    return csr_array((np.ones(len(columns), np.float32), columns, ends), (len(rows), len(labels)))
