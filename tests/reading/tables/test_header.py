"""Titles above a header, names that it lacks, and first rows that are no header."""

import csv
import io
import shlex

import openpyxl
import pytest

import textbasket as tb

TEXTS = [
    "the parcel came late and wet",
    "good tea, and a fair price",
    "would buy this one again",
    "staff were rude to my mother",
    "nothing to add at all really",
    "very quick delivery this time",
]
BASKETS = [["jam", "tea"], ["bread", "tea"], ["bread", "jam"], ["milk", "tea"], ["jam", "milk"]]
LINES = [(number, item) for number, items in enumerate(BASKETS, 1) for item in items]
TITLES = [
    "Shop report\n",
    "Sales\n",
    "Shop report for March\nExported,2025-03-01\n\n",
    "Customer,All\nDate,2025-03-01\n\n",
    "Report for March, 2025\n",
    "Report,Sales,Date,2025-03-01\n",
]


def rows(*columns):
    out = io.StringIO()
    csv.writer(out, lineterminator="\n").writerows(zip(*columns, strict=True))
    return out.getvalue()


def texts(source, **options):
    return list(tb.read_corpus(source, **options).texts())


def baskets(source, **options):
    return list(map(sorted, tb.read_baskets(source, **options).to_lists()))


@pytest.fixture(params=["csv", "xlsx"])
def table(request, save):
    def write(text):
        path = save(f"a.{request.param}", text)
        if request.param == "xlsx":
            book = openpyxl.Workbook()
            for row in csv.reader(io.StringIO(text)):
                book.active.append(row)
            book.save(path)
        return path

    return write


@pytest.mark.parametrize("title", TITLES)
def test_titles_above_sales(table, title):
    assert baskets(table(title + "order,item\n" + rows(*zip(*LINES, strict=True)))) == BASKETS


@pytest.mark.parametrize("title", TITLES)
@pytest.mark.parametrize("header", ["stars,text", "stars,opinion"])
def test_titles_above_documents(table, title, header):
    assert texts(table(f"{title}{header}\n" + rows("123451", TEXTS))) == TEXTS


@pytest.mark.parametrize("title", TITLES)
def test_titles_above_one_column(table, title):
    assert texts(table(f"{title}text\n" + rows(TEXTS))) == TEXTS


@pytest.mark.parametrize("title", ["Corner Shop\n\n", "Corner Shop\nPrinted: 1 March 2025\n\n"])
def test_titles_above_texts_with_no_header(table, title):
    assert texts(table(title + rows(TEXTS))) == TEXTS


def test_a_title_does_not_make_lists_of_a_table(table):
    path = table("Shop report\nNr,Ware\n" + rows(*zip(*LINES, strict=True)))
    with pytest.raises(tb.DataError, match="--basket Nr --item Ware"):
        tb.items(path)


@pytest.mark.parametrize(
    "title", ["Shop report\n", "Sales for March\nExported,2025-03-01\n\n", "Corner Shop,,\n,,\n"]
)
def test_titles_above_lists(table, title):
    lists = [["bread", "jam", "tea"], *BASKETS, ["milk"]]
    assert baskets(table(title + "\n".join(map(",".join, lists)))) == lists


@pytest.mark.parametrize("first", ["caviar", "Carlsberg Export", "Printed mug"])
def test_a_lone_first_item_is_no_title(table, first):
    lists = [[first], ["bread", "jam", "tea"], *BASKETS]
    assert baskets(table("\n".join(map(",".join, lists)))) == lists


@pytest.mark.parametrize("header", ["stars,", "label,", "comment,"])
def test_the_only_texts_may_have_no_header(table, header):
    assert texts(table(f"{header}\n" + rows("123451", TEXTS))) == TEXTS


def test_texts_with_no_header_beside_others_are_asked_about(table):
    path = table("summary,\n" + rows(TEXTS[::-1], TEXTS))
    with pytest.raises(tb.DataError, match="also in column 2, which has no header"):
        texts(path)
    assert texts(path, text="column 2") == TEXTS


@pytest.mark.parametrize("first", ["Great", "ok", "None", "Too slow", "Bad review"])
def test_a_short_first_text_is_kept(table, first):
    assert texts(table(rows([first, *TEXTS]))) == [first, *TEXTS]


@pytest.mark.parametrize(("label", "first"), [("1", "Slow"), ("2", "Lost parcel"), ("x", "Fine")])
def test_a_short_first_text_beside_its_label_is_kept(table, label, first):
    assert texts(table(rows([label, *"121212"], [first, *TEXTS]))) == [first, *TEXTS]


def test_a_first_word_that_could_be_either_is_warned_of(table, caplog):
    path = table(rows(["Slow", *TEXTS]))
    assert texts(path, text="Slow") == TEXTS
    assert not caplog.records
    assert texts(path) == TEXTS
    assert "took 'Slow' for a header" in caplog.text


@pytest.mark.parametrize("mark", [" ", ",", "\t"])
def test_write_table_of_r(save, mark):
    lines = [f'"{row}"{mark}{order}{mark}"{item}"' for row, (order, item) in enumerate(LINES, 1)]
    assert baskets(save("a.txt", "\n".join([f'"order"{mark}"item"', *lines]))) == BASKETS


@pytest.mark.parametrize(
    ("stage", "text"),
    [
        (tb.items, "order,item\n" + rows(range(10), *zip(*LINES, strict=True))),
        (tb.items, "tea,jam,milk\n" + rows("123", "101", "011", "110")),
        (tb.terms, "text\n" + rows("123456", TEXTS)),
        (tb.terms, "stars,text\n" + rows("123456", "123451", TEXTS)),
    ],
)
def test_a_header_that_is_one_name_short(save, stage, text):
    with pytest.raises(tb.DataError, match=r"row\.names = FALSE"):
        stage(save("a.csv", text))


def test_a_suggested_command_keeps_the_options(save, shell):
    path = save("a.csv", "Nr,Ware\n" + rows(*zip(*LINES, strict=True)))
    refused = shell("contrast", path, "--as", "baskets", "--target", "Nr<3", "--max-length", 1)
    command = shlex.split(refused.stderr.partition("suggest:\n")[2].splitlines()[0])
    assert {"Nr<3", "--max-length", "--item"} <= set(command)
    assert shell(*command[1:]).exit_code == 0
