"""A day of a satellite constellation on Kepler orbits with J2 drift: eclipses, and passes over ground stations."""

import math

import numpy as np
from hashing import uniform

MU, RE, J2, SPIN = 398600.4418, 6378.137, 1.08263e-3, 7.2921159e-5


def setup(size):
    n, epochs, stations = (53, 97, 3) if size == "small" else (1200, 2880, 24)
    u = uniform(n, 6, 8)
    return {
        "elements": np.column_stack([7400 + 1500 * u[:, 0], 0.08 * u[:, 1], 0.7 + u[:, 2], 2 * np.pi * u[:, 3:]]),
        "t": np.arange(epochs) * 86400 / epochs,
        "latitude": np.linspace(-55, 65, stations),
        "longitude": 137.5 * np.arange(1, stations + 1) % 360,
        "mask": 10,
    }


def run(inp, xp):
    def kepler(M, e):
        E, change = M + e * xp.sin(M), 1.0
        while change > 1e-10:
            dE = (E - e * xp.sin(E) - M) / (1 - e * xp.cos(E))
            E -= dE
            change = float(xp.abs(dE).max())
        return E

    def turn(x, y, angle):
        c, s = xp.cos(angle), xp.sin(angle)
        return c * x - s * y, s * x + c * y

    a, e, tilt, node, perigee, anomaly = xp.asarray(inp["elements"]).T[:, :, None]
    t = xp.asarray(inp["t"])

    motion = xp.sqrt(MU / a**3)
    drift = 1.5 * J2 * motion * (RE / (a * (1 - e**2))) ** 2
    node = node - drift * xp.cos(tilt) * t
    perigee = perigee + drift * (2 - 2.5 * xp.sin(tilt) ** 2) * t
    E = kepler((anomaly + motion * t) % (2 * np.pi), e)

    x, y = turn(a * (xp.cos(E) - e), a * xp.sqrt(1 - e**2) * xp.sin(E), perigee)
    z = y * xp.sin(tilt)
    x, y = turn(x, y * xp.cos(tilt), node)
    eclipsed = (x < 0) & (y * y + z * z < RE**2)
    x, y = turn(x, y, -SPIN * t)

    out = []
    for lat, lon in zip(np.radians(inp["latitude"]), np.radians(inp["longitude"]), strict=True):
        up = math.cos(lat) * math.cos(lon), math.cos(lat) * math.sin(lon), math.sin(lat)
        dx, dy, dz = x - RE * up[0], y - RE * up[1], z - RE * up[2]
        distance = xp.sqrt(dx * dx + dy * dy + dz * dz)
        elevation = xp.degrees(xp.arcsin((up[0] * dx + up[1] * dy + up[2] * dz) / distance))
        visible = elevation > inp["mask"]

        in_view = visible.sum(axis=0, dtype=float)
        passes = (visible[:, 1:] & ~visible[:, :-1]).sum()
        loss = 92.45 + 20 * xp.log10(12 * distance[visible])
        dark = 100 * (visible & eclipsed).sum() / in_view.sum()
        highest = elevation.max(axis=0)
        out.append(xp.stack([in_view.mean(), in_view.min(), passes / len(a), highest.mean(), loss.mean(), dark]))
    return xp.stack(out)
