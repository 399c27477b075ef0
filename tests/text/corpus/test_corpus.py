import io

import docx
import pandas as pd
import pypdfium2
import pytest

import textbasket
from textbasket.reading.tables import blocks
from textbasket.text.corpus import file_parts, parts


def documents(source, **options):
    corpus = textbasket.read_corpus(source, **options)
    return dict(zip(corpus.ids.to_pylist(), corpus.texts(), strict=True))


def pdf(*lines):
    """A page with these (height, text) lines."""
    shown = " ".join(f"BT /F 12 Tf 50 {height} Td ({text}) Tj ET" for height, text in lines)
    return (
        "%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n"
        "2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n"
        "3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R/Resources"
        "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>endobj\n"
        f"4 0 obj<</Length {len(shown)}>>stream\n{shown}\nendstream endobj\n"
        "trailer<</Root 1 0 R>>"
    )


def saved(document):
    content = io.BytesIO()
    document.save(content)
    return content.getvalue()


def test_every_kind_of_document(save):
    word = docx.Document()
    word.add_paragraph("Ri").add_run("ver").bold = True
    word.add_table(1, 2).cell(0, 1).text = "bank"
    save("docs/a.docx", saved(word))
    save("docs/b.md", "---\ntitle: x\n---\n# River\n\nA **bank** [loan](http://example.org)\nnow")
    page = "<meta charset=latin1><title>Café</title><p>Ri<b>ver</b>\n<i>bank</i><br>loan<!-- no -->"
    save("docs/c.html", (page + "<script>no</script><ul><li>one<li>two</ul>").encode("cp1252"))
    save("docs/d.pdf", pdf((700, "A ri-"), (686, "ver"), (672, "bank"), (658, "is"), (620, "New")))
    save("docs/old/49960", "\ufeffplain")
    save("docs/.hidden.txt", "no")
    assert documents("docs") == {
        "a.docx": "River\n\nbank",
        "b.md": "River\n\nA bank loan\nnow",
        "c.html": "Café\n\nRiver bank\nloan\n\none\n\ntwo",
        "d.pdf": "A river\nbank\nis\n\nNew",
        "old/49960": "plain",
    }
    assert list(textbasket.stats("docs", by="folder")["documents"]) == [4, 1]


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.md", "A <script> or <title> tag\n\nMore", "A <script> or <title> tag\n\nMore"),
        ("a.md", "Tea[^1] `[^a-z]`\n\n[^1]: Green", "Tea [^a-z]\n\nGreen"),
        ("a.md", '+++\ntitle = "x"\n+++\nTea', "Tea"),
        ("a.md", "--- \r# draft\rtitle: x\r--- \rTea", "Tea"),
        ("a.xhtml", b'<?xml encoding="latin1"?><title/><script src="a"/><p>Caf\xe9', "Café"),
        ("a.html", "<meta charset=gb2312>镕".encode("gbk"), "镕"),
        ("a.html", "<ruby>漢<rt>かん</rt></ruby>字<center>a<img>b</center>", "漢字\n\na b"),
        ("a.txt", "tea " * 30 + "\0", "tea " * 30 + "\0"),
    ],
)
def test_no_text_is_lost_to_markup(save, name, content, expected):
    assert documents(save(name, content)) == {name: expected}


def test_a_word_keeps_its_own_hyphen_at_the_end_of_a_line(save):
    lines = ["well-known well-", "known Anglo-", "Saxon out-of-", "date ri-", "ver RI-", "VER"]
    source = save("a.pdf", pdf(*((700 - 14 * at, line) for at, line in enumerate(lines))))
    assert documents(source)["a.pdf"] == "well-known well-known Anglo-Saxon out-of-date river RIVER"


def test_scanned_pages_among_others_are_named(save, caplog):
    mixed = pypdfium2.PdfDocument(pdf((700, "Cover")).encode())
    mixed.new_page(600, 800)
    scanned, picture = mixed.new_page(600, 800), pypdfium2.PdfImage.new(mixed)
    picture.set_bitmap(pypdfium2.PdfBitmap.new_native(9, 9, pypdfium2.raw.FPDFBitmap_BGR))
    scanned.insert_obj(picture)
    scanned.gen_content()
    assert list(textbasket.terms(save("a.pdf", saved(mixed)), by="folder")["term"]) == ["cover"]
    assert caplog.text.count("a.pdf has 1 page with a picture and no text (3)") == 1
    mixed.close()


def test_unreadable_files_are_named(save, shell):
    faulty = {
        "scan.pdf": pdf(),
        "broken.pdf": b"%PDF-1.4 nothing",
        "broken.docx": b"PK nothing",
        "photo.png": b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR",
        "letter.rtf": rb"{\rtf1\ansi Dear Sam\par}",
        "app.html": b"<div id=root></div><script>fill()</script>",
        "locked.docx": b"\xd0\xcf\x11\xe0\xa1\xb1",
        "spoilt.docx": saved(docx.Document()).replace(
            b"word/document.xml", b"word/documenT.xml", 1
        ),
        "prices.csv": b"item,price\ntea,2\n",
    }
    for name, content in faulty.items():
        alone = shell("terms", save(f"docs/{name}", content))
        assert (alone.exit_code, name in alone.stderr) == (1, True)
    assert shell("terms", "docs").exit_code == 1
    save("docs/good.txt", "river")
    done = shell("terms", "docs")
    assert (done.exit_code, "river" in done.stdout) == (0, True)
    assert all(name in done.stderr for name in faulty)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_a_wrong_encoding_stops_a_folder(save, shell, encoding):
    save("docs/a.txt", "tea".encode(encoding))
    save("docs/b.txt", "café".encode(encoding))
    done = shell("terms", "docs")
    assert (done.exit_code, "--encoding" in done.stderr) == (1, True)
    assert documents("docs", encoding=encoding) == {"a.txt": "tea", "b.txt": "café"}


