"""B-mode ultrasound image from steered plane waves, by delay-and-sum of baseband channel data."""

import math

import numpy as np
from hashing import uniform


def setup(size):
    small = size == "small"
    elements, nz, nx, angles, targets = (11, 37, 23, [-0.1, 0.1], 4) if small else (64, 600, 400, [-0.15, 0, 0.15], 24)
    samples, c, f0, fs = 701, 1.54, 5, 10
    probe = 0.3 * (np.arange(1, elements + 1) - (elements + 1) / 2)
    u = uniform(targets, 2, 141)
    t = np.arange(samples)[:, None] / fs
    echoes = []
    for a in angles:
        seed = 142 + 2 * len(echoes)
        iq = 0.1 * (uniform(samples, elements, seed) - 0.5 + 1j * (uniform(samples, elements, seed + 1) - 0.5))
        for x, z in zip(probe[-1] * (2 * u[:, 0] - 1), 7 + 26 * u[:, 1], strict=True):
            delay = (z * math.cos(a) + x * math.sin(a) + np.sqrt((probe - x) ** 2 + z**2)) / c
            iq += np.exp(-np.minimum(((t - delay) / 0.3) ** 2, 50) - 2j * np.pi * f0 * delay)
        echoes.append(np.ascontiguousarray(iq.T))
    x, z = np.linspace(probe[0], probe[-1], nx), np.linspace(5, 35, nz)
    return {"echoes": echoes, "angles": angles, "probe": probe, "x": x, "z": z, "c": c, "f0": f0, "fs": fs}


def run(inp, xp):
    x, z, probe = xp.asarray(inp["x"]), xp.asarray(inp["z"])[:, None], xp.asarray(inp["probe"])
    fnumber = 1.5

    offset = x - probe[:, None, None]
    back = xp.sqrt(offset**2 + z**2)
    aperture = xp.square(xp.cos(math.pi * xp.minimum(xp.abs(offset) * fnumber / z, 0.5)))
    element = xp.arange(len(probe))[:, None, None]

    focused, energy = 0, 0
    for angle, echoes in zip(inp["angles"], inp["echoes"], strict=True):
        iq = xp.asarray(echoes)
        samples = iq.shape[1]
        delay = (z * math.cos(angle) + x * math.sin(angle) + back) / inp["c"]
        position = xp.minimum(delay * inp["fs"], samples - 2)
        k = position.astype(np.int64)
        w = position - k
        k += samples * element
        echo = aperture * ((1 - w) * iq.take(k) + w * iq.take(k + 1))
        focused = focused + (echo * xp.exp(2j * math.pi * inp["f0"] * delay)).sum(axis=0)
        energy = energy + xp.square(xp.abs(echo)).sum(axis=0)

    envelope = xp.abs(focused)
    coherence = envelope**2 / (len(inp["angles"]) * len(probe) * energy)
    grey = 1 + xp.maximum(20 * xp.log10(envelope / envelope.max()), -50) / 50
    totals = xp.stack([grey.std(ddof=1), coherence.mean(), coherence.max()])
    return xp.concatenate([grey.mean(axis=1), grey.max(axis=0), totals])
