"""Rate and distortion of a predictive video coder with an 8 by 8 cosine transform, at several qualities."""

import numpy as np
from hashing import uniform


def setup(size):
    m, n, frames, steps = (40, 56, 3, [6, 20]) if size == "small" else (720, 1280, 10, [3, 6, 12, 24, 48])
    Y, X = np.ogrid[1 : m + 1, 1 : n + 1]
    grain = uniform(m, n, 91) - 0.5
    video = np.empty((frames, m, n))
    for t in range(1, frames + 1):
        scene = 128 + 70 * np.sin((X + 3 * t) / 23) * np.cos(Y / 31)
        scene += 40 * np.tanh(4 * np.sin((X + 2 * Y - 5 * t) / 47))
        video[t - 1] = scene + 30 * np.roll(grain, (7 * t, 11 * t), axis=(0, 1))
    return {"video": video, "steps": steps}


def run(inp, xp):
    video = xp.asarray(inp["video"])
    _, m, n = video.shape
    blocks = m * n // 64

    def to_blocks(A):
        return A.reshape(m // 8, 8, n // 8, 8).transpose(1, 3, 0, 2).reshape(64, blocks)

    def from_blocks(B):
        return B.reshape(8, 8, m // 8, n // 8).transpose(2, 0, 3, 1).reshape(m, n)

    k = np.arange(8)
    C = np.cos(np.outer(k, 2 * k + 1) * np.pi / 16) / 2
    C[0] /= np.sqrt(2)
    T = xp.asarray(np.kron(C, C))
    coarseness = xp.asarray(1 + (k[:, None] + k).reshape(64, 1) / 7)

    rows = []
    for step in inp["steps"]:
        Q = step * coarseness
        decoded = xp.full((m, n), 128.0)
        for frame in video:
            source, prediction = to_blocks(frame), to_blocks(decoded)
            intra = source.std(axis=0, ddof=1) < (source - prediction).std(axis=0, ddof=1) - 0.5
            prediction = xp.where(intra, 128.0, prediction)

            coefficients = T @ (source - prediction)
            size = xp.floor(xp.abs(coefficients) / Q + 1 / 3)
            bits = xp.where(size > 0, 2 * xp.floor(xp.log2(size + 0.5)) + 6, 0).sum() + 2 * blocks
            decoded = xp.clip(from_blocks(prediction + T.T @ xp.copysign(size * Q, coefficients)), 16, 235)

            psnr = 10 * xp.log10(255**2 / xp.square(frame - decoded).mean())
            seams = xp.abs(decoded[:, 8::8] - decoded[:, 7:-1:8]).mean()
            rows.append(xp.stack([bits / (m * n), psnr / 10, seams, intra.mean()]))
    return xp.stack(rows)
