"""Which column is the text, whether the first row is a header, and what a paragraph is."""

import pandas as pd
import pytest

import textbasket as tb

REVIEWS = ["great kettle and I would buy it again", "broke after a day", "fine for the price"]


def texts(source, **options):
    return list(tb.read_corpus(source, **options).texts())


@pytest.mark.parametrize(
    "first",
    [
        "Love it",
        "Nice post",
        "Great!",
        "Why is it so slow?",
        "Fast, quiet and cheap",
        "这个水壶非常好用",
    ],
)
def test_one_column_keeps_its_first_text(save, caplog, first):
    lines = [first, *REVIEWS, "slow, but it works"]
    assert texts(save("a.csv", "\n".join(lines))) == lines
    assert not [record for record in caplog.records if record.levelname == "WARNING"]


@pytest.mark.parametrize(
    "header", ["review", "verified_reviews", "Customer Feedback", "What did you like?", "0", "评论"]
)
def test_one_column_loses_its_header(save, header):
    lines = [*REVIEWS, "slow, but it works"]
    assert texts(save("a.csv", "\n".join([header, *lines]))) == lines


def test_the_user_can_say_what_the_first_row_is(save):
    assert texts(save("a.csv", "Good\nslow, but fine\nbad\n"), no_header=True) == [
        "Good",
        "slow, but fine",
        "bad",
    ]
    assert texts(save("b.csv", "Any last words\nnone\n"), text="Any last words") == ["none"]
    assert texts(save("c.csv", "a,tea\nb,jam\n"), no_header=True, text="2") == ["tea", "jam"]


def test_labelled_texts_with_no_header(save):
    rows = map("\t".join, zip(["ham", "spam", "ham"], REVIEWS, strict=True))
    corpus = tb.read_corpus(save("a.tsv", "\n".join(rows)))
    assert (list(corpus.texts()), corpus.columns) == (REVIEWS, ["1", "2"])


@pytest.mark.parametrize("row", ["r{0},{1}", "{1},", "2024-03-0{0};{1};{0}"])
def test_a_first_row_like_the_others_is_no_header(save, row):
    lines = (row.format(number, text) for number, text in enumerate(REVIEWS, 1))
    assert texts(save("a.csv", "\n".join(lines))) == REVIEWS


def test_a_sheet_of_one_column(tmp_path):
    pd.DataFrame(REVIEWS).to_excel(tmp_path / "a.xlsx", header=False, index=False)
    assert texts(tmp_path / "a.xlsx") == REVIEWS


def test_the_only_column_of_prose_is_the_text():
    table = [
        {"who": f"Ada Mary Quill{n}", "response": "Yes", "choice": "not at all", "v2": review}
        for n, review in enumerate(REVIEWS)
    ]
    assert tb.read_corpus(table).text_columns == ["v2"]


def test_no_column_is_offered_where_none_holds_prose():
    with pytest.raises(tb.DataError, match="none holds sentences") as refusal:
        tb.terms([{"order": "1", "sku": "White Hanging Heart Holder"}])
    assert "--text '" not in str(refusal.value)


LONG = "It went on " + "and on " * 30 + "for ever."


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("The first one.\nThe second one.\n“A third?”\n", 3),
        (f"Title\n\n{LONG}\n“Yes.”\n{LONG}\n{LONG}", 5),
        ("A line that is wrapped\nat the edge. It has\ntwo sentences.", 1),
        ("One sentence.\nTo a line.\n\nThe next paragraph.", 2),
        ("First.<br /><br />Second.", 2),
    ],
)
def test_paragraphs(text, count):
    assert len(texts([text, "", "Another\ntext"], split="paragraph")) == count + 1


def test_the_encoding_error_names_encodings_by_script(save):
    with pytest.raises(tb.DataError, match=r"(?s)Cyrillic +cp1251.*Chinese +gb18030"):
        tb.terms(save("a.txt", "绿茶".encode("gbk")))


def test_a_page_is_utf8_unless_it_says_otherwise(save):
    assert texts(save("a.html", "<p>café".encode("utf-16"))) == ["café"]
    with pytest.raises(tb.DataError, match="--encoding"):
        tb.terms(save("b.html", "<!-- <meta charset=koi8-r> --><p>café".encode("cp1252")))
