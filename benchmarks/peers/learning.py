"""Peers of the learning stages. Polars counts the words, in less time than scikit-learn takes."""

import os

from benchmarks.peers import words
from benchmarks.peers.tokenizing import read_documents, read_terms

_FOLDS, _DIMENSIONS = 5, 100


def _matrix(cells, values):
    """Rows are in the order of the ids, which are given too."""
    from scipy.sparse import csr_matrix

    ids = cells["doc"].unique().sort()
    rows = cells["doc"].to_physical().replace_strict(ids.to_physical(), range(len(ids)))
    columns = cells["term"].to_physical().rank("dense") - 1
    return csr_matrix((cells[values].to_numpy(), (rows.to_numpy(), columns.to_numpy()))), ids


def _counts(documents):
    cells = read_terms(documents).group_by("doc", "term").len().cast({"len": float})
    return _matrix(cells.collect(), "len")


def _held_out_predictions(path, label, learner, folds):
    """The truth, and each row's prediction. The IDF is fitted to each fold."""
    import polars as pl
    from sklearn.feature_extraction.text import TfidfTransformer
    from sklearn.model_selection import cross_val_predict
    from sklearn.pipeline import make_pipeline

    documents = read_documents(path).sort("doc")
    if label not in documents:
        documents = documents.with_columns(year=pl.col("date").str.to_date().dt.year())
    truth = documents[label].to_numpy()
    pipeline = make_pipeline(TfidfTransformer(sublinear_tf=True), learner)
    splits = folds(_FOLDS, shuffle=True, random_state=0)
    return truth, cross_val_predict(pipeline, _counts(documents)[0], truth, cv=splits)


def _metrics(**values):
    return [{"metric": name, "value": float(value)} for name, value in values.items()]


def similar(path, neighbours):
    import polars as pl
    from sparse_dot_topn import sp_matmul_topn

    matrix, ids = _matrix(words.tfidf(path), "tfidf")
    best = sp_matmul_topn(matrix, matrix.T, neighbours + 1, sort=True, n_threads=os.cpu_count())
    best = best.tocoo()
    pairs = pl.DataFrame({"id": ids[best.row], "neighbour": ids[best.col], "score": best.data})
    return pairs.filter(pl.col("id") != pl.col("neighbour"))


def cluster(path, k):
    """Our method and settings. It gives the members, and does not describe the clusters."""
    import polars as pl
    from sklearn.cluster import KMeans
    from sklearn.decomposition import TruncatedSVD
    from sklearn.feature_extraction.text import TfidfTransformer
    from sklearn.preprocessing import normalize
    from threadpoolctl import threadpool_limits

    counts, ids = _counts(read_documents(path))
    weights = TfidfTransformer(sublinear_tf=True).fit_transform(counts.astype("float32"))
    with threadpool_limits(1):  # So few points leave threads waiting for each other.
        reduced = TruncatedSVD(_DIMENSIONS, n_iter=4, random_state=0).fit_transform(weights)
        clusters = KMeans(k, n_init=10, random_state=0).fit_predict(normalize(reduced))
    return pl.DataFrame({"id": ids, "cluster": clusters})


def informative(path, label):
    import polars as pl

    def bits(counts):
        """The entropy of these class sizes, times their sum."""
        return -sum((one * (one / sum(counts)).log(2)).fill_nan(0) for one in counts)

    documents = read_documents(path).with_columns(group=pl.col(label).rank("dense"))
    sizes = dict(documents["group"].value_counts().rows())
    holders = read_terms(documents, "group").select("doc", "term", "group").unique()
    inside = [(pl.col("group") == group).sum().cast(float) for group in sizes]
    everywhere = [pl.lit(float(size)) for size in sizes.values()]
    outside = [size - one for size, one in zip(everywhere, inside, strict=True)]
    gain = (bits(everywhere) - bits(inside) - bits(outside)) / len(documents)
    gains = holders.group_by(feature="term").agg(gain=gain, count=pl.len())
    return gains.sort("gain", descending=True).collect()


def classify(path, label):
    """With no AUC, precision or recall."""
    from sklearn.metrics import cohen_kappa_score, f1_score
    from sklearn.model_selection import StratifiedKFold
    from sklearn.svm import LinearSVC

    learner = LinearSVC(dual=True, tol=0.1, random_state=0)
    truth, predicted = _held_out_predictions(path, label, learner, StratifiedKFold)
    return _metrics(
        accuracy=(truth == predicted).mean(),
        kappa=cohen_kappa_score(truth, predicted),
        f1=f1_score(truth, predicted, average="macro"),
    )


def regress(path, label):
    from sklearn.linear_model import Ridge
    from sklearn.model_selection import KFold

    truth, predicted = _held_out_predictions(path, label, Ridge(solver="lsqr"), KFold)
    squared = ((truth - predicted) ** 2).mean()
    return _metrics(
        mae=abs(truth - predicted).mean(), rmse=squared**0.5, r2=1 - squared / truth.var()
    )
