"""Each measure in one line."""

from textbasket.core.registry import provided
from textbasket.text.entities.kinds import label_kind

_ANYWHERE = {
    "support": "the share of all baskets that hold all the items named.",
    "confidence": "of the baskets with the first item, the share that also hold the second.",
    "lift": "how many times more often the items meet than if they were unrelated; large baskets "
    "alone raise it.",
    "adjusted_lift": "how many times more often the items meet than if they were dealt at random "
    "into baskets of the same sizes; 1 is no link.",
    "leverage": "the share of baskets with both, less the share that chance would give.",
    "conviction": "how many times more often the rule would fail if its sides were unrelated.",
    "p_value": "how likely so strong a link is if the items are unrelated; smaller is surer.",
    "jaccard": "of the baskets with either side, the share that hold both.",
    "revenue": "sales less refunds, in the currency of the source.",
    "missed": "the baskets that have the first item, and lack the second.",
    "margin": "revenue less the cost of the goods.",
    "quantity": "units sold, less those returned.",
    "median_wait": "the time by which half of these customers had made the later purchase.",
    "dispersion": "near 1 for a word spread evenly through the texts, near 0 for one in a few.",
    "per_10k": "the count for every 10,000 words of the group.",
    "pmi": "how much more often the words meet than by chance; each 1 is a doubling.",
    "npmi": "how firmly the words stick together: 0 is chance, and 1 is never apart.",
    "g2": "the weight of the evidence (G²); past 11, chance gives it under 1 time in 1,000.",
    "chi2": "the weight of the evidence by Pearson's test, read like G².",
    "log_ratio": "the size of the difference in use; each 1 is a doubling.",
    "tfidf": "high for a term that is common in its document and rare in the others.",
    "types": "the number of different words.",
    "ttr": "different words as a share of all words; it falls as a text grows.",
    "mattr": "the share of different words in a moving window; higher is more varied.",
    "coherence": "from -1 to 1; above 0, the topic's top words do occur in the same texts.",
    "relevance": "a word's weight in the topic, raised if other topics seldom use it.",
    "gain": "how much knowing the feature tells about the label, in bits.",
    "accuracy": "the share of predictions that were right.",
    "kappa": "agreement with the true labels beyond chance: 0 is none, and 1 is perfect.",
    "precision": "of the rows given this label, the share that really have it.",
    "recall": "of the rows that really have this label, the share that were found.",
    "f1": "precision and recall in one number, from 0 to 1.",
    "auc": "how often a true case scores above a false one; 0.5 is guessing.",
    "baseline": "the score of always giving the same answer.",
    "mae": "the mean size of an error.",
    "rmse": "the size of an error, with large ones counting for more.",
    "r2": "the share of the variation that the model explains.",
}
_OF_SETS = {"revenue": "the value of these items, in the baskets that hold them all."}
_INTERVAL = {
    "low": "the low end of the share's 95% interval.",
    "high": "the high end of the share's 95% interval.",
}
_OF_RATIOS = {end: text.replace("share", "ratio") for end, text in _INTERVAL.items()}
_OF_SCORES = {end: text.replace("share", "value") for end, text in _INTERVAL.items()}
_OF_GROUPS = _INTERVAL | {
    "share": "of the n documents, the share that have it.",
    "p_value": "how likely so large a difference from the other groups is by chance.",
    "p_adjusted": "the same, allowing for the number of rows.",
}
_BY_STAGE = {
    "items": _INTERVAL,
    **dict.fromkeys(("code", "terms", "ngrams"), _OF_GROUPS),
    "contrast": {
        "target": "the rows of the target that hold the set.",
        "reference": "the same, for the group that it is compared with.",
        "ratio": "how many times more common the set is in the target.",
        "difference": "the target's share, less the reference's.",
        **_OF_RATIOS,
        "rate": "of the rows with the set, the share that are in the target.",
        "p_value": "how likely so large a difference is by chance, before correction.",
    },
    "changes": _OF_RATIOS | {"ratio": "the later share, as a multiple of the earlier one."},
    "informative": {"f": "how far the means differ, against the spread within them."},
    "keyness": {
        "g2": "the strength of the difference in use; it counts every repeat.",
        "p_value": "how likely so large a difference in documents is by chance.",
    },
    **dict.fromkeys(("rules", "cooccur", "itemsets"), _OF_SETS),
    "sequences": {
        "support": "the share of all customers who made these purchases in this order.",
        "confidence": "of the customers with the first purchase, the share who made the next.",
        "lift": "that share against the share of all customers who ever made the next purchase.",
        "adjusted_lift": "that share against chance, given when these customers came back and "
        "how much they bought; 1 is no link.",
    },
    "topics": {
        **_INTERVAL,
        "word_share": "the share of the words that are about the topic.",
        "share": "how much of the average text is about the topic.",
        "weight": "a word's share of its topic, or a topic's share of its text.",
    },
    "recommend": {
        "score": "what the offers are ranked by; it does not compare baskets.",
        "confidence": "of the baskets with the item that is the reason (or of all, if there is "
        "none), the share that hold the offer.",
        "hit_rate": "the share of tested baskets whose hidden item was offered.",
        "mrr": "the mean of 1 / the rank of that offer.",
        "coverage": "of the items that could be offered, the share that were.",
        "answered": "the share of baskets that got an offer.",
    },
    "duplicates": {
        "score": "the share of their runs of three words that this text and the kept one have in "
        "common.",
    },
    "similar": {"score": "a similarity for cosine and Jaccard; otherwise a distance."},
    "regress": {
        **_OF_SCORES,
        "baseline": "the mean size of an error, if the answer is always the mean.",
        "baseline_rmse": "the RMSE of that answer.",
        "mean": "the mean of the numbers to be predicted.",
    },
    "classify": {
        **_OF_SCORES,
        "support": "",
        "lift": "how many times more often the class occurs among the rows that score above the "
        "threshold than among all rows.",
        "targeted_share": "the share of all rows that score at or above the threshold.",
        "true_positive_rate": "of the rows in the class, the share that reach the threshold.",
        "false_positive_rate": "of the other rows, the share that reach it too.",
    },
}
_KINDS_OF_NAME = {
    "GPE": "country, region or town", "LOC": "place", "FAC": "building or road",
    "NORP": "nationality, faith or party", "MISC": "other", "CARDINAL": "number",
    "ORDINAL": "position in order", "PERCENT": "percentage", "EVN": "event", "EVT": "event",
    "PROD": "product", "WRK": "work of art",
}  # fmt: skip
_ABBREVIATIONS = {name: name.upper() for name in ("auc", "mae", "rmse", "pmi", "npmi")}
_PLAIN_KINDS = ("person", "place", "organisation")


def heading(name: str) -> str:
    """What a page calls a measure's line of explanation."""
    return _ABBREVIATIONS.get(name) or name.replace("_", " ")


def kind_of_name(label: str) -> str:
    """A language model's label, such as GPE, in words."""
    kind = label_kind(label)
    return _KINDS_OF_NAME.get(label) or (
        kind if kind in _PLAIN_KINDS else label.replace("_", " ").lower()
    )


def meaning(measure: str, stage: str = "") -> str:
    """Empty for a column that needs no explaining."""
    known = _ANYWHERE | _BY_STAGE.get(stage, {})
    if measure in known:
        return known[measure]
    described = provided("measures").get(measure)
    return described.description if described else ""
