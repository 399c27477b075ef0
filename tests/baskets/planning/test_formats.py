"""What other tools write is read right, or refused with a command that works."""

import json
import re
import shlex

import pandas as pd
import pytest

import textbasket as tb

BASKETS = [["jam", "tea"], ["rye"], ["jam", "rye", "tea"], ["rye", "tea"]]
COUNTS = {"tea": 3, "rye": 3, "jam": 2}
LINES = [(number, item) for number, basket in enumerate(BASKETS, 1) for item in basket]
LONG = pd.DataFrame(LINES, columns=["order", "item"])
NAMES = "@CONVERTED_FROM_TEXT\n@ITEM=1=jam\n@ITEM=2=rye\n@ITEM=3=tea\n@ITEM=-1=|\n% A note\n"
ARFF = "% Shop\n@relation s\n@attribute jam {0,1}\n@attribute rye {0,1}\n"
ARFF += "@attribute 'tea' {0,1} % Green\n@data\n"


def lines(form):
    return "".join(form.format(n=number, item=item) + "\n" for number, item in LINES)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "jam,tea,nan\nrye,nan,nan\njam,rye,tea\nrye,tea,nan\n"),
        ("a.csv", "jam,tea,NA\nrye,NA,NA\njam,rye,tea\nrye,tea,NA\n"),
        ("a.csv", ",itemList\n1,jam,tea\n2,rye\n3,jam,rye,tea\n4,rye,tea\n"),
        ("a.csv", pd.crosstab(LONG["order"], LONG["item"], margins=True).to_csv()),
        (
            "a.csv",
            "Sum of Qty,Column Labels,,,\nRow Labels,jam,rye,tea,Grand Total\n"
            "a,2,,1,3\nb,,5,,5\nc,1,1,1,3\nd,,2,2,4\nGrand Total,3,8,4,15\n",
        ),
        ("a.arff", ARFF + "1,?,1\n0,1,0\n1,1,1\n0,1,1\n"),
        ("a.txt", ARFF + "{0 1,2 1}\n{1 1}\n{0 1,1 1,2 1}\n{1 1,2 1}\n"),
        ("a.basket", "jam, tea=2\nrye, ham=0\njam=1.5, rye, tea\nrye, tea\n"),
        ("a.dat", NAMES + "1 3\n2\n1 2 3\n2 3\n"),
        ("a.txt", NAMES + "1 3:7:3 4\n2:1:1\n1 2 3:3:1 1 1\n2 3:2:1 1\n"),
        ("a.csv", NAMES + "1 3|1\n2|2\n1 2 3|5\n2 3|9\n"),
        ("a", NAMES + "1[2] 3[1] -1 2[4] -1 -2 SUtility:7\n<0> 1 2 3 -1 <4> 2 3 -1 -2\n"),
        ("a.csv", "itemList,,\njam,tea,\nrye,,\njam,rye,tea\nrye,tea,\n"),
    ],
    ids=range(13),
)
def test_read_with_no_flags(save, name, text):
    assert tb.items(save(name, text)).set_index("item")["count"].to_dict() == COUNTS


def test_utilities_with_no_names_above(save):
    assert list(tb.items(save("a.txt", "3 5:30:10 20\n3:4:4\n"))["item"]) == ["3", "5"]


@pytest.mark.parametrize(
    "text",
    [
        lines("03-04-2021,{n},{item}"),
        lines("{n},{item}"),
        lines("{n},{item}").translate(str.maketrans("1234", "ABCD")),
        lines("T{n},{item},2.50"),
        lines("{item};10{n};1"),
        "T1,jam,tea\nT2,rye\nT3,jam,rye,tea\nT4,rye,tea\n",
        "bon_x,what,pieces\n" + lines("{n},{item},1"),
        '"","itemList"\n"1","jam,tea"\n"2","rye"\n"3","jam,rye,tea"\n"4","rye,tea"\n',
        "who,jam,rye,tea\nAl,2,0,1\nBo,0,5,0\nCy,1,1,1\nDi,0,2,2\n",
    ],
)
def test_the_suggested_command_gives_the_right_answer(save, shell, text):
    refused = shell("items", save("a.csv", text))
    command = re.search(r"(?m)^ +textbasket (.*)", refused.stderr)[1]
    rows = json.loads(shell(*shlex.split(command), "--format", "json").stdout)
    assert {row["item"]: row["count"] for row in rows} == COUNTS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b,c\n1,7,tea\n1,7,jam\n2,8,tea\n2,8,rye\n", "Name the columns"),
        ("customer,first,last,item\n1,2025-01-01,2025-01-02,tea\n", "--time"),
        ("id,remark\n1,it came late and the box had been left in the rain\n", "prose"),
    ],
)
def test_no_command_where_the_data_supports_none(save, text, message):
    with pytest.raises(tb.DataError, match=message) as refusal:
        tb.items(save("a.csv", text))
    assert "textbasket items" not in str(refusal.value)


@pytest.mark.parametrize("text", ['"rye"\n"jam,rye"\n"jam"\n"rye"\n', "rye\njam rye\njam\nrye\n"])
def test_a_few_lists_among_single_items(save, text):
    with pytest.raises(tb.DataError, match="--layout rows --item-separator"):
        tb.items(save("a.csv", text))


def test_a_chat_is_no_survey(save):
    chat = "14/03/2022, 09:01 - Al: hi\n14/03/2022, 09:02 - Bo: hi\n14/03/2022, 09:03 - Al: bye\n"
    with pytest.raises(tb.DataError, match="holds documents"):
        tb.items(save("chat.txt", chat))


def test_no_header_in_a_workbook_and_for_lists(save, tmp_path):
    LONG.to_excel(tmp_path / "a.xlsx", header=False, index=False)
    lists = save("b.csv", "\n".join(map(",".join, BASKETS)))
    for found in (
        tb.items("a.xlsx", no_header=True, basket=1, item=2),
        tb.items(lists, no_header=True),
    ):
        assert found.set_index("item")["count"].to_dict() == COUNTS


def test_a_class_beside_many_marks_is_no_item():
    marks = pd.DataFrame({f"item {n}x": ["t", "?"] for n in range(12)}).assign(
        total=["low", "high"]
    )
    assert len(tb.items(marks)) == 12
