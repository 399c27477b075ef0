from typing import Unpack

import pandas as pd
import pytest

import textbasket as tb


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ("source, sizes: dict[str, int] = {}", "'sizes' has the type"),
        ("source, size=3", "needs a type"),
        ("source, **options", "needs a type"),
        ("source, format: str = ''", "every stage has already"),
        ("source, o: str = ''", "every stage has already"),
        ("", "first argument"),
        ("*, source", "first argument"),
    ],
)
def test_a_declaration_that_could_not_work_is_refused(parameters, message):
    with pytest.raises(TypeError, match=message):
        exec(f"@stage\ndef odd({parameters}): pass", {"stage": tb.stage})


def test_a_stage_with_its_own_top_gets_the_value():
    @tb.stage
    def twice(source, top: int = 1):
        return [{"n": n} for n in range(2 * top)]

    assert len(twice([], top=3)) == 6


def test_all_of_a_stages_options_can_be_handed_to_a_reader():
    @tb.stage
    def words(source, **options: Unpack[tb.WordOptions]):
        return [{"words": one} for one in tb.read_corpus(source, **options).tokens(**options)]

    assert words(["The cats", "Dogs"], stem=True, top=1)["words"].tolist() == [["cat"]]
    with pytest.raises(tb.UsageError, match="no option 'stem'"):
        tb.read_corpus(["The cats"], stem=True)


@pytest.mark.parametrize(
    ("returned", "expected"),
    [
        ([{"a": 1}, {"a": 2, "b": "x"}], {"a": [1, 2], "b": ["", "x"]}),
        (pd.Series(["x", "x"], name="a").value_counts(), {"a": ["x"], "count": [2]}),
        (pd.DataFrame({"n": [1]}, index=["x"]), {"index": ["x"], "n": [1]}),
        (pd.DataFrame({"n": [1]}, index=[7]), {"n": [1]}),
        (pd.DataFrame({"a": ["x"]}).set_index("a", drop=False), {"a": ["x"]}),
        (pd.DataFrame({"m": pd.period_range("2025-01", periods=1, freq="M")}), {"m": ["2025-01"]}),
    ],
)
def test_what_a_stage_may_return(returned, expected):
    assert tb.stage(lambda source: returned)([]).fillna("").to_dict("list") == expected


def test_text_in_an_option_that_also_takes_a_file_is_no_missing_input(shell, save):
    source = save("in.txt", "cats said dogs")
    assert (
        shell("terms", source, "--extra-stopwords", "said", "-o", save("out.csv", "")).exit_code
        == 0
    )
