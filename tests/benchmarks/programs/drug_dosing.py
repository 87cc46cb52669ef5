"""Virtual trial of an oral drug with saturable elimination, each dose adjusted to the last trough level."""

import numpy as np
from hashing import uniform


def setup(size):
    n, doses, substeps = (907, 3, 8) if size == "small" else (300000, 4, 12)
    patients = np.array([0.8, 30, 55, 5, 22, 4]) * np.exp(uniform(n, 6, 21) - 0.5)
    return {
        "patients": np.ascontiguousarray(patients.T),
        "weight": 45 + 60 * uniform(n, 1, 22).ravel(),
        "doses": doses,
        "substeps": substeps,
        "interval": 6,
        "window": (3, 5),
    }


def run(inp, xp):
    ka, V1, V2, Q, Vmax, Km = xp.asarray(inp["patients"])
    build = xp.asarray(inp["weight"]) / 70
    flow = build**0.75
    V1, V2, Q, Vmax = V1 * build, V2 * build, Q * flow, Vmax * flow
    h = inp["interval"] / inp["substeps"]

    def kinetics(y):
        c = y[1] / V1
        absorbed = ka * y[0]
        exchange = Q * (c - y[2] / V2)
        return xp.stack([-absorbed, absorbed - exchange - Vmax * c / (Km + c), exchange])

    y = xp.zeros((3, len(build)))
    dose = xp.full_like(build, 200)
    rows = []
    for _ in range(inp["doses"]):
        y[0] += dose
        peak = c = y[1] / V1
        auc = xp.zeros_like(c)
        for _ in range(inp["substeps"]):
            k1 = kinetics(y)
            k2 = kinetics(y + h / 2 * k1)
            k3 = kinetics(y + h / 2 * k2)
            k4 = kinetics(y + h * k3)
            y += h / 6 * (k1 + 2 * (k2 + k3) + k4)
            before, c = c, y[1] / V1
            auc += h / 2 * (before + c)
            peak = xp.maximum(peak, c)

        low, high = c < inp["window"][0], c > inp["window"][1]
        exposure = [xp.exp(xp.log(auc).mean()), auc.std(ddof=1)]
        rows.append(xp.stack([dose.mean() / 10, xp.median(c), peak.mean(), *exposure, 100 * (~(low | high)).mean()]))
        dose *= xp.where(low, 1.25, xp.where(high, 0.7, 1.0))
    return xp.stack(rows)
