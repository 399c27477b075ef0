"""One name for each person, and one label for each name."""

import re

import numpy as np
import pyarrow as pa
import pytest

from textbasket import entities
from textbasket.reading.values.column import encode
from textbasket.text.entities.names import agreed_labels
from textbasket.text.entities.recogniser import Mention
from textbasket.text.entities.resolving import resolved


def names(marked):
    """Of a text in which [a name/LABEL] is what a pipeline found."""
    text, mentions = "", []
    for before, name, label in re.findall(r"([^[]*)(?:\[(.*?)/(\w+)\])?", marked):
        text += before + name
        mentions += [Mention(0, len(text) - len(name), len(text), name, label)] * bool(name)
    found = resolved(mentions, {0: text})
    assert all(text[one.start : one.end] == one.text for one in found)
    return [one.name for one in found]


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("[Ann Lee/PERSON] spoke. Ms [Lee/ORG] left, and Lee's car too.", ["Ann Lee"] * 3),
        ("[Ann Lee/PERSON], [A. Lee/PERSON], [Dr Lee/PERSON], [Ann/PERSON]", ["Ann Lee"] * 4),
        ("[Ann Lee/PERSON] and [Bo Lee/PERSON]. [Lee/PERSON] won.", ["Ann Lee", "Bo Lee", "Lee"]),
        ("[Bo Lee/PERSON]: Mr Lee, Mr Lee and Mrs Lee", ["Bo Lee"] * 3 + ["Lee"]),
        ("[Ann York/PERSON] lives in [York/GPE]", ["Ann York", "York"]),
        (
            "[Bo Ford/PERSON] made [Ford Motor/ORG]. [Ford/ORG] grew",
            ["Bo Ford", "Ford Motor", "Ford"],
        ),
        ("[Bank of Wales/ORG] (BOW). The [BW/ORG]", ["Bank of Wales"] * 3),
        ("[Ann Long/PERSON] had a long day. Long days tire.", ["Ann Long"]),
        ("[Acme/ORG] sold Acme, not Acmes or @Acme", ["Acme"] * 2),
        ("[@united/GPE] and @[delta/GPE] at [www.x.org/ORG]", []),
    ],
)
def test_within_a_document(marked, expected):
    assert names(marked) == expected


@pytest.mark.parametrize(
    ("labels", "expected"),
    [("AAAAAB", "AAAAAA"), ("AABB", "AAAA"), ("AAAABBB", "AAAABBB"), ("B", "B")],
)
def test_a_name_has_one_label_unless_many_documents_disagree(labels, expected):
    size = len(labels)
    name, kinds = encode("name", pa.array(["x"] * size)), encode("label", pa.array(list(labels)))
    agreed = agreed_labels(name, kinds, np.arange(size), np.ones(size))
    assert "".join(agreed.labels().to_pylist()) == expected


TEXT = "Alan Turner met Helen Clarke in London.\n\nMr Turner said that the talks went well."


@pytest.mark.parametrize("split", [None, "paragraph"])
def test_pieces_of_a_text_share_its_names(split):
    found = entities([TEXT], entity_type="PER", merged=True, split=split)
    assert list(found["text"]) == ["Alan Turner", "Helen Clarke", "Turner"]
    assert list(found["name"]) == ["Alan Turner", "Helen Clarke", "Alan Turner"]


def test_aliases(save):
    aliases = save("a.csv", "spelling,name\nalan turner,Sir Alan\nHelen Clarke,Helen Clark\n")
    counts = entities([TEXT], entity_type="PERSON", aliases=aliases, table="counts")
    assert counts[["text", "count"]].values.tolist() == [["Sir Alan", 2], ["Helen Clark", 1]]


def test_a_pattern_cuts_no_longer_name(save):
    text = "She works at the University of Bristol. She was born in Bristol."
    found = entities([text], patterns=save("p.csv", "pattern,label\nBristol,TOWN\n"))
    assert found[["text", "label"]].values.tolist() == [
        ["the University of Bristol", "ORG"],
        ["Bristol", "TOWN"],
    ]


def test_markup_is_no_part_of_a_name():
    text = "Fish &amp; chips for <b>Angela Merkel</b>.<br />Barack Obama paid."
    found = entities([text], entity_type="PERSON")
    assert [text[row.start : row.end] for row in found.itertuples()] == list(found["text"])
    assert list(found["text"]) == ["Angela Merkel", "Barack Obama"]
