import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import textbasket

FIXTURES = Path(__file__).parent / "fixtures"
NEWS, SHOP = textbasket.sample_path("news.jsonl"), textbasket.sample_path("shop.csv")
TEXTS = ["The striker scored twice.", "Gales and heavy rain are due tonight."]
SMALL = pd.DataFrame({"text": ["tea jam", "tea rye", "bus car", "bus van"], "kind": list("aabb")})


@pytest.mark.parametrize(
    ("stage", "source", "options"),
    [
        ("classify", NEWS, {"label": "label", "stem": True, "tune": True}),
        ("classify", NEWS, {"label": "label", "method": "logistic", "ngrams": 1, "min_df": 2}),
        ("classify", NEWS, {"label": "label", "method": "bayes", "split": "sentence"}),
        ("classify", NEWS, {"label": "label", "method": "tree"}),
        ("classify", SHOP, {"label": "store", "method": "svm", "exclude": "milk"}),
        ("regress", NEWS, {"label": "year"}),
        ("regress", NEWS, {"label": "year", "method": "svm"}),
        ("regress", SHOP, {"label": "hour", "method": "tree"}),
    ],
)
def test_a_saved_model_predicts_as_the_run_that_fitted_it(tmp_path, stage, source, options):
    run, path = getattr(textbasket, stage).tables, tmp_path / "m"
    fitted = run(source, predict=source, save=path, holdout=0.5, **options)
    for again in (
        run(source, model=path),
        run(source, model=path, **options | {"tune": False, "min_df": None}),
    ):
        for name, table in again.items():
            assert name == "metrics" or table.to_csv() == fitted[name].to_csv(), name


def test_the_command_reads_new_files_as_the_model_says(save, shell):
    save("old.csv", "cap,kind\n" + "red,bad\ntan,good\n" * 5), save("new.csv", "cap\ntan\nred\n")
    shell("classify", "old.csv", "--layout=attributes", "--label=kind", "--save=m")
    lines = shell("classify", "new.csv", "--model=m").stdout.splitlines()
    assert [line.split(",")[1] for line in lines] == ["predicted", "good", "bad"]
    SMALL.to_csv(save("old.csv", ""), index=False)
    shell("classify", "old.csv", "--split=line", "--label=kind", "--save=m")
    lines = shell("classify", "-", "--model=m", stdin="bus\njam\n").stdout.splitlines()
    assert [line.split(",")[1] for line in lines] == ["predicted", "b", "a"]


def test_new_attributes_fall_into_the_saved_bins(tmp_path):
    frame = pd.DataFrame({"age": range(100), "kind": ["young"] * 50 + ["old"] * 50})
    textbasket.classify(frame, label="kind", layout="attributes", save=tmp_path / "m")
    found = textbasket.classify(pd.DataFrame({"age": [3, 97, 250]}), model=tmp_path / "m")
    assert found["predicted"].tolist() == ["young", "old", "old"]


def test_the_text_column_is_remembered_and_other_columns_can_be_kept(tmp_path):
    old = SMALL.rename(columns={"text": "v2"})
    new = pd.DataFrame({"kind": ["x", "y"], "v2": ["van", "jam"], "text": ["tea", "bus"]})
    fitted = textbasket.classify(
        old, label="kind", text="v2", save=tmp_path / "m", predict=new, keep="kind"
    )
    found = textbasket.classify(new, model=tmp_path / "m", keep="kind")
    for one in (fitted, found):
        assert one[["predicted", "kind"]].values.tolist() == [["b", "x"], ["a", "y"]]
    assert textbasket.classify(new, model=tmp_path / "m", text="text")["predicted"][0] == "a"


def test_given_vectors_are_given_again(tmp_path):
    vectors, path = np.eye(3)[[0, 0, 1, 1]], tmp_path / "m"
    textbasket.classify(SMALL, label="kind", vectors=vectors, save=path)
    found = textbasket.classify(["x", "y"], model=path, vectors=vectors[[2, 0]])
    assert found["predicted"].tolist() == ["b", "a"]
    with pytest.raises(textbasket.DataError, match="vectors of 3 numbers"):
        textbasket.classify(["x", "y"], model=path, vectors=np.eye(2))
    with pytest.raises(textbasket.UsageError, match="--vectors"):
        textbasket.classify(["x"], model=path)


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("classify-1-words", TEXTS),
        ("classify-1-both", TEXTS),
        ("classify-1-tree", [["tea", "jam"], ["bus"]]),
        ("regress-1-words", TEXTS),
    ],
)
def test_files_of_each_format_still_predict_the_same(name, source):
    found = getattr(textbasket, name.split("-")[0])(source, model=FIXTURES / f"{name}.model")
    expected = json.loads((FIXTURES / "predictions.json").read_text())[name]
    # The encoder's last digits differ between processors.
    tolerance = 0.05 if "both" in name else 1e-6
    assert found.iloc[:, 1:].values.ravel().tolist() == pytest.approx(expected, abs=tolerance)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"label": "kind", "method": "knn", "save": "m"}, "knn can't be saved"),
        ({"label": "kind", "method": "bayes", "features": "both"}, "takes no embedding"),
        ({}, "Give --label"),
        *(
            ({"model": FIXTURES / "classify-1-words.model", **one}, message)
            for one, message in [
                ({"save": "m"}, "takes no --save"),
                ({"stem": True}, "--stem can't change"),
                ({"label": "other"}, "--label can't change"),
                ({"stopwords": "built-in"}, "--stopwords can't change"),
            ]
        ),
    ],
)
def test_refusals_come_before_the_source_is_read(options, message):
    with pytest.raises(textbasket.UsageError, match=message):
        textbasket.classify("missing.csv", **options)


