import inspect
import pydoc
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


def test_all_of_a_stages_options_can_be_handed_to_another_stage():
    @tb.stage
    def words(source, **options: Unpack[tb.WordOptions]):
        return tb.tokens(source, **{**options, "stem": True})

    assert words(["The cats"], min_df=1).equals(tb.tokens(["The cats"], stem=True))


def test_a_name_typed_inside_a_stage_is_checked_like_any_other():
    @tb.stage
    def words(source, **options: Unpack[tb.WordOptions]):
        return tb.read_corpus(source, stem=options["stem"]).metadata()

    with pytest.raises(tb.UsageError, match="read_corpus has no option 'stem'"):
        words(["The cats"])


@pytest.mark.parametrize("option", [{"table": "nonsense"}, {"top": 1}, {"scheduler": "local"}])
@pytest.mark.parametrize(("read", "source"), [(tb.read_corpus, ["a"]), (tb.read_baskets, [["a"]])])
def test_a_reader_refuses_what_only_a_stage_can_do(read, source, option):
    with pytest.raises(tb.UsageError, match=f"no option {next(iter(option))!r}"):
        read(source, **option)


def test_help_has_the_options_as_python_spells_them():
    shown = pydoc.render_doc(tb.rules)
    for wanted in ("Association rules", "min_confidence=0.2", "rules.tables(", "thresholds"):
        assert wanted in shown
    assert all(one.option.help in shown for one in tb.rules.parameters.values())
    assert next(iter(inspect.signature(tb.rules).parameters)) == "source"
    assert tb.rules.parameters.keys() < inspect.signature(tb.rules).parameters.keys()


def test_every_public_function_has_help():
    named = {name: getattr(tb, name) for name in tb.__all__}
    own = {
        name: one
        for name, one in named.items()
        if inspect.isfunction(one) or isinstance(one, tb.Stage)
    }
    assert [name for name, one in own.items() if not one.__doc__] == []
