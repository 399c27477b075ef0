"""A sentence encoder's files: in a folder, or fetched once from the Hugging Face hub."""

import re
from collections.abc import Container
from pathlib import Path

from textbasket.core.errors import DataError, UsageError
from textbasket.core.notes import note
from textbasket.execution.progress import progress

DEFAULT = "Xenova/all-MiniLM-L6-v2"
_DEFAULT_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

TOKENIZER = "tokenizer.json"
# The 8-bit exports come first: they are a quarter of the size, and faster.
_WEIGHTS = [
    f"{folder}model{kind}.onnx"
    for kind in ("_quantized", "_quint8_avx2", "")
    for folder in ("onnx/", "")
]
_SETTINGS = re.compile(
    r"(modules|tokenizer|tokenizer_config|sentence_bert_config|config_sentence_transformers"
    r"|\w+_Pooling/config)\.json"
)
_ON_THE_HUB = re.compile(r"(\w[\w.-]*/\w[\w.-]*)(?:@([\w.-]+))?", re.ASCII)


def locate_encoder(name: str) -> Path:
    """The folder that holds it. One that is not on this machine is fetched."""
    folder = Path(name).expanduser()
    if name and folder.is_dir():
        if not (folder / TOKENIZER).is_file() or not weights_in(folder):
            raise DataError(
                f"The folder {name} is no sentence encoder: it needs {TOKENIZER}, and model.onnx "
                "or onnx/model.onnx.",
                public="The folder of --embedding-model is no sentence encoder.",
            )
        return folder.resolve()
    if not (named := _ON_THE_HUB.fullmatch(name)):
        raise UsageError(
            f"{name!r} is not a folder, nor the name of a model on the Hugging Face hub, such as "
            f"{MULTILINGUAL}."
        )
    from huggingface_hub import try_to_load_from_cache

    repository = named[1]
    revision = named[2] or (_DEFAULT_REVISION if repository == DEFAULT else None)
    try:
        cached = try_to_load_from_cache(repository, TOKENIZER, revision=revision)
    except ValueError as error:
        raise UsageError(f"{name!r} can't be the name of a model: {error}") from None
    if isinstance(cached, str) and weights_in(Path(cached).parent):
        return Path(cached).parent
    return _fetch(name, repository, revision)


def weights_in(folder: Path) -> Path | None:
    return next((folder / one for one in _WEIGHTS if (folder / one).is_file()), None)


def _fetch(name: str, repository: str, revision: str | None) -> Path:
    """Only weights and JSON are fetched. The weights come last, so they show that all is there."""
    from huggingface_hub import constants, hf_hub_download, model_info
    from huggingface_hub.utils import tqdm

    class NoBar(tqdm):
        def display(self, *_: object, **__: object) -> None:
            pass

    note(f"Fetching the sentence encoder {name}, once, into {constants.HF_HUB_CACHE}.")
    try:
        with progress("Fetching"):
            # With no limit, a firewall that never answers would stall a report.
            info = model_info(repository, revision=revision, timeout=constants.HF_HUB_ETAG_TIMEOUT)
            present = [one.rfilename for one in info.siblings or ()]
            weights = _export_among(present, name)
            wanted = [
                one for one in present if _SETTINGS.fullmatch(one) or one == f"{weights}_data"
            ]
            for one in (*wanted, weights):
                path = hf_hub_download(repository, one, revision=revision, tqdm_class=NoBar)
    except DataError:
        raise
    except Exception as error:  # The hub's errors and its HTTP client's have no common base.
        cause = str(error).strip().partition("\n")[0].rstrip(".")
        other_ways = (
            f"Run `textbasket models download {'embedding' if name == DEFAULT else name}` when "
            "this machine is online; or copy the model's folder from another machine, and name it "
            "with --embedding-model; or give --vectors that were made elsewhere."
        )
        raise DataError(
            f"Can't fetch the sentence encoder {name} ({cause}). Is this machine offline"
            f"{'' if name == DEFAULT else ', or the name wrong'}? {other_ways}",
            public=f"The sentence encoder could not be fetched. {other_ways}",
        ) from error
    return Path(path).parents[weights.count("/")]


def _export_among(present: Container[str], name: str) -> str:
    weights = next((one for one in _WEIGHTS if one in present), None)
    if weights is None or TOKENIZER not in present:
        raise DataError(
            f"{name} has no ONNX export (onnx/model.onnx and {TOKENIZER}). Choose a model that "
            "has, or make the vectors elsewhere and give them as --vectors.",
            public=True,
        )
    return weights
