import logging
from fnmatch import fnmatchcase

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import fisher_exact

from textbasket import DataError, code

TEXTS = [
    "My bag and my other bags are gone",
    "Lost luggage again and late too",
    "A fine bagel, a fine day",
    "On hold for an hour. Carry on, hold tight",
]
BOOK = {"baggage": ["bag*", "lost luggage", "luggage", "-bagel*"], "delay": ["late", "on hold"]}


def test_the_tables():
    tables = code.tables(TEXTS, codebook=BOOK)
    assert tables["code"].round(6).values.tolist() == [
        ["baggage", 2, 3, 4, 0.5, 0.150039, 0.849961],
        ["delay", 2, 2, 4, 0.5, 0.150039, 0.849961],
    ]
    assert tables["documents"].to_dict("list") == {
        "doc": ["1", "2", "3", "4"],
        "baggage": [2, 1, 0, 0],
        "delay": [0, 1, 0, 1],
    }
    assert list(tables["matches"].match) == ["bag", "bags", "Lost luggage", "late", "On hold"]
    assert tables["matches"].iloc[3].tolist() == [
        "2", "delay", "Lost luggage again and", "late", "too", "late",
    ]  # fmt: skip
    assert tables["patterns"].values.tolist()[:3] == [
        ["baggage", "bag*", 2, 3],
        ["baggage", "lost luggage", 1, 1],
        ["baggage", "luggage", 0, 1],
    ]
    assert tables["uncoded"].values.tolist()[0] == ["fine", 2, 1, 0]


def by_hand(words, patterns):
    taken, count = set(), 0
    for pattern in sorted(patterns, key=lambda one: (one[0] != "-", -len(one.split()))):
        steps = pattern.lstrip("-").split()
        alike = [
            p
            for p in patterns
            if len(p.split()) == len(steps) and (p[0] == "-") == (pattern[0] == "-")
        ]
        for first in range(len(words) - len(steps) + 1):
            span = set(range(first, first + len(steps)))
            if any(all(map(fnmatchcase, words[first:], p.lstrip("-").split())) for p in alike):
                counts = pattern[0] != "-" and not span & taken
                count += counts
                taken |= span if counts or pattern[0] == "-" else set()
    return count


PHRASE = st.lists(st.sampled_from(["the", "to", "top", "t*", "*o", "t??"]), min_size=1, max_size=3)
PATTERN = st.builds(
    lambda sign, words: sign + " ".join(words), st.sampled_from(["", "", "-"]), PHRASE
)


@given(
    st.lists(st.lists(st.sampled_from(["the", "to", "top", "go"])), min_size=1),
    st.dictionaries(st.sampled_from("abc"), st.lists(PATTERN, min_size=1, max_size=4), min_size=1),
)
def test_counts_agree_with_brute_force(texts, book):
    found = code(list(map(" ".join, texts)), codebook=book, table="documents")
    for name, patterns in book.items():
        assert list(found[name]) == [by_hand(words, patterns) for words in texts]


def test_groups_are_tested_against_the_others():
    texts = ["bag"] * 9 + ["no"] * 3 + ["bag"] + ["no"] * 17
    frame = pd.DataFrame({"text": texts, "line": ["a"] * 12 + ["b"] * 10 + ["c"] * 8})
    found = code(frame, codebook={"baggage": "bag", "idle": []}, by="line")
    assert list(found.n) == [12, 12, 10, 10, 8, 8]
    assert list(found.documents) == [9, 0, 1, 0, 0, 0]
    assert found.p_value[0] == pytest.approx(fisher_exact([[9, 3], [1, 17]]).pvalue)
    assert found.p_adjusted[0] == pytest.approx(6 * found.p_value[0])
    assert code(frame, codebook=BOOK, by="line", where="line=c").p_value.isna().all()
    assert code(frame, codebook=BOOK, by="line", where="line=d").empty


def test_repeating_a_text_in_pieces_adds_no_evidence():
    frame = pd.DataFrame({"text": ["A bag. "] * 5 + ["No. "] * 7, "line": list("aaaabbbbbbba")})
    whole = code(frame, codebook=BOOK, by="line")
    frame["text"] = frame["text"].str.replace("No", "Fine") * 50
    pieces = code(frame, codebook=BOOK, by="line", split="sentence")
    assert list(pieces.n) == list(50 * whole.n)
    for column in ("share", "low", "high", "p_value"):
        assert list(pieces[column]) == pytest.approx(list(whole[column]))


def test_the_lines_of_a_file_are_separate_texts(save):
    lines = code(save("a.txt", "\n".join(TEXTS)), codebook=BOOK, split="line")
    pd.testing.assert_frame_equal(lines, code(TEXTS, codebook=BOOK))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "a.csv",
            "\ufeffCode;Pattern\r\nbaggage;bag*\r\nBaggage ;'-bagel*\r\n;\r\ndelay;LATE\r\n",
        ),
        ("a.csv", 'theme,keywords\nbaggage,"bag*, -bagel*"\ndelay,late\n'),
        ("a.toml", 'baggage = ["bag*", "-bagel*"]\ndelay = "late"\n'),
        ("a.toml", '[codes]\nbaggage = ["bag*", "-bagel*"]\ndelay = ["late"]\n'),
        ("a.toml", '[baggage]\npatterns = ["bag*", "-bagel*"]\n[delay]\npatterns = ["late"]\n'),
        (
            "a.dic",
            "\ufeff%\r\n01\tbaggage\r\n\t2 delay\t\r\n%\r\nbag\t1\r\nbags 1\r\nlate\t\t2\t\r\n",
        ),
    ],
)
def test_a_codebook_as_people_save_it(save, name, content):
    found = code(TEXTS, codebook=save(name, content))
    assert found[["code", "count"]].values.tolist() == [["baggage", 2], ["delay", 1]]


def test_what_only_liwc_can_apply_is_left_out_and_named(save, caplog):
    book = save("a.dic", "%\n1\tjoy\n%\n:)\t1\nlike\t(1)1/1\nkind of\t1\n(to) like\t1\n")
    assert list(code(["kind of like :)"], codebook=book)["count"]) == [1]
    assert "Left out 3 entries" in caplog.text


def test_a_pattern_that_matches_nothing_is_named(caplog):
    caplog.set_level(logging.INFO, "textbasket")
    code(TEXTS, codebook={"a": ["bag", "lugage"]})
    assert "Nothing matches 1 pattern: 'lugage'." in caplog.text


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "baggage,bag\ndelay,late\n", "columns code and pattern"),
        ("a.csv", "code,pattern\nbaggage,bag\n,bags\n", "'bags' has no code"),
        ("a.csv", "code,pattern\nbaggage,#NAME?\n", "apostrophe"),
        ("a.csv", "code,pattern\nmoney,$5\n", r"'\$5' of money"),
        ("a.csv", "code,pattern\nmoney,\n", "no patterns"),
        ("a.toml", "a = [bag]", "not valid TOML"),
        ("a.csv", b"code,pattern\nfood,caf\xe9\n", "Save it as UTF-8"),
        ("a.toml", "a = 3", "list of patterns"),
        ("a.dic", "bag\t1\n", "not a LIWC"),
        ("a.dic", "%\n1\tjoy\n%\nbag\t7\n", "line 4: there is no category 7"),
    ],
)
def test_a_faulty_codebook_is_refused(save, name, content, cause):
    with pytest.raises(DataError, match=cause):
        code(TEXTS, codebook=save(name, content))
