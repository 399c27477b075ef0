"""Across the corpus: one spelling and one label for each name."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.reading.values.column import Column, encode
from textbasket.reading.values.spelling import spelling_keys, tidied
from textbasket.text.tables import labels, with_groups

_SPLIT_SHARE = 0.35
_SPLIT_DOCUMENTS = 3


def _bare(texts: pa.Array) -> pa.Array:
    bare = pc.replace_substring_regex(texts, r"(?i)^the (.)", r"\1")
    return pc.replace_substring_regex(bare, r"(?i)(.)(?: ?['’]s|['’])$", r"\1")


def _keys(texts: pa.Array) -> pa.Array:
    return spelling_keys(pc.replace_substring(_bare(tidied(texts)), "’", "'"))


def aliased(names: Column, texts: Column, aliases: Mapping[str, str]) -> Column:
    """The user's name for a mention's own text comes first, and then that for its full name."""
    if not aliases:
        return names
    spellings, meant = _keys(pa.array(list(aliases))), pa.array(list(aliases.values()))

    def looked_up(column: Column) -> pa.Array:
        return meant.take(pc.index_in(_keys(column.values), spellings)).take(column.codes)

    chosen = pc.coalesce(looked_up(texts), looked_up(names), names.values.take(names.codes))
    return encode(names.name, chosen)


def agreed_labels(
    names: Column, kinds: Column, documents: np.ndarray, weights: np.ndarray
) -> Column:
    """Each name's label by the votes of its mentions. Where several documents and over a third of
    the votes say otherwise, as of Jordan, each document's own vote decides."""
    if not len(names):
        return kinds
    width = len(kinds.values)
    alphabetical = pc.rank(kinds.values).to_numpy().astype(int)

    def ballot(voters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each mention: the winner among those of its number, and the votes for its label."""
        pairs, places = np.unique(
            voters.astype(np.int64) * width + kinds.codes, return_inverse=True
        )
        votes = np.round(np.bincount(places, weights), 6)
        order = np.lexsort((-alphabetical[pairs % width], votes))
        winners = np.empty(voters.max() + 1, np.int32)
        winners[pairs[order] // width] = pairs[order] % width  # The last of each wins.
        return winners[voters], votes[places]

    everywhere, votes = ballot(names.codes)
    _, firsts, local = np.unique(
        documents << 32 | names.codes, return_index=True, return_inverse=True
    )
    here, _ = ballot(local)
    # For each name and label: its share of the votes, and the documents in which it wins.
    pairs, places = np.unique(names.codes.astype(np.int64) * width + here, return_inverse=True)
    shares = np.zeros(len(pairs))
    own = kinds.codes == here
    shares[places[own]] = (votes / np.bincount(names.codes, weights)[names.codes])[own]
    split = (shares >= _SPLIT_SHARE) & (np.bincount(places[firsts]) >= _SPLIT_DOCUMENTS)
    return replace(kinds, codes=np.where(split[places], here, everywhere))


def merged_names(texts: Column) -> Column:
    """Spellings that differ by case, a leading "the" or a possessive, under the commonest bare one.

    A name that is never bare keeps its article or its ending, as The Hague and McDonald's must.
    """
    texts = texts.renamed(tidied(texts.values))
    bare, keys = _bare(texts.values), _keys(texts.values).dictionary_encode()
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
