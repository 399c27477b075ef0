"""Topics by meaning, beside BERTopic.

BERTopic brings PyTorch, so it has an environment of its own, whose Python is named by
TEXTBASKET_BERTOPIC. Without that, only our figures are shown.
"""

import io
import os
import subprocess
from functools import partial
from pathlib import Path

from benchmarks.harness import TEXTBASKET, Case, Goal, command, generated
from benchmarks.inputs import DATA

SCRIPT = Path(__file__).parent / "scripts" / "bertopic_topics.py"
SETS = {"banking77": (77, 0.82), "stackoverflow": (20, 0.72)}
"""The number of labels, and the NMI to reach when that is given."""
LARGE = 200_000


def file_of(name):
    return DATA / "text" / f"{name}.csv.gz"


def quality(path, output):
    """NMI, adjusted Rand index, topics, and the share of outliers, which count as one topic."""
    import pandas as pd
    from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

    labels, found = pd.read_csv(path)["label"], pd.read_csv(io.BytesIO(output))["topic"].fillna(-1)
    scores = normalized_mutual_info_score(labels, found), adjusted_rand_score(labels, found)
    return *scores, found[found >= 0].nunique(), (found < 0).mean()


def shown(summary):
    return "NMI {:.3f}, ARI {:.3f}, {} topics, {:.0%} left out".format(*summary)


def case(name, path, k, vectors=None, peer=True):
    summary, python = partial(quality, path), os.environ.get("TEXTBASKET_BERTOPIC")
    source = ["--vectors", vectors] if vectors else ["--method", "embedding"]
    ours = command(TEXTBASKET, "topics", path, *source, "-k", k, "--table", "main", summary=summary)
    theirs = command(python, SCRIPT, path, *filter(None, [vectors]), summary=summary)
    return Case(
        name,
        ours,
        {"BERTopic": theirs} if python and peer else {},
        lambda ours, theirs: ours[0] >= theirs[0] and ours[1] >= theirs[1],
        shown,
    )


def quality_cases():
    for name, (k, least) in SETS.items():

        def write(path, name=name):
            subprocess.run([TEXTBASKET, "embed", file_of(name), "-o", path], check=True)

        vectors = generated(f"{name}.npy", write)
        yield case(f"{name}, -k {k}, for NMI {least}", file_of(name), k, vectors, peer=False)
        yield case(f"{name}, -k auto", file_of(name), "auto", vectors)


def small_cases():
    def write(path):
        import pandas as pd

        pd.read_csv(file_of("banking77")).sample(1000, random_state=0).to_csv(path, index=False)

    yield case("1,000 of banking77", generated("banking1000.csv", write), "auto", peer=False)


def command_cases():
    yield case("banking77", file_of("banking77"), "auto")


def scale_cases():
    def write(path):
        """Both sets over and over, with other openings, since equal texts are embedded once."""
        import pandas as pd

        both = pd.concat(pd.read_csv(file_of(name), dtype=str) for name in SETS)
        openings = ["", "Hi ", "Hello ", "Help ", "Please ", "Hey ", "So "]
        rounds = [both.assign(text=opening + both["text"]) for opening in openings]
        pd.concat(rounds)[:LARGE].to_csv(path, index=False)

    yield case(f"{LARGE:,} short texts", generated("short_texts.csv", write), 97, peer=False)


GOALS = [
    Goal("meaning", "the whole command on a small file", small_cases),
    Goal("meaning-quality", "better than BERTopic, on the same vectors", quality_cases, slow=True),
    Goal("meaning-command", "at least 4x BERTopic, in half its memory", command_cases, slow=True),
    Goal("meaning-scale", "200,000 texts in 4 minutes and 2 GB", scale_cases, slow=True),
]
