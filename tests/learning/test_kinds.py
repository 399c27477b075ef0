import pandas as pd
import pytest

import textbasket
from textbasket.core.options import check_options, declare_group
from textbasket.kinds import EitherOptions, settled_kind

PROSE = "the kettle arrived late and it leaks all over the table"


def kind_of(source, **options):
    with settled_kind(
        source, check_options(declare_group(EitherOptions), options, "test")
    ) as found:
        return found[0]


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        ("order,item\n1,tea\n1,jam\n", "baskets"),
        ("InvoiceNo,Description,Quantity\n1,tea,2\n1,jam,1\n", "baskets"),
        ("tea,jam\nrye\njam,tea,ham\n", "baskets"),
        ("tea,jam\n1,0\n1,1\n", "baskets"),
        ("id,title,text\n1,a,good\n2,b,bad\n", "documents"),
        ("text\ngood\nbad\n", "documents"),
        (f"user,product,date,review\na,tea,2024-01-31,{PROSE}\n", "documents"),
        (f"v1,v2\nham,{PROSE}\nspam,{PROSE}\n", "documents"),
    ],
)
def test_a_table_is_known_by_its_headers_and_sample(save, content, kind):
    assert kind_of(save("in.csv", content)) == kind


def test_sources_that_settle_it(save):
    save("texts/a.txt", "tea,jam"), save("texts/b.txt", "rye")
    assert kind_of("texts") == kind_of(["a b"]) == "documents"
    assert kind_of(textbasket.read_corpus(["a b"])) == "documents"
    assert kind_of([["a", "b"]]) == kind_of(textbasket.read_baskets([["a"]])) == "baskets"
    assert kind_of(pd.DataFrame({"order": [1], "item": ["tea"]})) == "baskets"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("in.txt", "goal striker keeper\nflour yeast oven\n"),
        ("in.csv", "colour,size\nred,big\nblue,small\n"),
        ("in.csv", f"order,item,comment\n1,tea,{PROSE}\n"),
    ],
)
def test_an_open_source_asks_for_as(save, name, content):
    with pytest.raises(textbasket.DataError, match="--as documents"):
        kind_of(save(name, content))
    assert kind_of(name, as_="baskets") == kind_of(name, layout="rows") == "baskets"
    assert kind_of(name, split="line") == kind_of(name, stopwords="none") == "documents"


def test_options_of_the_other_kind_are_refused():
    with pytest.raises(textbasket.UsageError, match="--stem is for documents"):
        kind_of([["a"]], as_="baskets", stem=True)


@pytest.mark.parametrize("content", ["order,item\n1,tea\n2,tea\n", "id,text\n1,tea\n2,tea\n"])
def test_a_pipe_is_read_once(shell, content):
    assert shell("similar", "-", stdin=content).stdout.count("\n") == 3


def test_a_generator_is_read_once():
    assert len(textbasket.similar(text for text in ["tea jam", "tea"])) == 2
