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
