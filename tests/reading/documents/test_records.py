"""Transcripts, chats and bibliographies: many documents in one file."""

import gzip
import zipfile

import pytest

import textbasket as tb

VTT = """WEBVTT

NOTE recorded on Monday

1
00:00:01.000 --> 00:00:03.000 align:middle
Ada Quill: The budget is late.

2
00:00:03.500 --> 00:00:05.000
Ada Quill: Send it.

3
01:00:05.500 --> 01:00:07.000
Bo Reed: Tomorrow.
"""
SRT = """1
00:00:01,000 --> 00:00:03,000
{\\an8}<i>The budget</i>
is late. [door shuts]

2
00:00:04,000 --> 00:00:05,000
One thing: send it.
"""
CHAT = """14/03/2022, 09:00 - Ada Quill created group "Plans: spring"
14/03/2022, 09:01 - Ada Quill: budget on Sunday?
bring: plates
14/03/2022, 09:02 - Ada Quill: <Media omitted>
14/03/2022, 21:05 - Bo Reed: yes <This message was edited>
"""
RIS = """Provider: A database

TY  - JOUR
AU  - Doe, J.
AU  - Roe, K.
TI  - Moss on roofs
T2  - Roofing
AB  - Moss holds
rain.
AB  - It is 5% of the budget. © 2020 Elsevier Ltd. All rights reserved.
PY  - 2020/05/01
KW  - moss
ER  -

TY  - BOOK
T1  - Walls
"""
WOS = """FN Clarivate Analytics Web of Science
VR 1.0
PT J
AU Doe, J.
   Roe, K.
TI Moss on
   roofs
SO Roofing
DE moss
AB Moss holds rain. It is 5% of the budget. (C) 2020 Elsevier Ltd.
CR Poe L, 1999, SLATE
PY 2020
ER

PT B
TI Walls
ER

EF
"""
WOS_TABS = (
    "PT\tAU\tTI\tSO\tDE\tAB\tPY\t\n"
    "J\tDoe, J.; Roe, K.\tMoss on roofs\tRoofing\tmoss\t"
    "Moss holds rain. It is 5% of the budget.\t2020\t\nB\t\tWalls\t\t\t\t\t\n"
)
BIB = r"""% Encoding: UTF-8
@string{roof = "Roofing"}
@Article{doe,
  Author = {Doe, J. and Roe, K.},
  Title = {{M}oss on \emph{roofs}},
  journal = roof, year = 2020, keywords = {moss},
  abstract = {Moss holds rain.
     It is 5% of the budget.},
}
@book{doe, title = "Walls", note={a}, note={b}}
"""
FILES = {"vtt": VTT, "srt": SRT, "txt": CHAT, "ris": RIS, "ciw": WOS, "bib": BIB}


def rows(source, *columns, **options):
    table = tb.read_corpus(source, **options).metadata().fillna("")
    return [tuple(row) for row in table[list(columns)].to_numpy()]


def cues(*said):
    times = (f"00:00:{n:02}.000 --> 00:00:{n + 1:02}.000" for n in range(len(said)))
    return "WEBVTT\n\n" + "\n\n".join(map("\n".join, zip(times, said, strict=True)))


def test_a_turn_is_what_one_speaker_says(save):
    assert rows(save("a.vtt", VTT), "doc", "speaker", "time", "end", "text") == [
        ("a.vtt:1", "Ada Quill", "00:00:01", "5.000", "The budget is late. Send it."),
        ("a.vtt:2", "Bo Reed", "01:00:05", "3607.000", "Tomorrow."),
    ]
    assert rows(save("a.srt", SRT), "speaker", "text") == [
        ("", "The budget is late."),
        ("", "One thing: send it."),
    ]


