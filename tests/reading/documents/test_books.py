"""EPUB, Project Gutenberg, and the pages of a PDF."""

import io
import zipfile

import pytest

import textbasket as tb
from textbasket.text.corpus import file_parts

BOOK = """The Project Gutenberg eBook of The Heron

*** START OF THIS PROJECT GUTENBERG EBOOK THE
HERON ***

Produced by Ada Quill and the
Online Distributed Proofreading Team

The heron stood.

End of Project Gutenberg's The Heron

*** END OF THIS PROJECT GUTENBERG EBOOK THE HERON ***

Donations are welcome.
"""


def documents(source, **options):
    corpus = tb.read_corpus(source, **options)
    return dict(zip(corpus.ids.to_pylist(), corpus.texts(), strict=True))


def pdf(*pages):
    """Each page is (height, text) lines, in 10 points unless a size follows."""
    kids = " ".join(f"{3 + 2 * number} 0 R" for number in range(len(pages)))
    source = "%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n"
    source += f"2 0 obj<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>endobj\n"
    for number, lines in enumerate(pages):
        shown = " ".join(
            f"BT /F {size[0] if size else 10} Tf 50 {height} Td ({text}) Tj ET"
            for height, text, *size in lines
        )
        source += (
            f"{3 + 2 * number} 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents "
            f"{4 + 2 * number} 0 R/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont"
            f"/Helvetica>>>>>>>>endobj\n{4 + 2 * number} 0 obj<</Length {len(shown)}>>stream\n"
            f"{shown}\nendstream endobj\n"
        )
    return source + "trailer<</Root 1 0 R>>"


def epub(**more):
    page = "<?xml version='1.0'?><html><head><title>Heron</title></head><body>{}</body></html>"
    kind = 'media-type="application/xhtml+xml"'
    members = {
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": '<container><rootfile full-path="in/book.opf"/></container>',
        "in/book.opf": f"""<package xmlns="http://www.idpf.org/2007/opf"><manifest>
            <item id="a" href="a%20b.xhtml" {kind}/><item id="z" href="z.xhtml" {kind}/>
            <item id="n" href="nav.xhtml" properties="nav" {kind}/></manifest>
            <spine><itemref idref="n"/><itemref idref="z"/><itemref idref="a"/></spine>
            </package>""",
        "in/a b.xhtml": page.format("<p>Then it flew.</p>"),
        "in/z.xhtml": page.format("<h1>One</h1><p>It stood.</p>"),
        "in/nav.xhtml": page.format("Contents"),
    }
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as book:
        for name, text in (members | more).items():
            book.writestr(name, text)
    return content.getvalue()


def test_an_epub_is_read_in_the_order_of_its_spine(save):
    for name in ("a.epub", "unnamed"):
        assert documents(save(name, epub())) == {name: "One\n\nIt stood.\n\nThen it flew."}
    lock = {"META-INF/encryption.xml": '<e><CipherReference URI="in/z.xhtml"/></e>'}
    with pytest.raises(tb.DataError, match="DRM"):
        tb.read_corpus(save("b.epub", epub(**lock)))
    with pytest.raises(tb.DataError, match="not a whole EPUB"):
        tb.read_corpus(save("c.epub", epub(**{"in/book.opf": "<"})))


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_book_loses_its_licence_and_keeps_its_line_numbers(save, monkeypatch, end):
    monkeypatch.setattr(file_parts, "PART_BYTES", 10)
    joined = save("a.txt", (BOOK * 2).replace("\n", end))
    assert documents(joined, split="line") == dict.fromkeys(
        ["a.txt:9", "a.txt:24"], "The heron stood."
    )


def test_a_text_about_gutenberg_is_whole(save):
    essay = "Project Gutenberg is a library.\nEnd of Project Gutenberg's story? No."
    assert documents(save("a.txt", essay)) == {"a.txt": essay}


WORDS = ["tea", "jam", "oats", "figs", "rye", "salt"]


@pytest.mark.parametrize("count", [2, 3, 6])
def test_running_lines_go_and_pages_keep_their_numbers(save, count):
    pages = [
        [(40, f"Page {n} of {count}"), (760, "Annual report"), (700, word), (688, "and so on")]
        for n, word in enumerate(WORDS[:count], 1)
    ]
    del pages[0][2:]
    expected = {f"a.pdf:{n}": f"{WORDS[n - 1]}\nand so on" for n in range(2, count + 1)}
    assert documents(save("a.pdf", pdf(*pages)), split="page") == expected
    assert list(tb.stats(tb.read_corpus("a.pdf"), split="page")["doc"]) == list(expected)


def test_headers_that_change_with_the_chapter(save):
    pages = [[(720, f"{n} On {word}"), (680, word)] for n, word in enumerate(WORDS, 12)]
    opening = [(680, "milk"), (90, "11")]
    found = documents(save("a.pdf", pdf(opening, *pages)), split="page")
    assert list(found.values()) == ["milk", *WORDS]


def test_headings_footnotes_and_repeated_body_lines_stay(save):
    pages = [
        [
            (730, f"Question {n}", 16),
            (690, word),
            (678, "Yes"),
            (666, "No"),
            (80, f"{n} See {word}"),
        ]
        for n, word in enumerate(WORDS, 1)
    ]
    found = documents(save("a.pdf", pdf(*pages)), split="page")
    assert [text.split() for text in found.values()] == [
        " ".join(line[1] for line in page).split() for page in pages
    ]


def test_a_piped_pdf_is_documents_for_a_stage_over_either_kind(shell):
    content = pdf([(400, "tea")], [(400, "jam")])
    assert "Read 1 document" in shell("similar", "-", stdin=content).stderr
