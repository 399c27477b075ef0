"""One idea has one name, one meaning and one kind of answer in every stage."""

import logging
from collections import defaultdict
from pathlib import Path
from typing import Annotated

import click
import pandas as pd
import pytest
from click.shell_completion import ShellComplete

import textbasket as tb
from textbasket.cli.main import cli
from textbasket.core.registry import registry
from textbasket.stages.stage import Stage

SHOP, NEWS = tb.sample_path("shop.csv"), tb.sample_path("news.jsonl")
STAGES = registry().built_in["stages"]


def all_commands(group=cli, path=()):
    context = click.Context(cli)
    for name in [*STAGES, *cli.commands] if group is cli else getattr(group, "commands", ()):
        command = group.get_command(context, name)
        yield " ".join([*path, name]), command
        yield from all_commands(command, (*path, name))


def test_every_help_has_an_example_of_its_own_command():
    lacking = [name for name, one in all_commands() if f"textbasket {name}" not in one.help]
    assert not lacking


def test_an_option_that_groups_is_worded_alike_everywhere():
    wordings = defaultdict(set)
    for name, stage in STAGES.items():
        for option in {"by", "where", "time"} & stage.parameters.keys() if name != "report" else ():
            wordings[option].add(stage.parameters[option].option.help)
    assert {option: len(some) for option, some in wordings.items()} == dict.fromkeys(wordings, 1)


@pytest.mark.parametrize(
    "words",
    [
        ["cooccur", SHOP, "--with", "flour", "--with", "milk"],
        ["terms", NEWS, "--by", "label", "--by", "year"],
        ["terms", NEWS, "-o", "a.csv", "-o", "b.csv"],
    ],
)
def test_two_values_for_an_option_that_takes_one(shell, save, words):
    ran = shell(*words)
    assert ran.exit_code == 2
    assert "takes one value" in ran.stderr


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["topics", "--table", "groups"], "needs --by"),
        (["topics", "--table", "scores", "-k", "3"], "needs -k auto"),
        (["classify", "--label", "x", "--table", "rules"], "needs --method tree"),
        (["regress", "--label", "x", "--table", "tested"], "needs --predict"),
        (["terms", "--table", "nope"], "Its tables: terms."),
        (["rules", "-o", "x.mtx"], "matrix of bow or tfidf"),
        (["bow", "-o", "x.npz", "--top", "3"], "--top does not apply"),
    ],
)
def test_what_cannot_be_given_is_refused_before_the_read(shell, save, words, cause):
    ran = shell(*words, "no-such-file.csv")
    assert ran.exit_code == 2
    assert cause in ran.stderr


def test_a_python_call_does_not_write_over_its_input(save):

    def spoil(source, to: Annotated[Path, tb.Option("Where.", writes=True)]):
        to.write_text("spoilt")
        return []

    path = save("a.csv", "text\nrain\n")
    with pytest.raises(tb.UsageError, match="also an input"):
        Stage(spoil, "Plugins", ())("*.csv", to=path)
    assert path.read_text() == "text\nrain\n"


@pytest.mark.parametrize("test", ["month=2025-03", "weekday=monday", "hour<12", "day=2025-03-04"])
def test_where_takes_a_period_on_baskets_as_on_documents(test):
    lines = pd.read_csv(SHOP, dtype=str).query("not quantity.str.startswith('-')")
    times = pd.to_datetime(lines["time"])
    kept = {
        "month=2025-03": times.dt.month == 3,
        "weekday=monday": times.dt.day_of_week == 0,
        "hour<12": times.dt.hour < 12,
        "day=2025-03-04": times.dt.strftime("%m-%d") == "03-04",
    }[test]
    summary = tb.items(lines, where=test, table="summary")
    assert summary["baskets"][0] == lines["receipt"][kept].nunique() > 0
    assert len(tb.stats(lines, text="item", where=test)) == kept.sum()


