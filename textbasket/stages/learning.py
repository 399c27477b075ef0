"""Stages over documents or baskets: similar, cluster, informative, classify and regress."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Literal, Unpack

from textbasket.core.errors import UsageError
from textbasket.core.hooks import hookimpl
from textbasket.core.notes import note_unused
from textbasket.core.options import Option
from textbasket.core.pictures import Bars
from textbasket.core.result import Result
from textbasket.core.run import Source
from textbasket.learning.options import MatrixOptions, ModelOptions, WeightOptions, test_option
from textbasket.stages.stage import Stage, stage
from textbasket.text.options import NO_SUBJECTS

if TYPE_CHECKING:
    import pyarrow as pa

    from textbasket.learning.rows import Rows
    from textbasket.learning.settings import Training

SUBJECT = "Documents or baskets"
_MODEL_TABLES = ("features", "predictions", "folds", "rules", "learning", "tested")
_NEEDS = {"rules": "--method tree", "learning": "--learning-curve", "tested": "--predict"}

_NEW_ROWS = {"predictions": "--predict"}
_LABEL = Option(
    "The column to predict; folder for a folder of texts, or a period like year.", "COL"
)
Label = Annotated[str, _LABEL]


@stage(
    subject=SUBJECT, common=["--query", "--to", "--neighbours", "--features", "--per", "--output"]
)
def similar(
    source: Source,
    metric: Annotated[
        Literal["cosine", "jaccard", "euclidean", "manhattan"],
        Option("cosine or jaccard (similarities); euclidean or manhattan (distances).", "NAME"),
    ] = "cosine",
    neighbours: Annotated[int, Option("The most neighbours for each row.", minimum=1)] = 5,
    to: Annotated[
        str | Sequence[str], Option("Only this row's neighbours.", "ID", personal=True)
    ] = (),
    query: Annotated[
        str | None, Option("The rows nearest to this text, or to these items with commas between.")
    ] = None,
    min_score: Annotated[
        float | None,
        Option("The least similarity; 0.9 finds near-duplicates.", minimum=0, maximum=1),
    ] = None,
    max_distance: Annotated[float | None, Option("The greatest distance.", minimum=0)] = None,
    **options: Unpack[WeightOptions],
) -> Result:
    """Find the most alike documents, baskets or customers.

    Each row's neighbours, the nearest first. score is a similarity from 0 to 1 for cosine and
    jaccard, and a distance for euclidean and manhattan. Documents are compared by TF-IDF (by their
    sets of terms for jaccard), and baskets by their items. --features embedding compares what
    documents mean, so it finds those that say the same in other words.

    Example:
      textbasket similar news.jsonl --query "hospital waiting lists"
      textbasket similar news.jsonl --query "doctors are overworked" --features embedding
      textbasket similar shop.csv --per customer --to C292 --metric jaccard
      textbasket similar shop.csv --min-score 0.9
    """
    is_distance = metric in ("euclidean", "manhattan")
    if to and query is not None:
        raise UsageError("--to and --query each say whose neighbours to find. Choose one.")
    if (min_score if is_distance else max_distance) is not None:
        right = "--max-distance" if is_distance else "--min-score"
        raise UsageError(f"The threshold for --metric {metric} is {right}.")
    if metric == "jaccard" and options["tf"]:
        note_unused("--tf", "jaccard compares sets of terms")
    from textbasket.learning.loading import load_rows
    from textbasket.learning.neighbours.similarity import similar_rows
    from textbasket.learning.settings import Features, Needs

    bar = (math.inf if max_distance is None else max_distance) if is_distance else min_score or 0
    features = Features.of(options, default_tf="count")
    if features.has_vectors and metric in ("jaccard", "manhattan"):
        raise UsageError(f"--metric {metric} is for words. Embeddings take cosine or euclidean.")
    rows = load_rows(source, options, Needs(vectors=features.has_vectors))
    found = similar_rows(rows, metric, neighbours, bar, to, query, features)
    return Result({"similar": found}, personal=rows.personal)


@stage(
    subject=SUBJECT,
    tables=("clusters", "members", "features", "choices"),
    picture=Bars("cluster", "size"),
    common=["-k", "--features", "--per", "--table", "--output"],
)
def cluster(
    source: Source,
    k: Annotated[
        int | Literal["auto"],
        Option("How many clusters; auto tries 2 to 20.", minimum=1, maximum=1000),
    ] = "auto",
    method: Annotated[
        Literal["kmeans", "hierarchical"],
        Option("hierarchical is Ward's method, for up to 10,000 rows."),
    ] = "kmeans",
    **options: Unpack[WeightOptions],
) -> Result:
    """Group documents, baskets or customers that are alike.

    Clusters are numbered from the largest. features are the terms or items that set a cluster
    apart, and typical are the members nearest its centre. The table members gives each row's
    cluster, and choices the inertia, silhouette and Davies-Bouldin index of each k tried.

    Example:
      textbasket cluster news.jsonl
      textbasket cluster shop.csv --per customer -k 4 --table members
    """
    from textbasket.learning.loading import load_rows
    from textbasket.learning.settings import Features, Needs

    features = Features.of(options)
    rows = load_rows(source, options, Needs(drop=NO_SUBJECTS, vectors=features.has_vectors))
    from textbasket.learning.clusters.clustering import cluster_rows

    return Result(cluster_rows(rows, k, method, features), personal=rows.personal)


@stage(
    subject=SUBJECT,
    picture=[Bars("feature", "gain"), Bars("feature", "f")],
    common=["--label", "--test", "--top", "--output"],
)
def informative(
    source: Source,
    label: Label,
    test: Annotated[
        Literal["gain", "anova"], Option("gain for a label of classes; anova for one of numbers.")
    ] = "gain",
    **options: Unpack[MatrixOptions],
) -> "pa.Table":
    """Rank terms or items by what they tell about a label.

    gain is the information, in bits, of knowing whether a row has the feature, and count is how
    many rows have it. class is the one that it points to, and class_share is the share of those
    rows in that class. With --test anova, the label is a number: mean_with and mean_without are
    its means in the rows with and without the feature, and f and p_value test their difference.

    Example:
      textbasket informative news.jsonl --label label
      textbasket informative shop.csv --label store
      textbasket informative shop.csv --label hour --test anova
    """
    from textbasket.learning.loading import load_rows
    from textbasket.learning.models.gain import information_gain
    from textbasket.learning.settings import Needs
    from textbasket.text.counting.pruning import Pruning

    pruning = Pruning.of(options)
    rows = load_rows(source, options, Needs(keep="negations"), label)
    if test == "gain":
        return information_gain(rows, pruning)
    from textbasket.learning.experiments.regression import numeric_labels
    from textbasket.learning.models.anova import analysis_of_variance

    otherwise = "For classes, leave out --test."
    rows, numbers = numeric_labels(rows, options.get("decimal"), "--test anova", otherwise)
    return analysis_of_variance(rows, numbers, pruning)


@stage(
    subject=SUBJECT,
    tables=("metrics", "confusion", "classes", "curves", *_MODEL_TABLES),
    needs=_NEEDS,
    rows_from=_NEW_ROWS,
    picture="classes",
    common=["--label", "--predict", "--features", "--save", "--model", "--table", "--output"],
)
def classify(
    source: Source,
    label: Annotated[str | None, _LABEL] = None,
    method: Annotated[
        Literal["svm", "logistic", "bayes", "tree", "knn", "forest", "boosting"] | None,
        Option(
            "svm (the default for documents), logistic (for baskets), bayes, tree, knn, forest "
            "or boosting.",
            "NAME",
        ),
    ] = None,
    positive: Annotated[
        str | None,
        test_option("Give precision, recall, F1, AUC and curves for this class alone.", "CLASS"),
    ] = None,
    benefit: Annotated[
        float | None, test_option("The gain from a true positive; adds profit.", minimum=0)
    ] = None,
    cost: Annotated[float | None, test_option("The loss from a false positive.", minimum=0)] = None,
    **options: Unpack[ModelOptions],
) -> Result:
    """Learn to predict a class, and test how well that works.

    Every figure comes from rows that the model had not seen, and low and high are its 95%
    interval. baseline is the accuracy of always answering the largest class; precision, recall, f1
    and auc are means over the classes. With --predict or --model, the main table is the new rows'
    predicted class and its score: a probability, or for svm a margin, which is sure from about 1.
    If the source of --model has the label's column, metrics says how well the model did on it.
    The table rules needs --method tree, learning needs --learning-curve, and tested --predict.

    Example:
      textbasket classify news.jsonl --label label --save news.model
      textbasket classify news.jsonl --model news.model
      textbasket classify news.jsonl --label label --method tree --table rules
      textbasket classify shop.csv --label store --benefit 5 --cost 2 --table curves
    """
    if options["model"]:
        from textbasket.learning.experiments.reusing import apply_saved

        own = {
            "label": label,
            "method": method,
            "positive": positive,
            "benefit": benefit,
            "cost": cost,
        }
        return apply_saved(options["model"], "classify", source, options, own)
    if (benefit is None) != (cost is None):
        raise UsageError("A profit curve needs both --benefit and --cost.")
    if math.inf in (benefit, cost):
        raise UsageError("--benefit and --cost take finite numbers.")
    rows, training = _to_learn_from(source, label, method or "svm", options)
    from textbasket.learning.experiments.classification import classify_rows

    stakes = None if benefit is None or cost is None else (benefit, cost)
    return Result(classify_rows(rows, method, positive, stakes, training), personal=rows.personal)


@stage(
    subject=SUBJECT,
    tables=("metrics", *_MODEL_TABLES),
    needs=_NEEDS,
    rows_from=_NEW_ROWS,
    picture="learning",
    common=["--label", "--predict", "--features", "--save", "--model", "--table", "--output"],
)
def regress(
    source: Source,
    label: Annotated[str | None, _LABEL] = None,
    method: Annotated[
        Literal["ridge", "svm", "tree", "knn", "forest", "boosting"] | None,
        Option("ridge (the default), svm, tree, knn, forest or boosting.", "NAME"),
    ] = None,
    **options: Unpack[ModelOptions],
) -> Result:
    """Learn to predict a number, and test how well that works.

    mae and rmse are the mean absolute and root mean squared errors on rows that the model had not
    seen, and r2 is the share of the variance explained. baseline is the mae of always answering
    the mean, and low and high are a figure's 95% interval. With --predict or --model, the main
    table is the new rows' predictions. If the source of --model has the label's column, metrics
    says how well the model did on it.

    Example:
      textbasket regress shop.csv --label hour
      textbasket regress shop.csv --label hour --table features
    """
    if options["model"]:
        from textbasket.learning.experiments.reusing import apply_saved

        own = {"label": label, "method": method}
        return apply_saved(options["model"], "regress", source, options, own)
    method = method or "ridge"
    rows, training = _to_learn_from(source, label, method, options)
    from textbasket.learning.experiments.regression import regress_rows

    tables = regress_rows(rows, method, training, options.get("decimal"))
    return Result(tables, personal=rows.personal)


def _to_learn_from(
    source: Source, label: str | None, method: str, options: ModelOptions
) -> "tuple[Rows, Training]":
    """All that can be refused is refused before the source is read."""
    if label is None:
        raise UsageError("Give --label, the column to predict, or a saved --model.")
    from textbasket.learning.loading import load_rows
    from textbasket.learning.models.methods import METHODS
    from textbasket.learning.settings import Needs, Training
    from textbasket.writing.destination import check_destination

    training, learner = Training.of(options), METHODS[method]
    if _is_piped(source) and _is_piped(training.predict):
        raise UsageError("Standard input can be read only once. Give --predict a file.")
    if method == "bayes" and training.features.has_vectors:
        raise UsageError("--method bayes counts words, so it takes no embedding. Use logistic.")
    if training.save and not learner.can_be_saved:
        raise UsageError(
            f"--method {method} can't be saved; the linear methods, bayes and tree can. Choose "
            "one of those, or label new rows in this run with --predict."
        )
    if training.save:
        check_destination(training.save)
    singly = (options["fold_by"] or "").lower() == "none"
    needs = Needs(
        keep="negations",
        pairs=learner.is_linear and training.features.has_words,
        vectors=training.features.has_vectors,
        ties=not singly,
        fold_by=None if singly else options["fold_by"],
    )
    return load_rows(source, options, needs, label), training


def _is_piped(source: Source) -> bool:
    from textbasket.reading.files import source_paths

    return "-" in map(str, source_paths(source))


@hookimpl
def textbasket_stages() -> list[Stage[...]]:
    return [similar, cluster, informative, classify, regress]
