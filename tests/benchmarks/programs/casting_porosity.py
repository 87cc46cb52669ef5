"""Pores in a micrograph of a casting: flat-fielding, Otsu's threshold, an opening, then labelling and pore sizes."""

import numpy as np
from hashing import uniform


def setup(size):
    m, n = (131, 157) if size == "small" else (1944, 2592)
    y, x = np.ogrid[1 : m + 1, 1 : n + 1]
    relief = np.sin(0.19 * x + 2 * np.sin(0.043 * y)) * np.sin(0.23 * y + 2 * np.cos(0.037 * x))
    relief += 0.3 * np.sin(0.011 * x + 0.017 * y)
    lamp = 1 - 0.6 * ((x / n - 0.5) ** 2 + (y / m - 0.45) ** 2)
    return {"image": (lamp * (170 - 90 * (relief > 0.55)) + 70 * uniform(m, n, 811)).astype(np.uint8), "pixel": 0.8}


def otsu(G, xp):
    p = xp.bincount(G.ravel(), minlength=256) / G.size
    w, mu = p.cumsum(), (p * xp.arange(256)).cumsum()
    return ((mu[-1] * w - mu) ** 2 / (w * (1 - w) + 1e-9)).argmax()


def label(bw, xp):
    """Every pixel takes the largest index in its 4-connected region."""
    L = xp.arange(1, bw.size + 1, dtype=np.int32).reshape(bw.shape) * bw
    while True:
        old = L.copy()
        xp.maximum(L[1:], old[:-1], out=L[1:])
        xp.maximum(L[:-1], old[1:], out=L[:-1])
        xp.maximum(L[:, 1:], old[:, :-1], out=L[:, 1:])
        xp.maximum(L[:, :-1], old[:, 1:], out=L[:, :-1])
        L *= bw
        if not (L != old).any():
            return L


def run(inp, xp):
    if xp is np:
        from scipy import ndimage
    else:
        from cupyx.scipy import ndimage

    def blur(A):
        return ndimage.convolve1d(ndimage.convolve1d(A, g, axis=0, mode="constant"), g, axis=1, mode="constant")

    image = xp.asarray(inp["image"]).astype(float)
    g = xp.asarray(np.exp(-(np.arange(-30, 31) ** 2) / 450))
    background = blur(image) / blur(xp.ones_like(image))
    G = xp.minimum(xp.rint(150 * image / background), 255).astype(np.int32)
    level = otsu(G, xp)
    pores = ndimage.binary_opening(G <= level)

    L = label(pores, xp)
    names, area = xp.unique(L[pores], return_counts=True)
    cut = xp.unique(xp.concatenate([L[0], L[-1], L[:, 0], L[:, -1]]))
    d = 2 * inp["pixel"] * xp.sqrt(area[~xp.isin(names, cut)] / np.pi)
    classes = xp.histogram(d, xp.arange(0.0, 41, 2))[0]
    summary = [level / 255, 100 * pores.mean(), d.mean(), d.std(ddof=1), xp.median(d), d.max()]
    return xp.concatenate([xp.stack(summary), classes / len(d)])