@pytest.mark.parametrize(
    ("stdin", "options", "expected"),
    [
        ("id,Text\na,river\n", [], ["a,river,1"]),
        ("river, bank\nbank", [], ["-,bank,2", "-,river,1"]),
        ("Yes, text, as we do\nriver", [], ["-,river,1", "-,text,1", "-,yes,1"]),
        ("k,v\na,river\n", ["--text", "v"], ["1,river,1"]),
        ('{"body": "river"}\n', [], ["1,river,1"]),
    ],
)
def test_standard_input(shell, stdin, options, expected):
    lines = shell("bow", "-", *options, stdin=stdin).stdout.splitlines()[1:]
    assert [line.lstrip("'") for line in lines] == expected


def test_a_piped_table_is_not_taken_for_one_document(shell):
    done = shell("bow", "-", stdin="v1,v2\nham,Go until the point\n")
    assert ("text = v2" in done.stderr, "point" in done.stdout) == (True, True)
    assert "ham" not in done.stdout


def test_rows_and_ids(save, caplog):
    source = save("in.csv", "id,text,n\n007,a,1\n,,\n7,,2\n007,b,3\n,c,4\nid,text,n\n,,5\n")
    assert documents(source) == {"007": "a", "7": "", "007#2": "b", "4": "c", "5": ""}
    assert "007#2" in caplog.text
    assert documents(source, id="n", text="text,id", where="n=1") == {"1": "a\n\n007"}
    assert documents(["a", None, "b"]) == {"1": "a", "2": "", "3": "b"}
    assert documents([["a", "b"], ["c"]]) == {"1": "a b", "2": "c"}
    assert documents(pd.Series(["a"], name="v")) == {"1": "a"}


def test_an_unclear_text_column_is_not_guessed(save):
    with pytest.raises(textbasket.DataError, match="--text 'v2'"):
        textbasket.bow(save("in.csv", "v1,v2\nit is ham,Go until the point\n"))
    with pytest.raises(textbasket.DataError, match="no data rows"):
        textbasket.bow(save("in.csv", "id,text\n"))


def test_a_column_with_no_words_is_not_taken_for_the_text(save):
    survey = save("a.csv", "Response,Why?,Comments\n5,The tea was hot,\n")
    assert textbasket.read_corpus(survey).text_columns == ["Why?"]
    corpus = textbasket.read_corpus(save("b.csv", "Content,Review\n5,The tea was hot\n"))
    assert corpus.text_columns == ["Review"]


def test_sentences_go_on_after_abbreviations():
    sentences = ["Li et al. (2020) saw No. 5.", "Acme Inc. sells tea etc.", "Wait… what?", "No."]
    assert list(documents([" ".join(sentences)], split="sentence").values()) == sentences
    german = ["Am 3. Oktober kam er. Gut."]
    for source in (german, textbasket.read_corpus(german, split="sentence")):
        assert list(textbasket.stats(source, split="sentence", language="de")["tokens"]) == [4, 1]


def test_splitting():
    text = 'Dr. J. Li paid $3.50. "Why?" he asked.\r\nNo!\r\n \r\n1. Tea\n\n好。「对。」是'
    assert documents([text, " "], split="line") == {
        "1:1": 'Dr. J. Li paid $3.50. "Why?" he asked.',
        "1:2": "No!",
        "1:4": "1. Tea",
        "1:6": "好。「对。」是",
    }
    assert list(documents([text], split="paragraph")) == ["1:1", "1:2", "1:3"]
    sentences = [
        "Dr. J. Li paid $3.50.",
        '"Why?" he asked.',
        "No!",
        "1. Tea",
        "好。",
        "「对。」",
        "是",
    ]
    assert list(documents(["", text], split="sentence").values()) == sentences
    assert textbasket.stats([text])["sentences"][0] == len(sentences)


@pytest.mark.parametrize("split", ["line", "paragraph", "sentence"])
def test_a_large_file_is_read_in_stretches(save, monkeypatch, split):
    source = save(
        "a.txt", "".join(f"Row {n} é. More\r\n" + "\r\n" * (n % 7 == 0) for n in range(99))
    )
    whole = documents(source, split=split)
    monkeypatch.setattr(file_parts, "PART_BYTES", 50)
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 50)
    assert documents(source, split=split) == whole


def test_a_read_corpus_is_tokenized_once_and_takes_reading_options(monkeypatch):
    frame = pd.DataFrame({"text": ["Oak. Elm", "Ash"], "title": ["x1", "x2"], "n": [1, 2]})
    corpus = textbasket.read_corpus(frame)
    textbasket.terms(corpus)
    with monkeypatch.context() as patch:
        patch.setattr(parts, "tokens_of", None)
        assert len(textbasket.tfidf(corpus, min_df=1)) == 3
    for options in ({"where": "n=2"}, {"split": "sentence"}, {"text": "title", "id": "n"}):
        expected = textbasket.bow(frame, **options)
        pd.testing.assert_frame_equal(textbasket.bow(corpus, **options), expected)
    assert len(corpus) == 2
    assert list(corpus.metadata()["title"]) == ["x1", "x2"]
    assert textbasket.bow(corpus, where="n=9").empty
    with pytest.raises(textbasket.UsageError, match="read_corpus"):
        textbasket.bow(corpus, encoding="cp1252")


@pytest.mark.parametrize("text", ['[["a"], ["big", "dog"]]', '["a", null, "big dog"]'])
def test_a_text_may_be_lists_of_tokens(save, text):
    [found] = documents(save("in.jsonl", f'{{"text": {text}}}\n')).values()
    assert found.split() == ["a", "big", "dog"]
