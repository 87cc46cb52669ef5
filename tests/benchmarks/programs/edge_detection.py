"""Canny edges of a noisy inspection image at several scales, with a histogram of their directions."""

import math

import numpy as np
from hashing import uniform


def setup(size):
    m, n, sigmas, passes = (83, 61, [1, 1.6], 3) if size == "small" else (2048, 2048, [1, 1.6, 2.5], 8)
    i, j = np.ogrid[1 : m + 1, 1 : n + 1]
    grains = np.sin(0.11 * i + 2 * np.sin(0.043 * j)) + np.cos(0.09 * j + 0.031 * i) > 0.4
    image = 0.3 + grains * (0.3 + 0.2 * np.sin(0.05 * i - 0.07 * j)) + 0.15 * uniform(m, n, 5)
    return {"image": image, "sigmas": sigmas, "passes": passes}


def run(inp, xp):
    if xp is np:
        from scipy import ndimage
    else:
        from cupyx.scipy import ndimage

    def ridge(G, theta):
        sector = xp.rint(theta / (np.pi / 4)) % 4
        c = G[1:-1, 1:-1]
        return (
            ((sector == 0) & (c > G[1:-1, :-2]) & (c > G[1:-1, 2:]))
            | ((sector == 1) & (c > G[:-2, :-2]) & (c > G[2:, 2:]))
            | ((sector == 2) & (c > G[:-2, 1:-1]) & (c > G[2:, 1:-1]))
            | ((sector == 3) & (c > G[:-2, 2:]) & (c > G[2:, :-2]))
        )

    image = xp.asarray(inp["image"])
    darkest = image.min()
    image = (image - darkest) / (image.max() - darkest)

    out = []
    for sigma in inp["sigmas"]:
        smoothed = ndimage.gaussian_filter(image, sigma, mode="nearest", truncate=math.ceil(3 * sigma) / sigma)
        gx = ndimage.sobel(smoothed, axis=1)[1:-1, 1:-1] / 8
        gy = ndimage.sobel(smoothed, axis=0)[1:-1, 1:-1] / 8
        G = xp.hypot(gx, gy)
        theta = xp.arctan2(gy, gx)[1:-1, 1:-1]

        thin = xp.where(ridge(G, theta), G[1:-1, 1:-1], 0)
        high = 0.6 * thin.max()
        weak, edges = thin > 0.3 * high, thin > high
        for _ in range(inp["passes"]):
            grown = weak & (ndimage.maximum_filter(edges.view(np.uint8), size=3, mode="constant") > 0)
            if (grown == edges).all():
                break
            edges = grown

        row, col = xp.nonzero(edges)
        strength = thin[row, col]
        bins = (theta[row, col] % np.pi / (np.pi / 8)).astype(int)
        directions = xp.bincount(bins, weights=strength, minlength=8) / strength.sum()
        m, n = edges.shape
        summary = xp.stack([edges.mean(), (row.mean() + 1) / m, (col.mean() + 1) / n, strength.mean()])
        out.append(xp.concatenate([summary, directions]))
    return xp.stack(out)
