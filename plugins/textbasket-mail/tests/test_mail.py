import gzip
import mailbox
from email.message import EmailMessage

import pytest

import textbasket


def message(body, sender="Zoë Li <Zoe@example.org>", subject="Café order", **content):
    mail = EmailMessage()
    mail["From"], mail["To"], mail["Subject"] = sender, "a@example.org, b@example.org", subject
    mail["Date"] = "Tue, 04 Mar 2025 23:30:00 -0500"
    mail.set_content(body, **content)
    return mail


def rows(source, **options):
    return textbasket.read_corpus(source, **options).metadata().to_dict("records")


def row(tmp_path, mail, **options):
    (tmp_path / "one.eml").write_bytes(bytes(mail))
    return rows(tmp_path / "one.eml", **options)[0]


@pytest.fixture
def box(tmp_path):
    written = mailbox.mbox(tmp_path / "in.mbox")
    written.add(message("Tea please.\nFrom now on, green."))
    written.add(message("Tea it is.", sender="max@example.org"))
    written.close()
    return tmp_path / "in.mbox"


def test_a_mailbox_gives_a_document_for_each_message(box):
    first, second = rows(box)
    assert first["text"] == "Tea please.\nFrom now on, green."
    assert (first["sender"], first["subject"]) == ("zoe@example.org", "Café order")
    assert first["to"] == "a@example.org, b@example.org"
    assert (first["doc"], second["doc"]) == ("in.mbox:1", "in.mbox:2")


def test_stages_can_filter_and_group_by_metadata(box):
    table = textbasket.terms(box, where="sender=max@example.org", by="weekday")
    assert table[["weekday", "term"]].to_numpy().tolist() == [["Tuesday", "tea"]]


def test_a_compressed_mailbox(box):
    box.with_suffix(".mbox.gz").write_bytes(gzip.compress(box.read_bytes()))
    assert len(rows(box.with_suffix(".mbox.gz"))) == 2


def test_a_folder_of_messages(tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.eml").write_bytes(bytes(message(name)))
    assert [(one["doc"], one["text"]) for one in rows(tmp_path)] == [("a.eml", "a"), ("b.eml", "b")]


def test_alternatives_count_once_and_attachments_not_at_all(tmp_path):
    mail = message("Grüße", charset="latin-1", cte="base64")
    mail.add_alternative("<p>Grüße</p>", subtype="html")
    mail.add_attachment("secret", filename="notes.txt")
    assert row(tmp_path, mail)["text"] == "Grüße"


def test_html_gives_its_visible_text(tmp_path):
    html = "<style>p{}</style><p>F<b>is</b>h &amp; chips</p><blockquote>Lunch?</blockquote>"
    found = row(tmp_path, message(html, subtype="html"))
    assert (found["text"], found["own_text"]) == ("Fish & chips\n\nLunch?", "Fish & chips")


def test_own_text_leaves_out_quotations(tmp_path):
    mail = message("Yes.\n\nOn Monday, Max wrote:\n> Lunch?\n> At one?")
    assert row(tmp_path, mail)["own_text"] == "Yes."


def test_bad_dates_and_bytes_do_not_stop_the_read(tmp_path, caplog):
    raw = b"From: someone\nDate: soon\nSubject: caf\xc3\xa9\n\ncaf\xe9"
    found = row(tmp_path, raw)
    assert (found["subject"], found["text"]) == ("café", "caf�")
    assert "one.eml has bytes" in caplog.text
    assert row(tmp_path, raw, encoding="cp1252")["text"] == "café"


@pytest.mark.parametrize(
    ("header", "body", "text"),
    [
        (b"text/plain; charset=iso-8859-1", b"\x93tea\x94", "“tea”"),
        (b"text/plain; charset=gb2312", "镕".encode("gb18030"), "镕"),
        (b"text/html", "<meta charset=koi8-r>чай".encode("koi8-r"), "чай"),
    ],
)
def test_charsets_are_read_as_browsers_read_them(tmp_path, header, body, text):
    assert row(tmp_path, b"Content-Type: " + header + b"\n\n" + body)["text"] == text


def test_another_kind_of_file_is_refused(tmp_path):
    (tmp_path / "x.mbox").write_text("Hello")
    with pytest.raises(textbasket.DataError, match="no mbox"):
        rows(tmp_path / "x.mbox")


def test_a_multipart_message_without_its_boundaries_keeps_its_text(tmp_path):
    raw = b"Content-Type: multipart/mixed; boundary=zz\n\nA refund, please."
    assert row(tmp_path, raw)["text"] == "A refund, please."
