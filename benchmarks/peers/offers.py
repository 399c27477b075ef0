"""Recommenders of other libraries. Each learns from a SciPy matrix with a row for each basket, and
gives the columns of its five offers for each row of another."""

import itertools
import warnings

OFFERS = 5
EASE_ITEMS = 5000


def best_lacking(scores, asked):
    import numpy as np

    scores[asked.nonzero()] = -np.inf
    return np.argpartition(-scores, OFFERS)[:, :OFFERS]


def popular(train, asked):
    import numpy as np

    counts = np.asarray(train.sum(axis=0)).ravel()
    top = np.argsort(-counts, kind="stable")[: asked.getnnz(axis=1).max() + OFFERS + 1]
    return top[best_lacking(np.tile(counts[top], (asked.shape[0], 1)), asked[:, top])]


def ease(train, asked, penalty):
    """Steck 2019, on the commonest items."""
    import numpy as np
    from scipy.linalg import inv

    top = np.argsort(-np.asarray(train.sum(axis=0)).ravel(), kind="stable")[:EASE_ITEMS]
    train, asked = train[:, top], asked[:, top]
    gram = (train.T @ train).toarray()
    gram[np.diag_indices(len(top))] += penalty
    inverse = inv(gram, overwrite_a=True, assume_a="pos")
    return top[best_lacking(asked @ (inverse / -inverse.diagonal()), asked)]


def als(train, asked, factors, regularization, alpha):
    from implicit.cpu.als import AlternatingLeastSquares
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1, "blas"):
        model = AlternatingLeastSquares(factors, regularization, alpha, random_state=0)
        model.fit(train, show_progress=False)
        rows = list(range(asked.shape[0]))
        return model.recommend(rows, asked, OFFERS, recalculate_user=True)[0]


def bm25(train, asked, neighbours, b):
    from implicit.nearest_neighbours import BM25Recommender

    return by_neighbours(BM25Recommender(neighbours, B=b), train, asked)


def cosine(train, asked, neighbours):
    from implicit.nearest_neighbours import CosineRecommender

    return by_neighbours(CosineRecommender(neighbours), train, asked)


def by_neighbours(model, train, asked):
    with warnings.catch_warnings(action="ignore"):
        model.fit(train.astype(float), show_progress=False)
    # Its own `recommend` fills a short list with items that the basket holds.
    return best_lacking((asked @ model.similarity.astype("float32")).toarray(), asked)


PEERS = {"popular": popular, "EASE": ease, "ALS": als, "BM25": bm25, "cosine": cosine}
GRIDS = {
    "EASE": [(penalty,) for penalty in (3, 10, 30, 100, 300, 1000, 3000)],
    "ALS": list(itertools.product((16, 64, 256), (1, 30), (15,))),
    "BM25": list(itertools.product((20, 100, 500), (0, 0.25, 0.75))),
    "cosine": [(neighbours,) for neighbours in (5, 20, 100, 500)],
}
