"""Find rolling-bearing faults in vibration records: the most impulsive band, then its envelope spectrum."""

import numpy as np
from hashing import uniform


def setup(size):
    n, machines, bands = (2025, 7, 3) if size == "small" else (65536, 96, 10)
    fs = 20000
    t = np.arange(n)[:, None] / fs
    u = uniform(4, machines, 51)
    fault, resonance = 80 + 120 * u[0], 2000 + 6000 * u[1]
    since = (t * fault) % 1 * (1 / fault)
    signal = np.exp(-900 * since) * np.sin(2 * np.pi * since * resonance) * (1 + 2 * u[2])
    signal += np.sin(2 * np.pi * t * (24 + 6 * u[3])) + uniform(n, machines, 52) - 0.3
    return {"signal": np.ascontiguousarray(signal.T), "fs": fs, "bands": bands}


def run(inp, xp):
    x = xp.asarray(inp["signal"])
    n, fs = x.shape[1], inp["fs"]
    f = xp.arange(n) * fs / n

    x = x - x.mean(axis=1, keepdims=True)
    level = xp.sqrt((x * x).mean(axis=1))
    crest = xp.abs(x).max(axis=1) / level
    X = xp.fft.fft(x)

    width = 6000 / inp["bands"]
    best, band, power = xp.zeros_like(level), xp.zeros_like(level), xp.zeros_like(x)
    for fc in np.linspace(2000, 8000, inp["bands"]).tolist():
        gain = 2 * xp.exp(-(((f - fc) / width) ** 4)) * (f < fs / 2)
        e2 = xp.square(xp.abs(xp.fft.ifft(X * gain)))
        kurt = (e2 * e2).mean(axis=1) / e2.mean(axis=1) ** 2
        better = kurt > best
        best, band = xp.maximum(kurt, best), xp.where(better, fc, band)
        xp.copyto(power, e2, where=better[:, None])

    envelope, taper = xp.sqrt(power), xp.hanning(n)
    envelope = (envelope - envelope.mean(axis=1, keepdims=True)) * taper
    search = xp.flatnonzero((f > 51) & (f < 499))
    spectrum = xp.abs(xp.fft.rfft(envelope)[:, search]) * (2 / taper.sum())
    peak = spectrum.max(axis=1)
    frequency = f[search[spectrum.argmax(axis=1)]]
    contrast = 20 * xp.log10(peak / xp.median(spectrum, axis=1))
    return xp.column_stack([level, crest, best, band / 1000, frequency / 100, peak, contrast / 10])
