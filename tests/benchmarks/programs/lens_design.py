"""Rays through a Cooke triplet by field and colour: vignetting, spot size, best focus and encircled energy."""

import math

import numpy as np

# Radius, distance to the next surface, half aperture, and the Cauchy coefficients of the medium behind.
LENS = [
    (22.01359, 3.258956, 8.0, 1.60480, 0.00539),
    (-435.7604, 6.007551, 8.0, 1, 0),
    (-22.21328, 0.999975, 4.4, 1.59420, 0.00892),
    (20.29192, 4.750409, 4.2, 1, 0),
    (79.6836, 2.952076, 6.5, 1.60480, 0.00539),
    (-18.39533, 42.20778, 6.5, 1, 0),
]


def setup(size):
    n, fields = (1009, [0, 17]) if size == "small" else (400000, [0, 10, 17])
    k = np.arange(1, n + 1)
    r, turn = 5 * np.sqrt((k - 0.5) / n), 2 * np.pi * (k * 0.6180339887 % 1)
    return {
        "pupil": np.stack([r * np.cos(turn), r * np.sin(turn)]),
        "pupil_depth": 11.5,
        "fields": fields,
        "colours": [0.4861, 0.5876, 0.6563],
        "radii": [5e-3, 10e-3, 20e-3, 40e-3],
    }


def run(inp, xp):
    def refract(P, D, weight, c, aperture, ratio):
        F = c * (P * P).sum(axis=0) - 2 * P[2]
        G = D[2] - c * (P * D).sum(axis=0)
        cosi = xp.sqrt(G * G - c * F)
        P = P + F / (G + cosi) * D

        inside = xp.flatnonzero(P[0] ** 2 + P[1] ** 2 <= aperture**2)
        P, D, cosi = P.take(inside, axis=1), D.take(inside, axis=1), cosi[inside]

        normal = -c * P
        normal[2] += 1
        cost = xp.sqrt(1 - ratio**2 * (1 - cosi * cosi))
        D = ratio * D + (cost - ratio * cosi) * normal
        rs = (ratio * cosi - cost) / (ratio * cosi + cost)
        rp = (cosi - ratio * cost) / (cosi + ratio * cost)
        return P, D, weight[inside] * (1 - (rs * rs + rp * rp) / 2)

    pupil = xp.asarray(inp["pupil"])
    n = pupil.shape[1]

    out = []
    for field in map(math.radians, inp["fields"]):
        for colour in inp["colours"]:
            P = xp.stack([pupil[0], pupil[1] - inp["pupil_depth"] * math.tan(field), xp.zeros(n)])
            D = xp.tile(xp.array([[0], [math.sin(field)], [math.cos(field)]]), n)
            weight, before = xp.full(n, 1 / n), 1
            for radius, gap, aperture, a, b in LENS:
                behind = a + b / colour**2
                P, D, weight = refract(P, D, weight, 1 / radius, aperture, before / behind)
                P[2] -= gap
                before = behind

            slope = D[:2] / D[2]
            spot = P[:2] - slope * P[2]
            passed = weight.sum()
            centroid = spot @ weight / passed
            spot -= centroid[:, None]
            slope -= (slope @ weight / passed)[:, None]
            r = xp.hypot(spot[0], spot[1])
            focus = -(spot * slope * weight).sum() / (slope * slope * weight).sum()
            encircled = [(weight * (r < radius)).sum() / passed for radius in inp["radii"]]
            out.append(
                xp.stack([passed, centroid[1], 1000 * xp.sqrt((weight * r * r).sum() / passed), focus, *encircled])
            )
    return xp.stack(out)
