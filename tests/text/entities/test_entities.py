import io
import pickle
import subprocess
import sys
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import textbasket
from textbasket import DataError, UsageError, entities
from textbasket.execution.processes import working
from textbasket.reading.values.column import encode
from textbasket.text.entities import finding, pieces, recogniser
from textbasket.text.entities.names import count_names, merged_names
from textbasket.text.spacy_pipelines import load_pipeline

NEWS = textbasket.sample_path("news.jsonl")


@pytest.fixture(scope="module")
def texts():
    return list(textbasket.read_corpus(NEWS).texts())[:30]


@pytest.fixture(scope="module")
def plain():
    nlp = load_pipeline("en_core_web_sm")
    return lambda texts: [
        (str(row), entity.start_char, entity.end_char, entity.text, entity.label_)
        for row, doc in enumerate(nlp.pipe(texts), 1)
        for entity in doc.ents
    ]


def rows(table):
    return list(table.itertuples(index=False, name=None))


def recognised(texts):
    """What the pipeline gives, before names are resolved."""
    find = recogniser.Recogniser.of("en_core_web_sm")
    found = finding._without_overlaps(one for task in pieces.tasks_of(texts) for one in find(task))
    return [(str(one.document + 1), *one[1:5]) for one in found]


def test_the_entities_are_those_of_the_whole_pipeline(texts, plain):
    some = [*texts, "", "🙂 Café\r\n  Barack Obama flew to Paris."]
    assert recognised(some) == plain(some)


def test_cutting_a_document_changes_no_entity(texts, plain, monkeypatch):
    monkeypatch.setattr(pieces, "LONGEST", 500)
    long = ["\n\n".join(texts[:10]), "and Barack Obama met Angela Merkel in Paris " * 40]
    assert recognised(long) == plain(long)


@given(st.lists(st.sampled_from(["word ", "End. ", "\n\n", "x" * 90, "。"]), max_size=30))
def test_pieces_are_bounded_and_cover_the_text_once(parts):
    text = "".join(part * 40 for part in parts)
    cut = list(pieces.pieces_of(0, text))
    assert "".join(text[piece.own.start : piece.own.stop] for piece in cut) == text
    for piece in cut:
        assert text.startswith(piece.text, piece.offset)
        assert len(piece.text) <= pieces.LONGEST + 2 * pieces.MARGIN


def test_a_cut_prefers_a_paragraph_end_to_a_sentence_end():
    paragraph = "It rained all day. " * 400
    first, *_ = pieces.pieces_of(0, paragraph + "\n\n" + paragraph)
    assert first.own.stop == len(paragraph) + 2
    first, *_ = pieces.pieces_of(0, paragraph * 2)
    assert first.own.stop % len("It rained all day. ") == 0


def test_forgetting_words_changes_nothing(texts, monkeypatch):
    new = [f"Zorblatt Quixley visited Vantorra. {text}" for text in texts[:3]]
    with monkeypatch.context() as patch:
        patch.setattr(recogniser, "_MOST_STRINGS", 0)
        forgetful = rows(entities(new)), rows(entities(new))
    assert forgetful[0] == forgetful[1] == rows(entities(new))


def test_a_worker_finds_what_this_process_finds(texts):
    find, (task, *_) = recogniser.Recogniser.of("en_core_web_sm"), pieces.tasks_of(texts)
    with working(find, []) as workers:
        work = pickle.loads(pickle.dumps(partial(finding.mentions_in, workers)))
        ((size, found),) = textbasket.read_corpus(texts).map(work, "Entities")
    assert size == len(texts) and len(found) == len(entities(texts))
    code = (
        "import pickle, sys; find, task = pickle.load(sys.stdin.buffer); print(ascii(find(task)))"
    )
    sent = pickle.dumps((find, task))
    answer = subprocess.run([sys.executable, "-c", code], input=sent, capture_output=True)
    assert answer.stdout.decode().strip() == ascii(find(task))


