"""Peers of `topics` and `entities`."""

import os
import warnings
from functools import cache

from benchmarks.peers.tokenizing import read_documents, read_records, read_terms

_NOT_FOR_ENTITIES = ["tok2vec", "tagger", "parser", "senter", "attribute_ruler", "lemmatizer"]


def topics(path, k, iterations, min_df, max_df):
    """With no coherence."""
    import polars as pl
    import tomotopy

    documents = read_documents(path)
    holders = pl.col("doc").n_unique().over("term")
    kept = read_terms(documents).filter(holders.is_between(min_df, max_df * len(documents)))
    model = tomotopy.LDAModel(k=k, seed=0)
    for words in kept.group_by("doc", maintain_order=True).agg("term").collect()["term"].to_list():
        model.add_doc(words)
    # Threads cost more than they save on a small corpus.
    workers = os.cpu_count() if len(documents) > 1000 else 1
    with warnings.catch_warnings(action="ignore"):  # That threads make runs differ.
        model.train(iterations, workers=workers)
    return [
        {"share": int(count) / model.num_words, "terms": list(dict(model.get_topic_words(topic)))}
        for topic, count in enumerate(model.get_count_by_topics())
    ]


@cache
def _recogniser(model):
    """Kept between calls, as ours is."""
    import spacy

    return spacy.load(model, exclude=_NOT_FOR_ENTITIES)


def entities(path, model):
    """Not plain spaCy: only the recogniser runs, in small batches on every core."""
    records = read_records(path)
    texts = [record["text"] for record in records]
    batch = max(1, 20_000 * len(texts) // sum(map(len, texts)))
    docs = _recogniser(model).pipe(texts, n_process=os.cpu_count(), batch_size=batch)
    return [
        {
            "doc": record["id"],
            "start": entity.start_char,
            "end": entity.end_char,
            "text": entity.text,
            "label": entity.label_,
        }
        for record, doc in zip(records, docs, strict=True)
        for entity in doc.ents
    ]
