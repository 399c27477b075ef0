"""The learners, all scikit-learn's, each with the one setting that --tune varies."""

import importlib
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

_BOOSTED_FEATURES = 1000


@dataclass(frozen=True)
class Problem:
    """What a learner's settings may depend on."""

    rows: int
    features: int
    classes: int
    """0 for a numeric label."""
    seed: int

    def estimator(self, module: str, family: str, **settings: Any) -> Any:
        """Imported on use: each of scikit-learn's modules takes a while."""
        name = family + ("Classifier" if self.classes else "Regressor")
        return getattr(importlib.import_module(f"sklearn.{module}"), name)(**settings)


@dataclass(frozen=True)
class Method:
    title: str
    build: Callable[[Problem, Any], Any]
    setting: str
    values: tuple[Any, ...]
    """The default first."""
    on_presence: bool = False
    """Sees only whether a row has a feature."""


def _bayes(problem: Problem, smoothing: float) -> Any:
    from sklearn.naive_bayes import MultinomialNB

    return MultinomialNB(alpha=smoothing)


def _logistic(problem: Problem, c: float) -> Any:
    from sklearn.linear_model import LogisticRegression

    # scikit-learn 1.10, which Python 3.11 can't have, takes the inverse under another name.
    renamed = "alpha" in inspect.signature(LogisticRegression).parameters
    strength = {"alpha": 1 / c} if renamed else {"C": c}
    return LogisticRegression(**strength, solver="newton-cg", max_iter=200)


def _ridge(problem: Problem, alpha: float) -> Any:
    from sklearn.linear_model import Ridge

    return Ridge(alpha, solver="lsqr")


def _svm(problem: Problem, c: float) -> Any:
    from sklearn.svm import LinearSVC, LinearSVR

    if not problem.classes:
        return LinearSVR(C=c, tol=0.01, random_state=problem.seed)
    dual = problem.features > problem.rows
    # These tolerances are LIBLINEAR's own; scikit-learn's cost many more passes.
    return LinearSVC(C=c, dual=dual, tol=0.1 if dual else 0.001, random_state=problem.seed)


def _tree(problem: Problem, leaves: int) -> Any:
    most = max(leaves, leaves * problem.classes // 8)
    return problem.estimator(
        "tree",
        "DecisionTree",
        max_leaf_nodes=most,
        min_samples_leaf=min(5, 1 + problem.rows // 50),
        random_state=problem.seed,
    )


def _knn(problem: Problem, k: int) -> Any:
    return problem.estimator(
        "neighbors",
        "KNeighbors",
        n_neighbors=min(k, problem.rows),
        metric="cosine",
        weights="distance",
    )


def _forest(problem: Problem, leaf: int) -> Any:
    return problem.estimator(
        "ensemble",
        "RandomForest",
        max_features="sqrt",
        min_samples_leaf=leaf,
        random_state=problem.seed,
    )


def _boosting(problem: Problem, depth: int) -> Any:
    from sklearn.feature_selection import SelectKBest, chi2, f_regression
    from sklearn.pipeline import make_pipeline

    kept = min(problem.features, _BOOSTED_FEATURES)
    boosted = problem.estimator(
        "ensemble",
        "GradientBoosting",
        n_estimators=200,
        max_depth=depth,
        max_features="sqrt",
        random_state=problem.seed,
    )
    return make_pipeline(SelectKBest(chi2 if problem.classes else f_regression, k=kept), boosted)


METHODS = {
    "svm": Method("a linear SVM", _svm, "C", (1, 0.1, 0.3, 3)),
    "logistic": Method("logistic regression", _logistic, "C", (10, 0.1, 1, 100)),
    "ridge": Method("ridge regression", _ridge, "alpha", (1, 0.1, 10, 100)),
    "bayes": Method("naive Bayes", _bayes, "alpha", (0.1, 0.01, 0.3, 1)),
    "tree": Method("a decision tree", _tree, "leaves", (16, 4, 8, 64), on_presence=True),
    "knn": Method("nearest neighbours", _knn, "k", (15, 1, 5, 45)),
    "forest": Method("a random forest", _forest, "leaf size", (1, 3, 10)),
    "boosting": Method("gradient boosting", _boosting, "depth", (4, 2, 6)),
}