def test_dates_alone_have_no_hours():
    with pytest.raises(tb.DataError, match="only dates"):
        tb.stats(NEWS, by="hour")
    with pytest.raises(tb.DataError, match="only dates"):
        tb.items(pd.DataFrame({"order": [1], "item": "tea", "date": "2025-01-31"}), by="hour")


@pytest.mark.parametrize(
    ("stage", "source", "column"), [("rules", SHOP, "store"), ("terms", NEWS, "label")]
)
def test_where_that_leaves_nothing_keeps_the_columns_and_is_blamed(caplog, stage, source, column):
    caplog.set_level(logging.INFO, "textbasket")
    whole = STAGES[stage](source, by=column)
    caplog.clear()
    nothing = STAGES[stage](source, by=column, where=f"{column}=nowhere")
    assert list(nothing.columns) == list(whole.columns)
    assert "Loosen --where" in caplog.text
    assert "Lower --min" not in caplog.text and "--keep-numbers" not in caplog.text


def test_a_group_column_with_a_taken_name():
    lines = pd.DataFrame({"order": [1, 2], "item": "tea", "count": ["a", "b"]})
    assert tb.items(lines, by="count").columns[0] == "by_count"
    assert tb.terms(lines, text="item", by="count").columns[0] == "by_count"


def test_a_pairs_confidence_runs_from_the_item_that_was_named(caplog):
    caplog.set_level(logging.INFO, "textbasket")
    baskets = [["ale", "tea"], ["tea"], ["tea", "yam"], ["tea", "yam"]]
    pairs = tb.cooccur(baskets, with_="tea", measure="confidence", min_count=1)
    assert list(pairs["confidence"]) == [2 / 4, 1 / 4]
    assert "confidence is from 'tea'" in caplog.text
    assert "lift is from" not in caplog.text


@pytest.mark.parametrize(
    ("stage", "source", "options", "flag"),
    [
        ("recommend", SHOP, {"given": "pasta", "per_basket": 1, "method": "rules"}, "--per-basket"),
        ("collocations", NEWS, {"span": 2}, "--span"),
        ("stats", NEWS, {"extra_stopwords": "rain"}, "--extra-stopwords"),
        ("kwic", NEWS, {"query": "rain", "regex": True, "stem": True}, "--stem"),
        ("similar", NEWS, {"metric": "jaccard", "tf": "log"}, "--tf"),
        ("items", SHOP, {"sheet": "3"}, "--sheet"),
    ],
)
def test_an_option_that_changes_nothing_is_named(caplog, stage, source, options, flag):
    STAGES[stage](source, **options)
    assert f"{flag} plays no part" in caplog.text


def test_a_source_of_the_other_kind(save):
    with pytest.raises(tb.DataError, match=r"since --by is for documents.*sales export"):
        tb.report.run(SHOP, by="store")
    with pytest.raises(tb.DataError, match="lists of items"):
        tb.terms(save("a.dat", "1 2 3\n4 5\n"))
    with pytest.raises(tb.UsageError, match="read as baskets"):
        tb.terms(tb.read_baskets(SHOP))
    with pytest.raises(tb.UsageError, match="read as documents"):
        tb.rules(tb.read_corpus(NEWS))


def test_no_model_is_fitted_to_no_terms():
    with pytest.raises(tb.DataError, match="Lower --min-df"):
        tb.classify(NEWS, label="label", min_df=500)


@pytest.mark.parametrize(
    ("words", "typed", "offered"),
    [
        (["sample"], "shop_c", ["shop_catalog.csv", "shop_catalog.toml"]),
        (["topics", "--table"], "t", ["topics", "terms", "typical"]),
        (["rules", "--measure"], "k", ["kulczynski"]),
        (["rules", "--layout"], "o", ["onehot"]),
        ([], "co", ["cooccur", "collocations", "code", "contrast"]),
    ],
)
def test_shell_completion(words, typed, offered):
    found = ShellComplete(cli, {}, "textbasket", "_COMPLETE").get_completions(words, typed)
    assert [one.value for one in found] == offered
