"""Horn-Schunck optical flow between two frames, warping the second by the flow found so far."""

import math

import numpy as np


def scene(x, y):
    return 128 + 50 * np.sin(0.21 * x + 0.05 * y) + 40 * np.cos(0.17 * y - 0.08 * x)


def setup(size):
    h, w, warps, sweeps = (45, 67, 2, 3) if size == "small" else (900, 1600, 4, 20)
    Y, X = np.ogrid[1 : h + 1, 1 : w + 1]
    return {
        "first": scene(X, Y),
        "second": scene(X - 0.6 + 1.5 * (Y / h - 0.5), Y + 0.3 - 1.5 * (X / w - 0.5)),
        "alpha": 10.0,
        "stride": math.ceil(h / 20),
        "warps": warps,
        "sweeps": sweeps,
    }


def run(inp, xp):
    if xp is np:
        from scipy import ndimage
    else:
        from cupyx.scipy import ndimage

    def filter3(A, kernel):
        return ndimage.convolve(A, kernel, mode="nearest")

    blur = xp.asarray(np.outer([1, 2, 1], [1, 2, 1]) / 16)
    sobel = xp.asarray(np.outer([1, 2, 1], [1, 0, -1]) / 8)
    neighbours = xp.asarray(np.array([[1, 2, 1], [2, 0, 2], [1, 2, 1]]) / 12)

    I1 = filter3(xp.asarray(inp["first"]), blur)
    I2 = filter3(xp.asarray(inp["second"]), blur)
    h, w = I1.shape
    Y, X = xp.arange(h)[:, None], xp.arange(w)
    u, v = xp.zeros_like(I1), xp.zeros_like(I1)

    mismatch = []
    for _ in range(inp["warps"]):
        warped = ndimage.map_coordinates(I2, xp.stack([Y + v, X + u]), order=1, mode="nearest")
        change = warped - I1
        mismatch.append(abs(change).mean())
        middle = (I1 + warped) / 2
        Ix, Iy = filter3(middle, sobel), filter3(middle, sobel.T)
        It = change - Ix * u - Iy * v
        gradient2 = Ix**2 + Iy**2
        denominator = inp["alpha"] ** 2 + gradient2
        for _ in range(inp["sweeps"]):
            u, v = filter3(u, neighbours), filter3(v, neighbours)
            excess = Ix * u
            excess += Iy * v
            excess += It
            excess /= denominator
            u -= Ix * excess
            v -= Iy * excess

    speed = xp.hypot(u, v)[gradient2 > 25].mean()
    s = inp["stride"]
    return xp.concatenate([xp.stack([*mismatch, speed]), u[::s, ::s].T.ravel(), v[::s, ::s].T.ravel()])
