"""Lift, induced drag and pitching moment of a swept wing near the ground, by the vortex-lattice method."""

import math

import numpy as np


def station(y, fraction):
    return 0.45 * np.abs(y) + fraction * (2 - np.abs(y) / 6)


def setup(size):
    chordwise, spanwise, heights = (3, 17, [1, 4]) if size == "small" else (16, 144, [0.8, 1.2, 2, 3, 5, 9])
    span = 12
    j, i = np.divmod(np.arange(chordwise * spanwise), chordwise)
    y1 = span * (j / spanwise - 0.5)
    y2 = y1 + span / spanwise
    quarter, rear = (i + 0.25) / chordwise, (i + 0.75) / chordwise
    return {
        "left": np.stack([station(y1, quarter), y1]),
        "right": np.stack([station(y2, quarter), y2]),
        "control": np.stack([(station(y1, rear) + station(y2, rear)) / 2, (y1 + y2) / 2]),
        "incidence": 0.08 * (2 * rear - 1) - 0.006 * np.abs(y1 + y2) / 2,
        "alpha": np.radians([0, 3, 6]),
        "chordwise": chordwise,
        "spanwise": spanwise,
        "heights": heights,
        "span": span,
        "area": 18,
    }


def wake(d, z):
    return d / (d * d + z * z) / (2 * math.pi)


def run(inp, xp):
    A, B, P, incidence, alpha = (xp.asarray(inp[k]) for k in ("left", "right", "control", "incidence", "alpha"))
    x1, y1 = P[:, :, None] - A[:, None, :]
    x2, y2 = P[:, :, None] - B[:, None, :]

    def upwash(z):
        d1, d2 = y1 * y1 + z * z, y2 * y2 + z * z
        r1, r2 = xp.sqrt(x1 * x1 + d1), xp.sqrt(x2 * x2 + d2)
        rr = r1 * r2
        bound = (x1 * y2 - y1 * x2) * (r1 + r2) / (rr * (rr + x1 * x2 + y1 * y2 + z * z))
        return (bound + y2 / d2 * (1 + x2 / r2) - y1 / d1 * (1 + x1 / r1)) / (4 * math.pi)

    rhs = -(incidence[:, None] + alpha)
    dy, area = inp["span"] / inp["spanwise"], inp["area"]
    arm = (A[0] + B[0]) / 2
    y = P[1, :: inp["chordwise"]]
    outer, inner = y[:, None] - y + dy / 2, y[:, None] - y - dy / 2

    free = upwash(0)
    rows = []
    for h in inp["heights"]:
        G = xp.linalg.solve(free - upwash(2 * h), rhs)
        strips = G.reshape(inp["spanwise"], inp["chordwise"], -1).sum(axis=1)
        trefftz = wake(outer, 0) - wake(inner, 0) - wake(outer, 2 * h) + wake(inner, 2 * h)
        CL = 2 * dy * strips.sum(axis=0) / area
        CD = dy * (strips * (trefftz @ strips)).sum(axis=0) / area
        CM = -2 * dy * (arm @ G) / (area * 1.5)
        rows.append(xp.concatenate([CL, 10 * CD, CM, strips.max(axis=0)]))
    return xp.stack(rows)
