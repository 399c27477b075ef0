"""spaCy pipelines, by folder, by installed name, or fetched once from conda-forge."""

import asyncio
import re
import shutil
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

import platformdirs

from textbasket.core.errors import DataError, UsageError
from textbasket.core.notes import note
from textbasket.execution.cleanup import cleaning_up
from textbasket.execution.progress import progress
from textbasket.text.languages import language_name
from textbasket.text.optional import is_installed

CHANNEL = "conda-forge"
_WEB_LANGUAGES = ("en", "zh")
_NEWS_LANGUAGES = (
    "ca", "da", "de", "el", "es", "fi", "fr", "hr", "it", "ja", "ko", "lt", "mk", "nb", "nl", "pl",
    "pt", "ro", "ru", "sl", "sv", "uk",
)  # fmt: skip
_NAME = re.compile(r"[a-z]{2,3}(_[a-z]+){3}")
# What pipelines import beside spaCy, by a pattern of their names, and which component does so.
_NEEDS = (
    ("zh_core_.*", "tokenizer", ("spacy_pkuseg",)),
    ("ja_core_.*", "tokenizer", ("sudachipy", "sudachidict_core")),
    ("ru_core_.*", "lemmatizer", ("pymorphy3",)),
    ("uk_core_.*", "lemmatizer", ("pymorphy3", "pymorphy3_dicts_uk")),
    (".*_(core|dep)_.*_trf", "transformer", ("spacy_curated_transformers",)),
)


def default_pipeline(language: str) -> str:
    if language not in (*_WEB_LANGUAGES, *_NEWS_LANGUAGES):
        raise UsageError(
            f"spaCy has no pipeline for {language_name(language)}. It has them for "
            f"{', '.join(sorted(_WEB_LANGUAGES + _NEWS_LANGUAGES))}; or name your own.",
            public=True,
        )
    return f"{language}_core_{'web' if language in _WEB_LANGUAGES else 'news'}_sm"


def load_pipeline(model: str | Path, exclude: Sequence[str] = ()) -> Any:
    """A spaCy `Language`, without the named components."""
    import spacy

    place = locate_pipeline(model, lemmas="lemmatizer" not in exclude)
    try:
        return spacy.load(place, exclude=list(exclude))
    except (OSError, ValueError, ImportError) as error:
        raise DataError(
            f"Can't load the spaCy pipeline {model}: {error}",
            public="The spaCy pipeline could not be loaded.",
        ) from error


def locate_pipeline(model: str | Path, *, lemmas: bool = False) -> str | Path:
    """What `spacy.load` takes. A pipeline that is not on this machine is fetched first.

    One that lacks a package to run, or to give `lemmas` if they are wanted, is refused before that.
    """
    name = str(model)
    if Path(name).is_dir():
        if not Path(name, "config.cfg").is_file():
            raise DataError(f"The folder {name} is no spaCy pipeline: it has no config.cfg.")
        return Path(name)
    if any(entry.name == name for entry in metadata.entry_points(group="spacy_models")):
        return name
    if not _NAME.fullmatch(name):
        raise UsageError(
            f"{name!r} is not a folder, nor the name of a spaCy pipeline such as en_core_web_sm."
        )
    _require_packages(name, lemmas)
    folder = cache_folder() / name
    if not folder.is_dir():
        _fetch(name, folder)
    return folder


def _require_packages(name: str, lemmas: bool) -> None:
    missing = [
        module.replace("_", "-")
        for pattern, component, modules in _NEEDS
        if re.fullmatch(pattern, name) and (lemmas or component != "lemmatizer")
        for module in modules
        if not is_installed(module)
    ]
    if missing:
        raise DataError(
            f"The spaCy pipeline {name} needs {' and '.join(missing)}. Run `pip install "
            f"{' '.join(missing)}`; or `python -m spacy download {name}`, which installs the "
            "pipeline with all that it needs.",
            public=True,
        )


def cache_folder() -> Path:
    """A pipeline works with one minor version of spaCy only."""
    return platformdirs.user_cache_path("textbasket", appauthor=False) / f"spacy-{_spacy_series()}"


def _spacy_series() -> str:
    return ".".join(metadata.version("spacy").split(".")[:2])


def _fetch(name: str, folder: Path) -> None:
    """Everything happens in a scratch folder, and the pipeline appears in one rename."""
    note(f"Fetching the spaCy pipeline {name} from {CHANNEL}, once, into {folder.parent}.")
    folder.parent.mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(prefix=".fetching-", dir=folder.parent))
    pool = ThreadPoolExecutor(1)
    with cleaning_up(lambda: shutil.rmtree(scratch, ignore_errors=True)), progress("Fetching"):
        # A notebook already runs an event loop on this thread, so ours gets another.
        loop = asyncio.new_event_loop()
        task = loop.create_task(_download(name, scratch))
        try:
            pool.submit(loop.run_until_complete, task).result()
        finally:
            loop.call_soon_threadsafe(task.cancel)
            pool.shutdown()
            loop.close()
        try:
            next((scratch / "package").rglob("config.cfg")).parent.rename(folder)
        except OSError:
            if not folder.is_dir():  # Else another process fetched it meanwhile.
                raise


async def _download(name: str, scratch: Path) -> None:
    from rattler import Client, Gateway
    from rattler.package_streaming import download_and_extract

    other_ways = (
        f"Install it with `python -m spacy download {name}`, or copy the pipeline's folder from "
        "another machine and name that folder."
    )
    client = Client.default_client()
    package = f"spacy-model-{name} {_spacy_series()}.*"
    try:
        gateway = Gateway(cache_dir=scratch / "index", client=client)
        found = await gateway.query([CHANNEL], ["noarch"], [package], recursive=False)
        records = [record for records in found for record in records]
        if records:
            newest = max(records, key=lambda record: (record.version, record.build_number))
            await download_and_extract(client, newest.url, scratch / "package", newest.sha256)
    except Exception as error:  # rattler's errors have no common base.
        cause = str(error).partition("\n")[0]
        raise DataError(
            f"Can't fetch the spaCy pipeline {name} ({cause}). Is this machine offline? Run "
            f"`textbasket models download {name}` when it is not. {other_ways}",
            public=f"The spaCy pipeline {name} could not be fetched. {other_ways}",
        ) from error
    if not records:
        raise DataError(
            f"{CHANNEL} has no pipeline {name} for spaCy {_spacy_series()}. {other_ways}",
            public=True,
        )


@cache
def spacy_tokenizer(language: str) -> Any:
    import spacy

    try:
        # For Chinese, spaCy's own would make each character a word.
        if language != "zh":
            return spacy.blank(language).tokenizer
    except ImportError:
        pass
    raise UsageError(
        f"spaCy can't find the words of {language_name(language)} as it is installed. Leave out "
        "--tokenizer spacy: the default finds words in every script."
    )
