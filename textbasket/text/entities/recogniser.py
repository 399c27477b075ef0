"""A spaCy pipeline, cut down to what finds entities."""

import threading
from contextlib import nullcontext
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from textbasket.core.errors import DataError
from textbasket.text.entities.kinds import label_kind
from textbasket.text.entities.patterns import Matcher
from textbasket.text.entities.pieces import Piece
from textbasket.text.spacy_pipelines import load_pipeline, locate_pipeline

_GRAMMAR = {
    "attribute_ruler", "lemmatizer", "morphologizer", "parser", "senter", "tagger", "textcat",
    "textcat_multilabel", "trainable_lemmatizer",
}  # fmt: skip
_ENCODERS = {"tok2vec", "transformer", "curated_transformer"}
_MOST_STRINGS = 300_000
_one_at_a_time = threading.Lock()


class Mention(NamedTuple):
    document: int
    start: int
    end: int
    text: str
    label: str
    own: bool = False
    """It matched one of the user's patterns."""


@dataclass(frozen=True)
class Recogniser:
    """Plain data, so it can be sent to another process, which then loads the pipeline once."""

    model: str
    saved_at: int
    """Tells a pipeline that was trained again from the one that is loaded."""
    patterns: tuple[tuple[str, str], ...]

    @classmethod
    def of(cls, model: str, patterns: tuple[tuple[str, str], ...] = ()) -> "Recogniser":
        return cls(model, _config_file(model).stat().st_mtime_ns, patterns)

    def labels(self) -> list[str]:
        """Every label that it can give."""
        nlp = _pipeline(self.model, self.saved_at)
        known = {label for name in _finders(nlp) for label in nlp.pipe_labels.get(name, ())}
        return sorted(known | {label for _, label in self.patterns})

    def __call__(self, pieces: list[Piece]) -> list[Mention]:
        with _one_at_a_time:
            nlp = _pipeline(self.model, self.saved_at)
            matcher = _matcher(self) if self.patterns else None
            if not matcher and not _finders(nlp):
                raise DataError(
                    f"The pipeline {self.model} has no component that finds entities. Name "
                    "another with --model."
                )
            # spaCy keeps every word it has seen. That is fast, so stop it only once there are many.
            zone = nlp.memory_zone() if len(nlp.vocab.strings) > _MOST_STRINGS else nullcontext()
            with _blas().limit(limits=1), zone:
                docs = nlp.pipe([piece.text for piece in pieces], batch_size=len(pieces) or 1)
                return [
                    mention
                    for doc, piece in zip(docs, pieces, strict=True)
                    for mention in _mentions(doc, piece, matcher)
                ]


def _mentions(doc: Any, piece: Piece, matcher: Matcher | None) -> list[Mention]:
    spans = [(entity.start_char, entity.end_char, entity.label_, False) for entity in doc.ents]
    if matcher:
        names = [_name_span(entity) for entity in doc.ents if label_kind(entity.label_) != "number"]
        around = {place: name for name in names for place in name}
        matches = [
            (start, end, label, True)
            for start, end, label in matcher.find(doc)
            # Bristol must not cut Bristol Royal Infirmary short.
            if end > (name := around.get(start, range(0))).stop or len(name) == end - start
        ]
        taken = {place for start, end, *_ in matches for place in range(start, end)}
        spans = sorted(matches + [span for span in spans if taken.isdisjoint(range(*span[:2]))])
    return [
        Mention(
            piece.document,
            piece.offset + start,
            piece.offset + end,
            piece.text[start:end],
            label,
            own,
        )
        for start, end, label, own in spans
        if piece.offset + start in piece.own
    ]


def _name_span(entity: Any) -> range:
    """Without an article or a possessive."""
    words = [one for one in entity if one.lower_ not in ("the", "'s", "’s", "'", "’")] or entity
    return range(words[0].idx, words[-1].idx + len(words[-1]))


@lru_cache(maxsize=1)
def _pipeline(model: str, saved_at: int) -> Any:
    from textbasket.text.entities.arithmetic import quicken

    nlp = load_pipeline(model, _needless_components(model))
    quicken(nlp)
    return nlp


@lru_cache(maxsize=1)
def _matcher(recogniser: Recogniser) -> Matcher:
    return Matcher(recogniser.patterns, _pipeline(recogniser.model, recogniser.saved_at).tokenizer)


@lru_cache(maxsize=1)
def _blas() -> Any:
    """More BLAS threads would only compete with the processes, and can change the last digits."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def _needless_components(model: str) -> list[str]:
    """Tags, parses and lemmas take half of the time, and a plain `ner` reads none of them."""
    from spacy.util import load_config

    try:
        components = load_config(_config_file(model))["components"]
    except (ValueError, KeyError):
        return []  # Loading the pipeline will say what is wrong with it.
    factories = {name: settings.get("factory") for name, settings in components.items()}
    rest = [name for name, factory in factories.items() if factory not in _GRAMMAR | _ENCODERS]
    if any(factories[name] not in ("ner", "beam_ner") for name in rest):
        return []  # Rules, or someone's own component, may read anything.
    shares_encoder = any("Listener" in str(components[name]) for name in rest)
    needless = _GRAMMAR if shares_encoder else _GRAMMAR | _ENCODERS
    return [name for name, factory in factories.items() if factory in needless]


def _config_file(model: str) -> Path:
    place = locate_pipeline(model)
    if isinstance(place, Path):
        return place / "config.cfg"
    from spacy.util import get_package_path

    return next(get_package_path(place).rglob("config.cfg"))


def _finders(nlp: Any) -> list[str]:
    """The components that may set entities. Someone's own may do so without declaring it."""
    others = _GRAMMAR | _ENCODERS | {"sentencizer"}
    return [name for name in nlp.pipe_names if nlp.get_pipe_meta(name).factory not in others]
