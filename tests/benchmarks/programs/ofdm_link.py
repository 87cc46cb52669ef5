"""Error rates of a coded 16-QAM OFDM link over fading channels with soft Viterbi decoding, one frame a column."""

import numpy as np
from hashing import uniform

GENERATORS = np.array([[1, 0, 0, 1, 1], [1, 1, 1, 0, 1]])


def gaussian(m, n, seed):
    return np.sqrt(-np.log(uniform(m, n, seed))) * np.exp(2j * np.pi * uniform(m, n, seed + 1))


def setup(size):
    frames, snr = (37, [6, 12]) if size == "small" else (16000, [6, 10, 14])
    return {
        "bits": np.vstack([uniform(124, frames, 17) > 0.5, np.zeros((4, frames), dtype=bool)]),
        "taps": np.sqrt([[0.5], [0.25], [0.15], [0.1]]) * gaussian(4, frames, 18),
        "noise": gaussian(72, frames, 20),
        "prefix": 8,
        "snr": snr,
    }


def viterbi(llr, xp):
    """A state is the last four bits, the newest being the lowest."""
    steps, frames = len(llr) // 2, llr.shape[1]
    register = (np.arange(32)[:, None] >> np.arange(5)) & 1
    sent = xp.asarray(2.0 * (register @ GENERATORS.T % 2) - 1)
    parent = xp.arange(32) // 2

    metric = xp.full((16, frames), -1e6)
    metric[0] = 0
    choices = []
    for t in range(steps):
        m = metric[parent] + sent @ llr[2 * t : 2 * t + 2]
        choices.append(m[16:] > m[:16])
        metric = xp.maximum(m[:16], m[16:])

    states = xp.empty((steps, frames), dtype=int)
    s, columns = xp.zeros(frames, dtype=int), xp.arange(frames)
    for t in reversed(range(steps)):
        states[t] = s
        s = (s >> 1) + 8 * choices[t][s, columns]
    return states & 1


def run(inp, xp):
    bits, taps, noise = (xp.asarray(inp[k]) for k in ("bits", "taps", "noise"))
    steps, frames = bits.shape
    N, prefix = steps // 2, inp["prefix"]
    shuffle = 37 * xp.arange(2 * steps) % (2 * steps)

    coded = xp.zeros((2 * steps, frames), dtype=bool)
    for g, d in np.argwhere(GENERATORS).tolist():
        coded[g + 2 * d :: 2] ^= bits[: steps - d]
    b = 2.0 * coded[shuffle] - 1
    symbols = (b[0::4] * (2 - b[1::4]) + 1j * b[2::4] * (2 - b[3::4])) / 10**0.5

    x = xp.fft.ifft(symbols, axis=0, norm="ortho")
    x = xp.concatenate([x[-prefix:], x])
    power = xp.abs(x) ** 2
    crest = (10 * xp.log10(power.max(axis=0) / power.mean(axis=0))).mean()
    faded = x * taps[0]
    for k in range(1, len(taps)):
        faded[k:] += x[:-k] * taps[k]
    H = xp.fft.fft(taps, N, axis=0)
    gain = xp.abs(H) ** 2

    out = []
    for snr in inp["snr"]:
        y = faded + 10 ** (-snr / 20) * noise
        Z = (10 / N) ** 0.5 * xp.fft.fft(y[prefix:], axis=0) * H.conj()
        soft = xp.stack([Z.real, 2 * gain - xp.abs(Z.real), Z.imag, 2 * gain - xp.abs(Z.imag)], axis=1).reshape(b.shape)
        llr = xp.empty_like(soft)
        llr[shuffle] = soft

        wrong = viterbi(llr, xp) != bits
        out.append(xp.stack([(soft * b < 0).mean(), wrong.mean(), wrong.any(axis=0).mean(), crest / 10]))
    return xp.stack(out)
