"""Bootstrap confidence limits of the 100-year flood at river gauges, from GEV fits by L-moments."""

import math

import numpy as np
from hashing import uniform


def setup(size):
    years, gauges, replicates = (37, 5, 401) if size == "small" else (90, 30, 30000)
    typical = 150 + 400 * uniform(1, gauges, 31)
    peaks = typical * (1 + 2.5 * ((-np.log(uniform(years, gauges, 32))) ** -0.12 - 1))
    draws = np.ceil(years * uniform(years, replicates, 33)).astype(np.int64) - 1
    return {"peaks": np.ascontiguousarray(peaks.T), "draws": np.ascontiguousarray(draws.T), "period": 100}


def run(inp, xp):
    if xp is np:
        from scipy.special import gamma
    else:
        from cupyx.scipy.special import gamma
    peaks, draws = xp.asarray(inp["peaks"]), xp.asarray(inp["draws"])
    replicates, n = draws.shape
    ranks = xp.asarray([math.ceil(p * (replicates - 0.5)) - 1 for p in (0.05, 0.5, 0.95)])
    j = xp.arange(n, dtype=float)
    weights = xp.stack([xp.ones(n), j / (n - 1), j * (j - 1) / ((n - 1) * (n - 2))]) / n
    reduced = -math.log(1 - 1 / inp["period"])

    def fit(X):
        """The design flood and the mean of each row."""
        b0, b1, b2 = weights @ xp.sort(X, axis=1).T
        l2 = 2 * b1 - b0
        t3 = (6 * b2 - 6 * b1 + b0) / l2
        c = 2 / (3 + t3) - math.log(2) / math.log(3)
        k = 7.859 * c + 2.9554 * c * c
        g = gamma(1 + k)
        return b0 + l2 * (g - reduced**k) / (g * (1 - xp.exp2(-k))), b0

    estimate, index = fit(peaks)
    fits = [fit(record[draws]) for record in peaks]
    q, means = (xp.stack(column) for column in zip(*fits, strict=True))
    regional = xp.median((q / means).mean(axis=0)) * index
    return xp.column_stack([estimate, q.std(axis=1, ddof=1), xp.sort(q, axis=1)[:, ranks], regional])
