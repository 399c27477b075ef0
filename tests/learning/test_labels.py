import math

import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn.metrics import mutual_info_score

import textbasket

WORDS = st.lists(st.sampled_from(["tea", "jam", "rye"]), min_size=1, max_size=4)


@given(st.lists(st.tuples(st.sampled_from("abc"), WORDS), min_size=2, max_size=20))
def test_gain_is_mutual_information(rows):
    kinds = [kind for kind, _ in rows]
    assume(len(set(kinds)) > 1)
    frame = pd.DataFrame({"kind": kinds, "text": [" ".join(words) for _, words in rows]})
    found = textbasket.informative(frame, label="kind")
    assert set(found["feature"]) == {word for _, words in rows for word in words}
    for feature, gain, count in found[["feature", "gain", "count"]].values:
        has = [feature in words for _, words in rows]
        assert gain == pytest.approx(mutual_info_score(kinds, has) / math.log(2), abs=1e-9)
        assert count == sum(has)
    assert found["gain"].is_monotonic_decreasing


@pytest.mark.parametrize(
    ("content", "options", "features"),
    [
        ("tea,kind,jam\n1,1,0\n0,0,1\n0,1,0\n", {}, {"tea", "jam"}),
        ("kind,tea,jam\nhot,1,0\ncold,0,1\n", {}, {"tea", "jam"}),
        ("kind,tea,jam\n2.5,1,0\n0,0,1\n", {"layout": "onehot"}, {"tea", "jam"}),
        ("Kind,cap\nbad,red\ngood,tan\n", {"layout": "attributes"}, {"cap=red", "cap=tan"}),
        ("order,item,kind\n1,tea,a\n1,jam,\n2,tea,b\n", {}, {"tea", "jam"}),
    ],
)
def test_the_label_is_no_feature(save, shell, content, options, features):
    path = save("in.csv", content)
    assert set(textbasket.informative(path, label="kind", **options)["feature"]) == features
    flags = [f"--{name}={value}" for name, value in options.items()]
    piped = shell("informative", "-", "--label", "kind", *flags, stdin=content)
    assert piped.stdout.count("\n") == len(features) + 1


def test_nor_in_baskets_that_were_read(save):
    baskets = textbasket.read_baskets(save("in.csv", "kind,cap\na,x\nb,y\n"), layout="attributes")
    assert set(textbasket.informative(baskets, label="kind")["feature"]) == {"cap=x", "cap=y"}


def test_a_folder_is_a_label(save):
    save("mail/spam/1.txt", "prize"), save("mail/ham/1.txt", "lunch")
    found = textbasket.informative("mail", label="folder")
    assert found[["feature", "class"]].values.tolist() == [["lunch", "ham"], ["prize", "spam"]]


@pytest.mark.parametrize(
    ("content", "flags", "status", "message"),
    [
        ("order,item,kind\n1,tea,a\n1,jam,b\n", [], 1, "1 has both 'a' and 'b'"),
        ("order,user,item,kind\n1,u,tea,a\n2,u,jam,b\n", ["--per=customer"], 1, "1 customer: u"),
        ("order,kind\n1,tea\n2,jam\n", ["--item=kind"], 2, "both the label and the items"),
        ("order,code,kind\n1,7,tea\n2,8,jam\n", ["--item=code", "--item-name=kind"], 2, "both"),
        ("order,item,kind\n1,tea,a\n2,jam,b\n", ["--where=kind=c"], 1, "Loosen --where"),
        ("note,kind\n1,tea with jam\n2,rye\n", ["--text=Kind"], 2, "part of the text"),
        ("text,kind\ntea,a\njam,b\n", ["--text=text,kind"], 2, "part of the text"),
        ("text,kind\ntea,a\njam,A\n", [], 1, "single class"),
        ("text,kind\ntea,\njam,\n", [], 1, "No document"),
        ("text,kind\ntea,a\njam,b\nrye,\n", [], 0, "Left out 1 document with no label"),
        ("text,kinds\ntea,a\n", [], 1, "Did you mean 'kinds'"),
    ],
)
def test_messages_about_labels(save, shell, content, flags, status, message):
    result = shell("informative", save("in.csv", content), "--label", "kind", *flags)
    assert (result.exit_code, message in result.stderr) == (status, True), result.stderr


def test_the_label_is_not_the_level_of_a_catalog(save):
    sales = save("in.csv", "order,item,aisle\n1,tea,drinks\n2,jam,spreads\n")
    catalog = save("catalog.csv", "item,aisle\ntea,drinks\njam,spreads\n")
    with pytest.raises(textbasket.UsageError, match="both the label and the items"):
        textbasket.informative(sales, label="aisle", catalog=catalog, level="Aisle")


def test_a_text_column_that_was_recognised_is_no_label():
    frame = pd.DataFrame({"response": [1, 2], "comment": ["we liked the tea a lot here", "jam"]})
    corpus = textbasket.read_corpus(frame, text="comment")
    assert set(textbasket.informative(corpus, label="response")["class"]) == {"1", "2"}
    with pytest.raises(textbasket.UsageError, match="part of the text"):
        textbasket.informative(corpus, label="comment")


TRAINING = "body;kind\n" + "".join(f"tea jam {n};food\nbus car {n};road\n" for n in range(5))


@pytest.mark.parametrize(
    ("flags", "status", "message"),
    [
        (["--label="], 2, "--label is empty"),
        (["--label=kind", "--predict="], 2, "--predict is empty"),
        (["--label=kind", "--predict=-"], 2, "read only once"),
        (["--label=kind", "--fold-by=kind"], 1, "all in one fold"),
    ],
)
def test_messages_about_testing(shell, flags, status, message):
    result = shell("classify", "-", "--text=body", *flags, stdin=TRAINING)
    assert (result.exit_code, message in result.stderr) == (status, True), result.stderr


@pytest.mark.parametrize("content", ["The bus is late.\n", "Look\nthe bus is late.\n"])
def test_a_text_file_is_labelled_by_a_model_of_a_table(save, content):
    options = {"text": "body", "delimiter": ";", "predict": save("new.txt", content)}
    found = textbasket.classify(save("in.csv", TRAINING), label="kind", **options)
    assert found[["id", "predicted"]].values.tolist() == [["new.txt", "road"]]


@pytest.mark.parametrize("missing", ["NA", "nan", "#N/A", "-"])
def test_a_missing_number_is_no_label(missing):
    frame = pd.DataFrame({"text": ["tea", "jam", "rye", "oat"], "size": ["1", missing, "2", "6"]})
    found = textbasket.regress(frame, label="size", folds=3, table="predictions")
    assert found[["id", "actual"]].values.tolist() == [["1", 1], ["3", 2], ["4", 6]]
    with pytest.raises(textbasket.DataError, match="No document"):
        textbasket.regress(frame.assign(size=missing), label="size")
