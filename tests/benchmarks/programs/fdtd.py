"""A pulse scattered by a dielectric rod: Yee's scheme for TM waves, with an absorbing border."""

import math

import numpy as np


def setup(size):
    nx, ny, steps = (61, 47, 6) if size == "small" else (1500, 1500, 100)
    X, Y = np.meshgrid(np.arange(1, nx + 1) / nx, np.arange(1, ny + 1) / ny, indexing="ij")
    return {
        "epsr": 1.0 + 3 * ((X - 0.6) ** 2 + (Y - 0.5) ** 2 < 0.01),
        "sigma": 2 * np.maximum(0, np.maximum(abs(X - 0.5), abs(Y - 0.5)) - 0.42),
        "Ez": np.exp(-((X - 0.45) ** 2 + (Y - 0.5) ** 2) / 0.002),
        "steps": steps,
    }


def run(inp, xp):
    epsr, sigma, Ez = (xp.array(inp[k]) for k in ("epsr", "sigma", "Ez"))
    nx, ny = Ez.shape
    S = 0.7
    Ca = ((1 - sigma) / (1 + sigma))[1:-1, 1:-1]
    Cb = (S / (epsr * (1 + sigma)))[1:-1, 1:-1]
    Hx, Hy = xp.zeros((nx, ny - 1)), xp.zeros((nx - 1, ny))
    si, sj = int(nx / 3 + 0.5) - 1, int(ny / 2 + 0.5) - 1
    energy, inner = [], Ez[1:-1, 1:-1]
    for n in range(1, inp["steps"] + 1):
        Hx -= S * (Ez[:, 1:] - Ez[:, :-1])
        Hy += S * (Ez[1:] - Ez[:-1])
        inner *= Ca
        inner += Cb * (Hy[1:, 1:-1] - Hy[:-1, 1:-1] - Hx[1:-1, 1:] + Hx[1:-1, :-1])
        Ez[si, sj] += 0.1 * math.sin(0.3 * n)
        if n % 5 == 0:
            energy.append(((epsr * Ez**2).sum() + (Hx**2).sum() + (Hy**2).sum()) / (nx * ny))
    return xp.concatenate([Ez[:, sj], xp.stack(energy)])
