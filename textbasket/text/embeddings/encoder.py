"""A sentence encoder, run through ONNX Runtime."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from types import ModuleType

import numpy as np

from textbasket.core.errors import DataError
from textbasket.core.notes import warn
from textbasket.execution.threads import map_threads
from textbasket.text.corpus.parts import runs
from textbasket.text.embeddings.files import DEFAULT, TOKENIZER, locate_encoder, weights_in
from textbasket.text.embeddings.pooling import Pooling

_TASK_CHARACTERS = 4_000
_STRETCH_CHARACTERS = 20_000
"""A longer text is shared among tasks, so that a book uses every core and heeds Ctrl-C."""
_LONGEST_PIECE = 512
"""The cost of a piece grows with the square of its length."""
_WHOLE_MODEL = "sentence_embedding"
_ENGLISH = "although themselves whether throughout"
_SMALLEST_MULTILINGUAL_VOCABULARY = 100_000


class Encoder:
    """`name` is a folder or a model on the hub; without one it is the default."""

    def __init__(self, name: str | None = None) -> None:
        self.name = name or DEFAULT
        self.folder = locate_encoder(self.name)
        try:
            self._load()
            self.size = len(self._piece(self._ids("a")))
        except Exception as error:  # ONNX Runtime's errors have no common base.
            cause = str(error).partition("\n")[0].rstrip(".")
            raise DataError(
                f"Can't run the sentence encoder in {self.folder}: {cause}. If it is damaged, "
                "delete it and fetch or copy it again.",
                public="The sentence encoder could not be run.",
            ) from error
        self.key = (self._weights, self._weights.stat().st_mtime_ns, self._pooling)
        if not (self._pooling.modes or self._output == _WHOLE_MODEL or self.label == DEFAULT):
            warn(
                f"{self.name} does not say how to pool its tokens (1_Pooling/config.json), so "
                "their mean is taken, as most models want.",
                public="The sentence encoder has no pooling settings, so the mean is taken.",
            )

    def _load(self) -> None:
        from tokenizers import Tokenizer

        runtime = _runtime()
        settings = runtime.SessionOptions()
        settings.intra_op_num_threads = settings.inter_op_num_threads = 1
        settings.log_severity_level = 4
        self._weights = Path(weights_in(self.folder) or "")
        self._session = runtime.InferenceSession(self._weights, settings, ["CPUExecutionProvider"])
        self._inputs = [one.name for one in self._session.get_inputs()]
        outputs = [one.name for one in self._session.get_outputs()]
        self._output = _WHOLE_MODEL if _WHOLE_MODEL in outputs else outputs[0]
        self._pooling = Pooling.of(self.folder)
        if self._pooling.later_layers and self._output != _WHOLE_MODEL:
            raise ValueError(f"its export lacks the layer {self._pooling.later_layers[0]}")
        tokenizer = Tokenizer.from_file(self.folder / TOKENIZER)
        tokenizer.padding = tokenizer.truncation = None
        self._tokenizer = tokenizer.compile()
        word, framed = self._ids("a"), self._tokenizer.encode("a").ids
        start = framed.index(word[0])
        self._before = framed[:start] + self._ids(self._pooling.prompt)
        self._after = framed[start + len(word) :]
        longest = min(self._pooling.longest, _LONGEST_PIECE)
        self._room = max(longest - len(self._before) - len(self._after), 1)

    @property
    def pinned(self) -> str:
        """A name that will still mean this model in another folder, or after an update."""
        if Path(self.name).expanduser().is_dir():
            return str(self.folder)
        return f"{self.label}@{self.folder.name}"

    @property
    def label(self) -> str:
        """Without a revision, or the path to a folder."""
        is_folder = Path(self.name).expanduser().is_dir()
        return self.folder.name if is_folder else self.name.partition("@")[0]

    @cached_property
    def digest(self) -> str:
        """The same for every copy of the model, wherever it is kept."""
        with self._weights.open("rb") as weights:
            digest = hashlib.file_digest(weights, "sha256")
        digest.update(repr((self._pooling.modes or ("mean",), self._before, self._room)).encode())
        return digest.hexdigest()

    @property
    def is_english(self) -> bool:
        """Few models say so, but their vocabularies show it."""
        is_small = self._tokenizer.get_vocab_size() < _SMALLEST_MULTILINGUAL_VOCABULARY
        return is_small and len(self._ids(_ENGLISH)) == len(_ENGLISH.split())

    def encode(self, texts: Sequence[str], vectors: np.ndarray, rows: np.ndarray) -> None:
        """Put each text's vector in its row, which holds zeros. An empty text leaves them."""
        stretches = [
            (row, one) for row, text in zip(rows, texts, strict=True) for one in _stretches(text)
        ]
        lengths = np.array([len(text) for _, text in stretches], np.int64)
        tasks = [stretches[own] for own in runs(lengths, _TASK_CHARACTERS)]
        for sums in map_threads(self._sums, tasks, "Embedding"):
            for row, vector in sums:
                vectors[row] += vector
        for row in rows:
            vectors[row] = _unit(vectors[row])

    def _sums(self, stretches: list[tuple[int, str]]) -> list[tuple[int, np.ndarray]]:
        """Pieces are of even length, and each counts by its tokens."""
        sums = []
        for row, text in stretches:
            ids = self._ids(text)
            pieces = -(-len(ids) // self._room)
            edges = [len(ids) * piece // max(pieces, 1) for piece in range(pieces + 1)]
            sums += [(row, (b - a) * _unit(self._piece(ids[a:b]))) for a, b in pairwise(edges)]
        return sums

    def _ids(self, text: str) -> list[int]:
        text = text.lower() if self._pooling.lower_case else text
        # "[SEP]" in a text is only text.
        return self._tokenizer.encode(
            text, add_special_tokens=False, encode_special_tokens=True
        ).ids

    def _piece(self, ids: list[int]) -> np.ndarray:
        """One at a time: an 8-bit model scales a batch as a whole, so its texts sway each other."""
        tokens = np.array([self._before + ids + self._after], np.int64)
        inputs = {
            "input_ids": tokens,
            "attention_mask": np.ones_like(tokens),
            "token_type_ids": np.zeros_like(tokens),
            "position_ids": np.arange(tokens.size)[None],
        }
        given = {name: inputs[name] for name in self._inputs}
        output: np.ndarray = self._session.run([self._output], given)[0][0]
        return output if self._output == _WHOLE_MODEL else self._pooling.pooled(output)


def _runtime() -> ModuleType:
    """ONNX Runtime reports its use to Microsoft, unless this variable is set as it is imported."""
    switch = "ORT_DISABLE_TELEMETRY"
    was_set = switch in os.environ
    os.environ.setdefault(switch, "1")
    try:
        import onnxruntime
    finally:
        if not was_set:
            os.environ.pop(switch, None)
    module: ModuleType = onnxruntime
    return module


def _stretches(text: str) -> Iterator[str]:
    start = 0
    while len(text) - start > _STRETCH_CHARACTERS:
        end = start + _STRETCH_CHARACTERS
        end = max(text.rfind(" ", end - _STRETCH_CHARACTERS // 4, end), 0) or end
        yield text[start:end]
        start = end
    yield text[start:].strip()


def _unit(vector: np.ndarray) -> np.ndarray:
    return vector / (float(np.square(vector).sum()) ** 0.5 or 1)
