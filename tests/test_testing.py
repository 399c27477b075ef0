import itertools
import re
import shlex
import shutil
from typing import Annotated, Unpack

import pandas as pd
import pytest

import textbasket as tb
from textbasket.cli.stages import stage_command
from textbasket.core.registry import Registry
from textbasket.samples import SAMPLES
from textbasket.testing import check_section, check_stage

BUILT_INS = Registry().built_in["stages"]
# Quicker than their examples.
ARGUMENTS = {
    "entities": "news.jsonl --where date<2022-03-01",
    "topics": "news.jsonl -k 3 --iterations 20",
    "rules": "shop.csv --min-count 40",
    "bow": "news.jsonl --stem --min-df 20",
    "cluster": "news.jsonl -k 3",
    "regress": "news.jsonl --label year --folds 2",
    "classify": "news.jsonl --label label --folds 2",
}


@pytest.mark.parametrize("name", BUILT_INS)
def test_every_built_in_keeps_the_contract(name, save):
    stage = BUILT_INS[name]
    for sample in SAMPLES:
        shutil.copy(tb.sample_path(sample), ".")
    example = ARGUMENTS.get(name) or re.search(rf"  textbasket {name} ([^|\n]+)", stage.help)[1]
    given = stage_command(stage, name).make_context(name, shlex.split(example)).params
    options = {key: given[key] for key in stage.parameters if given[key] not in (None, ())}
    assert len(check_stage(stage, *given["source"], **options))


COUNTER = itertools.count()


def unhelpful(source):
    return [{"a": 1}]


def bare_option(source, size: int = 1):
    """Help."""


def loud(source):
    """Help."""
    print("hello")
    return [{"a": 1}]


def changeable(source):
    """Help."""
    return [{"a": next(COUNTER)}]


def meddling(source):
    """Help."""
    source["text"] = "changed"
    return source


def secretive(source):
    """Help."""
    return {"one": source, "two": source}


def shapeless(source):
    """Help."""
    return 7


def frames_only(source, size: Annotated[int, "Help."] = 1, **options: Unpack[tb.CorpusOptions]):
    """Help."""
    return source.head(size)


@pytest.mark.parametrize(
    ("function", "promise"),
    [
        (unhelpful, "docstring"),
        (bare_option, "size needs help"),
        (loud, "It prints"),
        (changeable, "other tables"),
        (meddling, "changes the DataFrame"),
        (secretive, "Name all its tables"),
        (shapeless, "not this int"),
        (frames_only, "read already"),
    ],
)
def test_a_broken_promise_is_named(function, promise):
    with pytest.raises(AssertionError, match=promise):
        check_stage(tb.stage(function), pd.DataFrame({"text": ["a cat"]}))


@pytest.mark.parametrize(
    ("findings", "promise"),
    [
        ("Text.", "Findings"),
        (tb.Findings("Text."), "list of strings"),
        (tb.Findings(tables={"odd": 7}), "'odd'"),
        (tb.Findings(charts=[tb.Chart("bar", "t", ["a"], {"n": [1, 2]})]), "one value for each"),
        (tb.Findings(charts=[tb.Chart("bar", "t", ["a"], {"n": [float("nan")]})]), "finite"),
    ],
)
def test_a_section_must_give_plain_data(findings, promise):
    with pytest.raises(AssertionError, match=promise):
        check_section(tb.Section("s", "S", "documents", lambda _: findings), ["a cat"])
