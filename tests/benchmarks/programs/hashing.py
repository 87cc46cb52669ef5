"""Inputs for the twins: an integer hash in (0, 1), which their Scilab programs compute exactly too."""

import numpy as np
from numpy.typing import NDArray


def hashed(k: NDArray[np.int64], seed: int) -> NDArray[np.float64]:
    p = 67108859
    h = (48271 * k + seed) % p
    h = (h * h + k) % p
    return ((h * h + k) % p + 0.5) / p


def uniform(m: int, n: int, seed: int) -> NDArray[np.float64]:
    """Numbered down the columns, as in Scilab."""
    return hashed(1 + np.arange(m, dtype=np.int64)[:, None] + m * np.arange(n, dtype=np.int64), seed)


def uniform_by_rows(m: int, n: int, seed: int) -> NDArray[np.float64]:
    return hashed(np.arange(1, m * n + 1, dtype=np.int64).reshape(m, n), seed)
