"""What recognising the language costs, against naming it."""

from functools import partial

from benchmarks.harness import TEXTBASKET, Case, Goal, command, stage_call
from benchmarks.inputs import corpus_file, texts


def recognising():
    path, posts = corpus_file("20newsgroups"), partial(texts, "20newsgroups")
    words = (TEXTBASKET, "terms", path, "--top", 10)
    yield Case(
        "terms on 20 Newsgroups, as a command",
        command(*words),
        {"--language en": command(*words, "--language", "en")},
    )
    yield Case(
        "terms on 20 Newsgroups, as a call",
        stage_call("terms", posts),
        {"language='en'": stage_call("terms", posts, language="en")},
        agree=lambda ours, named: abs(ours - named) < 0.01 * named,
    )


GOALS = [Goal("languages", "at most 10% more time than with --language (0.91x)", recognising)]
