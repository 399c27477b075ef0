"""Lemmas from spaCy."""

import threading
from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa

from textbasket.core.errors import UsageError
from textbasket.text.spacy_pipelines import load_pipeline
from textbasket.text.words.forms import plain_form
from textbasket.text.words.settings import Words
from textbasket.text.words.tokenizing import Spelt

# A pipeline is not safe on two threads, and its memory grows with the length of a text.
_one_at_a_time = threading.Lock()
_LONGEST_PASSAGE = 20_000


@cache
def lemmatizer(model: str) -> Any:
    # Chinese words have one form, and in Japanese the tokenizer gives the lemmas.
    if not model.startswith("zh_core_"):
        pipeline = load_pipeline(model, exclude=["parser", "ner", "senter"])
        if pipeline.lang == "ja" or any("lemma" in name for name in pipeline.pipe_names):
            return pipeline
    raise UsageError(f"The spaCy pipeline {model} gives no lemmas. Leave out --lemma.")


def with_lemmas(
    texts: pa.Array, spelt: Spelt, forms: pa.Array, words: Words
) -> tuple[np.ndarray, np.ndarray, pa.Array]:
    """An id a token for each pair of a spelling and a lemma, then each pair's spelling and lemma.

    spaCy reads the running text. Where it cuts a word otherwise, the word stays as it is.
    """
    found = _lemmas_by_offset(texts, words)
    own_forms = forms.to_pylist()
    pairs: dict[tuple[int, str], int] = {}
    ids = np.empty(len(spelt.ids), np.int32)
    tokens = zip(spelt.spans.starts.tolist(), spelt.ids.tolist(), strict=True)
    for token, (start, spelling) in enumerate(tokens):
        form, lemma = found.get(start, ("", ""))
        if form != own_forms[spelling] or not lemma or " " in lemma:
            lemma = own_forms[spelling]
        ids[token] = pairs.setdefault((spelling, lemma), len(pairs))
    spellings = np.array([spelling for spelling, _ in pairs], np.int32)
    return ids, spellings, pa.array([lemma for _, lemma in pairs], pa.string())


def _lemmas_by_offset(texts: pa.Array, words: Words) -> dict[int, tuple[str, str]]:
    passages = [passage for text in texts.to_pylist() for passage in _passages(text)]
    form_of = cache(lambda spelling: plain_form(spelling, words.language, words.keep_case))
    found = {}
    offset = 0
    with _one_at_a_time:
        read = lemmatizer(words.lemma).pipe(passages, batch_size=16)
        for passage, document in zip(passages, read, strict=True):
            at = 0
            for token in document:
                offset += len(passage[at : token.idx].encode())
                at = token.idx
                found[offset] = form_of(token.text), token.lemma_
            offset += len(passage[at:].encode())
    return found


def _passages(text: str) -> list[str]:
    passages, start = [], 0
    while len(text) - start > _LONGEST_PASSAGE:
        limit = start + _LONGEST_PASSAGE
        places = (text.rfind(mark, limit - _LONGEST_PASSAGE // 2, limit) for mark in "\n. ")
        end = next((place + 1 for place in places if place >= 0), limit)
        passages.append(text[start:end])
        start = end
    return [*passages, text[start:]]
