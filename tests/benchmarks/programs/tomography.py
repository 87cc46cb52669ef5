"""Filtered back-projection of a parallel-beam X-ray scan, from the counts at the detector."""

import math

import numpy as np


def setup(size):
    n, detectors, views = (45, 67, 5) if size == "small" else (1200, 1501, 90)
    s = np.linspace(-1, 1, detectors)
    angles = np.pi * np.arange(views) / views
    T = angles[:, None]

    # The centre, radius and attenuation of each disc of the phantom.
    discs = [(0, 0, 0.83, 1), (0.3, 0.1, 0.21, 0.8), (-0.35, 0.25, 0.13, -0.5), (-0.1, -0.45, 0.07, 1.5)]
    depth = np.zeros((views, detectors))
    for x, y, radius, mu in discs:
        depth += 2 * mu * np.sqrt(np.maximum(radius**2 - (s - x * np.cos(T) - y * np.sin(T)) ** 2, 0))
    flat = 50000.0 + 7919 * np.arange(1, detectors + 1) % 1009
    return {"n": n, "s": s, "angles": angles.tolist(), "flat": flat, "counts": np.rint(flat * np.exp(-depth))}


def run(inp, xp):
    counts, s, flat = (xp.asarray(inp[name]) for name in ("counts", "s", "flat"))
    views, detectors = counts.shape
    sinogram = -xp.log(xp.maximum(counts, 1) / flat)

    # A ramp filter with a Hann window, on projections padded with zeros.
    m = 2 ** math.ceil(math.log2(2 * detectors))
    frequency = xp.fft.rfftfreq(m)
    ramp = frequency * (1 + xp.cos(2 * math.pi * frequency)) / 2 / (inp["s"][1] - inp["s"][0])
    filtered = xp.fft.irfft(xp.fft.rfft(sinogram, m) * ramp, m)[:, :detectors]

    n = inp["n"]
    pixels = (2 * xp.arange(1, n + 1) - n - 1) / n
    X, Y = pixels, pixels[:, None]
    rows, columns = xp.nonzero(X**2 + Y**2 < 0.98)
    x, y = pixels[columns], pixels[rows]
    total = xp.zeros_like(x)
    for angle, projection in zip(inp["angles"], filtered, strict=True):
        total += xp.interp(x * math.cos(angle) + y * math.sin(angle), s, projection)
    image = xp.zeros((n, n))
    image[rows, columns] = xp.maximum(total * (math.pi / views), 0)

    insert = image[(X - 0.3) ** 2 + (Y - 0.1) ** 2 < 0.03]
    middle = math.ceil(n / 2) - 1
    statistics = xp.stack([insert.mean(), insert.std(ddof=1)])
    return xp.concatenate([image[:, middle], image[middle], image.mean(axis=1), statistics])
