"""Disparity map of a panoramic stereo pair by block matching, with sub-pixel fit and left-right check."""

import numpy as np
from hashing import uniform


def setup(size):
    m, n, levels = (41, 67, 9) if size == "small" else (800, 1600, 40)
    R, C = np.ogrid[1 : m + 1, 1 : n + 1]
    truth = np.rint((levels - 1) * (0.47 + 0.3 * np.sin(R / 37 + 0.3) * np.cos(6 * np.pi * C / n + 0.2)))
    right = 255 * uniform(m, n, 41)
    left = right[R - 1, (C - 1 - truth.astype(np.int64)) % n] + 13 * np.pi * (uniform(m, n, 42) - 0.5)
    return {"left": left, "right": right, "levels": levels, "block": 7}


def run(inp, xp):
    if xp is np:
        from scipy.ndimage import uniform_filter
    else:
        from cupyx.scipy.ndimage import uniform_filter
    left, right = xp.asarray(inp["left"]), xp.asarray(inp["right"])
    m, n = left.shape
    levels, block = inp["levels"], inp["block"]

    shifted = xp.stack([xp.roll(right, d, axis=1) for d in range(levels)])
    cost = uniform_filter(xp.abs(left - shifted), (1, block, block), mode="constant")
    best = cost.argmin(axis=0)
    reverse = xp.stack([xp.roll(cost[d], -d, axis=1) for d in range(levels)]).argmin(axis=0)

    rows, cols = xp.arange(m)[:, None], xp.arange(n)
    before, c0, after = (cost[xp.clip(best + k, 0, levels - 1), rows, cols] for k in (-1, 0, 1))
    disparity = best + (before - after) / (2 * (before + after - 2 * c0) + 1e-3)

    valid = xp.abs(reverse[rows, (cols - best) % n] - best) <= 1
    disparity *= valid
    totals = xp.stack([c0[valid].mean(), 10 * valid.mean()])
    return xp.concatenate([disparity.sum(axis=1) / valid.sum(axis=1), disparity.mean(axis=0), totals])
