"""The learners, each with the one setting that --tune varies."""

import importlib
import inspect
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from textbasket.learning.models.predictors import Estimator, Linear, Predictor, Tree
from textbasket.learning.models.solvers import ridge_weights, svm_weights

_BOOSTED_FEATURES = 1000
# LIBLINEAR has one random stream for the whole process, so fits side by side would not repeat.
_LIBLINEAR = threading.Lock()


@dataclass(frozen=True)
class Problem:
    matrix: Any
    truth: np.ndarray
    classes: int
    """0 for a numeric label. Every class has a row."""
    is_text: bool
    has_vectors: bool
    seed: int

    def fitted(self, module: str, family: str, **settings: Any) -> Any:
        return self.estimator(module, family, **settings).fit(self.matrix, self.truth)

    def estimator(self, module: str, family: str, **settings: Any) -> Any:
        """Imported on use: each of scikit-learn's modules takes a while."""
        name = family + ("Classifier" if self.classes else "Regressor")
        return getattr(importlib.import_module(f"sklearn.{module}"), name)(**settings)


@dataclass(frozen=True)
class Method:
    name: str
    title: str
    fit: Callable[[Problem, Any], Predictor]
    setting: str
    values: tuple[Any, ...]
    """The default first."""
    is_linear: bool = False

    @property
    def can_be_saved(self) -> bool:
        return self.is_linear or self.name == "tree"

    def needs_scikit_learn(self, is_text: bool, classes: int) -> bool:
        return not (self.name == "ridge" or (self.name == "svm" and is_text and classes))


def constant(problem: Problem) -> Linear:
    """For rows that have no feature, or all one label."""
    classes, truth = problem.classes, problem.truth
    bias = np.log(np.bincount(truth) / len(truth)) if classes else np.zeros(1)
    return Linear(np.zeros((problem.matrix.shape[1], len(bias))), bias, float(classes > 0))


def _linear(estimator: Any, sharpness: float = 0) -> Linear:
    weights, bias = estimator.coef_, estimator.intercept_
    if weights.ndim == 2 and len(weights) == 1:  # Two classes share one row.
        return Linear(np.vstack([-weights, weights]).T, np.append(-bias, bias), sharpness / 2)
    return Linear(np.atleast_2d(weights).T, np.atleast_1d(bias), sharpness)


def _bayes(problem: Problem, smoothing: float) -> Linear:
    from sklearn.naive_bayes import MultinomialNB

    bayes = MultinomialNB(alpha=smoothing).fit(problem.matrix, problem.truth)
    # A weight is the class's log probability less the other classes' mean.
    logs, sharpness = bayes.feature_log_prob_, 1 - 1 / problem.classes
    weights = (logs - logs.mean(axis=0)).T / sharpness
    return Linear(weights, bayes.class_log_prior_ / sharpness, sharpness)


def _logistic(problem: Problem, c: float) -> Linear:
    from sklearn.linear_model import LogisticRegression

    # scikit-learn 1.10, which Python 3.11 can't have, takes the inverse under another name.
    renamed = "alpha" in inspect.signature(LogisticRegression).parameters
    strength = {"alpha": 1 / c} if renamed else {"C": c}
    logistic = LogisticRegression(**strength, solver="newton-cg", max_iter=200)
    return _linear(logistic.fit(problem.matrix, problem.truth), sharpness=1)


def _ridge(problem: Problem, alpha: float) -> Linear:
    weights, bias = ridge_weights(problem.matrix, problem.truth, alpha)
    return Linear(weights[:, None], np.array([bias]))


def _svm(problem: Problem, c: float) -> Linear:
    matrix, truth = problem.matrix, problem.truth
    if problem.classes and problem.is_text:
        # With an embedding, rows are longer, and classes learned jointly need fewer examples.
        c, jointly = (c / 5, True) if problem.has_vectors else (c, False)
        return Linear(*svm_weights(matrix, truth, problem.classes, c, problem.seed, jointly))
    from sklearn.svm import LinearSVC, LinearSVR

    # These tolerances are LIBLINEAR's own; scikit-learn's cost many more passes.
    if problem.classes:
        dual = matrix.shape[1] > matrix.shape[0]
        svm = LinearSVC(C=c, dual=dual, tol=0.1 if dual else 0.001, random_state=problem.seed)
    else:
        svm = LinearSVR(C=c, tol=0.01, random_state=problem.seed)
    with _LIBLINEAR:
        return _linear(svm.fit(matrix, truth))


def _tree(problem: Problem, leaves: int) -> Tree:
    grown = problem.fitted(
        "tree",
        "DecisionTree",
        max_leaf_nodes=max(leaves, leaves * problem.classes // 8),
        min_samples_leaf=min(5, 1 + len(problem.truth) // 50),
        random_state=problem.seed,
    )
    return Tree.of(grown)


def _knn(problem: Problem, k: int) -> Estimator:
    k = min(k, len(problem.truth))
    return Estimator(
        problem.fitted(
            "neighbors", "KNeighbors", n_neighbors=k, metric="cosine", weights="distance"
        )
    )


def _forest(problem: Problem, leaf: int) -> Estimator:
    forest = problem.fitted(
        "ensemble",
        "RandomForest",
        max_features="sqrt",
        min_samples_leaf=leaf,
        random_state=problem.seed,
    )
    return Estimator(forest, lambda: forest.feature_importances_)


def _boosting(problem: Problem, depth: int) -> Estimator:
    from sklearn.feature_selection import SelectKBest, chi2, f_classif, f_regression
    from sklearn.pipeline import make_pipeline

    score = (f_classif if problem.has_vectors else chi2) if problem.classes else f_regression
    best = SelectKBest(score, k=min(problem.matrix.shape[1], _BOOSTED_FEATURES))
    boosted = problem.estimator(
        "ensemble",
        "GradientBoosting",
        n_estimators=200,
        max_depth=depth,
        max_features="sqrt",
        random_state=problem.seed,
    )
    pipeline = make_pipeline(best, boosted).fit(problem.matrix, problem.truth)
    return Estimator(
        pipeline, lambda: best.inverse_transform(boosted.feature_importances_[None])[0]
    )


METHODS = {
    method.name: method
    for method in (
        Method("svm", "a linear SVM", _svm, "C", (1, 0.1, 0.3, 3), is_linear=True),
        Method(
            "logistic", "logistic regression", _logistic, "C", (10, 0.1, 1, 100), is_linear=True
        ),
        Method("ridge", "ridge regression", _ridge, "alpha", (1, 0.1, 10, 100), is_linear=True),
        Method("bayes", "naive Bayes", _bayes, "alpha", (0.1, 0.01, 0.3, 1), is_linear=True),
        Method("tree", "a decision tree", _tree, "leaves", (16, 4, 8, 64)),
        Method("knn", "nearest neighbours", _knn, "k", (15, 1, 5, 45)),
        Method("forest", "a random forest", _forest, "leaf size", (1, 3, 10)),
        Method("boosting", "gradient boosting", _boosting, "depth", (4, 2, 6)),
    )
}
