import json
import os
import subprocess
import sys

import huggingface_hub
import numpy as np
import pandas as pd
import pytest

import textbasket
from textbasket import DataError, LimitError, UsageError, embed
from textbasket.text.corpus.corpus import corpus_of_texts
from textbasket.text.embeddings import embedding
from textbasket.text.embeddings.embedding import Embedder, keeping_vectors
from textbasket.text.embeddings.encoder import Encoder
from textbasket.text.embeddings.files import DEFAULT, locate_encoder

TEXTS = ["The soup was cold", "My suitcase never turned up", "We lost the match"]
GERMAN = ["Der Koffer ist nicht angekommen und wir haben auch keine Nachricht bekommen."] * 3


def vectors(source, **options):
    return embed(source, **options).drop(columns="doc").to_numpy()


@pytest.fixture
def pieces(monkeypatch):
    """The token ids of each piece of more than one token that the model is run on."""
    seen, run = [], Encoder._piece

    def watched(self, ids):
        seen.extend([ids] * (len(ids) > 1))
        return run(self, ids)

    monkeypatch.setattr(Encoder, "_piece", watched)
    return seen


@pytest.fixture
def folder(tmp_path):
    """A copy of the default model, with these files of settings."""

    def make(files):
        copy, source = tmp_path / "encoder", locate_encoder(DEFAULT)
        (copy / "1_Pooling").mkdir(parents=True)
        (copy / "tokenizer.json").symlink_to(source / "tokenizer.json")
        (copy / "model.onnx").symlink_to(source / "onnx/model_quantized.onnx")
        for name, settings in files.items():
            (copy / name).write_text(json.dumps(settings))
        return copy

    return make


def test_the_vectors_are_those_of_sentence_transformers():
    # Its all-MiniLM-L6-v2, in 32 bits: the first numbers of one vector, and the three cosines.
    start = [0.020, 0.041, 0.019, 0.061, 0.089, -0.023, -0.048, 0.028]
    cosines = [0.150, 0.156, 0.136]
    found = vectors(TEXTS)
    assert np.allclose(np.linalg.norm(found, axis=1), 1)
    assert np.allclose(found[1, : len(start)], start, atol=0.02)
    assert np.allclose((found @ found.T)[np.triu_indices(3, 1)], cosines, atol=0.03)


def test_a_text_has_one_vector_in_any_company():
    many = [f"Order {number} came late " * (1 + number % 9) for number in range(60)]
    together = vectors([*many, *TEXTS], jobs=3)
    assert np.array_equal(together[-3:], vectors(TEXTS, jobs=1))
    assert np.array_equal(together[7], vectors([many[7]])[0])


def test_no_token_of_a_long_text_is_lost(pieces, monkeypatch):
    monkeypatch.setattr("textbasket.text.embeddings.encoder._STRETCH_CHARACTERS", 2000)
    text = "The soup was cold. " * 80 + "The striker scored a goal. " * 40
    whole, soup, goal = vectors([text, "soup", "football"], jobs=1)
    assert [token for piece in pieces for token in piece] == Encoder()._ids(text)
    assert max(map(len, pieces)) <= 254
    assert whole @ soup > 0.3 and whole @ goal > vectors([text[:1500]])[0] @ goal + 0.05


def test_equal_texts_are_embedded_once(pieces):
    corpus = textbasket.read_corpus([*TEXTS, "", f" {TEXTS[0]}\n"])
    found = vectors(corpus)
    assert np.array_equal(found[4], found[0]) and not found[3].any()
    assert np.array_equal(vectors(corpus.subset(np.arange(5) == 2))[0], found[2])
    assert len(pieces) == 3


def test_vectors_are_kept_for_a_block_and_no_longer(pieces):
    with keeping_vectors():
        vectors(["Late again today", "Very kind crew"])
        vectors(["Very kind crew", "No hot water"])
    assert len(pieces) == 3
    vectors(["No hot water"])
    assert len(pieces) == 4


def test_markup_and_dropped_tokens_play_no_part():
    plain = vectors(["Bag lost  & late ."])
    tweet = "@united Bag <b>lost</b> #fail &amp; late https://t.co/a#b@c."
    assert np.array_equal(vectors([tweet], drop="mentions,urls,hashtags"), plain)
    assert np.array_equal(vectors(["Bag lost jo@x.org & late ."], drop="emails"), plain)
    kept = ["Ask jo@x.org about C# @ 5"]
    assert np.array_equal(vectors(kept, drop="mentions,hashtags"), vectors(kept))


def test_another_language_is_refused_and_a_mixture_warned_of(caplog):
    for options in ({}, {"language": "de"}):
        with pytest.raises(DataError, match=r"German.*--embedding-model \S*multilingual"):
            embed(GERMAN, **options)
    assert len(embed(GERMAN, language="en")) == 3
    embed(TEXTS * 2 + GERMAN[:1])
    assert "1 of 7 documents seems to be in German" in caplog.text


