"""Files of different shapes settle their own dates and numbers."""

import pytest

import textbasket
from textbasket import DataError, read_corpus, stats


def months(source, **options):
    found = textbasket.terms(source, by="month", **options)
    return dict(zip(found.term, found.month, strict=True))


@pytest.fixture
def folder(save):
    save("in/de.csv", "id;date;price;text\na;13/02/2024;2,5;tee\nb;03/04/2024;1.250;brot\n")
    save("in/us.csv", "id,date,price,text\nc,02/13/2024,2.5,tea\nd,03/04/2024,1.250,bread\n")
    return "in"


@pytest.mark.parametrize("read", [str, read_corpus])
def test_each_shape_has_its_own_order_of_day_and_month(folder, read):
    expected = {"tee": "2024-02", "brot": "2024-04", "tea": "2024-02", "bread": "2024-03"}
    assert months(read(folder)) == expected
    assert list(stats(read(folder), where="date>2024-03-31").doc) == ["b"]
    assert list(stats(read(folder), where="month=2024-03").doc) == ["d"]


def test_each_shape_has_its_own_decimal_mark(folder):
    assert list(stats(folder, where="price>1000").doc) == ["b"]
    tested = textbasket.regress(folder, label="price", folds=2, table="predictions")
    assert list(tested.actual) == [2.5, 1250, 2.5, 1.25]


def test_one_shape_does_not_settle_what_another_leaves_open(save):
    save("in/a.csv", "date,text\n13/02/2024,tea\n")
    save("in/b.csv", "date,stars,text\n03/04/2024,5,jam\n")
    with pytest.raises(DataError, match=r"(?s)b\.csv.*--date-format"):
        months("in")


def test_files_of_one_shape_settle_each_other(save):
    save("in/a.csv", "date,text\n13/02/2024,tea\n")
    save("in/b.csv", "date,text\n03/04/2024,jam\n")
    assert months("in") == {"tea": "2024-02", "jam": "2024-04"}


def test_each_shape_has_its_own_column_of_times(save, caplog):
    save("in/a.csv", "date,text\n2024-02-13,tea\n")
    save("in/b.csv", "tweet_created,stars,text\n2024-03-04 10:00,5,jam\n")
    save("in/c.csv", "stars,text\n4,rye\n")
    save("in/d.txt", "oats")
    assert months("in") == {"tea": "2024-02", "jam": "2024-03", "rye": "(blank)", "oats": "(blank)"}
    caplog.set_level("INFO")
    assert set(textbasket.terms("in", where="stars=5").term) == {"jam"}
    assert set(textbasket.terms("in", where="stars!=5").term) == {"tea", "rye", "oats"}
    assert "No row has" not in caplog.text
    assert read_corpus("in").has_times and not read_corpus("in/c.csv").has_times
