"""State-vector simulation of a quantum approximate optimisation circuit for a weighted maximum cut."""

import math

import numpy as np
from hashing import uniform


def setup(size):
    n, layers = (9, 3) if size == "small" else (21, 10)
    ramp = (np.arange(layers) + 0.5) / layers
    return {
        "qubits": n,
        "edges": [(q, (q + hop) % n) for hop in (1, 4) for q in range(n)],
        "weights": (0.5 + np.sqrt(uniform(2 * n, 1, 741))).ravel().tolist(),
        "gamma": (0.7 * ramp).tolist(),
        "beta": (0.6 * (1 - ramp)).tolist(),
        "states": np.arange(2**n),
    }


def run(inp, xp):
    states, n = xp.asarray(inp["states"]), inp["qubits"]
    cut = xp.zeros(2**n)
    for (a, b), weight in zip(inp["edges"], inp["weights"], strict=True):
        cut += weight * (((states >> a) ^ (states >> b)) & 1)
    best = cut.max()

    psi = xp.full(2**n, 1 / math.sqrt(2**n), dtype=complex)
    ratio = []
    for gamma, beta in zip(inp["gamma"], inp["beta"], strict=True):
        psi *= xp.exp(-1j * gamma * cut)
        c, s = math.cos(beta), -1j * math.sin(beta)
        for q in range(n):
            psi = psi.reshape(-1, 2, 2**q)
            psi = c * psi + s * psi[:, ::-1]
        psi = psi.ravel()
        p = xp.square(xp.abs(psi))
        ratio.append(p @ cut / best)

    order = xp.argsort(-cut)
    chance = p[order].cumsum()
    purity = []
    for k in range(1, 5):
        M = psi.reshape(-1, 2**k)
        purity.append(xp.square(xp.abs(M.conj().T @ M)).sum())
    top = xp.asarray(2 ** np.arange(1, n) - 1)
    return xp.concatenate([xp.stack(ratio), chance[top], cut[order[top]] / best, xp.stack(purity)])
