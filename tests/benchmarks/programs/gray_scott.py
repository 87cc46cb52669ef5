"""Gray-Scott reaction and diffusion in a periodic 3-D box, with a feed rate that varies with height."""

import numpy as np


def setup(size):
    nx, ny, nz, steps = (19, 15, 13, 5) if size == "small" else (144, 128, 112, 30)
    I, J, K = np.ogrid[1 : nx + 1, 1 : ny + 1, 1 : nz + 1]
    pattern = np.sin(6 * np.pi * K / nz + 0.3) * np.cos(4 * np.pi * J / ny + 0.1) * np.sin(8 * np.pi * I / nx + 0.2)
    seeds = np.maximum(pattern - 0.3, 0)
    return {"U": 1 - 0.7 * seeds, "V": 0.5 * seeds, "feed": 0.03 + 0.02 * K / nz, "steps": steps}


def run(inp, xp):
    def laplacian(A):
        L = -6 * A
        for axis in range(3):
            L += xp.roll(A, -1, axis)
            L += xp.roll(A, 1, axis)
        return L

    U, V, F = (xp.array(inp[name]) for name in ("U", "V", "feed"))
    Du, Dv, k, dt = 0.14, 0.07, 0.06, 1.0

    history = []
    for step in range(1, inp["steps"] + 1):
        reaction = U * V * V
        U += dt * (Du * laplacian(U) - reaction + F * (1 - U))
        V += dt * (Dv * laplacian(V) + reaction - (F + k) * V)
        if step % 5 == 0:
            history += [U.mean(), V.max(), (V > 0.1).mean()]

    return xp.concatenate([xp.stack(history), V.mean(axis=(0, 1)), V.mean(axis=2)[::4, ::4].T.ravel()])
