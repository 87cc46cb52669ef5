"""Monthly temperatures on a grid, with gaps: anomalies, warm spells, and trends tested by resampling the years."""

import numpy as np


def setup(size):
    nlon, nlat, years, resamples = (13, 9, 7, 4) if size == "small" else (96, 60, 40, 80)
    latitude = np.pi * ((np.arange(nlat) + 0.5) / nlat - 0.5)
    lon, lat = 2 * np.pi * np.arange(1, nlon + 1) / nlon, latitude[:, None]
    t = np.arange(1, 12 * years + 1)[:, None, None]
    T = 30 * np.cos(lat) - 5 + 12 * np.sin(lat) * np.cos(2 * np.pi * t / 12)
    T = T + 0.02 * (np.sin(lat) ** 2 + 0.5 * np.cos(lon)) * (t / 12)
    T += np.cos(lat) ** 4 * np.sin(2 * lon) * np.sin(2 * np.pi * t / 43)

    # Weather and gaps from an integer hash.
    k = np.arange(1, T.size + 1, dtype=np.int64).reshape(T.shape)
    p = 67108859
    h = k * k % p
    h = (h * h + k) % p / p
    T += 3 * (h - 0.5)
    T[h < 0.02] = np.nan

    k = np.arange(1, resamples * years + 1, dtype=np.int64).reshape(years, resamples).T
    return {"T": T, "latitude": latitude, "draws": (7919 * k) ** 2 % p % years}


def run(inp, xp):
    def slopes(Y, present, t):
        """Of each column against t; Y is zero in the gaps."""
        n, st = present.sum(axis=0), t @ present
        return (n * (t @ Y) - st * Y.sum(axis=0)) / (n * (t**2 @ present) - st**2)

    months, nlat, nlon = inp["T"].shape
    years = months // 12
    T = xp.array(inp["T"]).reshape(years, 12, -1)
    gaps = xp.isnan(T)
    T[gaps] = 0
    present = (~gaps).astype(float)
    T -= T.sum(axis=0) / xp.maximum(present.sum(axis=0), 1)
    T *= present

    # From here on, one place a column.
    A, present = T.reshape(months, -1), present.reshape(months, -1)
    area = xp.repeat(xp.cos(xp.asarray(inp["latitude"])), nlon)
    area /= area.sum()
    global_mean = (A @ area) / (present @ area)

    # Three months running in the warmest tenth of a place's record.
    warm = A > xp.sort(A, axis=0)[months - months // 10 - 1]
    spells = (warm[:-2] & warm[1:-1] & warm[2:]).sum(axis=0)

    decades = (xp.arange(1, months + 1) - (months + 1) / 2) / 120
    trend = slopes(A, present, decades)
    orders = (12 * xp.asarray(inp["draws"])[:, :, None] + xp.arange(12)).reshape(-1, months)
    exceeded, magnitude = xp.zeros_like(trend), abs(trend)
    for order in orders:
        exceeded += abs(slopes(A[order], present[order], decades)) >= magnitude
    significant = exceeded / len(orders) < 0.05

    return xp.concatenate(
        [
            global_mean.reshape(years, 12).mean(axis=1),
            trend.reshape(nlat, nlon).mean(axis=1),
            spells.reshape(nlat, nlon).mean(axis=1),
            xp.stack([(area * significant).sum(), xp.median(trend)]),
        ]
    )
