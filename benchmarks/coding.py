"""`code`, beside quanteda's tokens_lookup and beside `terms`.

quanteda needs `Rscript` on the PATH. It cuts a few words differently, so from raw text the counts
are only close. Given our tokens, they must be the same.
"""

import csv
import random
import subprocess
from functools import partial
from pathlib import Path

from benchmarks.harness import TEXTBASKET, Case, Contender, Goal, command, generated, stage_call
from benchmarks.inputs import texts

LOOKUP = ["Rscript", str(Path(__file__).parent / "scripts" / "quanteda_lookup.R")]
CODES = 50


def write_rows(header, rows, path):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])


def codebook(corpus, size):
    """Common words, their beginnings and endings, and phrases, each under a code by chance."""

    def write(path):
        import textbasket

        def common(stage, **options):
            found = stage(texts(corpus), stopwords="none", top=2 * size + 500, **options).iloc[:, 0]
            return [one for one in found if one.replace(" ", "").isalpha() and one.isascii()]

        chance, words = random.Random(0), common(textbasket.terms)
        kinds = {
            0.5: words,
            0.38: [f"{word[:6]}*" for word in words if len(word) > 4],
            0.02: [f"*{word[-5:]}" for word in words if len(word) > 6],
            0.07: common(textbasket.ngrams),
            0.03: [f"{phrase}*" for phrase in common(textbasket.ngrams, n=3)],
        }
        patterns = [
            one
            for part, some in kinds.items()
            for one in chance.choices(some, k=round(part * size))
        ]
        rows = [(f"code{number % CODES}", one) for number, one in enumerate(patterns)]
        write_rows(["code", "pattern"], rows, path)

    return generated(f"codebook-{corpus}-{size}.csv", write)


def raw_file(corpus):
    return generated(f"{corpus}.csv", lambda path: write_rows(["text"], zip(texts(corpus)), path))


def tokens_file(corpus):
    """Our words with spaces between them, and a bar wherever a phrase must end."""

    def write(path):
        import numpy as np
        import pyarrow as pa

        from textbasket.text.words.settings import Words
        from textbasket.text.words.tokens import tokens_of

        tokens = tokens_of(pa.array(texts(corpus)), Words())
        forms = np.array(tokens.forms.to_pylist(), object)[tokens.ids]
        marked = np.where(tokens.gaps, "| " + forms, forms)
        write_rows(["text"], zip(map(" ".join, np.split(marked, tokens.firsts[1:-1]))), path)

    return generated(f"{corpus}-tokens.csv", write)


def our_counts(table):
    return [*map(int, table["count"]), *map(int, table["documents"])]


def printed_counts(output):
    rows = list(csv.DictReader(output.decode().splitlines()))
    return our_counts({name: [row[name] for row in rows] for name in ("count", "documents")})


def their_counts(line):
    return [int(float(one)) for one in line.split()]


def quanteda(source, book, tokenizer):
    """In a running R, which has read the texts."""

    def prepare():
        r = subprocess.Popen(
            [*LOOKUP, source, book, tokenizer, "wait"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        r.stdout.readline()

        def run():
            r.stdin.write(b"\n")
            r.stdin.flush()
            return r.stdout.readline()

        return run

    return Contender(prepare, their_counts)


def are_close(ours, theirs):
    return sum(abs(a - b) for a, b in zip(ours, theirs, strict=True)) < 0.03 * sum(theirs)


def ours(corpus, book):
    return stage_call("code", partial(texts, corpus), our_counts, codebook=book)


def against_quanteda():
    for corpus, size in (("inaugural", 100), ("inaugural", 10_000), ("movie_reviews", 100)):
        book, source = codebook(corpus, size), raw_file(corpus)
        name = f"{corpus}, {size:,} patterns"
        yield Case(
            name, ours(corpus, book), {"quanteda": quanteda(source, book, "word")}, are_close
        )
    yield Case(
        f"{name}, as a command",
        command(TEXTBASKET, "code", source, "--codebook", book, summary=printed_counts),
        {"quanteda": command(*LOOKUP, source, book, "word", summary=their_counts)},
        are_close,
    )


def on_the_same_tokens():
    for corpus in ("inaugural", "movie_reviews"):
        book = codebook(corpus, 10_000)
        peer = quanteda(tokens_file(corpus), book, "fastestword")
        yield Case(f"{corpus}, 10,000 patterns", ours(corpus, book), {"quanteda": peer})


def against_terms():
    for corpus in ("movie_reviews", "20newsgroups"):
        book, source = codebook(corpus, 10_000), raw_file(corpus)
        yield Case(
            corpus, ours(corpus, book), {"terms": stage_call("terms", partial(texts, corpus))}, None
        )
        coding = command(TEXTBASKET, "code", source, "--codebook", book)
        yield Case(
            f"{corpus}, as a command", coding, {"terms": command(TEXTBASKET, "terms", source)}, None
        )


GOALS = [
    Goal("code", "10,000 patterns take at most twice as long as terms", against_terms),
    Goal("code-quanteda", "5x quanteda, from raw text", against_quanteda, slow=True),
    Goal("code-agreement", "quanteda's counts, given our tokens", on_the_same_tokens, slow=True),
]
