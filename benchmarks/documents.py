"""`code`, `duplicates` and `embed` from a file, small and large, as commands and as calls."""

import csv
import json
from functools import partial

from benchmarks.agreement import SameRows, SameVectors
from benchmarks.coding import codebook, write_rows
from benchmarks.duplicates import short_texts
from benchmarks.harness import Goal, generated, in_own_process
from benchmarks.inputs import DATA, NEWS
from benchmarks.largest import posts_file
from benchmarks.stages import SIZES, Match, as_calls, as_commands, matched_case
from benchmarks.text import messages


def _as_documents(name, load):
    def write(path):
        rows = ({"id": f"t{number}", "text": text} for number, text in enumerate(load()))
        path.write_text("\n".join(map(json.dumps, rows)))

    return generated(f"{name}.jsonl", write)


def _questions():
    import pandas as pd

    return pd.read_csv(DATA / "text" / "stackoverflow.csv.gz")["text"]


def _without_phrases(book):
    with book.open(encoding="utf-8") as lines:
        header, *rows = csv.reader(lines)
    words = [row for row in rows if " " not in row[1]]
    return str(generated(f"words-{book.name}", partial(write_rows, header, words)))


def _encoder_folder():
    from textbasket.text.embeddings.files import DEFAULT, locate_encoder

    return str(locate_encoder(DEFAULT))


def _found(table):
    return table.filter(table["count"] > 0)


def matches():
    books = tuple(_without_phrases(codebook("movie_reviews", size)) for size in (100, 1000))
    # The peer cuts the posts' addresses and links into words.
    check = SameRows("code", "documents", 0.9, 0.1, _found)
    yield Match("code", "Polars", (NEWS, posts_file()), check, {"codebook": books})
    many = _as_documents("million-texts", partial(short_texts, 1_000_000))
    paths = _as_documents("messages", messages), many
    yield Match("duplicates", "rensa", paths, SameRows("doc", share=0.7))
    paths = NEWS, _as_documents("questions", _questions)
    model = {"embedding_model": in_own_process(_encoder_folder)}
    yield Match("embed", "ONNX Runtime", paths, SameVectors(0.98), model)


def cases(contenders):
    return (matched_case(match, size, contenders) for match in matches() for size in SIZES)


GOALS = [
    Goal("documents-commands", "reported", partial(cases, as_commands), slow=True),
    Goal("documents-calls", "reported", partial(cases, as_calls), slow=True),
]
