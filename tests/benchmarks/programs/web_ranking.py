"""Rank the pages of a web crawl from its sparse link matrix: PageRank, trust and spam mass, hubs and authorities."""

import numpy as np
import scipy.sparse
from hashing import uniform


def setup(size):
    n, links = (1201, 7000) if size == "small" else (46000, 4000000)
    source = np.ceil(0.9 * n * uniform(links, 1, 821).ravel()).astype(int) - 1
    u = uniform(links, 1, 822).ravel()
    near = np.arange(1, links + 1) % 3 > 0
    target = np.where(near, source + np.ceil(0.02 * n * u), np.ceil(n * u * u) - 1).astype(int)
    A = scipy.sparse.csr_matrix((np.ones(links), (source, target)), shape=(n, n))
    return {"A": A, "trusted": np.arange(6, n, 53), "damping": 0.85}


def pagerank(Pt, dangling, v, d):
    x = v
    for _ in range(200):
        y = d * (Pt @ x) + (1 - d + d * x[dangling].sum()) * v
        change = float(abs(y - x).sum())
        x = y
        if change < 1e-11:
            break
    return x


def run(inp, xp):
    if xp is np:
        from scipy import sparse
    else:
        from cupyx.scipy import sparse
    A = sparse.csr_matrix(inp["A"])
    n = A.shape[0]
    outdeg = A @ xp.ones(n)
    dangling = xp.flatnonzero(outdeg == 0)
    Pt = (sparse.diags(1 / xp.maximum(outdeg, 1), format="csr") @ A).T.tocsr()

    pr = pagerank(Pt, dangling, xp.full(n, 1 / n), inp["damping"])
    v = xp.zeros(n)
    v[xp.asarray(inp["trusted"])] = 1 / len(inp["trusted"])
    spam = 1 - pagerank(Pt, dangling, v, inp["damping"]) / pr

    At, hub = A.T.tocsr(), xp.ones(n)
    for _ in range(25):
        auth = At @ hub
        auth /= xp.sqrt(auth @ auth)
        hub = A @ auth
        hub /= xp.sqrt(hub @ hub)

    page = xp.argsort(-pr)
    score, top = pr[page], page[:20]
    gini = 1 - 2 * (xp.arange(1.0, n + 1) @ score) / n + 1 / n
    leaders = xp.column_stack([score[:20] / score[0], spam[top], auth[top]])
    return xp.vstack([leaders, xp.stack([gini, pr[spam > 0.5].sum(), hub.max()])])