@pytest.mark.parametrize("name", ["classify-1-words", "classify-1-tree"])
def test_a_file_that_lacks_a_part_is_refused(tmp_path, name):
    with zipfile.ZipFile(FIXTURES / f"{name}.model") as whole:
        parts = {one: whole.read(one) for one in whole.namelist()}
    for lost in parts:
        with zipfile.ZipFile(tmp_path / "m", "w") as damaged:
            for one in parts.keys() - {lost}:
                damaged.writestr(one, parts[one])
        with pytest.raises(textbasket.DataError, match="damaged"):
            textbasket.classify(TEXTS, model=tmp_path / "m")
    with pytest.raises(textbasket.DataError, match="kind 'classify'"):
        textbasket.regress(TEXTS, model=FIXTURES / f"{name}.model")


def values_of(result):
    return {row["metric"]: row["value"] for row in result.table("metrics").to_pylist()}


def test_a_saved_model_is_scored_on_the_rows_that_have_a_label(tmp_path):
    textbasket.classify(SMALL, label="kind", save=tmp_path / "m")
    new = pd.DataFrame(
        {
            "text": ["tea", "jam", "bus", "van", "car", "rye"],
            "Kind": ["A", "b", "b", "b", "c", None],
        }
    )
    result = textbasket.classify.run(new, model=tmp_path / "m")
    assert result.main == "predictions" and len(result.table()) == 6
    values = values_of(result)
    assert (values["accuracy"], values["baseline"]) == pytest.approx((3 / 5, 3 / 5))
    assert values["recall"] == pytest.approx((1 + 2 / 3 + 0) / 3)
    assert result.table("metrics").column_names == ["metric", "value", "low", "high"]
    assert "5 documents (--table metrics): 60.0% right" in result.notes[-1]
    assert any("never met the class of 1 document" in one for one in result.notes)


@pytest.mark.parametrize("labels", [{}, {"kind": [None, None]}, {"kind": ["x", "y"]}])
def test_without_usable_labels_a_saved_model_only_predicts(tmp_path, labels):
    textbasket.classify(SMALL, label="kind", save=tmp_path / "m")
    new = pd.DataFrame({"text": ["tea", "bus"]} | labels)
    tables = textbasket.classify.tables(new, model=tmp_path / "m")
    assert tables["predictions"]["predicted"].tolist() == ["a", "b"] and "metrics" not in tables


def test_a_saved_regression_is_scored_beside_the_mean_that_it_learned(tmp_path):
    textbasket.regress(SMALL.assign(stars=[1, 1, 5, 5]), label="stars", save=tmp_path / "m")
    new = pd.DataFrame({"text": ["tea", "bus", "van"], "stars": ["4", "4", "NA"]})
    result = textbasket.regress.run(new, model=tmp_path / "m")
    errors = abs(result.table()["predicted"].to_numpy()[:2] - 4)
    values = values_of(result)
    assert (values["mae"], values["baseline"]) == pytest.approx((errors.mean(), 1))


def test_piped_baskets_are_scored_and_conflicting_labels_still_get_predictions(save, shell):
    head = "basket,item,kind\n"
    save("old.csv", head + "".join(f"{n},tea,a\n{n + 50},bus,b\n" for n in range(10)))
    shell("classify", "old.csv", "--label=kind", "--save=m")
    new = head + "1,tea,a\n2,bus,b\n3,bus,a\n4,tea,a\n"
    lines = shell("classify", "-", "--model=m", "--table=metrics", stdin=new).stdout.splitlines()
    assert lines[1].startswith("accuracy,0.75,")
    done = shell("classify", "-", "--model=m", stdin=new + "4,bus,b\n")
    assert len(done.stdout.splitlines()) == 5 and "conflicting labels" in done.stderr
