"""Fast neutrons through a layered shield by Monte Carlo, with Woodcock's rejection of virtual collisions."""

import numpy as np
from hashing import uniform


def setup(size):
    n = 3001 if size == "small" else 2000000
    return {
        "seeds": np.ceil(2147483646 * uniform(n, 1, 831)).astype(np.int64).ravel(),
        "faces": np.array([0.0, 3, 9, 11]),
        "sigma": np.array([0.30, 0.42, 0.22]),
        "capture": np.array([0.06, 0.03, 0.02]),
        "mass": np.array([56.0, 1, 207]),
        "flights": 40,
    }


def lehmer(s):
    s = 48271 * s % 2147483647
    return s / 2147483647, s


def run(inp, xp):
    s, faces, sigma, capture, mass = (xp.asarray(inp[k]) for k in ("seeds", "faces", "sigma", "capture", "mass"))
    n, smax, depth = len(s), float(inp["sigma"].max()), float(inp["faces"][-1])
    u, s = lehmer(s)
    mu = xp.sqrt(u)
    u, s = lehmer(s)
    E = 0.5 - 1.4 * xp.log(u)
    x = xp.zeros(n)
    escaped, back, heat = [], 0, xp.zeros(3)

    for _ in range(inp["flights"]):
        u, s = lehmer(s)
        x -= mu * xp.log(u) / smax
        fast = E >= 1e-3
        escaped.append(E[fast & (x >= depth)])
        back += (fast & (x <= 0)).sum()
        keep = xp.flatnonzero(fast & (x > 0) & (x < depth))
        if not keep.size:
            break
        x, mu, E, s = x[keep], mu[keep], E[keep], s[keep]

        layer = xp.searchsorted(faces, x) - 1
        u, s = lehmer(s)
        hit = xp.flatnonzero(u * smax < sigma[layer])
        where, before, heading = layer[hit], E[hit], mu[hit]
        A = mass[where]
        u1, t = lehmer(s[hit])
        u2, t = lehmer(t)
        u3, s[hit] = lehmer(t)

        c = 2 * u1 - 1
        q = A * A + 2 * A * c + 1
        after = xp.where(u2 < capture[where], 0, before * q / xp.square(A + 1))
        lost = before - after
        heat += xp.stack([(lost * (where == j)).sum() for j in range(3)])
        c = (1 + A * c) / xp.sqrt(q)
        mu[hit] = heading * c + xp.sqrt(xp.maximum((1 - heading * heading) * (1 - c * c), 0)) * xp.cos(2 * np.pi * u3)
        E[hit] = after

    Eout = xp.concatenate(escaped)
    spectrum = xp.histogram(xp.log10(Eout), xp.linspace(-3, 1.5, 10))[0]
    return xp.concatenate([xp.full(1, float(Eout.size)), xp.stack([back, Eout.sum()]), heat, spectrum]) / n
