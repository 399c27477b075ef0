"""How a model turns its tokens' vectors into one, by the files of sentence-transformers."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

_USUAL_LENGTH = 256
# In the order in which sentence-transformers joins them. The keys are its older names.
_MODES: dict[str, tuple[str, Callable[[np.ndarray], np.ndarray]]] = {
    "cls_token": ("cls", lambda tokens: tokens[0]),
    "max_tokens": ("max", lambda tokens: tokens.max(axis=0)),
    "mean_tokens": ("mean", lambda tokens: tokens.sum(axis=0) / len(tokens)),
    "mean_sqrt_len_tokens": (
        "mean_sqrt_len_tokens",
        lambda tokens: tokens.sum(axis=0) / len(tokens) ** 0.5,
    ),
    "weightedmean_tokens": (
        "weightedmean",
        lambda tokens: np.average(tokens, axis=0, weights=np.arange(1, len(tokens) + 1)),
    ),
    "lasttoken": ("lasttoken", lambda tokens: tokens[-1]),
}
_POOLERS = dict(_MODES.values())


@dataclass(frozen=True)
class Pooling:
    modes: tuple[str, ...]
    """Empty if the model does not say."""
    longest: int
    """Tokens in one piece, the special ones included."""
    lower_case: bool
    prompt: str
    later_layers: tuple[str, ...]
    """Those after the pooling, which only an export of the whole model holds."""

    @classmethod
    def of(cls, folder: Path) -> "Pooling":
        def settings(name: str) -> Any:
            return json.loads((folder / name).read_bytes()) if (folder / name).is_file() else {}

        layers = {one["type"].rpartition(".")[2]: one["path"] for one in settings("modules.json")}
        pooling = settings(f"{layers.get('Pooling', '1_Pooling')}/config.json")
        modes = pooling.get("pooling_mode") or [
            mode for key, (mode, _) in _MODES.items() if pooling.get(f"pooling_mode_{key}")
        ]
        modes = (modes,) if isinstance(modes, str) else tuple(modes)
        if unknown := set(modes) - _POOLERS.keys():
            raise ValueError(f"its pooling mode {min(unknown)!r} is unknown")
        encoder = settings("sentence_bert_config.json")
        most = settings("tokenizer_config.json").get("model_max_length") or _USUAL_LENGTH
        whole = settings("config_sentence_transformers.json")
        return cls(
            modes,
            int(encoder.get("max_seq_length") or min(most, _USUAL_LENGTH)),
            bool(encoder.get("do_lower_case")),
            whole.get("prompts", {}).get(whole.get("default_prompt_name"), ""),
            tuple(sorted(layers.keys() - {"Transformer", "Pooling", "Normalize"})),
        )

    def pooled(self, tokens: np.ndarray) -> np.ndarray:
        return np.concatenate([_POOLERS[mode](tokens) for mode in self.modes or ("mean",)])