@pytest.mark.parametrize(
    ("said", "turns"),
    [
        (["<v Ada>T &amp; j</v> <v.loud Bo>No: oats"], [("Ada", "T & j"), ("Bo", "No: oats")]),
        (["Ada: Tea", "and", "jam", "Bo: Rye"], [("Ada", "Tea and jam"), ("Bo", "Rye")]),
        (["ada: Tea", "what", "ada: Jam"], [("ada", "Tea"), ("", "what"), ("ada", "Jam")]),
        (["Tea", "MAN:\nJam", "Oats"], [("", "Tea"), ("MAN", "Jam"), ("", "Oats")]),
        (["At 10:30", "Note: tea"], [("", "At 10:30"), ("", "Note: tea")]),
        (["No", "No", "No"], [("", "No")] * 3),
        (
            [" \ntea<00:00:00.500><c> and</c>", "tea and\n ", "tea and\njam", "jam\n "],
            [("", "tea and"), ("", "jam")],
        ),
    ],
)  # fmt: skip
def test_speakers_and_scrolling(save, said, turns):
    assert rows(save("a.vtt", cues(*said)), "speaker", "text") == turns


def test_a_chat_holds_what_people_wrote(save):
    assert rows(save("chat.txt", CHAT), "speaker", "time", "text") == [
        ("Ada Quill", "2022-03-14 09:01:00", "budget on Sunday?\nbring: plates"),
        ("Bo Reed", "2022-03-14 21:05:00", "yes"),
    ]


@pytest.mark.parametrize(
    "stamp",
    [
        "3/14/22, 9:05\u202fPM - ",
        "14.03.22, 21:05 - ",
        "14/3/22 9:05 p.\u00a0m. - ",
        "14-03-2022 21:05 - ",
        "14/03/22 21.05 - ",
        "14.3.2022 klo 21.05 - ",
        "2022/3/14 下午9:05 - ",
        "2022. 3. 14. 오후 9:05 - ",
        "١٤\u200f/٣\u200f/٢٠٢٢، ٩:٠٥ م - ",
        "[14/03/2022 21:05:00] ",
        "[3/14/22, 9:05:00 PM] ",
        "[2022-03-14, 9:05:00 p.m.] ",
        "14.03.22, 21:05:00: ",
    ],
)
def test_each_locale_spells_the_time_its_own_way(save, stamp):
    found = rows(save("a.txt", f"{stamp}Ada: tea\n"), "speaker", "time", "text")
    assert found == [("Ada", "2022-03-14 21:05:00", "tea")]


def test_what_the_app_writes_is_no_text(save):
    ios = [
        "Plans: \u200eLos mensajes están cifrados.",
        "Ada: \u200eimagen omitida",
        "~\u202fAda: tea \u200eimagen omitida",
        "Ada: jam \u200e<adjunto: 01.jpg>",
        "Ada: Plan.pdf • \u200e3 páginas \u200edocumento omitido",
    ]
    chat = "".join(f"[14/03/22, 09:01:00] {line}\n" for line in ios)
    assert rows(save("a.txt", chat), "speaker", "text") == [("Ada", "tea"), ("Ada", "jam")]
    android = ["<Médias omis>", "IMG-1.jpg (Datei angehängt)\ntea", "null", "Mensagem apagada"]
    typed = ["send a.pdf (the new one)", "https://example.org/a.pdf", "I <3 it"]
    android += [*typed, "b.pdf (file attached)\nb.pdf", "POLL:\nLunch?\nOPTION: oats (2 votes)"]
    chat = "".join(f"14/03/22, 09:01 - Ada: {line}\n" for line in android)
    texts = tb.read_corpus(save("b.txt", chat)).texts()
    assert list(texts) == ["tea", *typed, "Lunch?\noats"]


def test_each_chat_settles_its_own_dates_or_asks(save):
    save("chats/a.txt", "14/03/22, 09:01 - Ada: tea\n")
    save("chats/b.txt", "4/15/22, 9:01 AM - Bo: tea\n")
    assert list(tb.terms("chats", by="month")["month"]) == ["2022-03", "2022-04"]
    save("chats/c.txt", "01/05/22, 09:01 - Cy: tea\n")
    with pytest.raises(tb.DataError, match="--date-format"):
        tb.terms("chats", by="month")
    months = tb.terms("chats", by="month", date_format="dmy")["month"]
    assert list(months) == ["2022-03", "2022-04", "2022-05"]