def test_patterns_win_over_the_model(save):
    path = save("own.csv", "Label,Pattern\nFIRM,Apple\nPRODUCT,oat milk\nPRODUCT,Paris Bun\n,IT\n")
    text = "It said Apple sold an apple, OAT\nMILK and a paris bun to IT, not goat milk, in Paris."
    found = entities([text], patterns=path, entity_type=["firm,product", "CUSTOM", "GPE"])
    assert rows(found[["text", "label"]]) == [
        ("Apple", "FIRM"),
        ("OAT\nMILK", "PRODUCT"),
        ("paris bun", "PRODUCT"),
        ("IT", "CUSTOM"),
        ("Paris", "GPE"),
    ]
    assert all(text[row.start : row.end] == row.text for row in found.itertuples())


@pytest.mark.parametrize(("content", "label"), [("{},X\nzed,X\n", "X"), ("{}\nzed\n", "CUSTOM")])
def test_patterns_need_no_header(save, content, label):
    path = save("own.csv", content.format("blue widget"))
    found = entities(["a blue widget or zed"], patterns=path, entity_type=label)
    assert list(found.text) == ["blue widget", "zed"]


@pytest.mark.parametrize(
    ("content", "label"),
    [
        ("Widget,PRODUCT\nAcme,ORG\n", "PRODUCT"),
        ("Widget,product\nGadget,product\n", "product"),
        ("sku,product\n7,Widget\n", "CUSTOM"),
        ("SKU,PRODUCT\n7,Widget\n", "CUSTOM"),
    ],
)
def test_a_first_label_is_not_taken_for_a_header(save, content, label):
    path = save("own.csv", content)
    found = entities(["a Widget"], patterns=path, entity_type=f"{label},")
    assert rows(found[["text", "label"]]) == [("Widget", label)]


def test_counts_merge_spellings():
    spellings = ["the United States", "the United States", "UNITED\nSTATES", "United States"]
    spellings += ["Obama’s", "Obama", "obama's", "The Hague", "Theo"]
    names = merged_names(encode("text", pa.array(spellings)))
    kinds = encode("label", pa.array(["X"] * 9))
    table = count_names(np.array([0, 0, 1, 2, 0, 0, 0, 1, 1]), names, kinds, None).to_pandas()
    assert rows(table[["text", "count", "documents"]]) == [
        ("United States", 4, 3),
        ("Obama", 3, 1),
        ("The Hague", 1, 1),
        ("Theo", 1, 1),
    ]


def test_counts_by_group_add_up_to_the_mentions(texts):
    frame = pd.DataFrame({"text": texts[:6], "half": ["a"] * 3 + ["b"] * 3})
    tables = entities.tables(frame, by="half", merged=True, entity_type="names")
    mentions = tables["entities"].astype(str)
    mentions["half"] = np.where(mentions.doc.astype(int) <= 3, "a", "b")
    expected = mentions.value_counts(["half", "name", "label"]).to_dict()
    assert {row[:3]: row[3] for row in rows(tables["counts"])} == expected
    assert "DATE" not in set(mentions.label)


def test_no_entities_is_an_empty_result():
    tables = entities.tables(["", "it is so"], merged=True)
    assert tables["entities"].empty and tables["counts"].empty


def test_faults_are_named(save, tmp_path):
    import spacy

    with pytest.raises(UsageError, match="Did you mean 'PERSON'"):
        entities(["a"], entity_type="PERSONS")
    with pytest.raises(DataError, match=r"own\.csv"):
        entities(["a"], patterns=save("own.csv", "pattern,label\n"))
    spacy.blank("en").to_disk(tmp_path / "blank")
    with pytest.raises(DataError, match="no component that finds entities"):
        entities(["a"], model=tmp_path / "blank")


def test_a_folder_with_rules_serves_as_a_model(tmp_path):
    import spacy

    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "FRUIT", "pattern": "pear"}])
    nlp.to_disk(tmp_path)
    assert rows(entities(["a pear"], model=tmp_path)) == [("1", 2, 6, "pear", "FRUIT")]


def test_entities_pipe_into_cooccur(shell, save):
    path = save("in.txt", "Barack Obama met Angela Merkel.\n" * 3 + "Bill Gates spoke.\n")
    found = shell("entities", path, "--split", "line").stdout
    pairs = shell("cooccur", "-", "--basket", "doc", "--item", "text", stdin=found).stdout
    table = pd.read_csv(io.StringIO(pairs))
    assert rows(table.iloc[:, :3]) == [("Angela Merkel", "Barack Obama", 3)]
