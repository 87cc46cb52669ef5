"""An ensemble of SEIR epidemics with uncertain rates, integrated by Runge-Kutta, one member a column."""

import math

import numpy as np


def setup(size):
    n, days = (703, 4) if size == "small" else (500000, 80)
    k = np.arange(1, n + 1)
    spread = [0.5 * (7919 * k % 10007) / 10007, 0.2 * (6007 * k % 9973) / 9973, 0.1 * (3571 * k % 8191) / 8191]
    return {"rates": np.array([[0.3], [0.15], [0.08]]) + spread, "days": days}


def run(inp, xp):
    def seir(t, y, p):
        infections = p[0] * (1 - 0.3 * math.sin(2 * math.pi * t / 60)) * y[0] * y[2]
        onsets, recoveries = p[1] * y[1], p[2] * y[2]
        return xp.stack([-infections, infections - onsets, onsets - recoveries, recoveries])

    p = xp.asarray(inp["rates"])
    n = p.shape[1]
    y = xp.tile(xp.array([[0.99], [0.005], [0.005], [0]]), n)
    peak, peak_day, infected, h = y[2], xp.zeros(n), [], 1.0
    for t in range(inp["days"]):
        k1 = seir(t, y, p)
        k2 = seir(t + h / 2, y + h / 2 * k1, p)
        k3 = seir(t + h / 2, y + h / 2 * k2, p)
        k4 = seir(t + h, y + h * k3, p)
        y = y + h / 6 * (k1 + 2 * k2 + 2 * k3 + k4)
        rising = y[2] > peak
        peak = xp.where(rising, y[2], peak)
        peak_day[rising] = t + 1
        infected.append(y[2].mean())
    quantiles = xp.sort(peak)[[math.ceil(q * n) - 1 for q in (0.05, 0.5, 0.95)]]
    return xp.concatenate([xp.stack(infected), quantiles, (peak_day.mean() / inp["days"]).reshape(1), y.mean(axis=1)])
