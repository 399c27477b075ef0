"""Peers of `code`, `duplicates` and `embed`."""

import os
import re
from functools import cache

from benchmarks.peers.tokenizing import read_documents, read_records, read_tokens

MIN_SCORE, PERMUTATIONS = 0.8, 128
_BANDS = 8
_WORD = re.compile(r"\w+")
_BATCH, _LONGEST = 32, 256


def code(path, codebook):
    """Words and wildcards, but no phrases. Each distinct word is matched once."""
    import polars as pl

    patterns = pl.read_csv(codebook).group_by("code").agg(pl.col("pattern").str.join("|"))
    found = read_tokens(read_documents(path)).drop_nulls("term").select("doc", "term").collect()
    words, text = found.lazy().select(pl.col("term").unique()).collect(), pl.col("term").cast(str)
    coded = pl.concat(
        words.lazy()
        .filter(text.str.contains(f"^(?:{either.replace('*', '.*')})$"))
        .with_columns(code=pl.lit(name))
        for name, either in patterns.rows()
    )
    counts = found.lazy().join(coded, "term").group_by("code")
    return counts.agg(count=pl.len(), documents=pl.col("doc").n_unique()).collect()


def shingles(text):
    words = _WORD.findall(text.lower())
    return list(map(" ".join, zip(words, words[1:], words[2:], strict=False))) or [" ".join(words)]


def have_copies(texts):
    """rensa's batch route, which is its fastest. It marks documents, and does not group them."""
    from rensa import RMinHash, RMinHashLSH

    matrix = RMinHash.digest_matrix_from_token_sets(list(map(shingles, texts)), PERMUTATIONS, 1)
    index = RMinHashLSH(MIN_SCORE, PERMUTATIONS, _BANDS)
    return index.query_duplicate_flags_matrix_one_shot(matrix)


def duplicates(path):
    records = read_records(path)
    marks = have_copies([record["text"] for record in records])
    return [{"doc": record["id"]} for record, mark in zip(records, marks, strict=True) if mark]


@cache
def _encoder(folder):
    """Kept between calls."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime
    from tokenizers import Tokenizer

    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = 1
    tokenizer = Tokenizer.from_file(f"{folder}/tokenizer.json")
    tokenizer.padding = tokenizer.truncation = None
    session = onnxruntime.InferenceSession(f"{folder}/onnx/model_quantized.onnx", settings)
    return tokenizer.compile(), session


def embed(path, embedding_model):
    """Our 8-bit model, in batches of one length, a batch on each core. Long texts are cut short."""
    from concurrent.futures import ThreadPoolExecutor

    import numpy as np
    import polars as pl

    (tokenizer, session), records = _encoder(embedding_model), read_records(path)
    ids = [tokenizer.encode(record["text"]).ids[:_LONGEST] for record in records]
    lengths = np.array(list(map(len, ids)))
    alike = (np.flatnonzero(lengths == length) for length in np.unique(lengths))
    batches = [rows[at : at + _BATCH] for rows in alike for at in range(0, len(rows), _BATCH)]

    def pooled(rows):
        tokens = np.array([ids[row] for row in rows])
        inputs = {"attention_mask": np.ones_like(tokens), "token_type_ids": np.zeros_like(tokens)}
        return session.run(None, inputs | {"input_ids": tokens})[0].mean(axis=1)

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        vectors = np.vstack(list(pool.map(pooled, batches)))[np.concatenate(batches).argsort()]
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    table = pl.DataFrame(vectors, [f"v{number + 1}" for number in range(vectors.shape[1])])
    return table.insert_column(0, pl.Series("doc", [record["id"] for record in records]))
