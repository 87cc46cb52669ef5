"""Printed area of a photomask through focus and dose, by Abbe's sum over the points of an annular source."""

import math

import numpy as np
from hashing import uniform


def setup(size):
    cells, points, focus = ((9, 7), 4, [0, 90]) if size == "small" else ((160, 96), 16, [0, 40, 80, 120])
    layout = np.kron(uniform(*cells, 111) > 0.55, np.ones((7, 9)))
    k = np.arange(1, points + 1)
    angle, radius = 2 * np.pi * (k - 0.37) / points, 0.62 + 0.21 * (k % 2)
    return {
        "mask": layout - math.sqrt(0.06) * (1 - layout),
        "source": np.column_stack([radius * np.cos(angle), radius * np.sin(angle)]),
        "focus": focus,
        "pixel": 14,
        "wavelength": 193.37,
        "NA": 0.93,
        "blur": 18,
        "doses": [0.9, 1, 1.1],
    }


def run(inp, xp):
    mask = xp.asarray(inp["mask"])
    m, n = mask.shape
    pixel, wavelength = inp["pixel"], inp["wavelength"]
    fy, fx = xp.fft.fftfreq(m, pixel)[:, None], xp.fft.fftfreq(n, pixel)
    cutoff, threshold = inp["NA"] / wavelength, 0.3

    orders = xp.fft.fft2(mask)
    diffusion = xp.exp(-2 * (math.pi * inp["blur"]) ** 2 * (fx**2 + fy**2))
    drawn = mask > 0.5

    rows = []
    for z in inp["focus"]:
        aerial = xp.zeros_like(mask)
        for sx, sy in inp["source"].tolist():
            rho2 = (fx + cutoff * sx) ** 2 + (fy + cutoff * sy) ** 2
            phase = xp.exp(2j * math.pi * z * xp.sqrt(xp.maximum(1 / wavelength**2 - rho2, 0)))
            aerial += xp.square(xp.abs(xp.fft.ifft2(xp.where(rho2 < cutoff**2, orders * phase, 0))))
        latent = xp.fft.ifft2(xp.fft.fft2(aerial / len(inp["source"])) * diffusion).real

        gx, gy = (xp.roll(latent, -1, axis=a) - xp.roll(latent, 1, axis=a) for a in (1, 0))
        logslope = xp.hypot(gx, gy) / (2 * pixel * latent)
        for dose in inp["doses"]:
            exposed = dose * latent
            printed, edge = exposed > threshold, xp.abs(exposed - threshold) < 0.03
            sharpness = 100 * (logslope * edge).sum() / edge.sum()
            rows.append(xp.stack([printed.mean(), (printed != drawn).mean(), sharpness, exposed.max()]))
    return xp.stack(rows)
