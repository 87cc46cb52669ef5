"""Monte Carlo prices and expected shortfall of path-dependent options under a range of volatility curves."""

import math

import numpy as np
from hashing import uniform


def setup(size):
    pairs, dates, scenarios = (351, 13, 4) if size == "small" else (25000, 52, 60)
    return {
        "U1": uniform(pairs, math.ceil(dates / 2), 11),
        "U2": uniform(pairs, math.ceil(dates / 2), 7654321),
        "dates": dates,
        "short_vol": np.linspace(0.1, 0.5, scenarios).tolist(),
    }


def run(inp, xp):
    S0, K, barrier, r, T = 100, 100, 135, 0.03, 1
    m = inp["dates"]
    dt, discount = T / m, math.exp(-r * T)
    decay = xp.exp(-2 * dt * xp.arange(1, m + 1))

    # Box-Muller, with antithetic paths. One path a row.
    radius = xp.sqrt(-2 * xp.log(xp.asarray(inp["U1"])))
    theta = 2 * math.pi * xp.asarray(inp["U2"])
    Z = xp.hstack([radius * xp.cos(theta), radius * xp.sin(theta)])[:, :m]
    Z = xp.vstack([Z, -Z])
    tail = math.ceil(0.025 * len(Z))

    rows = []
    for short_vol in inp["short_vol"]:
        vol = 0.2 + (short_vol - 0.2) * decay
        returns = vol * math.sqrt(dt) * Z
        returns += (r - vol**2 / 2) * dt
        S = xp.exp(returns.cumsum(axis=1))
        S *= S0

        asian = xp.maximum(S.mean(axis=1) - K, 0)
        lookback = S[:, -1] - S.min(axis=1)
        knocked = (S >= barrier).any(axis=1)
        up_and_out = xp.where(knocked, 0, xp.maximum(S[:, -1] - K, 0))

        book = discount * (asian + lookback + up_and_out)
        losses = xp.sort(book - book.mean())
        prices = [discount * payoff.mean() for payoff in (asian, lookback, up_and_out)]
        rows.append(xp.stack([*prices, 100 * knocked.mean(), book.std(ddof=1), losses[-tail:].mean()]))
    return xp.stack(rows)
