"""Mentions as names: spellings that differ by case, a leading "the" or a possessive are one."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.reading.values.column import Column
from textbasket.reading.values.spelling import spelling_keys, tidied
from textbasket.text.tables import labels, with_groups


def merged_names(texts: Column) -> Column:
    """Each mention under its name's commonest bare spelling.

    A name that is never bare keeps its article or its ending, as The Hague and McDonald's must.
    """
    texts = texts.renamed(tidied(texts.values))
    bare = pc.replace_substring_regex(texts.values, r"(?i)^the (.)", r"\1")
    bare = pc.replace_substring_regex(bare, r"(?i)(.)(?: ?['’]s|['’])$", r"\1")
    keys = spelling_keys(pc.replace_substring(bare, "’", "'")).dictionary_encode()
    groups = keys.indices.to_numpy()
    dressed = pc.not_equal(bare, texts.values).to_numpy(zero_copy_only=False)
    shouted = pc.utf8_is_upper(texts.values).to_numpy(zero_copy_only=False)
    alphabetical = pc.rank(texts.values).to_numpy()
    order = np.lexsort((alphabetical, shouted, -texts.counts(), dressed, groups))
    best = order[np.flatnonzero(np.diff(groups[order], prepend=-1))]
    return texts.renamed(texts.values.take(best[groups]))


def count_names(
    documents: np.ndarray, names: Column, kinds: Column, groups: Column | None
) -> pa.Table:
    """A row for each name with each label that it was given, commonest first in each group."""
    places = np.zeros_like(documents) if groups is None else groups.codes[documents]
    mentions = pa.table(
        {"group": places, "name": names.codes, "label": kinds.codes, "doc": documents}
    )
    summed = mentions.group_by(["group", "name", "label"]).aggregate(
        [("doc", "count"), ("doc", "count_distinct")]
    )
    group, name, label, count, spread = (
        summed[column].to_numpy()
        for column in ("group", "name", "label", "doc_count", "doc_count_distinct")
    )
    by_name, by_label = pc.rank(names.values).to_numpy(), pc.rank(kinds.values).to_numpy()
    order = np.lexsort((by_label[label], by_name[name], -spread, -count, group))
    columns = {
        "text": labels(name[order], names.values),
        "label": labels(label[order], kinds.values),
        "count": count[order],
        "documents": spread[order],
    }
    return with_groups(groups, group[order], columns)
