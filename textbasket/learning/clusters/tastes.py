"""What baskets or customers hold, beyond what their size explains."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from textbasket.algebra import unit_rows
from textbasket.baskets.itemsets.chance import fitted_chances, size_bins
from textbasket.learning.clusters.reducing import reduced
from textbasket.learning.rows import membership

_DIMENSIONS = 30


@dataclass(frozen=True)
class Tastes:
    bought: csr_array
    """A 1 for each item of a row. No row or column is empty."""
    bands: np.ndarray
    """Each row's band of sizes."""
    chances: np.ndarray
    """Of each item in a row of each band, if items were dealt at random."""

    @classmethod
    def of(cls, bought: csr_array) -> "Tastes":
        sizes = np.diff(bought.indptr)
        rows, means, largest = size_bins(np.bincount(sizes))
        buyers = np.bincount(bought.indices)
        counts, kinds, alike = np.unique(buyers, return_inverse=True, return_counts=True)
        chances = fitted_chances(counts, alike, means, rows)[kinds].T
        return cls(bought, np.searchsorted(largest, sizes), chances)

    def points(self) -> np.ndarray:
        """The direction in which each row departs from its band. A rare item weighs more."""
        weights = np.log1p(self.bought.shape[0] / np.bincount(self.bought.indices))
        weighted = self.bought.astype(float)
        weighted.data *= weights[weighted.indices]
        if len(weights) <= _DIMENSIONS:
            axes = np.eye(len(weights))
        else:
            lengths = np.sqrt((weighted * weighted).sum(axis=1))
            scaled = (weighted / lengths[:, None]).tocsr()
            axes = scaled.T @ reduced(scaled, _DIMENSIONS).mix
        usual = (self.chances * weights) @ axes
        return unit_rows(weighted @ axes - usual[self.bands])

    def expected_shares(self, clusters: np.ndarray) -> np.ndarray:
        """Of each cluster's rows that would have each item, given their sizes."""
        sizes = np.bincount(clusters)
        banded = membership(clusters, self.bands, (len(sizes), len(self.chances)))
        return np.asarray(banded @ self.chances / sizes[:, None])