@pytest.mark.parametrize(
    ("settings", "pooled"),
    [
        ({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, lambda one: one[0]),
        ({"pooling_mode": "lasttoken"}, lambda one: one[-1]),
        ({"pooling_mode": ["max", "mean"]}, lambda one: np.append(one.max(0), one.mean(0))),
    ],
)
def test_a_models_own_pooling_is_followed(folder, settings, pooled):
    encoder = Encoder()
    ids = np.array([encoder._tokenizer.encode(TEXTS[0]).ids])
    inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
    expected = pooled(encoder._session.run(None, inputs)[0][0])
    found = vectors(TEXTS[:1], embedding_model=folder({"1_Pooling/config.json": settings}))
    assert np.allclose(found[0], expected / np.linalg.norm(expected), atol=1e-6)


def test_a_models_own_prompt_and_length_are_followed(folder, pieces):
    prompts = {"prompts": {"query": "query: "}, "default_prompt_name": "query"}
    short = {"max_seq_length": 9}
    files = {"config_sentence_transformers.json": prompts, "sentence_bert_config.json": short}
    found = vectors([TEXTS[0], "one two " * 5], embedding_model=folder(files), jobs=1)
    assert list(map(len, pieces)) == [4, 5, 5]
    assert np.allclose(found[0], vectors([f"query: {TEXTS[0]}"])[0], atol=1e-6)


def test_what_is_no_encoder_is_refused(folder, tmp_path):
    with pytest.raises(UsageError, match="not a folder"):
        embed(TEXTS, embedding_model="minilm")
    with pytest.raises(DataError, match="no sentence encoder"):
        embed(TEXTS, embedding_model=tmp_path)
    copy = folder({"modules.json": [{"type": "models.Dense", "path": "2_Dense"}]})
    with pytest.raises(DataError, match="lacks the layer Dense"):
        embed(TEXTS, embedding_model=copy)
    (copy / "model.onnx").unlink()
    (copy / "model.onnx").write_bytes(b"half a file")
    with pytest.raises(DataError, match="Can't run"):
        embed(TEXTS, embedding_model=copy)


def test_offline_a_fetched_model_works_and_the_error_names_the_other_ways(monkeypatch, shell):
    def offline(*_, **__):
        raise OSError("no route to host")

    assert shell("models", "download", "embedding").exit_code == 0
    monkeypatch.setattr(huggingface_hub, "model_info", offline)
    assert len(embed(TEXTS)) == 3
    with pytest.raises(DataError, match=r"no route.*models download some/other.*--vectors"):
        embed(TEXTS, embedding_model="some/other")


def test_only_weights_and_settings_are_fetched(monkeypatch, tmp_path):
    present = ["modeling.py", "pytorch_model.bin", "tokenizer.json", "1_Pooling/config.json"]
    fetched = []

    def download(_, name, **__):
        fetched.append(name)
        return str(tmp_path / name)

    def info(*_, **__):
        return huggingface_hub.ModelInfo(id="", siblings=[{"rfilename": one} for one in present])

    monkeypatch.setattr(huggingface_hub, "model_info", info)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    with pytest.raises(DataError, match="no ONNX export"):
        locate_encoder("some/other")
    present += ["onnx/model.onnx", "onnx/model_quantized.onnx"]
    assert locate_encoder("some/other") == tmp_path
    assert fetched == ["tokenizer.json", "1_Pooling/config.json", "onnx/model_quantized.onnx"]


def test_a_run_leaves_no_telemetry_and_no_variable(tmp_path):
    script = (
        "import os, sys; from textbasket.text.embeddings.encoder import Encoder;"
        "Encoder(sys.argv[1]); assert 'ORT_DISABLE_TELEMETRY' not in os.environ"
    )
    home = {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path)}
    outer = {name: one for name, one in os.environ.items() if not name.startswith(("ORT_", "CI"))}
    command = [sys.executable, "-c", script, locate_encoder(DEFAULT)]
    subprocess.run(command, env=outer | home, check=True)
    assert not list(tmp_path.rglob("*onnxruntime*"))


def test_npy_is_written_with_its_ids(shell, save):
    save("in.csv", "id,text\n" + "".join(f"d{n},{text}\n" for n, text in enumerate(TEXTS)))
    assert shell("embed", "in.csv", "-o", "v.npy").exit_code == 0
    assert np.array_equal(np.load("v.npy"), vectors(TEXTS))
    assert list(pd.read_csv("v.npy.rows.csv").doc) == ["d0", "d1", "d2"]
    assert shell("embed", "in.csv", "--where", "id=x", "-o", "none.npy").exit_code == 0
    assert np.load("none.npy").shape == (0, 384)
    assert "as .npz" in shell("bow", "in.csv", "-o", "b.npy").stderr


def given(what):
    return Embedder.of({"vectors": what}).of_corpus(corpus_of_texts(TEXTS))


def test_given_vectors_are_scaled_and_matched_by_id(tmp_path):
    array = np.array([[3, 4], [0, 0], [0, 2]])
    np.save(tmp_path / "v.npy", array)
    table = pd.DataFrame(array).assign(doc=["1", "2", "3"])[::-1]
    for form in (array, array.tolist(), pd.Series(list(array)), tmp_path / "v.npy", table):
        assert np.allclose(given(form), [[0.6, 0.8], [0, 0], [0, 1]])
    assert array[0, 0] == 3


@pytest.mark.parametrize(
    ("what", "message"),
    [
        (np.ones((2, 4)), "2 rows, for 3 documents"),
        (np.full((3, 4), np.nan), "finite"),
        (np.zeros((3, 4)), "only zeros"),
        ([1, 2, 3], "matrix"),
        ([[1], [2, 3], ["x"]], "matrix"),
        (pd.DataFrame({"doc": [1, 2], "v1": 1}), "no row for 1 document"),
        ("absent.npy", "Can't read"),
        (__file__, "no .npy file"),
    ],
)
def test_bad_vectors_are_refused(what, message):
    with pytest.raises(DataError, match=message):
        given(what)


def test_too_many_documents_are_refused_before_the_work(monkeypatch, pieces):
    monkeypatch.setattr(embedding, "MOST_NUMBERS", 2 * 384)
    with pytest.raises(LimitError, match="2 or fewer"):
        embed(TEXTS)
    assert not pieces
