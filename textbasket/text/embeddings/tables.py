"""What `embed` gives: the vectors as a table, and as a matrix."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa


@dataclass(frozen=True)
class VectorMatrix:
    docs: pa.Array
    dense: np.ndarray

    @property
    def shape(self) -> tuple[int, ...]:
        return self.dense.shape

    @property
    def terms(self) -> pa.Array:
        return pa.array([f"v{place + 1}" for place in range(self.shape[1])])

    def sparse(self) -> Any:
        from scipy.sparse import csr_array

        return csr_array(self.dense)

    def table(self) -> pa.Table:
        columns = [self.docs, *np.ascontiguousarray(self.dense.T)]
        return pa.table(columns, names=["doc", *self.terms.to_pylist()])
