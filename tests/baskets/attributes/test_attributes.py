import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import textbasket as tb
from textbasket.baskets.attributes.bins import round_edges
from textbasket.learning.cells import Cells


def counts(source, **options):
    table = tb.items(source, **({"layout": "attributes"} | options))
    return dict(zip(table["item"], table["count"], strict=True))


def column(name, cells):
    return pd.DataFrame({name: pd.Series(list(cells), dtype=object), "plan": "a"})


def own_counts(name, cells, **options):
    return {
        item: n for item, n in counts(column(name, cells), **options).items() if item != "plan=a"
    }


def test_numbers_fall_into_four_bins_at_round_edges():
    expected = {"age<25": 25, "25≤age<50": 25, "50≤age<75": 25, "age≥75": 25}
    assert own_counts("age", range(100)) == expected
    assert own_counts("age", range(100), bins=2) == {"age<50": 50, "age≥50": 50}
    assert own_counts("age", range(100), where="age<30") == {"age<25": 25, "25≤age<50": 5}
    assert len(own_counts("age", range(100), bins="none")) == 100


@pytest.mark.parametrize("form", ["{}", "${}.00", "{} kg", "{}%", "{},0", " {}.0 "])
def test_numbers_may_be_written_as_people_do(form):
    cells = [*map(form.format, range(100)), "NA", "unknown"]
    assert own_counts("x", cells, bins=2) == {"x<50": 50, "x≥50": 50, "x=unknown": 1}


def test_given_edges_hold_for_any_numbers():
    expected = {"age<18": 1, "18≤age<65": 2, "age≥65": 1}
    assert own_counts("age", [9, 18, 40, 65, None], bins="Age=65,18", layout=None) == expected


def test_few_numbers_codes_and_mixed_units_stay_as_they_are():
    assert own_counts("class", [1, 2, 3] * 9) == {f"class={n}": 9 for n in (1, 2, 3)}
    assert len(own_counts("zip", [*range(10001, 10031)] * 3)) == 30
    assert len(own_counts("seat", [f"{n}{letter}" for n in range(9) for letter in "AB"] * 3)) == 18


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.floats(-1e300, 1e300) | st.integers(0, 9), max_size=60), st.integers(2, 12))
def test_no_bin_is_empty(numbers, bins):
    values, rows = np.unique(np.array(numbers, float), return_counts=True)
    edges = round_edges(values, rows, bins)
    assert len(edges) < bins
    assert len(set(np.searchsorted(edges, values, "right"))) == len(edges) + bool(numbers)
    assert len(edges) or len(values) < 2


def test_a_very_common_value_leaves_the_other_bins_even():
    found = own_counts("gain", [0] * 900 + [*range(1, 91)])
    assert sorted(found.values()) == pytest.approx([30, 30, 30, 900], abs=2)


@pytest.mark.parametrize(
    ("missing", "expected"),
    [
        ("skip", {"n=1": 1, "n=2": 1, "n=9": 1, "c=x": 1, "c=y": 2}),
        (
            "mark",
            {"n=1": 1, "n=2": 1, "n=9": 1, "c=x": 1, "c=y": 2, "n=(blank)": 1, "c=(blank)": 1},
        ),
        ("fill", {"n=1": 1, "n=2": 2, "n=9": 1, "c=x": 1, "c=y": 3}),
        (["n=9", "c=z"], {"n=1": 1, "n=2": 1, "n=9": 2, "c=x": 1, "c=y": 2, "c=z": 1}),
    ],
)
def test_blanks(missing, expected):
    table = pd.DataFrame({"n": [1, 9, 2, None], "c": ["x", "y", "y", None]})
    assert counts(table, missing=missing) == expected


def test_ids_and_free_text_are_left_out():
    table = pd.DataFrame(
        {
            "PassengerId": range(30),
            "name": [f"Name {n}" for n in range(30)],
            "paid": [True, False] * 15,
            "plan": "a",
        }
    )
    result = tb.items.run(table, layout="attributes")
    assert len(result.table()) == 3
    assert any("Left out PassengerId, name" in note for note in result.notes)
    assert counts(table, ignore="Paid") == {"plan=a": 30}
    assert len(counts(table, ignore="none,PassengerId,paid")) == 31


def test_only_a_first_column_is_taken_for_row_numbers():
    assert len(counts(pd.DataFrame({"n": range(300), "spend": range(300)}))) == 4


def test_ignore_works_on_one_hot_tables():
    table = pd.DataFrame({"tea": [1, 0, 1], "jam": [1, 1, 0], "bag": 1, "note": list("uvw")})
    assert counts(table, layout=None, ignore="note,bag") == {"tea": 2, "jam": 2}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"bins": "1"}, "--bins takes"),
        ({"bins": "age=old"}, "--bins takes"),
        ({"bins": "plan=3"}, "holds no numbers"),
        ({"bins": "agee=3"}, "agee"),
        ({"ignore": "agee"}, "agee"),
        ({"ignore": "age,plan"}, "no columns left"),
        ({"missing": "drop"}, "--missing takes"),
        ({"missing": "fill", "layout": "onehot"}, "is for --layout attributes"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(tb.TextbasketError, match=message):
        counts(column("age", range(5)), **options)


def test_what_was_learned_applies_to_other_rows():
    learned = tb.read_baskets(column("age", [*range(100), None]), missing="fill")
    others = tb.read_baskets(column("age", [3, None, 500]), **learned.lines.about.settled)
    found = [sorted(set(basket) - {"plan=a"}) for basket in others.to_lists()]
    assert found == [["age<25"], ["25≤age<50"], ["age≥75"]]


def test_new_rows_get_the_bins_that_a_model_learned():
    table = pd.DataFrame({"age": range(100), "member": ["u", "v"] * 50})
    table["old"] = table["age"] >= 50
    new = pd.DataFrame({"age": [70, 3], "member": ["u", "v"]})
    found = tb.classify(table, layout="attributes", label="old", predict=new)
    assert [str(one).lower() for one in found["predicted"]] == ["true", "false"]
    assert list(found["id"]) == ["1", "2"]


@pytest.mark.parametrize("missing", ["skip", "mark", "fill"])
def test_a_fold_learns_from_its_own_rows_alone(missing):
    random = np.random.default_rng(0)
    table = pd.DataFrame({"x": np.arange(90.0), "c": ["u", "u", "v"] * 10 + ["v"] * 60, "k": "a"})
    table.loc[random.choice(90, 15), "x"] = table.loc[random.choice(90, 15), "c"] = None
    whole = tb.read_baskets(table, missing=missing)
    ours = Cells.of(whole.lines, whole.lines["basket"].codes, 90).counts(np.arange(30))
    settled = tb.read_baskets(table[:30], missing=missing).lines.about.settled
    expected = tb.read_baskets(table, **settled).to_matrix()
    assert ((ours @ ours.T) != (expected @ expected.T)).nnz == 0
