"""Saved models: what they hold, and that they answer as the fitted ones do."""

import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import textbasket as tb
from textbasket.baskets.offers.saving import FORMAT

SHOP = tb.sample_path("shop.csv")
TODAY = pd.DataFrame(
    {
        "receipt": ["1", "1", "2", "3"],
        "customer": ["C001", "C001", "C292", "someone new"],
        "item": ["pasta", "never sold", "gin", "never sold"],
    }
)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    """The file without customers, the one with them, and the fitted model's offers."""
    plain, private = (tmp_path_factory.mktemp("models") / name for name in ("plain", "private"))
    tb.recommend(SHOP, save=plain, jobs=1)
    return plain, private, tb.recommend(SHOP, for_=TODAY, save=private, save_customers=True)


def test_a_saved_model_answers_as_the_fitted_one(saved):
    plain, private, offers = saved
    assert tb.recommend(TODAY, model=private).equals(offers)
    assert tb.recommend(SHOP, model=plain, for_=TODAY).equals(offers)
    strangers = tb.recommend(TODAY, model=plain)
    assert "history" in set(offers["reason"]) - set(strangers["reason"])
    assert strangers[10:].equals(offers[10:])


def test_one_basket_from_python(saved):
    _, private, offers = saved
    model = tb.Recommender.load(private)
    found = model.offer(["PASTA", "never sold"], customer="C001")
    rows = [[one.item, one.confidence, one.lift, list(one.because), one.score] for one in found]
    assert rows == offers.iloc[:5, 1:6].values.tolist()
    assert {one.item for one in model.only(["milk", "gin"]).offer("gin")} == {"milk"}
    assert model.only([]).offer("gin") == []


def test_customers_are_saved_only_on_request(saved):
    for path, held in zip(saved, (False, True), strict=False):
        with zipfile.ZipFile(path) as archive:
            assert any(b"C292" in archive.read(name) for name in archive.namelist()) == held
        with FORMAT.open(path) as model:
            assert bool(len(model.arrays["history_members"])) == held


def test_the_same_bytes_for_any_jobs(saved, tmp_path):
    tb.recommend(SHOP, save=tmp_path / "again", jobs=3)
    assert (tmp_path / "again").read_bytes() == saved[0].read_bytes()


def test_items_of_another_column_are_pointed_out(saved):
    notes = tb.recommend.run(SHOP, model=saved[0], item="store").notes
    assert any("Is --item right?" in note for note in notes)


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("link_targets", lambda array: array + 1),
        ("link_offsets", lambda array: array[::-1]),
        ("history_members", lambda array: -array),
        ("history_starts", lambda array: array[1:]),
        ("item_traits", lambda array: array[:, 1:]),
        ("item_rates", lambda array: array * 0),
        ("ranker_inner", lambda array: array * np.nan),
    ],
)
def test_parts_that_do_not_fit_are_refused(saved, tmp_path, name, change):
    with FORMAT.open(saved[1]) as model:
        arrays = model.arrays | {name: change(model.arrays[name])}
    FORMAT.save(tmp_path / "bad", model.fields, arrays)
    with pytest.raises(tb.DataError, match="damaged"):
        tb.Recommender.load(tmp_path / "bad")


def test_excluded_items_are_not_offered_by_a_saved_model(saved):
    table = tb.recommend(SHOP, model=saved[0], given="gin", exclude="Tonic*")
    assert "milk" in set(table["item"])
    assert "tonic water" not in set(table["item"])


def test_kept_columns_come_from_the_baskets_that_get_the_offers(saved):
    today = TODAY.assign(till=["a", "a", "b", "c"])
    for source, others in ((today, None), (SHOP, today)):
        table = tb.recommend(source, model=saved[0], for_=others, per_basket=1, keep="till")
        assert table["till"].tolist() == ["a", "b", "c"]


def test_a_file_of_format_1_gives_the_offers_that_it_gave():
    """Fitted on the sample shop's Riverside store, with its customers."""
    model = tb.Recommender.load(Path(__file__).parent / "saved" / "version-1.offers")
    found = model.offer(["pasta", "gin"], customer="C292", top=3)
    assert [(one.item, one.because) for one in found] == [
        ("tonic water", ("gin",)),
        ("tomato sauce", ("pasta",)),
        ("parmesan", ("pasta",)),
    ]
    assert [one.score for one in found] == pytest.approx([0.176239, 0.09439, 0.065188], abs=1e-5)
