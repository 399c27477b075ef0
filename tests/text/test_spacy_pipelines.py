import asyncio
import signal
import threading

import pytest

import textbasket
from textbasket.text import spacy_pipelines


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(spacy_pipelines, "cache_folder", lambda: tmp_path / "cache")
    return tmp_path / "cache"


def test_the_default_pipeline_by_name_and_by_folder(shell):
    assert "is ready" in shell("models", "download", "en").stderr
    folder = spacy_pipelines.load_pipeline("en_core_web_sm", exclude=["parser", "tagger"]).path
    assert "ner" in spacy_pipelines.load_pipeline(folder, exclude=["parser"]).pipe_names


def test_an_unreachable_channel_names_the_other_ways(cache, tmp_path, monkeypatch):
    monkeypatch.setattr(spacy_pipelines, "CHANNEL", (tmp_path / "gone").as_uri())
    with pytest.raises(textbasket.DataError, match="spacy download de_core_news_sm"):
        spacy_pipelines.locate_pipeline("de_core_news_sm")
    assert not list(cache.iterdir())


def test_an_interrupted_download_leaves_nothing(cache, monkeypatch):
    async def interrupted(name, scratch):
        (scratch / "half").write_text("half")
        await asyncio.sleep(0.1)
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        await asyncio.sleep(60)

    monkeypatch.setattr(spacy_pipelines, "_download", interrupted)
    with pytest.raises(KeyboardInterrupt):
        spacy_pipelines.locate_pipeline("de_core_news_sm")
    assert not list(cache.iterdir())


def test_what_is_no_pipeline(cache, tmp_path):
    with pytest.raises(textbasket.UsageError, match="not a folder"):
        spacy_pipelines.locate_pipeline("../elsewhere")
    with pytest.raises(textbasket.DataError, match=r"config\.cfg"):
        spacy_pipelines.locate_pipeline(tmp_path)
    with pytest.raises(textbasket.UsageError, match="Thai"):
        spacy_pipelines.default_pipeline("th")


@pytest.fixture
def bare(monkeypatch, cache):
    """No package beside spaCy, and a download that only says that it was reached."""

    def fetch(name, folder):
        raise textbasket.DataError(f"fetching {name}")

    monkeypatch.setattr(spacy_pipelines, "is_installed", lambda module: False)
    monkeypatch.setattr(spacy_pipelines, "_fetch", fetch)


@pytest.mark.parametrize(
    ("options", "entities", "lemmas"),
    [
        ({"language": "zh"}, "pip install spacy-pkuseg`", "gives no lemmas"),
        ({"language": "ja"}, "install sudachipy sudachidict-core`", "install sudachipy"),
        ({"language": "ru"}, "fetching ru_", "pip install pymorphy3`"),
        ({"language": "uk"}, "fetching uk_", "pip install pymorphy3 pymorphy3-dicts-uk`"),
        ({"language": "ko"}, "fetching ko_", "fetching ko_"),
    ],
)
def test_a_missing_package_is_named_before_the_download(bare, options, entities, lemmas):
    with pytest.raises(textbasket.DataError, match=entities):
        textbasket.entities(["text"], **options)
    with pytest.raises(textbasket.TextbasketError, match=lemmas):
        textbasket.terms(["text"], lemma=True, **options)


def test_a_transformer_is_not_fetched_without_its_library(bare):
    with pytest.raises(textbasket.DataError, match="pip install spacy-curated-transformers"):
        textbasket.entities(["text"], model="en_core_web_trf")
