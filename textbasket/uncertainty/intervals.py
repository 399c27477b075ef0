"""Wilson's interval (1927). It needs no kernel, so a plain count starts sooner."""

import numpy as np

Z = 1.959963984540054
"""The standard errors to each side of a 95% interval."""


def wilson(share: np.ndarray, n: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The 95% interval of a share of n cases. With none, it is 0 to 1."""
    centre = n * share + Z**2 / 2
    reach = Z * np.sqrt(n * share * (1 - share) + Z**2 / 4)
    low, high = (centre - reach) / (n + Z**2), (centre + reach) / (n + Z**2)
    return np.where(share > 0, low, 0.0), np.where(share < 1, high, 1.0)
