"""Price a tower of catastrophe excess-of-loss layers, with reinstatements, on simulated years of storms."""

import itertools
import math

import numpy as np
from hashing import uniform


def setup(size):
    years, events, layers = (1201, 9, 3) if size == "small" else (250000, 20, 10)
    period = np.linspace(0, 20, 41)
    return {
        "gaps": np.ascontiguousarray(-np.log(uniform(years, events, 711)).T / (0.4 * events)),
        "quantile": np.ascontiguousarray(uniform(years, events, 712).T),
        "period": period,
        "severity": 3 * (np.exp(0.9 * period / (1 + 0.06 * period)) - 1),
        "bounds": (10 * 20 ** (np.arange(layers + 1) / layers)).tolist(),
        "reinstatements": 2,
        "rate": 0.04,
    }


def run(inp, xp):
    when = xp.asarray(inp["gaps"]).cumsum(axis=0)
    loss = xp.interp(-xp.log(xp.asarray(inp["quantile"])), xp.asarray(inp["period"]), xp.asarray(inp["severity"]))
    loss *= 1 + 0.3 * xp.square(xp.sin(math.pi * when))
    loss[when > 1] = 0
    discount = xp.exp(-inp["rate"] * when)
    left = 1 - when
    years = loss.shape[1]
    tail = math.ceil(years / 100)

    gross = loss.sum(axis=0)
    net = gross.copy()
    rows = []
    for bottom, top in itertools.pairwise(inp["bounds"]):
        limit = top - bottom
        cover = (1 + inp["reinstatements"]) * limit
        used = xp.minimum(xp.clip(loss - bottom, 0, limit).cumsum(axis=0), cover)
        paid = xp.diff(used, axis=0, prepend=0)
        annual = used[-1]

        restored = xp.diff(xp.minimum(used, cover - limit), axis=0, prepend=0)
        extra = (restored * left).sum() / (years * limit)
        value = (paid * discount).sum() / years
        premium = (value + 0.15 * annual.std(ddof=1)) / (1 + extra)

        hit = annual > 0
        net -= annual
        worst = xp.sort(net)[-tail:]
        rows.append(xp.stack([premium, value, 100 * hit.mean(), gross[hit].mean(), worst[0], worst.mean()]))
    return xp.stack(rows)
