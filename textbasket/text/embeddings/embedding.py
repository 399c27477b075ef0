"""The one embedding step: a unit vector for each document, made once."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.core.errors import DataError, LimitError, UsageError
from textbasket.core.notes import counted, note
from textbasket.text.corpus.corpus import Corpus
from textbasket.text.corpus.parts import Batch
from textbasket.text.embeddings.encoder import Encoder
from textbasket.text.embeddings.given import given_vectors
from textbasket.text.embeddings.languages import check_language
from textbasket.text.embeddings.options import EmbeddingOptions
from textbasket.text.words.markup import without_markup
from textbasket.writing.model_files import SavedModel

MOST_NUMBERS = 2**31
# A link or an address comes first, since it may hold an @ or a #.
_DROPPED = {
    "urls": r"(?i:www\.|[\pL\pN+_-]+://)\S*[^\s.,;:!?)\]\"'”’>]",
    "emails": r"[\pL\pN._%+-]+@[\pL\pN-]+(?:\.[\pL\pN-]+)+",
    "mentions": r"@\pL[\pL\pM\pN_]*(?:['’]s\b)?",
    "hashtags": r"#\pL[\pL\pM\pN_]*",
}


@dataclass(frozen=True)
class _Embedded:
    encoder: object
    texts: pa.Array
    vectors: np.ndarray


class _Keeper:
    pass


# Vectors live as long as their corpus, or as the block of `keeping_vectors`.
_embedded: WeakKeyDictionary[Corpus | _Keeper, list[_Embedded]] = WeakKeyDictionary()
_keeper: ContextVar[_Keeper | None] = ContextVar("keeper", default=None)


@contextmanager
def keeping_vectors() -> Iterator[None]:
    """No text is embedded twice inside the block, whichever corpus it is in."""
    token = _keeper.set(_keeper.get() or _Keeper())
    try:
        yield
    finally:
        _keeper.reset(token)


@dataclass(frozen=True)
class Embedder:
    """Where a stage's vectors come from. They are float32, of length 1, and read-only.

    A document with no text has zeros.
    """

    encoder: Encoder | None
    """None if the user gave the vectors."""
    given: object = None
    drop: tuple[str, ...] = ()
    """The kinds of token that are cut out of the texts."""
    language: str | None = None
    """As the user named it."""

    @classmethod
    def of(
        cls, options: EmbeddingOptions, drop: Sequence[str] = (), language: str | None = None
    ) -> "Embedder":
        """From checked options. A missing model is fetched here, before anything is read."""
        name, given = options.get("embedding_model"), options.get("vectors")
        if given is None:
            return cls(Encoder(name), None, tuple(drop), language)
        if name:
            raise UsageError("--vectors are made already, so leave out --embedding-model.")
        return cls(None, given)

    def of_corpus(self, corpus: Corpus) -> np.ndarray:
        if self.encoder is None:
            return given_vectors(self.given, corpus)
        check_language(self.encoder, corpus, self.language)
        texts = pa.chunked_array(list(corpus.map(self._shown, "Reading")), pa.large_string())
        texts = texts.combine_chunks()
        vectors, new = _vectors(self.encoder, texts)
        if new:
            note(
                f"Embedded {counted(new, 'distinct text')} with {self.encoder.label}.", public=True
            )
            embedded = _Embedded(self.encoder.key, texts, vectors)
            _embedded.setdefault(_keeper.get() or corpus, []).append(embedded)
        return vectors

    def of_texts(self, texts: Sequence[str]) -> np.ndarray:
        """For a query or the like, whose language is not checked."""
        if self.encoder is None:
            raise UsageError(
                "New text needs the model that made the --vectors. Leave them out, and name that "
                "model with --embedding-model."
            )
        return _vectors(self.encoder, self._cleaned(pa.array(texts, pa.string())))[0]

    def saved(self) -> "SavedEmbedding":
        if self.encoder is None:
            return SavedEmbedding(None, "", ())
        return SavedEmbedding(self.encoder.pinned, self.encoder.digest, self.drop)

    def fields(self) -> dict[str, object]:
        """What a model file holds of it, as the field `embedding`."""
        return vars(self.saved())

    def _shown(self, batch: Batch) -> pa.Array:
        return self._cleaned(batch.texts)

    def _cleaned(self, texts: pa.Array) -> pa.Array:
        texts = without_markup(texts)
        for kind, pattern in _DROPPED.items():
            if kind in self.drop:
                texts = pc.replace_substring_regex(texts, rf"(^|[^\pL\pN_]){pattern}", r"\1")
        return pc.utf8_trim_whitespace(texts).cast(pa.large_string())


@dataclass(frozen=True)
class SavedEmbedding:
    """The field `embedding` of a model file."""

    model: str | None
    digest: str
    drop: tuple[str, ...]

    @classmethod
    def of(cls, saved: SavedModel) -> "SavedEmbedding":
        """Call it inside the block that opened the file."""
        own = replace(saved, fields=saved.field("embedding", dict))
        model = None if own.fields["model"] is None else own.field("model", str)
        saved.require(set(own.texts("drop")) <= _DROPPED.keys())
        return cls(model, own.field("digest", str), tuple(own.texts("drop")))

    def embedder(self, options: EmbeddingOptions, language: str | None = None) -> Embedder:
        """--embedding-model may say where the same encoder is now."""
        if options.get("vectors") is not None:
            return Embedder.of(options)
        if self.model is None:
            raise UsageError(
                "The model was fitted to --vectors, so give the new documents' --vectors too."
            )
        encoder = Encoder(options.get("embedding_model") or self.model)
        if encoder.digest != self.digest:
            raise DataError(
                f"The model was fitted with the sentence encoder {self.model}, and {encoder.name} "
                "is not that one as it was then. Name a copy of it with --embedding-model, or fit "
                "a new model."
            )
        return Embedder(encoder, None, self.drop, language)


def _vectors(encoder: Encoder, texts: pa.Array) -> tuple[np.ndarray, int]:
    """And how many of them are new."""
    earlier = [
        one for some in list(_embedded.values()) for one in some if one.encoder == encoder.key
    ]
    for one in earlier:
        if one.texts.equals(texts):
            return one.vectors, 0
    if len(texts) * encoder.size > MOST_NUMBERS:
        raise LimitError(
            f"The vectors of {len(texts):,} documents would take more than 8 GB. Take "
            f"{MOST_NUMBERS // encoder.size:,} or fewer at a time, with --where.",
            public=True,
        )
    vectors = np.zeros((len(texts), encoder.size), np.float32)
    firsts = pc.index_in(texts, texts).to_numpy()
    is_first = firsts == np.arange(len(texts))
    rows = np.flatnonzero(is_first & (pc.binary_length(texts).to_numpy() > 0))
    for one in earlier:
        places = pc.index_in(texts.take(rows), one.texts).fill_null(-1).to_numpy()
        vectors[rows[places >= 0]] = one.vectors[places[places >= 0]]
        rows = rows[places < 0]
    encoder.encode(texts.take(rows).to_pylist(), vectors, rows)
    vectors[~is_first] = vectors[firsts[~is_first]]
    vectors.flags.writeable = False
    return vectors, len(rows)
