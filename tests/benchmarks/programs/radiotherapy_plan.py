"""Intensity-modulated four-field radiotherapy plan on a CT volume, with dose-volume statistics."""

import math

import numpy as np
from hashing import uniform


def setup(size):
    n, iterations = ((23, 19, 11), 3) if size == "small" else ((192, 160, 96), 20)
    X, Y, Z = np.meshgrid(*(np.linspace(-1, 1, m) for m in n), indexing="ij")
    body = X**2 + Y**2 < 0.9137
    lung = (np.abs(X) - 0.5) ** 2 + 0.4 * Y**2 + 0.1 * Z**2 < 0.1013
    tumour = (X - 0.15) ** 2 + (Y - 0.05) ** 2 + 0.5 * Z**2 < 0.0911
    cord = X**2 + (Y + 0.45) ** 2 < 0.0203
    noise = uniform(math.prod(n), 1, 731).reshape(n, order="F") - 0.5
    return {
        "ct": np.ascontiguousarray(-980 + 1000 * body - 750 * (lung & ~tumour) + 500 * cord + 30 * noise),
        "organ": body.astype(float) + tumour + 2 * cord,
        "hounsfield": np.array([-1000.0, -100, 100, 1000, 3000]),
        "density": np.array([0.001, 0.93, 1.07, 1.55, 2.6]),
        "voxel": (36 / n[0], 24 / n[1]),
        "prescription": 60.0,
        "iterations": iterations,
    }


def deposit(depth, xp):
    return (1 - 0.7 * xp.exp(-1.5 * depth)) * xp.exp(-0.045 * depth)


def run(inp, xp):
    organ = xp.asarray(inp["organ"])
    rho = xp.interp(xp.asarray(inp["ct"]), xp.asarray(inp["hounsfield"]), xp.asarray(inp["density"]))
    goal = inp["prescription"] * (organ == 2)
    weight = 0.02 * (organ == 1) + (organ == 2) + 0.5 * (organ == 3)

    along = (0, 0, 1, 1)
    beams = []
    for axis in (0, 1):
        depth = rho.cumsum(axis=axis) - rho / 2
        opposed = rho.sum(axis=axis, keepdims=True) - depth
        beams += [deposit(inp["voxel"][axis] * d, xp) for d in (depth, opposed)]
    wanted = [(beam * weight * goal).sum(axis=axis, keepdims=True) for beam, axis in zip(beams, along, strict=True)]
    fluence = [20.0 * (w > 0) for w in wanted]

    cost = []
    for _ in range(inp["iterations"]):
        dose = beams[0] * fluence[0]
        for b in range(1, 4):
            dose += beams[b] * fluence[b]
        cost.append(xp.sqrt((weight * xp.square(dose - goal)).sum() / weight.sum()))
        weighted = weight * dose
        for b in range(4):
            fluence[b] *= wanted[b] / ((beams[b] * weighted).sum(axis=along[b], keepdims=True) + 1e-9)

    out = [xp.stack(cost)]
    for k in (1, 2, 3):
        received = xp.sort(dose[organ == k])
        ranks = [-math.ceil(percent * len(received) / 100) for percent in (2, 20, 50, 80, 98)]
        out += [received.mean().reshape(1), received[xp.asarray(ranks)]]
    return xp.concatenate(out)
