"""Finding copies from raw text, beside two MinHash libraries.

The peers only estimate similarity, so their counts differ a little from our exact ones.
"""

import random
import re
from functools import partial

from benchmarks.harness import Case, Contender, Goal, stage_call
from benchmarks.inputs import texts
from benchmarks.peers.documents import MIN_SCORE, PERMUTATIONS, have_copies, shingles
from benchmarks.text import messages


def short_texts(count):
    """Two runs of words from real posts. One in ten is an earlier text, half of them edited."""
    chance = random.Random(1)
    words = re.findall(r"[a-z]+", " ".join(texts("movie_reviews")))
    made = []
    for _ in range(count):
        if made and chance.random() < 0.1:
            made.append(chance.choice(made) + chance.choice(["", f" {chance.choice(words)}"]))
        else:
            starts = (chance.randrange(len(words)) for _ in range(2))
            made.append(
                " ".join(w for at in starts for w in words[at : at + chance.randint(5, 15)])
            )
    return made


def by_rensa(documents):
    return sum(have_copies(documents))


def by_datasketch(documents):
    from datasketch import MinHash, MinHashLSH

    index, found = MinHashLSH(MIN_SCORE, PERMUTATIONS), set()
    sets = ([one.encode() for one in shingles(text)] for text in documents)
    for number, sketch in enumerate(MinHash.generator(sets, num_perm=PERMUTATIONS)):
        if alike := index.query(sketch):
            found.update(alike, [number])
        else:
            index.insert(number, sketch)
    return len(found)


def _peer(find, load):
    return Contender(lambda: partial(find, load()), summary=int)


def _case(name, load, *finders):
    peers = {find.__name__.removeprefix("by_"): _peer(find, load) for find in finders}
    return Case(
        name,
        stage_call("duplicates", load),
        peers,
        agree=lambda ours, theirs: abs(ours - theirs) < 0.3 * ours,
        show="{:,} with a copy".format,
    )


def calls():
    yield _case("5,572 text messages", messages, by_rensa, by_datasketch)
    yield _case("20 Newsgroups", partial(texts, "20newsgroups"), by_rensa)
    yield _case("200,000 short texts", partial(short_texts, 200_000), by_rensa)


GOALS = [
    Goal("duplicates", "2x the faster of rensa and datasketch", calls),
]
