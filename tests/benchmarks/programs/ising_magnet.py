"""Cooling of a diluted Ising film in a field, by Metropolis sweeps over the two colours of a chessboard."""

import numpy as np
from hashing import uniform


def setup(size):
    small = size == "small"
    m, n, temperatures, sweeps = (53, 39, [3, 1.7], 2) if small else (1280, 1280, [3.2, 2.6, 2.1, 1.7, 1.2], 4)
    return {
        "spin": np.sign(uniform(m, n, 101) - 0.45) * (uniform(m, n, 102) > 0.08),
        "seeds": np.ceil(2147483646 * uniform(m, n, 103)).astype(np.int64),
        "temperatures": temperatures,
        "sweeps": sweeps,
        "field": 0.05,
    }


def run(inp, xp):
    m, n = inp["spin"].shape
    padded = xp.zeros((m + 2, n + 2))
    s = padded[1:-1, 1:-1]
    s[...] = xp.asarray(inp["spin"])
    state, field = xp.asarray(inp["seeds"]), inp["field"]

    def neighbours():
        return padded[:-2, 1:-1] + padded[2:, 1:-1] + padded[1:-1, :-2] + padded[1:-1, 2:]

    black = (xp.arange(m)[:, None] + xp.arange(n)) % 2 == 0
    occupied = s != 0
    colours = (black & occupied, ~black & occupied)
    sites = occupied.sum()

    rows = []
    for T in inp["temperatures"]:
        flips = 0
        for _ in range(inp["sweeps"]):
            state = 16807 * state % 2147483647
            u = state / 2147483647
            for colour in colours:
                flip = colour & (u < xp.exp(-2 / T * s * (neighbours() + field)))
                s[...] = xp.where(flip, -s, s)
                flips = flips + flip.sum()

        energy = -((s * neighbours()).sum() / 2 + field * s.sum()) / sites
        correlation = [(s[:, :-lag] * s[:, lag:]).mean() for lag in (1, 2, 4, 8)]
        rows.append(xp.stack([s.sum() / sites, energy, flips / (sites * inp["sweeps"]), *correlation]))
    return xp.stack(rows)
