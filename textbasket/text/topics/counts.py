"""What a topic model reads: a documents x words matrix of counts, in compressed rows."""

import numpy as np


class Counts:
    """Document d holds `words[starts[d] : starts[d + 1]]`, each as often as `counts` says.

    Kernels check no bounds, so everything is checked here.
    """

    def __init__(
        self, starts: np.ndarray, words: np.ndarray, counts: np.ndarray, vocabulary: int
    ) -> None:
        self.starts = _whole_numbers(starts, "starts", len(words) + 1, np.int64)
        self.words = _whole_numbers(words, "word ids", min(vocabulary, 2**31), np.int32)
        self.counts = _whole_numbers(counts, "counts", 2**31, np.int32)
        self.vocabulary = vocabulary
        spans_words = len(starts) > 0 and starts[0] == 0 and starts[-1] == len(words)
        if not spans_words or (np.diff(self.starts) < 0).any() or len(counts) != len(words):
            raise ValueError("The starts, word ids and counts do not form a matrix.")

    def document_lengths(self) -> np.ndarray:
        before = np.zeros(len(self.counts) + 1, np.int64)
        np.cumsum(self.counts, out=before[1:])
        return np.diff(before[self.starts])


def _whole_numbers(values: np.ndarray, name: str, limit: int, dtype: type) -> np.ndarray:
    if len(values) and (values.dtype.kind not in "iu" or values.min() < 0 or values.max() >= limit):
        raise ValueError(f"The {name} must be integers from 0 to {limit - 1:,}.")
    return np.ascontiguousarray(values, dtype)
