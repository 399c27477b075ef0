"""The model file: a zip archive of JSON and NumPy arrays. docs/topics.md gives the format."""

import json
import zipfile
import zlib
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from textbasket.core.errors import DataError
from textbasket.core.registry import provided
from textbasket.text.languages import language_code
from textbasket.text.topics.model import METHODS, WITH_PRIORS, Fit, TopicModel
from textbasket.text.words.settings import Words
from textbasket.writing.destination import replacing

FORMAT, VERSION = "textbasket-topics", 1
_HEADER = "model.json"
_DAMAGE = (
    zipfile.BadZipFile, zlib.error, EOFError, LookupError, ValueError, TypeError, RuntimeError,
    OSError, pa.ArrowException,
)  # fmt: skip


def save_model(model: TopicModel, path: Path) -> None:
    fit = model.fit
    header = {
        "format": FORMAT,
        "version": VERSION,
        "method": fit.method,
        "beta": fit.beta,
        "words": asdict(model.words) | {"stop": sorted(model.words.stop)},
        "terms": model.terms.to_pylist(),
        "real_words": None if model.real_words is None else model.real_words.to_pylist(),
    }
    arrays = {
        "topic_word": fit.topic_word,
        "term_counts": model.term_counts,
        "order": model.order,
        "coherence": model.coherence,
    } | ({"idf": fit.idf} if fit.alpha is None else {"alpha": fit.alpha})
    # A member that is opened by name has a fixed date, so equal models are equal files.
    with replacing(path) as sink, zipfile.ZipFile(sink, "w", zipfile.ZIP_DEFLATED) as archive:
        with archive.open(_HEADER, "w") as member:
            member.write(json.dumps(header, ensure_ascii=False).encode())
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, np.asarray(array), allow_pickle=False)


def load_model(path: Path) -> TopicModel:
    if not path.is_file():
        raise DataError(f"There is no model file {path}. `topics --save FILE` writes one.")
    try:
        with zipfile.ZipFile(path) as archive:
            header = json.loads(archive.read(_HEADER))
            _require(header["format"] == FORMAT and header["version"] >= 1)
            if header["version"] > VERSION:
                raise DataError(
                    f"{path} is from a newer textbasket: its format is version "
                    f"{header['version']}, and this one reads up to {VERSION}. Upgrade textbasket."
                )
            model = _model(header, archive)
    except DataError:
        raise
    except PermissionError:
        raise DataError(f"Can't read {path}: permission denied.") from None
    except _DAMAGE as error:
        raise DataError(
            f"{path} is damaged, or is not a topic model. Copy it again, or write a new one with "
            "`topics --save FILE`."
        ) from error
    if model.words.tokenizer not in provided("tokenizers"):
        raise DataError(
            f"{path} needs the tokenizer {model.words.tokenizer!r}. Install the plugin that has it."
        )
    return model


def _model(header: dict[str, Any], archive: zipfile.ZipFile) -> TopicModel:
    """Kernels check no bounds, so every shape and range is checked here."""

    def array(name: str, *shape: int) -> np.ndarray:
        with archive.open(f"{name}.npy") as member:
            values: np.ndarray = np.lib.format.read_array(member, allow_pickle=False)
            _require(not member.read(1))  # The checksum is tested at the end.
        _require(values.dtype.kind in "if" and np.isfinite(values).all())
        _require(values.shape == shape if shape else values.ndim == 1)
        return values

    method, beta, order = header["method"], float(header["beta"]), array("order")
    terms = _texts(header["terms"])
    real_words = None if header["real_words"] is None else _texts(header["real_words"])
    _require(real_words is None or len(real_words) == len(terms))
    _require(method in METHODS and len(terms.unique()) == len(terms))
    _require(order.dtype.kind == "i" and np.array_equal(np.sort(order), np.arange(len(order))))
    topic_word = array("topic_word", len(order), len(terms))
    _require(topic_word.size and (method == "lsa" or topic_word.min() >= 0))
    if method in WITH_PRIORS:
        alpha = array("alpha", len(order))
        _require(alpha.min() > 0 and 0 < beta < np.inf)
        fit = Fit(method, topic_word, alpha, beta)
    else:
        idf = array("idf", len(terms))
        _require(idf.min() > 0)
        fit = Fit(method, topic_word, idf=idf)
    term_counts, coherence = array("term_counts", len(terms)), array("coherence", len(order))
    _require(term_counts.min() > 0)
    words = _words(header["words"])
    return TopicModel(fit, words, terms, real_words, term_counts, order, coherence)


def _words(saved: dict[str, Any]) -> Words:
    words = replace(Words(**saved), stop=frozenset(_texts(saved["stop"]).to_pylist()))
    _require(language_code(words.language) == words.language)
    _require(isinstance(words.tokenizer, str) and isinstance(words.lemma, str | None))
    _require({type(words.stem), type(words.keep_case), type(words.keep_numbers)} == {bool})
    return words


def _texts(saved: Any) -> pa.Array:
    _require(isinstance(saved, list) and None not in saved)
    return pa.array(saved, pa.string())


def _require(condition: Any) -> None:
    if not condition:
        raise ValueError("The parts of the model do not fit together.")
