"""Text as other programs export it."""

import io

import docx
import pytest

import textbasket as tb


def texts(source, **options):
    return list(tb.read_corpus(source, **options).texts())


@pytest.mark.parametrize("ids", ['"{""ImportId"":""_recordId""}","{""ImportId"":""QID1""}"\n', ""])
def test_a_surveys_question_rows_are_no_answers(save, ids):
    source = save("a.csv", f"ResponseId,Q1\nResponse ID,How was it?\n{ids}R_1,Too cold\nR_2,Fine\n")
    assert texts(source, text="Q1") == ["Too cold", "Fine"]
    assert tb.read_baskets(source, layout="attributes", basket="ResponseId").to_lists() == [
        ["Q1=Too cold"],
        ["Q1=Fine"],
    ]


def test_xml_gives_its_text_and_no_tags(save):
    page = (
        '<?xml version="1.0" encoding="ISO-8859-1"?><TEI lang="en"><head>Caf\xe9</head><body>'
        "<p>Un<hi>seen</hi> rain<lb/>fell &amp; froze</p><!-- no --><p>Twice</p></body></TEI>"
    )
    assert texts(save("a.xml", page.encode("latin-1"))) == [
        "Café\n\nUnseen rain fell & froze\n\nTwice"
    ]
    with pytest.raises(tb.DataError, match="line 1"):
        texts(save("b.xml", "<p>open"))


def test_html_that_is_styled_away(save):
    page = '<p style="color:red; Display: none">preview</p><p style="display:block">rain</p>'
    assert texts(save("a.html", page)) == ["rain"]


def test_a_word_file_in_a_pipe(shell):
    document, content = docx.Document(), io.BytesIO()
    document.add_paragraph("rain")
    document.save(content)
    assert "rain,1" in shell("terms", "-", stdin=content.getvalue()).stdout


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<p>Buy<list><item>milk</item><item>tea</item></list></p>", "Buy\n\nmilk\n\ntea"),
        ("<div>Chapter one<p>The dog</p><p>A cat</p></div>", "Chapter one\n\nThe dog\n\nA cat"),
        ("<s><w>New</w>\n<w>York</w><pc>.</pc><w>Yes</w></s>", "New York. Yes"),
        ("<p><b>New</b> <i>York</i></p>", "New York"),
        ("<p>See <name>Bob</name>'s dog</p>", "See Bob's dog"),
        ('<!DOCTYPE a SYSTEM "a.dtd"><a>caf&eacute;</a>', "café"),
    ],
)
def test_xml_keeps_words_apart_and_running_text_together(save, markup, text):
    assert texts(save("a.xml", markup)) == [text]


@pytest.mark.parametrize(
    "page",
    [
        '<html style="display: none"><p>rain</p></html>',
        "<body hidden><p>rain</p></body>",
        '<p style="--x-display:none">rain</p>',
    ],
)
def test_html_that_only_seems_hidden(save, page):
    assert texts(save("a.html", page)) == ["rain"]
