"""Smith-Waterman search of a peptide library with affine gap costs, one library sequence a column."""

import numpy as np
from hashing import uniform


def setup(size):
    n, length, m = (301, 13, 9) if size == "small" else (160000, 36, 24)
    query = (20 * uniform(1, m, 1)).astype(int).ravel()
    library = (20 * uniform(n, length, 2)).astype(int)
    library[::37, 2:m] = query[1:-1]
    library[::74, 5:] = library[::74, 4:-1].copy()
    S = np.floor(3 * uniform(20, 20, 3))
    return {
        "query": query.tolist(),
        "library": library.T.copy(),
        "substitution": S + S.T - 3 + 7 * np.eye(20),
        "gap_open": 6,
        "gap_extend": 1,
    }


def run(inp, xp):
    library, substitution = xp.asarray(inp["library"]), xp.asarray(inp["substitution"])
    length, n = library.shape
    gap_open, gap_extend = inp["gap_open"], inp["gap_extend"]

    H, F = xp.zeros((length, n)), xp.zeros((length, n))
    best, best_end = xp.zeros(n), xp.zeros(n)
    for residue in inp["query"]:
        F = xp.maximum(F - gap_extend, H - gap_open)
        diagonal = substitution[:, residue][library]
        diagonal[1:] += H[:-1]
        H = xp.maximum(xp.maximum(diagonal, F), 0)
        E = xp.zeros(n)
        for j in range(1, length):
            E = xp.maximum(E - gap_extend, H[j - 1] - gap_open)
            xp.maximum(H[j], E, out=H[j])
        top = H.max(axis=0)
        best_end = xp.where(top > best, H.argmax(axis=0) + 1, best_end)
        best = xp.maximum(best, top)

    mean, spread = best.mean(), best.std(ddof=1)
    z = (best - mean) / spread
    hits = z > 3
    summary = xp.stack([mean, spread, 100 * hits.mean(), z[hits].mean(), best_end[hits].mean()])
    return xp.concatenate([xp.sort(best)[::-1][:10], summary])
