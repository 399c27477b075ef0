"""Quicker arithmetic for a pipeline that only predicts, as a back end of thinc's."""

from functools import reduce
from typing import Any

import numpy as np
from thinc.api import Model, NumpyOps


class _PredictingOps(NumpyOps):
    def __init__(self) -> None:
        # BLIS falls back to plain loops on processors that it does not know. NumPy's BLAS doesn't.
        super().__init__(use_blis=False)

    def maxout(self, X: Any) -> tuple[Any, Any]:
        """Only training asks which piece was the greatest."""
        return reduce(np.maximum, np.moveaxis(X, -1, 0)), None


def quicken(nlp: Any) -> None:
    """The recognisers that run on thinc's default back end. Other components stay as they are."""
    ops = _PredictingOps()
    for name, component in nlp.pipeline:
        model = getattr(component, "model", None)
        if isinstance(model, Model) and nlp.get_pipe_meta(name).factory in ("ner", "tok2vec"):
            for layer in model.walk():
                layer.ops = ops if type(layer.ops) is NumpyOps else layer.ops