@pytest.mark.parametrize(
    "text",
    [
        "[2022-03-14 09:01:00] nginx: started\n[2022-03-14 09:01:02] stopped\n",
        "14/03/2022 09:01 - ERROR: no disk\n",
        "14/03/2022, 09:01 - went to the shop\n",
        "@ada {thanks}, see you\n",
        "1\nThe first chapter\n",
    ],
)
def test_other_text_stays_one_document(save, text):
    assert list(tb.read_corpus(save("a.txt", text)).texts()) == [text]


@pytest.mark.parametrize("export", [RIS, WOS, WOS_TABS, BIB], ids=["ris", "wos", "tabs", "bib"])
def test_a_work_is_its_title_and_abstract(save, export):
    text = "Moss on roofs\n\nMoss holds rain. It is 5% of the budget."
    assert rows(save("a.txt", export), "text", "year", "source", "authors", "keywords") == [
        (text, "2020", "Roofing", "Doe, J.; Roe, K.", "moss"),
        ("Walls", "", "", "", ""),
    ]


def test_latex_becomes_letters(save):
    title = r"M{\"u}ller's \textbf{caf\'e and Stra\ss e}: 5\% of R\&D, gar\c con"
    found = rows(save("a.bib", f"@misc{{a, title = {{{title}}}}}"), "text")
    assert found == [("Müller's café and Straße: 5% of R&D, garçon",)]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.bib", "@misc{a, title={Tea}}\n@misc{b, title={Jam}\n@misc{c, title={Oats}}", "line 2"),
        ("a.vtt", VTT.replace("00:00:03.500", "3.5"), "3 cues, and only 2"),
        ("a.vtt", "tea", "not WebVTT"),
        ("a.ris", "tea", "no RIS record"),
        ("a.srt", "", "is empty"),
    ],
)
def test_no_record_is_lost_in_silence(save, name, content, cause):
    with pytest.raises(tb.DataError, match=cause):
        tb.read_corpus(save(name, content))


@pytest.mark.parametrize("extension", FILES)
def test_however_the_file_comes(save, shell, extension):
    content = FILES[extension]
    expected = rows(save(f"a.{extension}", content), "text")
    windows = ("\ufeff" + content.replace("\n", "\r\n")).encode()
    with zipfile.ZipFile("a.zip", "w") as archive:
        archive.writestr("inner/a.txt", windows)
    assert rows("a.zip", "text") == expected
    pasted = content.replace("\n", " \n").replace(" - ", "\xa0- ")
    assert rows(save("pasted.txt", pasted), "text") == expected
    assert rows(save("a.txt.gz", gzip.compress(windows)), "text") == expected
    assert rows(save("b.txt", content.encode("utf-16")), "text", encoding="utf-16") == expected
    assert list(tb.read_corpus("b.txt", encoding="utf-16", input_format="txt").texts()) == [content]
    for source in ("-", "a.zip"):
        done = shell("cluster", source, "-k", 2, stdin=content)
        assert (done.exit_code, "Read 2 documents" in done.stderr) == (0, True), done.stderr


def test_a_transcript_has_no_dates(save):
    assert not tb.read_corpus(save("a.vtt", VTT)).has_times


def test_an_archive_that_changes_is_read_afresh(save):
    for texts in (["tea"], ["oats", "figs"]):
        with zipfile.ZipFile("a.zip", "w") as archive:
            for text in texts:
                archive.writestr(f"{len(archive.namelist())}.txt", text)
        assert list(tb.read_corpus("a.zip").texts()) == texts


def test_a_page_does_not_group_by_people(save):
    lines = (
        f"{day}/03/2022, 09:01 - {name}: {words} again\n"
        for day in range(13, 29)
        for name, words in (("Zadie", "tea and jam"), ("Quentin", "oats and figs"))
    )
    tb.report(save("chat.txt", "".join(lines)), output="a.html")
    with open("a.html", encoding="utf-8") as page:
        assert "Zadie" not in page.read()
